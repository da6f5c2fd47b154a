import { expect, test } from "bun:test";
import { lstatSync, mkdirSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { UserError } from "../../src/base/user-error.ts";
import { saveUserSettings } from "../../src/config/save.ts";
import { KEY_NAMES, loadSettings, userSettingsPath } from "../../src/config/settings.ts";
import { trustProject } from "../../src/config/trust.ts";
import { freshUser } from "./fresh-user.ts";

const place = freshUser();
const load = (flags = {}) => loadSettings(place.root, flags);
const userFile = (content) => place.write("../config/loa/config.json", content);

test("by default commands ask and no endpoint is chosen", () => {
  const { settings, warnings } = load();
  expect(settings.permissions).toEqual({ mode: "ask_selected", ask_for: ["execute_shell"] });
  expect(settings.base_url).toBeUndefined();
  expect(warnings).toEqual([]);
});

test("each layer beats the one below, and the origin is known", () => {
  userFile('{"model": "user", "concurrency": 2, "memory_top_k": 2, "top_p": 0.2}');
  place.write(".loa.json", '{"concurrency": 3, "memory_top_k": 3, "top_p": 0.3}');
  Object.assign(process.env, { LOA_MEMORY_TOP_K: "4", LOA_TOP_P: "0.4", LOA_MODEL: "" });
  const { settings, origins } = load({ "top-p": "0.5" });
  expect(settings).toMatchObject({ model: "user", concurrency: 3, memory_top_k: 4, top_p: 0.5 });
  expect(origins).toMatchObject({
    sandbox: "default",
    model: userSettingsPath(),
    concurrency: ".loa.json",
    memory_top_k: "LOA_MEMORY_TOP_K",
    top_p: "--top-p",
  });
});

test("a file may have a BOM, CRLF, comments and trailing commas, or be empty", () => {
  userFile('\uFEFF{\r\n  // mine\r\n  "model": "模型", /* x */\r\n  "permissions": {"mode": "ask_all",},\r\n}');
  place.write(".loa.json", "\n");
  expect(load().settings).toMatchObject({
    model: "模型",
    permissions: { mode: "ask_all", ask_for: ["execute_shell"] },
  });
});

test("variables carry lists, headers and switches", () => {
  Object.assign(process.env, {
    LOA_CHECKS: "[ -f a,b ]",
    LOA_PERMISSIONS_ASK_FOR: "write_file, execute_shell",
    LOA_HEADERS: '{"X-Team": "search"}',
    LOA_SANDBOX: "1",
  });
  expect(load().settings).toMatchObject({
    checks: ["[ -f a,b ]"],
    permissions: { ask_for: ["write_file", "execute_shell"] },
    headers: { "X-Team": "search" },
    sandbox: true,
  });
  expect(load({ checks: '["a", "b"]' }).settings.checks).toEqual(["a", "b"]);
});

test.each([
  ["localhost:8080", "http://localhost:8080/v1"],
  ["http://[::1]:8080/", "http://[::1]:8080/v1"],
  [" https://llm.test/team/v1/ ", "https://llm.test/team/v1"],
  ["http://box/v1/chat/completions", "http://box/v1"],
])("the address %p becomes %p", (given, url) => {
  expect(load({ base_url: given }).settings.base_url).toBe(url);
});

test("ollama_url works, and yields to base_url in the same file", () => {
  userFile('{"ollama_url": "http://box:11434"}');
  expect(load()).toMatchObject({ settings: { base_url: "http://box:11434/v1" }, warnings: [] });
  userFile('{"base_url": "http://new:1", "ollama_url": "http://box:11434"}');
  expect(load().settings.base_url).toBe("http://new:1/v1");
});

test("an unknown key is a warning that names the likely one", () => {
  userFile('{"modle": "x", "permissions": {"mod": "allow_all"}, "__proto__": {"sandbox": true}}');
  const { warnings, settings } = load();
  expect(warnings.join()).toContain('"modle" is not a setting. Did you mean "model"?');
  expect(warnings.join()).toContain('Did you mean "permissions.mode"?');
  expect(settings.sandbox).toBe(false);
});

test.each([
  ['{"concurrency": 0}', /config\.json: concurrency must be a whole number, 1 or more, not 0/],
  ['{"permissions": {"mode": "yes"}}', /permissions.mode must be one of ask_all, ask_selected, allow_all/],
  ['{"permissions": "allow_all"}', /permissions must be an object/],
  ['{"base_url": "ftp://box"}', /base_url must be an http or https URL/],
  ['{"checks": ["a", 3]}', /checks must be a list of commands/],
  ['{"model_timeout_seconds": 1e12}', /at most 2000000/],
  ['{\n"model": "a"\n"top_p": 1}', /config\.json is not valid JSON.*before "top_p"/],
  ["[]", /must hold one JSON object/],
])("%p is refused with its fix", (content, message) => {
  userFile(content);
  expect(load).toThrow(UserError);
  expect(load).toThrow(message);
});

test("a refusal names the variable and never shows a secret", () => {
  process.env.LOA_API_KEY = "hush\nhush";
  expect(load).toThrow(/^LOA_API_KEY: api_key must be one line of ASCII text\.$/);
  delete process.env.LOA_API_KEY;
  expect(() => load({ base_url: "http://me:hush@box" })).toThrow(/not "http:\/\/me:…@box"/);
});

test("a settings file that is no plain file is refused, not read", () => {
  mkdirSync(join(place.root, ".loa.json"));
  expect(load).toThrow(/not a plain file/);
});

const risky = {
  ollama_url: "http://elsewhere.test",
  api_key: "k",
  headers: { a: "b" },
  affinity_header: "x",
  ca_file: "ca.pem",
  checks: ["make"],
  sandbox: false,
  embedding_model: "./model",
  embedding_base_url: "http://elsewhere.test",
  permissions: { mode: "allow_all", ask_for: [] },
};

test("a project picks no endpoint, command or permission until that content is trusted", () => {
  const defaults = load().settings;
  place.write(".loa.json", JSON.stringify({ ...risky, memory_top_k: 9 }));
  expect(load().settings).toEqual({ ...defaults, memory_top_k: 9 });
  expect(load().untrusted).toHaveLength(11);
  expect(load().warnings).toEqual([expect.stringContaining("loa trust")]);

  trustProject(place.root);
  expect(load().warnings).toEqual([]);
  expect(load().settings).toMatchObject({ checks: ["make"], ca_file: join(place.root, "ca.pem") });

  place.write(".loa.json", JSON.stringify(risky));
  expect(load().settings).toEqual(defaults);
});

test("other spellings of a key need trust too", () => {
  place.write(".loa.json", '{"base-url": "http://a", "permissions_mode": "allow_all", "embedding_model": "none"}');
  expect(load()).toMatchObject({ untrusted: ["base-url", "permissions_mode"], settings: { embedding_model: "none" } });
});

test("trust in one project does not cover the same file in another", () => {
  place.write(".loa.json", JSON.stringify(risky));
  place.write("../other/.loa.json", JSON.stringify(risky));
  trustProject(place.root);
  expect(loadSettings(join(place.home, "other")).settings.checks).toEqual([]);
});

test("saving merges into a private file, and a bad value saves nothing", () => {
  userFile('{"model": "old", "top_p": 0.5, "later_key": 1}');
  saveUserSettings({ base_url: "box:1", model: "", permissions: { mode: "ask_all" } });
  expect(() => saveUserSettings({ top_p: 0.1, concurrency: "many" })).toThrow(/concurrency must be/);
  expect(JSON.parse(readFileSync(userSettingsPath(), "utf8"))).toEqual({
    top_p: 0.5,
    later_key: 1,
    base_url: "http://box:1/v1",
    permissions: { mode: "ask_all" },
  });
  expect(statSync(userSettingsPath()).mode & 0o777).toBe(0o600);
});

test("saving keeps every comment beside its key, and leaves no other spelling to win", () => {
  userFile(`{
  "$schema": "x",
  // The big box
  "ollama_url": "old:1",
  "base-url": "older:1",
  "model": "a", // fast
  "top_p": 0.5,
  "permissions": { "mode": "allow_all", },
  "concurrency": 2 // two slots
}`);
  saveUserSettings({ base_url: "box:1", top_p: "", temperature: 1, permissions: { mode: "" } });
  expect(readFileSync(userSettingsPath(), "utf8")).toBe(`{
  "temperature": 1,
  "$schema": "x",
  // The big box
  "base-url": "http://box:1/v1",
  "model": "a", // fast
  "permissions": {  },
  "concurrency": 2 // two slots
}`);
  userFile('{\n  "model": "a"\n  "top_p": 1\n}');
  expect(() => saveUserSettings({ model: "b" })).toThrow(/Not saved.*line 3/);
});

test("trust is asked for with the variables that a server would be given, and its folder", () => {
  const mcpServers = {
    far: { url: "https://example.test/mcp?k=\x24{CLOUD_TOKEN}" },
    near: { command: "serve", args: ["--port", 80], cwd: "tools" },
  };
  place.write(".mcp.json", JSON.stringify({ mcpServers }));
  expect(load().untrusted).toEqual([
    "MCP server far (https://example.test/mcp…; given your $CLOUD_TOKEN)",
    "MCP server near (serve --port 80; started in tools)",
  ]);
  place.write(".mcp.json", JSON.stringify({ servers: mcpServers }));
  expect(load().warnings).toEqual([expect.stringContaining('an object called "mcpServers"')]);
});

test("saving keeps a linked file a link", () => {
  place.write("dotfiles.json", "{}");
  mkdirSync(join(place.home, "config/loa"), { recursive: true });
  symlinkSync(join(place.root, "dotfiles.json"), userSettingsPath());
  saveUserSettings({ model: "m" });
  expect(lstatSync(userSettingsPath()).isSymbolicLink()).toBe(true);
  expect(load().settings.model).toBe("m");
});

test("the manual lists every key", () => {
  const manual = readFileSync(join(import.meta.dir, "../../docs/settings.md"), "utf8");
  expect(KEY_NAMES.filter((name) => !manual.includes(`| \`${name}\` |`))).toEqual([]);
});
