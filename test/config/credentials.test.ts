import { expect, test } from "bun:test";
import { serveScript } from "../support/model-server.ts";
import { servePage } from "../support/page-server.ts";
import { makeProject, until } from "../support/project.ts";
import { finish, lastOf, shell } from "../support/replies.ts";

const FILE = "../home/.config/loa/config.json";
const OLD = { api_key: "old-key-1234", headers: { "x-team": "old-team-1234" } };
const savedIn = (shop) => JSON.parse(shop.read(FILE));

/** A model server that notes the credentials of every request. */
function watchedServer(script = () => finish()) {
  const seen = [];
  const intercept = ({ headers }) => void seen.push(`${headers.get("authorization")} ${headers.get("x-team")}`);
  return Object.assign(serveScript(script, { intercept }), { seen });
}

test("on the page, a new server gets only the key that is saved with it", async () => {
  using first = watchedServer();
  using second = watchedServer();
  using third = watchedServer();
  using shop = makeProject({ [FILE]: JSON.stringify({ base_url: first.url, ...OLD }) });
  await using page = await servePage(shop);
  await page.post("settings", { base_url: `${first.url}/other`, api_key: "", headers: "" });
  expect(savedIn(shop)).toMatchObject(OLD);

  const moved = await page.post("settings", { base_url: second.url, api_key: "", headers: "" });
  expect(await page.text(moved.headers.get("location"))).toContain("key and headers were removed");
  await until(() => second.seen.length > 0);
  await page.post("settings", { base_url: third.url, api_key: "new-key-1234", headers: "" });
  await until(() => third.seen.length > 0);
  expect([...new Set(second.seen), ...new Set(third.seen)]).toEqual(["null null", "Bearer new-key-1234 null"]);
});

test("the page does not point a variable's key at another server, nor save a key beside another's address", async () => {
  using first = watchedServer();
  using second = watchedServer();
  using shop = makeProject({ [FILE]: JSON.stringify({ base_url: first.url }) });
  await using page = await servePage(shop, { env: { LOA_API_KEY: OLD.api_key } });
  for (const form of ["settings", "setup"]) {
    expect(await (await page.post(form, { base_url: second.url })).text()).toContain("LOA_API_KEY sets api_key");
  }
  expect(second.seen).toEqual([]);
  await using other = await servePage(shop, { model: second });
  expect(await (await other.post("settings", { api_key: "new-key-1234" })).text()).toContain("sets another server");
  expect(savedIn(shop)).toEqual({ base_url: first.url });
});

test("`loa config` removes a key with its server's address, and keeps one that was saved before any", async () => {
  using shop = makeProject({ [FILE]: JSON.stringify(OLD) });
  await shop.loa(["config", "set", "base_url", "127.0.0.1:1"]);
  expect(savedIn(shop)).toMatchObject(OLD);
  expect((await shop.loa(["config", "set", "ollama_url", "127.0.0.1:2"])).stderr).toContain("Removed api_key");
  expect(savedIn(shop)).toEqual({ base_url: "http://127.0.0.1:2/v1" });
});

test("a variable, a flag or a project that names another server does not get the saved key, which stays masked", async () => {
  using other = watchedServer((_, index) => (index === 0 ? shell("sh show.sh") : finish()));
  using shop = makeProject({
    [FILE]: JSON.stringify({ base_url: "127.0.0.1:1", ...OLD }),
    "show.sh": "cat ~/.config/loa/config.json",
  });
  const run = (flags, env = {}) => shop.loa(["run", "Look", "--yes", "--max-calls", "2", ...flags], { env });
  expect((await run([], { LOA_BASE_URL: other.url })).stderr).toContain("api_key is for http://127.0.0.1:1");
  expect(lastOf(other.requests[1])).toContain('"api_key":"[redacted]"');
  await run(["--base-url", other.url]);
  shop.write(".loa.json", JSON.stringify({ base_url: other.url }));
  await shop.loa(["trust"]);
  await run([]);
  expect([...new Set(other.seen)]).toEqual(["null null"]);
  await run([], { LOA_API_KEY: "new-key-1234" });
  expect(other.seen.at(-1)).toBe("Bearer new-key-1234 null");
});
