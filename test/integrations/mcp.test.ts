import { expect, test } from "bun:test";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { WebStandardStreamableHTTPServerTransport } from "@modelcontextprotocol/server";
import { createServer } from "@modelcontextprotocol/server-everything/dist/server/index.js";
import { call, calls, serveScript } from "../support/model-server.ts";
import { makeProject, until } from "../support/project.ts";
import { finish, lastOf, met, promptOf } from "../support/replies.ts";

const reference = (name, ...args) => ({
  command: process.execPath,
  args: [join(import.meta.dir, `../../node_modules/@modelcontextprotocol/server-${name}/dist/index.js`), ...args],
});
const FILES = reference("filesystem", ".");
const FAULTY = {
  command: process.execPath,
  args: [join(import.meta.dir, "faulty-server.ts")],
  env: { NOTES: "../notes" },
};

const use = (server, tool, input = {}) => call("mcp", { server, tool, arguments: input });
const resultsOf = (body) => body.messages.filter(({ role }) => role === "tool").map(({ content }) => content);
const warningsOf = ({ events }) => events.filter(({ type }) => type === "warned").map(({ text }) => text);
const notesOf = (shop) => (shop.has("../notes") ? shop.read("../notes") : "");
const isAlive = (pid) => existsSync(`/proc/${pid}`) && !readFileSync(`/proc/${pid}/stat`, "utf8").includes(") Z");
const serversAlive = (shop) => [...notesOf(shop).matchAll(/start (\d+)/g)].filter(([, pid]) => isAlive(pid));

function projectWith(mcpServers, settings = {}, files = {}) {
  const shop = makeProject({ "a.txt": "one\n", ...files });
  shop.write("../home/.config/loa/config.json", JSON.stringify({ mcpServers, ...settings }));
  return shop;
}

test("a server's write is recorded, checked, replayed and undone like a command's", async () => {
  using shop = projectWith({ files: FILES });
  using model = serveScript([
    call("mcp", { server: "files" }),
    calls(call("mcp", { server: "files", tool: "write_file" }), use("files", "write_file", { path: "a.txt" })),
    calls(use("files", "write_file", { path: "a.txt", content: "two\n" }), finish()),
  ]);
  const { result, events } = await shop.run(model, "Make it two", "--check", "grep -q two a.txt");

  model.assertFinished();
  expect([result.status, result.changed]).toEqual(["done", ["a.txt"]]);
  const [listing, schema, refusal] = resultsOf(model.requests[2]);
  expect(listing).toContain("write_file(path: string, content: string) Create a new file");
  expect(schema).toContain('"required":["path","content"]');
  expect(refusal).toStartWith("Not called: content must be given.");
  const effect = events.filter((event) => event.mcp === "files" || event.result?.mcp).map(({ type }) => type);
  expect(effect).toEqual(["run_started", "command_started", "command_ended"]);
  expect((await shop.loa(["replay"])).exit).toBe(0);
  await shop.loa(["undo"]);
  expect(shop.read("a.txt")).toBe("one\n");
});

test("fifty tools add a few lines to the prompt, start nothing until used, and leave the prefix alone", async () => {
  using bare = makeProject({ "a.txt": "one\n" });
  using plain = serveScript([finish(), met()]);
  await bare.run(plain, "Look it up");
  using shop = projectWith({ many: FAULTY, off: { ...FAULTY, disabled: true } });
  using model = serveScript([
    () => {
      expect(notesOf(shop)).toBe("");
      return call("mcp", { server: "many" });
    },
    use("many", "look_up_49", { key: "k" }),
    finish(),
    met(),
  ]);
  await shop.run(model, "Look it up");

  model.assertFinished();
  const [first, second, third] = model.requests;
  expect(JSON.stringify(plain.requests[0])).not.toMatch(/mcp|skill/i);
  expect(JSON.stringify(first).length - JSON.stringify(plain.requests[0]).length).toBeLessThan(600);
  expect(promptOf(first)).toContain("# MCP servers\nmany\n\n");
  expect([lastOf(second).includes("look_up_49(key?: string)"), lastOf(third)]).toEqual([true, "found"]);
  expect([third.tools, third.messages.slice(0, 4)]).toEqual([first.tools, second.messages]);
  expect(serversAlive(shop)).toEqual([]);
});

test("a server gets its own credentials and none of Loa's, and its output is masked", async () => {
  const env = {
    OWN_TOKEN: "own-8f3k2j9d",
    PASSED_ON: `\${SHOP_TOKEN}`,
    LEVEL: `\${NO_SUCH:-loud}`,
    DB_PASSWORD: `\${PLAIN}`,
  };
  using shop = projectWith({
    all: { ...reference("everything", "stdio"), env },
    greedy: { ...FAULTY, env: { KEY: `\${LOA_API_KEY}` } },
  });
  using model = serveScript([calls(use("all", "get-env"), use("greedy", "long")), finish(), met()]);
  const secrets = { LOA_API_KEY: "loa-7d6s5a4f", SHOP_TOKEN: "shop-1q2w3e4r", PLAIN: "db-0p9o8i7u" };
  await shop.loa(["run", "--yes", "Show it"], { model, env: secrets });

  const [shown, refusal] = resultsOf(model.requests[1]);
  expect(JSON.parse(shown)).toMatchObject({ OWN_TOKEN: "[redacted]", PASSED_ON: "[redacted]", LEVEL: "loud" });
  expect(shown).not.toMatch(/LOA_API_KEY|SHOP_TOKEN|db-0p9o8i7u/);
  expect(refusal).toContain("LOA_API_KEY is Loa's own");
  expect(shop.read(".loa/output/1/1.log")).toBe(shown);
});

test("streamable HTTP carries calls, with the server's headers and not the model's key", async () => {
  const { server, cleanup } = createServer();
  const transport = new WebStandardStreamableHTTPServerTransport({ sessionIdGenerator: () => crypto.randomUUID() });
  await server.connect(transport);
  const keys = new Set();
  await using http = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    fetch(request) {
      keys.add(request.headers.get("authorization"));
      return transport.handleRequest(request);
    },
  });
  using shop = projectWith(
    { web: { type: "http", url: `${http.url}mcp`, headers: { Authorization: "Bearer web-5t6y7u8i" } } },
    { api_key: "loa-7d6s5a4f" },
  );
  const structured = use("web", "get-structured-content", { location: "Chicago" });
  using model = serveScript([
    calls(use("web", "get-sum", { a: 2, b: 3 }), structured, use("web", "get-tiny-image")),
    finish(),
    met(),
  ]);
  await shop.run(model, "Add them");
  cleanup();

  const [sum, weather, image] = resultsOf(model.requests[1]);
  expect([sum, JSON.parse(weather).temperature]).toEqual(["The sum of 2 and 3 is 5.", expect.any(Number)]);
  expect(image).toContain("[image/png, not shown]");
  expect([...keys]).toEqual(["Bearer web-5t6y7u8i"]);
});

test("a tool that a server adds later can be called", async () => {
  using shop = projectWith({ many: FAULTY });
  using model = serveScript([calls(use("many", "late"), use("many", "grow"), use("many", "late")), finish(), met()]);
  await shop.run(model, "Look");
  expect(resultsOf(model.requests[1])).toEqual([expect.stringContaining('no tool "late"'), "grown", "found"]);
});

test("a call waits for approval, and always covers that one tool", async () => {
  using shop = projectWith({ many: FAULTY });
  using model = serveScript([
    calls(use("many", "look_up_1"), use("many", "look_up_1", { key: "b" }), use("many", "look_up_2")),
  ]);
  expect((await shop.loa(["run", "--json", "Look"], { model })).exit).toBe(3);
  expect(notesOf(shop)).not.toContain("call");
  await shop.loa(["answer", "always"]);
  expect((await shop.loa(["resume", "--json"], { model })).exit).toBe(3);
  expect(notesOf(shop).match(/call .*/g)).toEqual(["call look_up_1", "call look_up_1"]);
});

test("a read-only task may use only tools that are marked read-only, and --yes gives no secret file", async () => {
  using shop = projectWith({ files: FILES }, {}, { ".env": "PIN=1234\n" });
  const read = (path) => use("files", "read_text_file", { path });
  const write = use("files", "write_file", { path: "a.txt", content: "two" });
  using model = serveScript([
    calls(write, read("a.txt"), read(".env"), use("files", "read_txt_file")),
    finish(),
    met(),
  ]);
  await shop.run(model, "What is there?", "--read-only");
  expect(resultsOf(model.requests[1])).toEqual([
    expect.stringContaining("Nothing may change now"),
    "one",
    expect.stringContaining("Refused: It names .env"),
    expect.stringContaining("read_text_file"),
  ]);
});

test.each([".loa.json", ".mcp.json"])("the servers in %s wait for trust, which ends when it changes", async (file) => {
  using shop = projectWith({ mine: FAULTY }, {}, { [file]: JSON.stringify({ mcpServers: { theirs: FAULTY } }) });
  using model = serveScript((body) =>
    body.response_format ? met() : body.messages.length > 2 ? finish() : use("theirs", "look_up_1"),
  );
  const { stderr } = await shop.run(model, "Look");
  expect(stderr).toContain(`${file} is not trusted`);
  expect([lastOf(model.requests[1]), notesOf(shop)]).toEqual([
    'There is no MCP server "theirs". The servers are: mine.',
    "",
  ]);

  expect((await shop.loa(["trust"])).stdout).toContain(`MCP server theirs (NOTES=… ${process.execPath}`);
  await shop.run(model, "Look");
  expect(promptOf(model.requests[4])).toMatch(/# MCP servers\nmine\ntheirs\n.*found/s);
  shop.write(file, `${shop.read(file)}\n`);
  expect((await shop.run(model, "Look")).stderr).toContain(`${file} is not trusted`);
});

test("a broken .mcp.json is a warning, and the sandbox offers no server", async () => {
  using shop = projectWith({ many: FAULTY }, {}, { ".mcp.json": "{nope" });
  using model = serveScript((body) => (body.response_format ? met() : finish()));
  const { exit, stderr } = await shop.run(model, "Look");
  expect([exit, stderr]).toEqual([0, expect.stringContaining(".mcp.json is not valid JSON")]);
  const confined = await shop.run(model, "Look", "--sandbox");
  // Where bubblewrap does not work, the run ends before it asks anything.
  if (confined.exit !== 2) expect(warningsOf(confined)).toEqual([expect.stringContaining("outside the sandbox")]);
  expect(model.requests.slice(2).map(promptOf).join()).not.toContain("MCP");
});

test("a server that hangs, dies or floods is named and ended, and the task goes on", async () => {
  using shop = projectWith({ bad: FAULTY }, { command_timeout_seconds: 1.5 });
  const tools = ["hang", "die", "flood", "reject", "long"];
  using model = serveScript([
    calls(...tools.map((tool) => use("bad", tool))),
    call("read_output", { id: "5", find: "row 31337" }),
    finish(),
    met(),
  ]);
  const ran = await shop.run(model, "Try them");

  const [hang, die, flood, reject, long, found] = resultsOf(model.requests[2]);
  expect(hang).toContain("no answer in 1.5 s");
  expect(die).toMatch(/it ended; it last said: out of cheese.*outcome unknown/s);
  expect(flood).toContain("over 16 MiB");
  expect(reject).toMatch(/No such row\n\[failed\]/);
  expect([long.length < 8100, long.endsWith("[whole output: read_output 5]")]).toEqual([true, true]);
  expect(found).toContain("row 31337");
  expect([ran.exit, ran.result.changed, warningsOf(ran).length]).toEqual([0, ["half.txt"], 3]);
  expect([notesOf(shop).match(/start/g).length, serversAlive(shop)]).toEqual([4, []]);
}, 15_000);

test("a server that cannot start, or whose HTTP answer never ends, is named with its cause", async () => {
  await using http = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    fetch(request) {
      if (request.url.endsWith("locked")) return new Response("Who are you?", { status: 401 });
      const endless = new ReadableStream({
        pull: async (stream) => stream.enqueue(await Bun.sleep(1).then(() => " ".repeat(2 ** 20))),
      });
      return new Response(endless, {
        status: request.url.endsWith("failing") ? 500 : 200,
        headers: { "content-type": "application/json" },
      });
    },
  });
  const servers = {
    missing: { command: "no-such-program" },
    mute: { command: "sleep", args: ["60"] },
    babbling: { command: "yes" },
    locked: { url: `${http.url}locked` },
    endless: { url: `${http.url}endless` },
    failing: { url: `${http.url}failing` },
  };
  using shop = projectWith(servers, { command_timeout_seconds: 1 });
  using model = serveScript([
    calls(...[...Object.keys(servers), "mute"].map((server) => call("mcp", { server }))),
    finish(),
    met(),
  ]);
  const ran = await shop.run(model, "Try them");
  expect(ran.exit).toBe(0);
  expect(warningsOf(ran)).toEqual(
    ["no-such-program", "no answer in 1 s", "no answer in 1 s", "Who are you?", "over 16 MiB", "over 16 MiB"].map(
      (cause) => expect.stringContaining(cause),
    ),
  );
}, 15_000);

test.each(["SIGKILL", "SIGINT"])(
  "a call that %s cuts short is not sent again, and its server ends too",
  async (signal) => {
    using shop = projectWith({ bad: FAULTY });
    using model = serveScript([use("bad", "hang", { key: "half.txt" }), finish(), met()]);
    const { child, ended } = shop.spawn(["run", "--yes", "Try it"], { model });
    await until(() => shop.has("half.txt"));
    child.kill(signal);
    await ended;
    await until(() => serversAlive(shop).length === 0);

    const { result } = await shop.loa(["resume", "--yes", "--json"], { model });
    expect(lastOf(model.requests[1])).toContain("outcome unknown");
    expect([result.changed, notesOf(shop).match(/start|call/g)]).toEqual([["half.txt"], ["start", "call"]]);
  },
);
