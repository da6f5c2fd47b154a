import { expect, test } from "bun:test";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { LOA, makeProject } from "../support/project.ts";

test("the official client searches, remembers and recalls, and is given no secret", async () => {
  const key = "k3y9x7a1b2c3d4e5";
  using shop = makeProject({
    "cart.py": `def round_total(x):\n    return round(x, 2)  # ${key}\n`,
    ".env": `API_KEY=${key}\n`,
  });
  const client = new Client({ name: "test", version: "1" });
  await client.connect(
    new StdioClientTransport({ command: LOA, args: ["mcp", "-C", shop.root], env: shop.environment() }),
  );
  await using _closing = { [Symbol.asyncDispose]: () => client.close() };
  const use = async (name, input) => {
    const { content, isError } = await client.callTool({ name, arguments: input });
    return `${isError ? "error: " : ""}${content[0].text}`;
  };

  const { tools } = await client.listTools();
  expect(tools.map(({ name, inputSchema }) => [name, inputSchema.required])).toEqual([
    ["search", ["query"]],
    ["recall", undefined],
    ["remember", ["fact"]],
  ]);
  expect(shop.has(".loa")).toBe(false);
  expect(await use("search", { query: "round_total" })).toMatch(/cart\.py[\s\S]*def round_total/);
  expect(await use("search", { query: "return round" })).toContain("# [redacted]");
  expect(await use("search", { query: "API_KEY" })).not.toContain(".env");
  shop.write("later.py", "round_total(1)\n");
  expect(await use("search", { query: "round_total" })).toContain("later.py");

  expect(await use("remember", { fact: "Totals are in euros", path: `${shop.root}/cart.py` })).toContain("Remembered");
  expect(await use("recall", { paths: ["cart.py"] })).toBe("- cart.py: Totals are in euros");
  expect((await shop.loa(["memory"])).stdout).toContain("Totals are in euros");
  shop.write("cart.py", "pass\n");
  expect(await use("recall", {})).toContain("has changed since");

  expect(await use("search", { query: 7 })).toStartWith("error: ");
  expect(await use("remember", { fact: "x", path: "../outside" })).toStartWith("error: ");
});

test("it skips a line that is no message, and ends with its input", async () => {
  using shop = makeProject();
  const params = { protocolVersion: "2025-03-26", capabilities: {}, clientInfo: { name: "old", version: "1" } };
  const stdin = `nonsense\n${JSON.stringify({ jsonrpc: "2.0", id: 1, method: "initialize", params })}\n`;
  const { exit, stdout } = await shop.loa(["mcp"], { stdin });
  expect([exit, JSON.parse(stdout.trim().split("\n").at(-1)).result.serverInfo.name]).toEqual([0, "loa"]);
});
