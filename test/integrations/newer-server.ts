/** An MCP server over stdio that speaks only the newer protocol. */
import { McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";

export function createServer(): McpServer {
  const server = new McpServer({ name: "newer", version: "1" });
  server.registerTool("greet", { description: "Greets." }, () => ({
    content: [{ type: "text", text: "Hello there." }],
  }));
  return server;
}

if (import.meta.main) serveStdio(createServer, { legacy: "reject" });
