/** What looks rebuildable may be removed, but an archive of it is a last copy. */
import { expect, test } from "bun:test";
import { assessCommand } from "../../src/engine/risk/assess.ts";
import { work } from "../git/repository.ts";
import { makeProject } from "../support/project.ts";
import { shell } from "../support/replies.ts";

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
