import { expect, test } from "bun:test";
import { cpSync, existsSync } from "node:fs";
import { call, calls, serveScript } from "../support/model-server.ts";
import { servePage } from "../support/page-server.ts";
import { makeProject, until } from "../support/project.ts";
import { create, finish, met, patch, promptOf, shell } from "../support/replies.ts";

const shows = (page, path, text) =>
  until(async () => (await page.text(path)).includes(text), `${path} to show ${text}`);
const HANG = { breaks: "hang" };

test("an approval waits with no tab open; of two answers the first wins, and the command runs once", async () => {
  using shop = makeProject();
  using model = serveScript([shell("echo ran >> NOTES.txt"), finish()]);
  await using page = await servePage(shop, { model });
  await page.post("start", { text: "Take a note", checks: "test -f NOTES.txt" });
  await shows(page, "", "echo ran &gt;&gt; NOTES.txt");
  const action = (await page.html("log?task=1")).match(/action="(answer[^"]*yes)"/)[1].replaceAll("&amp;", "&");
  const answers = await Promise.all([page.post(action), page.post(action)]);
  expect(answers.map(({ status }) => status).sort()).toEqual([303, 400]);
  await shows(page, "", "Proved");
  expect(shop.read("NOTES.txt")).toBe("ran\n");
});

test("a task that `loa run` left waiting goes on in the server; its rule is shown, saved and revocable", async () => {
  using shop = makeProject();
  using model = serveScript([shell("touch made"), finish()]);
  await using page = await servePage(shop, { model });
  expect((await shop.loa(["run", "Make it", "--check", "test -f made"], { model })).exit).toBe(3);
  await shows(page, "", "Always saves the rule");
  await page.press("", "choice=always");
  await shows(page, "", "Proved");
  expect((await shop.loa(["trust", "--rules"])).stdout).toContain("touch");
  await page.press("settings", "revoke");
  expect((await shop.loa(["trust", "--rules"])).stdout).not.toContain("touch");
});

test("a refusal's reason and a question's answer reach the model", async () => {
  using shop = makeProject();
  using model = serveScript([shell("touch made"), call("ask_user", { question: "Which name?" }), HANG]);
  await using page = await servePage(shop, { model });
  await page.post("start", { text: "Make it" });
  await shows(page, "", "asks to run");
  await page.press("", "choice=no", { text: "Not with touch" });
  await shows(page, "", "has a question");
  await page.press("", "choice=yes", { text: "Call it größe" });
  await shows(page, "", "reading about");
  await until(() => model.requests.length === 3);
  expect(promptOf(model.requests[2])).toMatch(/Not with touch.*Call it größe/s);
  expect(await page.text("")).toContain("Denied");
  expect(shop.has("made")).toBe(false);
});

test("tasks queue in order; a queued one can be stopped, and a stopped one resumed", async () => {
  using shop = makeProject();
  using model = serveScript([HANG, calls(create("c", ""), finish()), calls(create("a", ""), finish())]);
  await using page = await servePage(shop, { model });
  for (const name of "abc") await page.post("start", { text: `Make ${name}`, checks: `test -f ${name}` });
  await until(() => model.requests.length === 1);
  await shows(page, "?task=3", "starts when the project is free");
  await page.press("?task=2", "how=stop");
  await page.press("?task=1", "how=stop");
  await shows(page, "?task=3", "Proved");
  await page.press("?task=1", "resume");
  await shows(page, "?task=1", "Proved");
  expect(await page.text("?task=2")).toContain("Stopped");
  expect(Object.keys(shop.tree())).toEqual(["a", "c"]);
});

test("a failing check is Not done, whatever the model says", async () => {
  using shop = makeProject();
  using model = serveScript(() => finish("All tests pass."));
  await using page = await servePage(shop, { model });
  await shop.run(model, "Fix it", "--mode", "fast", "--check", "echo 1 failed; false");
  expect(await page.text("")).toMatch(/Keep trying.*Not done.*Unmet/);
  const output = (await page.html("")).match(/href="(output[^"]*)"/)[1].replaceAll("&amp;", "&");
  expect(await (await page.request(output)).text()).toContain("1 failed");
});

test("markup from a person, the model, a file or a name stays text, and an artifact is only a download", async () => {
  const markup = '<img src=x onerror="alert(1)"><script>alert(1)</script>';
  const name = '"><img src=x>.html';
  using shop = makeProject({ [name]: "" });
  using model = serveScript([
    calls(
      { text: markup },
      create(name, markup),
      create("artifact:page.html", markup),
      finish(`${markup} [a](javascript:alert(1))`),
    ),
    met(markup),
  ]);
  await using page = await servePage(shop, { model });
  await page.post("start", { text: markup, files: new File([markup], "<img src=x>.svg") });
  await shows(page, "", "Judged");
  await page.post("remember", { text: markup });
  const screens = ["plan", "report", "undo", "context", "memory", "log", "edit-plan", "export"].map(
    (tab) => `${tab}?task=1`,
  );
  const echoed = [
    "report?task=1&artifact=page.html",
    "context?task=1&request=1&block=reply",
    `log?task=1&text=${encodeURIComponent(name)}`,
  ];
  for (const path of [...screens, ...echoed, `plan?task=${encodeURIComponent(markup)}`]) {
    const html = await page.html(path);
    expect(html).toContain("&lt;img");
    expect(html).not.toMatch(/<img|<script>|href="javascript/);
  }
  const { headers } = await page.request("artifact?task=1&name=page.html");
  expect(headers.get("content-disposition")).toStartWith("attachment");
  expect(headers.get("content-security-policy")).toContain("sandbox");
  expect((await page.request("artifact?task=1&name=../../id")).status).toBe(400);
});

test("an invalid form or an oversized upload says why, keeps the text, and starts nothing", async () => {
  using shop = makeProject();
  using model = serveScript([]);
  await using page = await servePage(shop, { model });
  const large = await page.post("start", {
    text: "My long request",
    files: new File([new Uint8Array(33 << 20)], "big.bin"),
  });
  expect([large.status, await large.text()]).toEqual([
    400,
    expect.stringMatching(/big.bin is over 32 MiB.*My long request/),
  ]);
  expect((await page.post("start", { files: new File([new Uint8Array(65 << 20)], "huge.bin") })).status).toBe(413);
  expect(await (await page.post("start", { text: " " })).text()).toContain("The request is empty");
  const broken = await page.request("start", { method: "POST", body: "{", headers: { "content-type": "text/json" } });
  expect(broken.status).toBe(400);
  const refused = await (await page.post("settings", { concurrency: "many", api_key: "hunter2-hunter2" })).text();
  expect(refused).toContain("concurrency must be a whole number");
  expect(refused).not.toContain("hunter2");
  expect((await page.request("plan?task=1")).status).toBe(404);
});

test("settings are saved, a blank key is kept, and a saved key never goes to another address", async () => {
  using shop = makeProject();
  using own = serveScript([]);
  const seen = [];
  using other = serveScript(() => finish(), {
    intercept: (request) => void seen.push(request.headers.get("authorization")),
  });
  await using page = await servePage(shop);
  await page.post("settings", { base_url: own.url, api_key: "hunter2-hunter2", checks: "make test" });
  await page.post("settings", { api_key: "", concurrency: "2" });
  const saved = () => JSON.parse(shop.sh("cat ~/.config/loa/config.json"));
  expect(saved()).toEqual({ base_url: own.url, api_key: "hunter2-hunter2", checks: ["make test"], concurrency: 2 });
  await page.post("test-endpoint", { base_url: other.url });
  await page.post("setup", { base_url: other.url });
  expect(seen.length).toBeGreaterThan(0);
  expect(seen.join()).not.toContain("hunter2");
  expect(saved().api_key).toBeUndefined();
});

test("a store from elsewhere is only shown, and trust covers only the content that was shown", async () => {
  using source = makeProject();
  using model = serveScript([calls(create("a", ""), finish())]);
  await source.run(model, "Make a", "--check", "test -f a");
  using shop = makeProject({
    ".loa.json": JSON.stringify({
      api_key: "hunter2-hunter2",
      mcp_servers: { db: { command: "make test", env: { KEY: "hunter2" } } },
    }),
  });
  cpSync(source.root, shop.root, { recursive: true, filter: (path) => !path.includes("index.db") });
  await using page = await servePage(shop, { model });
  const html = await page.html("");
  expect(html).toMatch(/asks for your trust.*make test.*Proved/s);
  expect(html).not.toMatch(/hunter2|id="composer"/);
  for (const path of ["plan?task=1", "memory", "undo?task=1", "paths"])
    expect((await page.request(path)).status).toBe(200);
  expect((await page.post("undo?task=1")).status).toBe(400);
  expect(existsSync(`${shop.root}/.loa/index.db`)).toBe(false);

  shop.write(".loa.json", '{"checks": ["make other"]}');
  expect((await page.post(html.match(/action="(trust[^"]*)"/)[1])).status).toBe(400);
  expect((await page.press("", "trust")).status).toBe(303);
  expect((await page.post("undo?task=1")).status).toBe(303);
  expect(shop.has("a")).toBe(false);
});

test("steps are added, split, merged and removed, and a file is attached, while the task runs", async () => {
  using shop = makeProject({ "plan.yaml": "goal: All\nsteps:\n- {id: a, goal: A}\n- {id: b, goal: B, needs: [a]}\n" });
  using model = serveScript(() => HANG);
  await using page = await servePage(shop, { model });
  shop.spawn(["run", "--yes", "--plan", "plan.yaml"], { model });
  await until(() => model.requests.length === 1);
  const edit = async (step, verb, fields) =>
    (await page.post(`edit-step?task=1&step=${step}&verb=${verb}`, fields)).status;
  const ids = async () => (await shop.loa(["plan"])).stdout.match(/(?<=id: )\S+/g);
  expect(await edit("b", "split", { goals: "B one\r\nB two", preview: "yes" })).toBe(200);
  expect(await ids()).toEqual(["a", "b"]);
  await edit("b", "split", { goals: "B one\r\nB two" });
  await edit("b-2", "add", { goal: "C", needs: "b-2" });
  expect(await edit("b-1", "change", { goal: "B one", needs: "step" })).toBe(400);
  await edit("b-2", "merge", { with: "step" });
  await edit("b-1", "remove");
  expect(await ids()).toEqual(["a", "b-2-step"]);
  await page.post("steer?task=1", { text: "Use this", files: new File(["42"], "spec.txt") });
  expect(await page.text("?task=1")).toMatch(/Queued Use this/);
  expect(shop.read(".loa/artifacts/1/spec.txt")).toBe("42");
});

test("a background job is listed and stopped, and a pause lets the turn end", async () => {
  const reply = Promise.withResolvers();
  using shop = makeProject();
  using model = serveScript([shell("sleep 600 &"), () => reply.promise, finish()]);
  await using page = await servePage(shop, { model, env: { LOA_PERMISSIONS_MODE: "allow_all" } });
  await page.post("start", { text: "Make a", checks: "test -f a" });
  await shows(page, "", "In the background");
  await page.press("", "stop-job");
  await until(async () => !(await page.text("")).includes("In the background"));
  await until(() => model.requests.length === 2);
  await page.press("", "how=pause");
  await shows(page, "", "Pausing after this turn");
  reply.resolve(create("a", ""));
  await shows(page, "", "Paused");
  await page.press("", "resume");
  await shows(page, "", "Proved");
});

test("a server with several models asks for a choice before it tests one", async () => {
  using shop = makeProject();
  using model = serveScript([call("read_file", { path: "notes.txt" })], { models: ["small", "large"] });
  await using page = await servePage(shop);
  const tested = async (fields) => (await page.post("test-endpoint", { base_url: model.url, ...fields })).text();
  expect(await tested({})).toMatch(/small.*large.*Choose one/);
  expect(await tested({ model: "large" })).toContain("Use this model");
  expect(model.requests.map((body) => body.model)).toEqual(["large"]);
});

test("facts are added, found, edited and forgotten", async () => {
  using shop = makeProject({ "tax.py": "RATE = 19\n" });
  await using page = await servePage(shop);
  await page.post("remember", { text: "The rate is a percentage.", path: "tax.py" });
  await page.post("remember", { text: "Deploys happen on Fridays." });
  expect(await page.text("memory?find=TAX")).toMatch(/1 found.*percentage/);
  await page.press("memory?find=tax&edit=f1", "edit-frame", { text: "The rate is in whole percent." });
  await page.press("memory?find=deploys", "forget-frame");
  const { stdout } = await shop.loa(["memory"]);
  expect(stdout).toContain("whole percent");
  expect(stdout).not.toContain("Fridays");
});

test("trust covers the MCP servers as they were shown, and a broken settings file hides no screen", async () => {
  const servers = (command) => JSON.stringify({ mcpServers: { db: { command } } });
  using shop = makeProject({ ".mcp.json": servers("shown-server") });
  await using page = await servePage(shop);
  const html = await page.html("new");
  expect(html).toContain("MCP server db (shown-server)<");
  const settings = await page.text("settings");
  expect([settings.includes("asks for your trust"), settings.includes("is not trusted")]).toEqual([true, false]);
  shop.write(".mcp.json", servers("other-server"));
  expect((await page.post(html.match(/action="(trust[^"]*)"/)[1])).status).toBe(400);
  expect(await page.text("new")).toContain("other-server");
  shop.write(".loa.json", '{"checks":');
  expect(await page.text("new")).toMatch(/not valid JSON.*Read-only/);
  shop.write(".loa.json", "");
  await page.press("new", "trust");
  expect(await page.text("new")).not.toContain("asks for your trust");
});

test("an undo's preview sets apart what may be a person's save, and shows a conflict", async () => {
  using shop = makeProject({ "make.sh": "echo 1 > unnamed.txt\n", "locked/a.txt": "old\n" });
  using model = serveScript([calls(shell("sh make.sh"), patch("locked/a.txt", "old", "new"), finish())]);
  await shop.run(model, "Make it", "--check", "grep -q new locked/a.txt");
  await using page = await servePage(shop, { model });
  expect(await page.text("undo?task=1")).toMatch(/Changed while a command ran.*unnamed.txt.*Would change locked/);
  shop.write("locked/a.txt", "mine\n");
  expect(await page.text("undo?task=1")).toMatch(/In conflict.*changed since Loa left it.*new.*mine/);
});

// Nothing is locked against root.
test.skipIf(process.getuid() === 0)("an undo names the file that it may not write", async () => {
  using shop = makeProject({ "locked/a.txt": "old\n" });
  using model = serveScript([calls(patch("locked/a.txt", "old", "new"), finish())]);
  await shop.run(model, "Make it", "--check", "grep -q new locked/a.txt");
  await using page = await servePage(shop, { model });
  shop.sh("chmod 444 locked/a.txt; chmod 555 locked");
  const response = await page.post("undo?task=1");
  shop.sh("chmod 755 locked");
  expect(await response.text()).toContain("Done, but not for locked/a.txt");
});

test("a task that made only a folder can be undone", async () => {
  using shop = makeProject();
  using model = serveScript([calls(shell("mkdir empty"), finish())]);
  await shop.run(model, "Make it", "--check", "test -d empty");
  await using page = await servePage(shop, { model });
  expect(await page.text("")).toContain("Undo…");
  expect(await page.text("undo?task=1")).toMatch(/Undo 1 folder.*remove empty/);
  await page.press("undo?task=1", "undo");
  expect(shop.has("empty")).toBe(false);
});

test("edits of working and session memory reach later steps and tasks, and leave the report as it was", async () => {
  const plan =
    "goal: All\nsteps:\n- {id: a, goal: A, check: test -f a}\n- {id: b, goal: B, needs: [a], check: test -f b}\n";
  using shop = makeProject({ "plan.yaml": plan });
  using model = serveScript([
    calls(call("remember", { fact: 'The "rate" is 19.' }), create("a", ""), finish("Made a.")),
    call("ask_user", { question: "Which colour?" }),
    calls(create("b", ""), finish("Made b.")),
    HANG,
  ]);
  await shop.loa(["run", "--plan", "plan.yaml"], { model });
  await using page = await servePage(shop, { model });
  const edit = async (find, text) => (await page.press(`memory?task=1&find=${find}`, "edit-memo", { text })).status;
  expect(await page.text("plan?task=1&step=a")).toContain("Note The &quot;rate&quot; is 19.");
  await page.press("memory?task=1&find=rate&edit=f1", "edit-frame", { text: "The rate is 7." });
  await page.press("", "choice=yes", { text: "Mauve" });
  await shows(page, "", "record verified");
  expect(promptOf(model.requests[2])).toContain("The rate is 7.");

  expect(await edit("mauve", "x".repeat(3000))).toBe(400);
  await edit("mauve", "");
  await edit("task+1,+done", "Both files exist.");
  expect((await page.post("edit-memo?task=1&id=gone")).status).toBe(400);
  expect(await page.text("report?task=1")).toMatch(/record verified.*Made b/);
  await page.post("start?follows=1", { text: "Go on" });
  await until(() => model.requests.length === 4);
  expect(promptOf(model.requests[3])).toContain("Both files exist.");
  expect(promptOf(model.requests[3])).not.toMatch(/Mauve|Made b/);
  expect(await page.text("memory?task=2")).toContain("Both files");
  await page.press("memory?task=2&find=both", "edit-memo");
  expect(await page.text("memory?task=2&find=both")).toMatch(/Nothing matches.*Forgotten Both files/);
});
