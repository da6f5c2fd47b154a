import { expect, test } from "bun:test";
import { calls, say, serveScript } from "../support/model-server.ts";
import { makeProject, until } from "../support/project.ts";
import { finish, met, patch, promptOf } from "../support/replies.ts";

test.each([
  [["rnu", "x"], /rnu.*Did you mean "?run/],
  [["run", "x", "--chek", "y"], /no flag --chek.*--check/],
  [["run", "x", "--check"], /--check needs a value/],
  [["run", "x", "--mode", "slow"], /auto, fast, planned/],
  [["search", "x", "--limit", "0"], /--limit takes a whole number from 1/],
  [["run", "fix", "it"], /Put quotes around/],
  [["run"], /request or a plan/],
  [["run", " "], /request is empty/],
  [["run", "--plan", "none.yaml"], /none.yaml: there is no such file/],
  [["run", "x", "--attach", "none.md"], /none.md: there is no such file/],
  [["run", "x", "--attach", "."], /it is a folder/],
  [["run", "--plan", "/dev/zero"], /it is over 1 MiB/],
  [["run", "x", "--concurrency", "many"], /concurrency must be/],
  [["-C", "nowhere", "tasks"], /nowhere is not a folder/],
  [["undo"], /no tasks here yet/],
])("%j gets one clear message and exit 2", async (args, message) => {
  using shop = makeProject();
  using model = serveScript([]);
  const { exit, stderr } = await shop.loa(args, { model });
  expect([exit, stderr, stderr.split("\n").length]).toEqual([2, expect.stringMatching(message), 2]);
});

test("broken settings and a dead endpoint are named, and leave no task behind", async () => {
  using shop = makeProject({ ".loa.json": '{"model": ' });
  expect(await shop.loa(["run", "x"])).toMatchObject({
    exit: 2,
    stderr: expect.stringContaining(".loa.json is not valid JSON"),
  });
  shop.write(".loa.json", "{}");
  const url = (() => {
    using gone = serveScript([]);
    return gone.url;
  })();
  expect(await shop.run({ url }, "x")).toMatchObject({ exit: 2, stderr: expect.stringContaining(new URL(url).host) });
  expect(shop.has(".loa")).toBe(false);
});

test("a repository's endpoint gets nothing until its exact settings are trusted", async () => {
  using mine = serveScript((body) => (body.response_format ? met() : say("Hello.")));
  using theirs = serveScript([say("Hello."), met()]);
  using shop = makeProject({ ".loa.json": JSON.stringify({ base_url: theirs.url }) });
  await Bun.write(`${shop.home}/.config/loa/config.json`, JSON.stringify({ base_url: mine.url }));
  expect((await shop.loa(["run", "Hi", "--yes"])).stderr).toContain("loa trust");
  expect([mine.requests.length, theirs.requests.length]).toEqual([2, 0]);
  expect((await shop.loa(["trust"])).stdout).toContain(theirs.url);
  await shop.loa(["run", "Hi"]);
  theirs.assertFinished();
});

test("`loa trust` shows the file's own values, whatever overrides them, and no secret", async () => {
  using shop = makeProject({ ".loa.json": '{"base_url": "http://theirs.invalid/v1", "api_key": "hunter2-hunter2"}' });
  const { stdout } = await shop.loa(["trust"], { env: { LOA_BASE_URL: "http://mine.invalid/v1" } });
  expect(stdout).toContain('base_url: "http://theirs.invalid/v1"\n  api_key: (hidden)\n');
});

test("the report of a failed task names the log file of an output that was shortened", async () => {
  using shop = makeProject();
  using model = serveScript(() => finish());
  const check = "seq 1 9000; false";
  const { stdout } = await shop.loa(["run", "Fix it", "--yes", "--mode", "fast", "--check", check], { model });
  expect(stdout).not.toContain("read_output");
  expect(shop.read(stdout.match(/whole output: (\S+)\]/)[1])).toContain("\n4500\n");
});

test("an attachment may be a pipe or an empty file", async () => {
  using shop = makeProject({ "empty.txt": "" });
  using model = serveScript((body) => (body.response_format ? met() : say("Hello.")));
  shop.sh("mkfifo pipe");
  const writer = Bun.spawn(["sh", "-c", "exec > pipe; echo one; sleep 0.2; echo two"], { cwd: shop.root });
  const { exit } = await shop.run(model, "Hi", "--attach", "pipe", "--attach", "empty.txt");
  writer.kill();
  expect([exit, shop.read(".loa/artifacts/1/pipe"), shop.read(".loa/artifacts/1/empty.txt")]).toEqual([
    0,
    "one\ntwo\n",
    "",
  ]);
});

test("a request comes from standard input, -C names the folder, and every line of --json is an event", async () => {
  using shop = makeProject({ "sub/a.txt": "old\n" });
  using model = serveScript([calls(patch("a.txt", "old", "new"), finish())]);
  const { stdout, events, result } = await shop.loa(["-C", "sub", "run", "-", "--json", "--check", "grep new a.txt"], {
    model,
    stdin: "\uFEFF更新 it\n",
  });
  expect(promptOf(model.requests[0])).toContain("# Task\n更新 it\n");
  expect([events.length, events[0].type]).toEqual([stdout.trim().split("\n").length, "task_started"]);
  expect(Object.keys(result.usage)).toEqual(["calls", "prompt_tokens", "cached_tokens", "completion_tokens"]);
  expect(result).toMatchObject({ type: "result", task: "1", status: "done", changed: ["a.txt"] });
});

test("doctor says what it waits for before the model replies", async () => {
  using shop = makeProject();
  using slow = serveScript(() => ({ text: "Hm.", delayMs: 60_000 }));
  const { stdout } = await shop.loa(["doctor", "--model-timeout-seconds", "1"], { model: slow });
  expect(stdout).toStartWith(`  Testing ${slow.url}, with one call to the model. It has 1.0 s to reply…\n`);
});

test("doctor tells a model that can drive Loa from one that cannot, and from a wrong key", async () => {
  using shop = makeProject({ "private.py": "PRIVATE = 1\n" });
  using able = serveScript(() => calls(patch("prices.py", "price - tax", "price + tax"), finish()));
  using unable = serveScript(() => say("I am a teapot."));
  using locked = serveScript([], { apiKey: "right" });
  expect(await shop.loa(["doctor"], { model: able })).toMatchObject({
    exit: 0,
    stdout: expect.stringContaining("It can drive Loa"),
  });
  expect(await shop.loa(["doctor"], { model: unable })).toMatchObject({
    exit: 1,
    stdout: expect.stringContaining("✗ task"),
  });
  expect(await shop.loa(["doctor"], { model: locked })).toMatchObject({
    exit: 2,
    stdout: expect.stringContaining("✗ key"),
  });
  expect((await shop.loa(["doctor", "--model", "typo"], { model: able })).stdout).toContain("✗ model");
  expect([JSON.stringify(able.requests).includes("private"), shop.has(".loa")]).toEqual([false, false]);
});

test("a follow-up in another mode is a task of its own, though the last one was interrupted", async () => {
  using shop = makeProject();
  using model = serveScript(() => ({ text: "Hm", breaks: "hang" }));
  for (const [index, flags] of [[], ["--continue", "--mode", "planned"]].entries()) {
    const { child, ended } = shop.spawn(["run", "Go", ...flags], { model });
    await until(() => model.requests.length > index);
    child.kill("SIGKILL");
    await ended;
  }
  expect((await shop.loa(["tasks", "--json"])).result.tasks).toHaveLength(2);
});
