import { expect, test } from "bun:test";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { diagnose } from "../../src/model/diagnose.ts";
import { call, say, serveScript } from "../support/model-server.ts";
import { settingsFor } from "./client.ts";

const reads = () => call("read_file", { path: "notes.txt" });

/** The failed checks, as "check: detail". */
async function faults(url, more) {
  const findings = await Array.fromAsync(diagnose(settingsFor(url, more)));
  return findings.flatMap(({ check, ok, detail }) => (ok ? [] : `${check}: ${detail}`)).join("\n");
}

test("a sound endpoint passes every check with one model call", async () => {
  using model = serveScript([reads], { apiKey: "key" });
  const findings = await Array.fromAsync(diagnose(settingsFor(model.url, { api_key: "key" })));
  expect(findings.map(({ check, ok }) => ok && check)).toEqual([
    "url",
    "certificate",
    "key",
    "model",
    "window",
    "tools",
  ]);
  model.assertFinished();
});

test("a wrong path, a wrong scheme, a dead server and no URL are faults of the URL", async () => {
  using model = serveScript(reads);
  expect(await faults(model.url.replace("v1", "v2"), { model: "m" })).toMatch(/^url: .*not an OpenAI-compatible API/);
  expect(await faults(model.url.replace("http", "https"))).toMatch(/^url: .*http or https/);
  model.stop();
  expect(await faults(model.url)).toMatch(/^url: Nothing answers/);
  expect(await faults(undefined)).toMatch(/^url: No model server is set/);
});

test("key, model, window and tools are told apart", async () => {
  using locked = serveScript([], { apiKey: "key" });
  expect(await faults(locked.url)).toMatch(/^key: .*LOA_API_KEY/);
  using named = serveScript([{ status: 404, error: "The model `qwen` does not exist." }], {
    models: ["qwen3", "gemma"],
  });
  expect(await faults(named.url, { model: "qwen" })).toMatch(/^model: .*Did you mean "qwen3"/);
  using small = serveScript(reads, { window: 2048 });
  expect(await faults(small.url)).toMatch(/^window: 2,048 tokens is too small[^\n]*$/);
  using chatty = serveScript([say("I cannot read files.")]);
  expect(await faults(chatty.url)).toMatch(/^tools: .*no usable call/);
});

test("a server that refuses tools is tried in text", async () => {
  const written = say('<tool_call>{"name":"read_file","arguments":{"path":"notes.txt"}}</tool_call>');
  using model = serveScript([{ status: 400, error: "m does not support tools" }, written]);
  expect(await faults(model.url)).toBe("");
  expect(model.requests[1].tools).toBeUndefined();
});

test.skipIf(!Bun.which("openssl"))("a private authority is refused until ca_file names it", async () => {
  const folder = mkdtempSync(join(tmpdir(), "loa-tls-"));
  using _folder = { [Symbol.dispose]: () => rmSync(folder, { recursive: true }) };
  const request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key -out cert -subj /CN=test";
  await Bun.$`openssl ${request.split(" ")} -addext subjectAltName=IP:127.0.0.1`.cwd(folder).quiet();
  const [cert, key] = ["cert", "key"].map((name) => readFileSync(join(folder, name), "utf8"));
  using model = serveScript(reads, { tls: { cert, key } });
  const ca_file = join(folder, "cert");

  expect(await faults(model.url)).toMatch(/^certificate: .*set ca_file/);
  expect(await faults(model.url, { ca_file: join(folder, "gone") })).toMatch(/^certificate: .*does not exist/);
  expect(await faults(model.url.replace("127.0.0.1", "localhost"), { ca_file })).toMatch(/^certificate: .*host name/);
  expect(await faults(model.url.replace("https", "http"))).toMatch(/^url: .*http or https/);
  expect(await faults(model.url, { ca_file })).toBe("");
});
