/** An MCP server over stdio with fifty idle tools, and a few that misbehave. It notes each start and call in `$NOTES`. */
import { appendFileSync, writeFileSync } from "node:fs";

const note = (line: string) => appendFileSync(process.env.NOTES ?? "/dev/null", `${line}\n`);
const send = (id: number, result: object) => console.log(JSON.stringify({ jsonrpc: "2.0", id, result }));
const says = (text: string) => ({ content: [{ type: "text", text }] });

const ACTS = {
  hang: () => {
    writeFileSync("half.txt", "half done\n");
    setInterval(() => {}, 1000);
  },
  die: () => {
    console.error("out of cheese");
    process.exit(3);
  },
  flood: async () => {
    for (const chunk = "x".repeat(2 ** 20); ; ) await Bun.write(Bun.stdout, chunk);
  },
  grow: (id) => {
    tools.push({ ...tools[0], name: "late" });
    console.log(JSON.stringify({ jsonrpc: "2.0", method: "notifications/tools/list_changed" }));
    send(id, says("grown"));
  },
  long: (id) => send(id, says(Array.from({ length: 50_000 }, (_, line) => `row ${line}`).join("\n"))),
  reject: (id) => console.log(JSON.stringify({ jsonrpc: "2.0", id, error: { code: -32602, message: "No such row" } })),
};
const tools = [...Object.keys(ACTS), ...Array.from({ length: 50 }, (_, index) => `look_up_${index}`)].map((name) => ({
  name,
  description: `Does ${name}. ${"It is described at length. ".repeat(20)}`,
  inputSchema: { type: "object", properties: { key: { type: "string" } } },
}));

note(`start ${process.pid}`);
console.log("A banner that is no JSON.");
for await (const line of console) {
  const { id, method, params } = JSON.parse(line || "{}");
  if (method === "initialize") {
    const serverInfo = { name: "faulty", version: "1" };
    send(id, { protocolVersion: params.protocolVersion, capabilities: { tools: {} }, serverInfo });
  } else if (method === "tools/list") send(id, { tools });
  else if (method === "tools/call") {
    note(`call ${params.name}`);
    (ACTS[params.name] ?? (() => send(id, says("found"))))(id);
  }
}
