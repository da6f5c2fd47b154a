import { expect, test } from "bun:test";
import { call, calls, say, serveScript } from "../support/model-server.ts";
import { makeProject, until } from "../support/project.ts";
import { create, finish, lastOf, met, patch, promptOf, shell } from "../support/replies.ts";

const CHECK = ["--check", "grep -q new a.txt"];
const FIX = calls(patch("a.txt", "old", "new"), finish());
const read = (path) => call("read_file", { path });

test("with nobody to ask, a command waits with exit 3, and runs once after an answer from elsewhere", async () => {
  using shop = makeProject({ "a.txt": "old\n" });
  using model = serveScript([shell("echo ran >> log.txt"), FIX]);
  const first = await shop.loa(["run", "Renew", ...CHECK], { model });
  expect([first.exit, first.stdout, shop.has("log.txt")]).toEqual([
    3,
    expect.stringContaining("$ echo ran >> log.txt"),
    false,
  ]);
  expect((await shop.loa(["tasks"])).stdout).toContain("waiting");
  await shop.loa(["answer", "yes"]);
  expect((await shop.loa(["answer", "no"])).exit).toBe(2);
  expect([(await shop.loa(["resume"], { model })).exit, shop.read("log.txt")]).toEqual([0, "ran\n"]);
});

test("a refusal's reason reaches the model, and always covers the parsed command only", async () => {
  using shop = makeProject({ "a.txt": "old\n" });
  using model = serveScript([
    shell("touch no"),
    shell("git show"),
    shell("git show HEAD 2>&1"),
    shell("git show; touch no"),
  ]);
  await shop.loa(["run", "Renew", ...CHECK], { model });
  expect((await shop.loa(["answer"])).stdout).toContain("loa answer yes | always | no | TEXT");
  for (const reply of ["Use the editor", "always"]) {
    await shop.loa(["answer", reply]);
    expect((await shop.loa(["resume"], { model })).exit).toBe(3);
  }
  expect([model.requests.length, lastOf(model.requests[1]), shop.has("no")]).toEqual([
    4,
    "The user refused this. Use the editor",
    false,
  ]);
  expect((await shop.loa(["trust", "--rules"])).stdout).toBe("git show *\n");
});

test("an edit that asks shows its diff, and does not overwrite what a person saved meanwhile", async () => {
  using shop = makeProject({ "a.txt": "old\n" });
  using model = serveScript([read("a.txt"), create("a.txt", "new\n"), call("ask_user", { question: "What now?" })]);
  const env = { LOA_PERMISSIONS_ASK_FOR: "write_file" };
  expect((await shop.loa(["run", "Renew", ...CHECK], { model, env })).stdout).toContain("-old\n  +new");
  shop.write("a.txt", "old\nmine\n");
  await shop.loa(["answer", "yes"]);
  await shop.loa(["resume"], { model, env });
  expect([shop.read("a.txt"), lastOf(model.requests[2])]).toEqual([
    "old\nmine\n",
    expect.stringContaining("have not seen"),
  ]);
});

test("detected tests are asked for before the first edit lands", async () => {
  using shop = makeProject({ "a.txt": "old\n", Makefile: "test:\n\ttrue\n" });
  using model = serveScript([FIX, met()]);
  const { exit, stdout } = await shop.loa(["run", "Renew"], { model });
  expect([exit, stdout, shop.read("a.txt")]).toEqual([3, expect.stringContaining("$ make test"), "old\n"]);
  expect((await shop.loa(["resume", "--yes"], { model })).exit).toBe(0);
});

test("--yes answers a question with an assumption, and denies what destroys or shows secrets", async () => {
  using shop = makeProject({ "a.txt": "old\n", ".env": "TOKEN=s3cr3t-m4rk3r-77\n", ".env.example": "TOKEN=\n" });
  shop.sh("git init -q . && git add a.txt && git -c user.name=t -c user.email=t@t commit -qm x && echo mine >> a.txt");
  const tries = [
    shell("git reset --hard"),
    shell("cat .env"),
    read(".env"),
    call("search", { query: "TOKEN" }),
    shell("env; cat $(echo .e)nv"),
  ];
  using model = serveScript([calls(...tries, read(".env.example"), call("ask_user", { question: "Which?" })), FIX]);
  const env = { LOA_API_KEY: "k3y-m4rk3r-0f-th3-s3rv3r" };
  const { exit, stdout } = await shop.loa(["run", "--yes", "--json", "Renew", ...CHECK], { model, env });
  expect([exit, shop.read("a.txt"), lastOf(model.requests[1])]).toEqual([
    0,
    "new\nmine\n",
    expect.stringContaining("state your assumption"),
  ]);
  expect(JSON.stringify(model.requests) + stdout + shop.sh("cat .loa/output/*/*")).not.toContain("m4rk3r");
  expect(shop.sh("git status --porcelain")).not.toContain(".loa");
});

test("a read-only task changes no file by any tool, and reads without approval", async () => {
  using shop = makeProject({ "a.txt": "old\n" });
  const writes = [
    patch("a.txt", "old", "new"),
    shell("echo x > a.txt"),
    shell(`python3 -c "open('b','w')"`),
    call("rewrite_code", { pattern: "old", replacement: "x", regex: true }),
  ];
  using model = serveScript([calls(...writes), say("It says old."), met(), shell("cat a.txt"), say("Old."), met()]);
  expect((await shop.run(model, "What does it say?", "--read-only")).exit).toBe(0);
  expect((await shop.loa(["run", "And now?", "--read-only"], { model })).exit).toBe(0);
  expect(shop.tree()).toEqual({ "a.txt": "old\n" });
});

test("steering stands once in every later request, through compactions, and holds a finish back", async () => {
  const notes = Object.fromEntries(Array.from({ length: 20 }, (_, i) => [`${i}.md`, `note ${i}\n`.repeat(60)]));
  using shop = makeProject({ ...notes, "a.txt": "old\n" });
  using model = serveScript(
    async (_, index) => {
      if (index === 1 || index === 20) await shop.loa(["steer", `WORD-${index}`]);
      return index < 20 ? read(`${index}.md`) : index === 20 ? FIX : finish();
    },
    { window: 4096 },
  );
  const { exit, events } = await shop.run(model, "Renew", ...CHECK);
  const heard = model.requests.map((body) =>
    promptOf(body)
      .match(/WORD-\d+/g)
      ?.join(),
  );
  expect([exit, events.some(({ type }) => type === "compacted")]).toEqual([0, true]);
  expect(heard).toEqual([undefined, undefined, ...Array(19).fill("WORD-1"), "WORD-1,WORD-20"]);
});

test("pause waits for the reply in hand, and resume acts on it without asking again", async () => {
  using shop = makeProject({ "a.txt": "old\n" });
  using model = serveScript([async () => (await shop.loa(["pause"])) && FIX]);
  const { exit, result } = await shop.run(model, "Renew", ...CHECK);
  expect([exit, result.status, shop.read("a.txt")]).toEqual([3, "paused", "old\n"]);
  expect((await shop.loa(["resume"], { model })).exit).toBe(0);
});

test.each(["loa stop", "Ctrl-C"])("%s ends a running command and all that it started", async (how) => {
  using shop = makeProject({ "a.txt": "old\n" });
  using model = serveScript([shell("trap '' TERM; sleep 100 & echo $! > pid; wait"), FIX]);
  const { child, ended } = shop.spawn(["run", "--yes", "Renew", ...CHECK], { model });
  await until(() => shop.has("pid") && shop.read("pid"));
  if (how === "Ctrl-C") child.kill("SIGINT");
  else await shop.loa(["stop"]);
  expect(await ended).toMatchObject({ exit: 1, stdout: expect.stringContaining("Stopped") });
  await until(() => !/\) [RS]/.test(shop.sh(`cat /proc/$(cat pid)/stat`)));
  expect((await shop.loa(["resume"], { model })).exit).toBe(0);
  expect(lastOf(model.requests[1])).toContain("stopped by the user");
});

test("a second task waits for the first, and says so", async () => {
  using shop = makeProject({ "a.txt": "old\n" });
  let second;
  using model = serveScript([
    async () => {
      second = shop.loa(["run", "Then this", "--check", "test -f b"], { model });
      await until(async () => (await shop.loa(["tasks"])).stdout.includes("queued"));
      await Bun.sleep(200);
      return FIX;
    },
    calls(create("b", "x"), finish()),
  ]);
  expect((await shop.run(model, "Renew", ...CHECK)).exit).toBe(0);
  expect(await second).toMatchObject({ exit: 0, stderr: expect.stringContaining("Waiting for task 1") });
});

test("a follow-up knows the earlier outcome, a new session does not, and an attachment is read on demand", async () => {
  using shop = makeProject({ "a.txt": "old\n" });
  await Bun.write(`${shop.home}/spec.md`, "SPECIFIED\n");
  using model = serveScript([
    calls(patch("a.txt", "old", "new"), finish("OUTCOME")),
    read("artifact:spec.md"),
    say("Yes."),
    met(),
    say("No."),
    met(),
  ]);
  await shop.run(model, "Renew", ...CHECK);
  await shop.run(model, "Does it fit?", "--continue", "--attach", `${shop.home}/spec.md`);
  await shop.run(model, "Anything else?");
  expect(JSON.stringify(model.requests[1])).toMatch(/OUTCOME[\s\S]*artifact:spec.md/);
  expect([promptOf(model.requests[1]).includes("SPECIFIED"), lastOf(model.requests[2])]).toEqual([
    false,
    "1|SPECIFIED",
  ]);
  expect(promptOf(model.requests[4])).not.toContain("OUTCOME");
});

test("an approval covers one command, even from a server that repeats its ids", async () => {
  const steps = ["a", "b"].map((id) => ({ id, goal: "Make it", check: `test -f ${id}` }));
  using shop = makeProject({ "plan.yaml": JSON.stringify({ goal: "Make", steps }) });
  const touch = (name) => calls({ calls: [{ ...shell(`touch ${name}`).calls[0], id: "call00000" }] }, finish());
  using model = serveScript([touch("a"), touch("b")]);
  await shop.loa(["run", "--plan", "plan.yaml"], { model });
  await shop.loa(["answer", "ok"]);
  expect([(await shop.loa(["resume"], { model })).exit, shop.has("a"), shop.has("b")]).toEqual([3, true, false]);
});

test("a person's edit of the plan does not approve a check that the model added", async () => {
  using shop = makeProject({
    "plan.yaml": JSON.stringify({ goal: "Make", steps: [{ id: "a", goal: "Make a", check: "test -f a" }] }),
  });
  using model = serveScript([
    calls(call("update_plan", { steps: [{ id: "b", goal: "More", check: "touch ran" }] }), create("a", "x"), finish()),
  ]);
  await shop.loa(["run", "--plan", "plan.yaml"], { model });
  expect((await shop.loa(["plan", "add", "docs", "Write docs"])).exit).toBe(0);
  expect([(await shop.loa(["resume"], { model })).exit, shop.has("ran")]).toEqual([3, false]);
});

test("a proposed plan can be edited step by step, and still waits", async () => {
  using shop = makeProject();
  const steps = ["a", "b"].map((id) => ({ id, goal: "Make it", check: `test -f ${id}` }));
  using model = serveScript([
    call("update_plan", { criteria: [{ text: "Made", check: "test -f b" }], steps }),
    calls(create("b", "x"), finish()),
  ]);
  await shop.loa(["run", "Make", "--mode", "planned"], { model });
  expect((await shop.loa(["plan", "remove", "a"])).stdout).toContain("loa answer yes");
  await shop.loa(["answer", "yes"]);
  expect((await shop.loa(["resume"], { model })).exit).toBe(0);
});

test("the edit of a step that was removed meanwhile does not land", async () => {
  const steps = ["a", "b"].map((id) => ({ id, goal: "Make it", check: `test -f ${id}` }));
  using shop = makeProject({
    "plan.yaml": JSON.stringify({ goal: "Make", criteria: [{ text: "Made", check: "test -f b" }], steps }),
  });
  using model = serveScript([
    async () => (await shop.loa(["plan", "remove", "a"])) && create("a", "x"),
    calls(create("b", "x"), finish()),
  ]);
  expect((await shop.run(model, "--plan", "plan.yaml")).result.changed).toEqual(["b"]);
});
