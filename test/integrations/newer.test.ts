import { expect, test } from "bun:test";
import { join } from "node:path";
import { createMcpHandler } from "@modelcontextprotocol/server";
import { call, serveScript } from "../support/model-server.ts";
import { makeProject } from "../support/project.ts";
import { finish, lastOf, met } from "../support/replies.ts";
import { createServer } from "./newer-server.ts";

test.each(["stdio", "HTTP"])("an MCP server that speaks only the newer protocol is used over %s", async (way) => {
  const handler = createMcpHandler(createServer, { legacy: "reject" });
  using web = Bun.serve({ hostname: "127.0.0.1", port: 0, fetch: (request) => handler.fetch(request) });
  const local = { command: process.execPath, args: [join(import.meta.dir, "newer-server.ts")] };
  const mcpServers = { newer: way === "stdio" ? local : { url: web.url.href } };
  using shop = makeProject({ "../home/.config/loa/config.json": JSON.stringify({ mcpServers }) });
  using model = serveScript([call("mcp", { server: "newer", tool: "greet", arguments: {} }), finish(), met()]);
  const { exit, events } = await shop.run(model, "Greet me");
  expect(lastOf(model.requests[1])).toContain("Hello there.");
  expect([exit, events.filter(({ type }) => type === "warned")]).toEqual([0, []]);
});

test("instructions in .claude/CLAUDE.md are read, at the root and in a folder", async () => {
  using shop = makeProject({
    ".claude/CLAUDE.md": "Use tabs.",
    "api/.claude/CLAUDE.md": "Log it.",
    "api/a.txt": "one\n",
  });
  using model = serveScript([call("read_file", { path: "api/a.txt" }), finish(), met()]);
  await shop.run(model, "Hello?");
  expect(model.requests[0].messages[0].content).toContain("Use tabs.");
  expect(lastOf(model.requests[1])).toContain("# Project instructions for api/\nLog it.");
});
