import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { Project } from "../../engine/project.ts";
import { mcpServer } from "../../mcp-server/server.ts";
import { defineCommand, whenSignalled } from "../command.ts";
import { warn } from "../terminal/output.ts";

export const mcpCommand = defineCommand({
  usage: "mcp",
  help: `It speaks the Model Context Protocol on standard input and output, with the tools search, recall and remember.

Example, in another agent's settings:
  {"mcpServers": {"loa": {"command": "loa", "args": ["mcp", "-C", "/path/to/project"]}}}`,
  async run({ root, settings }) {
    using held = new DisposableStack();
    let project: Project | undefined;
    const open = () => {
      project ??= held.use(Project.open(root, settings));
      project.memory.start();
      return project;
    };
    const ended = new Promise((resolve) => process.stdin.once("end", resolve).once("close", resolve));
    const server = serveStdio(() => mcpServer(open), { onerror: ({ message }) => warn(message) });
    await Promise.race([ended, whenSignalled()]);
    await server.close();
  },
});
