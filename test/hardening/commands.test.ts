/** Commands and their effects, through the executable. */
import { expect, test } from "bun:test";
import * as fs from "node:fs";
import { join } from "node:path";
import { isAlive } from "../files/project.ts";
import { call, calls, serveScript } from "../support/model-server.ts";
import { LOA, makeProject, until } from "../support/project.ts";
import { create, finish, lastOf, met, patch, promptOf, shell } from "../support/replies.ts";
import { exactTree } from "./tree.ts";

const DONE = calls(create("done", ""), finish());
const CHECK = ["--check", "test -e done"];
const resultsOf = (events) => events.flatMap(({ type, result }) => (type === "call_finished" ? result.text : []));

test("jobs are listed to the model and to a person, who can read and stop one; the rest end with the run", async () => {
  using shop = makeProject();
  const goOn = Promise.withResolvers();
  const server = (name: string) => shell(`(sleep 0.3; echo ${name} is up; exec sleep 100) & echo $! > ${name}.pid`);
  using model = serveScript([calls(server("web"), server("db")), () => goOn.promise, DONE]);
  const { ended } = shop.spawn(["run", "--yes", "Serve", ...CHECK], { model });
  await until(() => model.requests.length === 2);
  const jobs = async (...args: string[]) => (await shop.loa(["jobs", ...args])).stdout;
  const [web, db] = ["web", "db"].map((name) => Number(shop.read(`${name}.pid`)));
  expect(await jobs()).toMatch(/^job1 +running .*web.*\njob2 +running .*db/);
  await until(async () => (await jobs("job2")) === "db is up\n");
  await jobs("job1", "--stop");
  await until(async () => /job1 +ended/.test(await jobs()));
  expect([web, db].map(isAlive)).toEqual([false, true]);

  goOn.resolve(shell("jobs"));
  expect((await ended).exit).toBe(0);
  expect(lastOf(model.requests[2])).toMatch(/job1 ended.*\njob2 running/);
  expect([isAlive(db), await jobs()]).toEqual([false, expect.not.stringContaining("running")]);
});

test("commands never wait for a person, keep the user's tools, and give the model clean, bounded text", async () => {
  using shop = makeProject({
    "../venv/bin/tool": "#!/bin/sh\necho from-venv\n",
    "../home/.bash_profile": "sleep 100\n",
  });
  shop.sh("chmod +x ../venv/bin/tool");
  const said = {
    "cat; read -p Password: word < /dev/tty": /exit 1/,
    tool: /from-venv/,
    "head -c 200000 /dev/zero | tr '\\0' x; echo ' THE END'; exit 3": /THE END\n\[exit 3/,
    "printf '\\33[31m%s\\r' $(seq 5000); printf 'done\\0 \\303'; sleep 0.1; printf '\\251\\n'": /^done é\n\[exit 0\]$/,
    true: /^\[exit 0\]$/,
  };
  const hangs = call("execute_shell", { command: "echo early; sleep 100", timeout: 0.3 });
  using model = serveScript([calls(...Object.keys(said).map(shell), hangs), DONE]);
  const env = { PATH: `${join(shop.root, "../venv/bin")}:${process.env.PATH}` };
  const { exit, events } = await shop.loa(["run", "--yes", "--json", "Try", ...CHECK], { model, env });
  const wanted = [...Object.values(said), /early\n\[timed out/].map((text) => expect.stringMatching(text));
  expect([exit, resultsOf(events).slice(0, wanted.length)]).toEqual([0, wanted]);
  expect(promptOf(model.requests[1]).length).toBeLessThan(20_000);
});

test("killing by name waits for a person, though all else is allowed", async () => {
  using shop = makeProject();
  const command = `pkill -f ${crypto.randomUUID()}`;
  using model = serveScript([shell(command)]);
  const { exit, events } = await shop.loa(["run", "--json", "Free the port", "--permissions-mode", "allow_all"], {
    model,
  });
  expect([exit, events.find(({ type }) => type === "asked").question]).toMatchObject([
    3,
    { command, warning: expect.stringContaining("job") },
  ]);
});

test("undo leaves nested repositories and newly ignored data alone, and restores an ignored file's edit", async () => {
  using shop = makeProject({ ".gitignore": "local.cfg\n", "local.cfg": "old\n", "data/set": "1", "inner/a": "old\n" });
  shop.sh("git init -q --template= inner");
  const inner = exactTree(join(shop.root, "inner"));
  using model = serveScript([calls(patch("local.cfg", "old", "new"), shell("sed -i s/old/new/ inner/a"), DONE)]);
  expect((await shop.run(model, "Renew", ...CHECK)).exit).toBe(0);
  shop.sh("echo data/ >> .gitignore; echo 2 > data/more");
  expect((await shop.loa(["undo"])).exit).toBe(0);
  expect(["local.cfg", "data/set", "data/more"].map(shop.read)).toEqual(["old\n", "1", "2\n"]);
  expect(exactTree(join(shop.root, "inner"))).toEqual(inner);
});

test("undo names an approved command that wrote outside the project", async () => {
  using shop = makeProject({ "../other/a.txt": "old\n" });
  using model = serveScript([calls(shell("echo new > ../other/a.txt"), DONE)]);
  await shop.loa(["run", "Renew", ...CHECK], { model });
  await shop.loa(["answer", "yes"]);
  expect((await shop.loa(["resume"], { model })).exit).toBe(0);
  expect((await shop.loa(["undo"])).stdout).toMatch(/remove +done.*stands:\n +echo new > \.\.\/other\/a\.txt/s);
});

test("the copy of a project that a killed Loa left is removed a day later", async () => {
  using shop = makeProject({ "../tmp/loa-scratch-old/a": "", "../tmp/loa-scratch-new/a": "" });
  shop.sh("touch -d '2 days ago' ../tmp/loa-scratch-old");
  using model = serveScript([calls(create("done", ""), call("finish", { summary: "Done.", tests: "false" })), met()]);
  const env = { TMPDIR: join(shop.root, "../tmp") };
  await shop.loa(["run", "--yes", "Finish", ...CHECK], { model, env });
  expect(fs.readdirSync(env.TMPDIR).filter((name) => name.includes("scratch"))).toEqual(["loa-scratch-new"]);
});

test("a damaged checkpoint store ends the run before any edit", async () => {
  using shop = makeProject({ "a.txt": "old\n" });
  using model = serveScript((_, index) => (index === 0 ? DONE : calls(patch("a.txt", "old", "new"), finish())));
  await shop.run(model, "Finish", ...CHECK);
  fs.writeFileSync(join(shop.root, ".loa/checkpoints.db"), "no database ".repeat(1000));
  const { exit, stderr } = await shop.run(model, "Renew");
  expect([exit, stderr, shop.read("a.txt")]).toEqual([2, expect.stringContaining("checkpoints.db"), "old\n"]);
  expect(model.totals.calls).toBeLessThan(3);
});

test("a rolled-back attempt can be brought back", async () => {
  using shop = makeProject({ "a.txt": "old\n" });
  using model = serveScript([calls(patch("a.txt", "old", "tried"), shell("mkdir -p x/y"), finish()), finish()]);
  await shop.run(model, "Renew", ...CHECK, "--max-calls", "2");
  expect([shop.read("a.txt"), shop.has("x")]).toEqual(["old\n", false]);
  await shop.loa(["redo", "1", "--step", "main"]);
  expect([shop.read("a.txt"), shop.has("x/y")]).toEqual(["tried\n", true]);
});

const asPlainUser = ["unshare", "--user", "--map-user=1000", "--map-group=1000"];
const canDropRights = Boolean(Bun.which("unshare")) && Bun.spawnSync([...asPlainUser, "true"]).success;

test.if(canDropRights)(
  "an edit that is not permitted fails alone, and blocks neither the task nor its undo",
  async () => {
    using shop = makeProject({ "locked/a.txt": "old\n", "sealed/b.txt": "old\n" });
    shop.sh("chmod 555 locked");
    const start = exactTree(shop.root);
    using model = serveScript([
      calls(patch("locked/a.txt", "old", "new"), patch("sealed/b.txt", "old", "new"), shell("chmod 500 sealed")),
      DONE,
    ]);
    const options = { cwd: shop.root, env: shop.environment({ model }), stdout: "ignore", stderr: "ignore" } as const;
    const loa = (...args: string[]) => Bun.spawn([...asPlainUser, LOA, ...args], options).exited;
    expect([await loa("run", "--yes", "Renew", ...CHECK), await loa("undo")]).toEqual([0, 0]);
    expect(promptOf(model.requests[1])).toContain("locked/a.txt could not be written");
    expect(exactTree(shop.root)).toEqual(start);
    shop.sh("chmod 755 locked");
  },
);
