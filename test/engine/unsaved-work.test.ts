/** Logs, stashes and ignored files are told from what a build or the task made. */
import { expect, test } from "bun:test";
import { assessCommand } from "../../src/risk/assess.ts";
import { makeRepository, work, worker } from "../git/repository.ts";
import { makeProject } from "../support/project.ts";
import { create, finish, patch, shell } from "../support/replies.ts";

test("undo keeps the archives of logs that are gone, and removes one whose log is there", async () => {
  using shop = makeProject({ ".gitignore": "*.log\n", "a.log": "a\n", "b.log": "b\n", "logs/c.log": "c\n" });
  await work(shop, ["gzip a.log", "gzip -k b.log", "tar czf logs.tgz logs", "rm logs/*.log"].map(shell));
  await shop.loa(["undo"]);
  expect(["a.log.gz", "b.log.gz", "logs.tgz"].map(shop.has)).toEqual([true, false, true]);
});

test("undo takes back a command during which SQLite closed its database", async () => {
  using shop = makeProject({ ".gitignore": "*.db*\n", "a.db-wal": "x\n", "make.sh": "echo x > made; rm a.db-wal" });
  await work(shop, [shell("sh make.sh")]);
  await shop.loa(["undo"]);
  expect(shop.has("made")).toBe(false);
});

test("build output is told from data, and other version control is read whatever the order of its options", async () => {
  const paths = "lib/a.js lib/a.d.ts a.jar yarn.lock tmp/cache/x coverage.xml coverage_survey.db local.js".split(" ");
  using shop = makeProject({ ".gitignore": "*\n", ...Object.fromEntries(paths.map((path) => [path, "x\n"])) });
  const harmless = ["rm -r lib a.jar yarn.lock tmp coverage.xml", "hg revert -n --all", "hg purge --print", "hg up b"];
  const destructive = ["rm coverage_survey.db", "rm local.js", "hg -R . revert -a", "hg up -qC", "svn -q revert a"];
  const found = [];
  for (const command of [...harmless, ...destructive])
    if ((await assessCommand(command, shop.root)).destructive) found.push(command);
  expect(found).toEqual(destructive);
});

test("undo keeps what came out of a person's stash, and takes back what came out of the task's own", async () => {
  using shop = makeRepository({ "a.txt": "a\n", "b.txt": "b\n" });
  shop.sh("echo mine > a.txt; GIT_COMMITTER_DATE='2020-01-01 12:00' git stash");
  await work(shop, [patch("b.txt", "b", "c"), ...["git stash", "git stash pop", "git stash pop"].map(shell)]);
  expect((await shop.loa(["undo"])).stdout).toContain("a.txt (of the stash ");
  expect(["a.txt", "b.txt"].map(shop.read)).toEqual(["mine\n", "b\n"]);
});

test("--yes denies removing an ignored file that the task only edited, or that a person has saved since", async () => {
  using shop = makeProject({ ".gitignore": "*.cfg\n", "old.cfg": "mine\n" });
  const saveThenRemove = () => {
    shop.sh("echo mine >> new.cfg; touch -d '1 minute' new.cfg");
    return shell("rm new.cfg");
  };
  const made = [patch("old.cfg", "mine", "ours"), create("new.cfg", "x\n"), create("own.cfg", "x\n")];
  using model = worker(...made, shell("rm old.cfg"), saveThenRemove, shell("rm own.cfg"), finish(), finish());
  await shop.run(model, "Tidy up");
  expect(["old.cfg", "new.cfg", "own.cfg"].map(shop.has)).toEqual([true, true, false]);
});

test("a worktree's command may not write to a checkout that lies in a temporary folder", async () => {
  using shop = makeRepository({ "a.txt": "a\n" });
  const worktree = `${shop.home}/apart/shop`;
  shop.sh(`git worktree add -q ${worktree}`);
  expect((await assessCommand(`echo x >> ${shop.root}/a.txt`, worktree)).destructive).toContain("outside the project");
});

test.skipIf(!Bun.which("hg"))("undo keeps what came off a person's shelf", async () => {
  using shop = makeProject({ "a.txt": "a\n" });
  shop.sh("export HGUSER=t; hg init; hg commit -Am start; echo mine > a.txt; hg shelve");
  await work(shop, [shell("hg unshelve")]);
  await shop.loa(["undo"]);
  expect(shop.read("a.txt")).toBe("mine\n");
});

test("a folder with a build's name is no build if it is a repository or holds a database", async () => {
  const paths = ["out/survey.db", "vendor/.git/HEAD", "dist/a.js", "build/_deps/x/.git/HEAD"];
  using shop = makeProject({ ".gitignore": "*\n", ...Object.fromEntries(paths.map((path) => [path, "x\n"])) });
  const found = [];
  for (const folder of ["out", "vendor", "dist", "build"])
    if ((await assessCommand(`rm -rf ${folder}`, shop.root)).destructive) found.push(folder);
  expect(found).toEqual(["out", "vendor"]);
});
