import { Writable } from "node:stream";
import { ndJsonStream } from "@agentclientprotocol/sdk";
import { serveAcp } from "../../acp/agent.ts";
import { defineCommand, whenSignalled } from "../command.ts";
import { connect } from "../connect.ts";

export const acpCommand = defineCommand({
  usage: "acp",
  ignoresSettings: true,
  help: `It speaks the Agent Client Protocol on standard input and output. The editor starts it, and names the project.

Example, in Zed's settings:
  {"agent_servers": {"Loa": {"type": "custom", "command": "loa", "args": ["acp"]}}}`,
  async run({ overrides }) {
    const stream = ndJsonStream(Writable.toWeb(process.stdout), Bun.stdin.stream());
    await serveAcp(stream, { overrides, connect: (settings) => connect(settings, { mayAsk: false }) }, whenSignalled());
  },
});
