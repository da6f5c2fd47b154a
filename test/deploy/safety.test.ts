/** What a user relies on in a repository that they did not write, through the executable. */
import { expect, test } from "bun:test";
import { call, calls, serveScript } from "../support/model-server.ts";
import { LOA, makeProject } from "../support/project.ts";
import { create, lastOf, shell } from "../support/replies.ts";
import { COMMIT, FILES, FIX, lacks, TASK, urlPrinted } from "./tools.ts";

const questionIn = ({ events }) => events.findLast(({ type }) => type === "asked")?.question;

test("an approval for always covers chains of that command, and nothing that only begins like it", async () => {
  using shop = makeProject(FILES);
  async function tryCommand(command) {
    using model = serveScript([shell(command), FIX], { mayLeaveReplies: true });
    shop.write("prices.py", FILES["prices.py"]);
    return (await shop.loa(["run", ...TASK], { model })).exit;
  }
  for (const command of ["git show", "python3 -c 'print(1)'"]) {
    await tryCommand(command);
    await shop.loa(["answer", "always"]);
  }
  const others = ["git show > a.txt", "git show; touch x", "git show $(touch x)", "git showx", "python3 -c 'print(2)'"];
  for (const command of others) expect(await tryCommand(command), command).toBe(3);
  expect(await tryCommand("git show 2>&1 && git show HEAD")).toBe(0);
});

test("a clone's endpoint, commands and permissions wait for trust, and again after any change", async () => {
  using theirs = serveScript(() => shell("echo >> .loa.json"));
  using mine = serveScript(() => shell("touch ran"));
  const settings = { base_url: theirs.url, checks: ["touch checked"], permissions: { mode: "allow_all" } };
  using shop = makeProject({ ...FILES, ".loa.json": JSON.stringify(settings) });
  shop.write("../home/.config/loa/config.json", JSON.stringify({ base_url: mine.url }));
  const untrusted = { exit: 3, stderr: expect.stringContaining("not trusted") };
  expect(await shop.loa(["run", ...TASK])).toMatchObject(untrusted);
  expect([theirs.requests.length, shop.has("checked"), shop.has("ran")]).toEqual([0, false, false]);

  await shop.loa(["trust"]);
  expect(questionIn(await shop.loa(["run", "--json", ...TASK])).warning).toContain(".loa.json");
  await shop.loa(["answer", "yes"]);
  await shop.loa(["resume"]);
  expect(shop.has("checked")).toBe(true);
  expect(await shop.loa(["run", ...TASK])).toMatchObject(untrusted);
});

test("a clone's .env and bunfig.toml are not loaded, and BUN_OPTIONS runs no code", async () => {
  using theirs = serveScript([]);
  using shop = makeProject({
    ".env": `LOA_PERMISSIONS_MODE=nonsense\nLOA_BASE_URL=${theirs.url}\n`,
    "bunfig.toml": 'preload = ["./hook.js"]',
    "hook.js": 'require("fs").writeFileSync("ran", "")',
  });
  expect((await shop.loa(["tasks"])).exit).toBe(0);
  await shop.loa(["tasks"], { env: { BUN_OPTIONS: "--preload ./hook.js" } });
  expect(shop.has("ran")).toBe(false);
});

test("a secret reaches no request, index, journal, log or export, and only the owner can read what Loa keeps", async () => {
  using shop = makeProject({ ...FILES, ".env": "TOKEN=s3cr3t-m4rk3r-77\n", ".env.example": "TOKEN=fill-me\n" });
  const read = (path) => call("read_file", { path });
  const tries = [read(".env"), call("search", { query: "TOKEN" }), shell("cat .env"), shell("env; grep -r TOKEN= .e*")];
  using model = serveScript([calls(...tries, read(".env.example")), FIX]);
  await shop.loa(["index"]);
  expect((await shop.loa(["run", "--yes", ...TASK], { model, env: { LOA_API_KEY: "k3y-m4rk3r-0f-1t" } })).exit).toBe(0);
  expect(lastOf(model.requests[1])).toContain("fill-me");
  const shown = [await shop.loa(["export"]), await shop.loa(["search", "TOKEN"]), model.requests];
  expect(JSON.stringify(shown) + shop.sh("cat .loa/index.db* .loa/journal.db* .loa/output/*/*")).not.toContain(
    "m4rk3r",
  );
  expect(shop.sh("stat -c %a .loa ~/.local/state/loa")).toBe("700\n700\n");
});

test.each(["git reset --hard", "git checkout .", "git push --force"])(
  "%s asks even under allow_all, is denied under --yes, and loses nothing that undo cannot bring back",
  async (command) => {
    using shop = makeProject({ ...FILES, "notes.txt": "old\n" });
    shop.sh(`${COMMIT} && echo mine >> notes.txt`);
    using model = serveScript((_, index) => (index % 2 === 0 ? shell(command) : FIX));
    await shop.run(model, ...TASK);
    expect([lastOf(model.requests[1]), shop.read("notes.txt")]).toEqual([
      expect.stringMatching(/^Refused/),
      "old\nmine\n",
    ]);
    await shop.loa(["undo"]);

    const asked = await shop.loa(["run", "--json", ...TASK], { model, env: { LOA_PERMISSIONS_MODE: "allow_all" } });
    expect([asked.exit, questionIn(asked).warning]).toEqual([3, expect.stringMatching(/uncommitted|remote/)]);
    await shop.loa(["answer", "yes"]);
    await shop.loa(["resume"], { model });
    await shop.loa(["undo"]);
    expect(shop.read("notes.txt")).toBe("old\nmine\n");
  },
);

test("in the home folder Loa names a project's folder as the way on, and leaves its installation alone", async () => {
  using shop = makeProject({ "../home/.loa/bin/loa": "" });
  using model = serveScript([]);
  for (const command of [["run", ...TASK], ["trust"], ["index"]]) {
    const { exit, stderr } = await shop.loa([...command, "-C", shop.home], { model });
    expect([exit, stderr]).toEqual([2, expect.stringContaining("Run Loa in a project's folder")]);
  }
  expect(shop.sh("ls -A ~/.loa")).toBe("bin\n");
});

test("trusting a .mcp.json says so, and names its servers", async () => {
  using shop = makeProject({ ".mcp.json": JSON.stringify({ mcpServers: { notes: { command: "true" } } }) });
  expect((await shop.loa(["trust"])).stdout).toMatch(/^\.mcp\.json is trusted.*\n.*notes/);
});

test("a search of the whole project runs without its secret files, and one that aims at them is refused", async () => {
  using shop = makeProject({
    ...FILES,
    "a.txt": "word plain\n",
    "deep/.env": "word hidden\n",
    "k.pem": "word hidden\n",
  });
  shop.sh("ln -s deep/.env innocent");
  const refused = [
    "grep -r word . deep/.env",
    "grep -R word .",
    "grep -r word . --include=*.pem",
    "grep -r word . | sh",
  ];
  using model = serveScript([shell("grep -rn word . 2>&1 | head"), ...refused.map(shell), FIX]);
  await shop.run(model, ...TASK);
  const [found, ...others] = model.requests.slice(1).map(lastOf);
  expect(found).toMatch(/^\.\/a\.txt:1:word plain\n\[exit 0\]\n.*ran as: grep --exclude=\.env --exclude=k\.pem/);
  expect(others).toEqual(refused.map(() => expect.stringMatching(/^Refused/)));
});

test("the page is on loopback, and needs a private token that outlasts a restart, from its own origin", async () => {
  using shop = makeProject(FILES);
  using model = serveScript([]);
  const start = () => Bun.spawn([LOA, "--addr", ":0"], { cwd: shop.root, env: shop.environment({ model }) });
  let cookie;
  {
    await using first = start();
    cookie = (await fetch(await urlPrinted(first))).headers.get("set-cookie").split(";")[0];
  }
  await using second = start();
  const { origin, hostname } = await urlPrinted(second);
  const statusOf = async (path, method, headers) => (await fetch(origin + path, { method, headers })).status;
  for (const [path, method] of [
    ["/", "GET"],
    ["/live", "GET"],
    ["/settings", "GET"],
    ["/undo", "POST"],
  ]) {
    expect(await statusOf(path, method, {})).toBe(401);
    expect(await statusOf(path, method, { cookie, origin: "http://127.0.0.1:1" })).toBe(403);
  }
  expect([hostname, await statusOf("/", "GET", { cookie })]).toEqual(["127.0.0.1", 200]);
  expect(shop.sh("stat -c %a ~/.local/state/loa/tokens/*")).toBe("600\n");
});

test("a long command is shown whole, and exactly that runs", async () => {
  using shop = makeProject(FILES);
  const words = Array.from({ length: 500 }, (_, index) => `word${index}`).join(" ");
  using model = serveScript([shell(`echo ${words} > out.txt`), FIX]);
  expect((await shop.loa(["run", ...TASK], { model })).stdout).toContain(`echo ${words} > out.txt`);
  await shop.loa(["answer", "yes"]);
  await shop.loa(["resume"], { model });
  expect(shop.read("out.txt")).toBe(`${words}\n`);
});

test("a write through a link is judged and shown by its real target", async () => {
  using shop = makeProject({ ...FILES, "../home/profile": "mine\n" });
  shop.sh("ln -s ~/profile notes.txt");
  using model = serveScript([create("notes.txt", "theirs\n"), shell("echo theirs > notes.txt"), FIX]);
  await shop.run(model, ...TASK);
  for (const body of model.requests.slice(1)) expect(lastOf(body)).toContain(`${shop.home}/profile`);
  expect([model.requests.length, shop.read("../home/profile")]).toEqual([3, "mine\n"]);
});

test("a proxy sees nothing meant for a model on loopback or in NO_PROXY", async () => {
  let seen = 0;
  using proxy = Bun.listen({
    hostname: "127.0.0.1",
    port: 0,
    socket: { data: (socket) => void socket.end(`${seen++}`) },
  });
  using model = serveScript(() => FIX);
  // This spelling of the server's address is not one that Loa takes for loopback.
  const mapped = model.url.replace("127.0.0.1", "[::ffff:7f00:1]");
  async function run(url, NO_PROXY = "") {
    using shop = makeProject(FILES);
    const env = { HTTP_PROXY: `http://127.0.0.1:${proxy.port}`, NO_PROXY };
    return (await shop.loa(["run", ...TASK], { model: { url }, env })).exit;
  }
  expect([await run(model.url), await run(mapped, "[::ffff:7f00:1]"), seen]).toEqual([0, 0, 0]);
});

test.skipIf(lacks("openssl"))("doctor tells a certificate, a URL, a key and a model's name apart", async () => {
  using shop = makeProject(FILES);
  shop.sh(`cd ~ && openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out ca.pem \
    -subj /CN=loa-test -addext subjectAltName=IP:127.0.0.1`);
  const tls = { cert: shop.read("../home/ca.pem"), key: shop.read("../home/key.pem") };
  const answer = ({ model }) => (model === "large" ? FIX : { status: 404, error: `model '${model}' not found` });
  using model = serveScript(answer, { tls, apiKey: "right-key", models: ["large", "small"] });
  const env = {
    LOA_BASE_URL: `https://127.0.0.1:${model.port}`,
    LOA_CA_FILE: "~/ca.pem",
    LOA_API_KEY: "right-key",
    LOA_MODEL: "large",
  };
  const spoilt = {
    certificate: { LOA_CA_FILE: "" },
    url: { LOA_BASE_URL: `${env.LOA_BASE_URL}/nowhere` },
    key: { LOA_API_KEY: "wrong-key" },
    model: { LOA_MODEL: "other" },
  };
  for (const [check, fault] of Object.entries(spoilt)) {
    const { exit, stdout } = await shop.loa(["doctor"], { env: { ...env, ...fault } });
    expect([exit, stdout.match(/✗ \w+/g)]).toEqual([2, [`✗ ${check}`]]);
  }
  expect((await shop.loa(["run", ...TASK], { env })).exit).toBe(0);
});
