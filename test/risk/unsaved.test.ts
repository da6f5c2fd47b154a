import { afterAll, expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { assessCommand } from "../../src/risk/assess.ts";
import { makeProject } from "../support/project.ts";

// Commands here are only judged, never run.
const shop = makeProject({
  ".gitignore": "/data/\n*.cfg\n*.log\ndist/\n/app\n/env/\n",
  "data/db.sqlite": "mine",
  "data/deep/empty": "",
  "data/__pycache__/a.pyc": "x",
  "src/a.py": "a\n",
  "src/local.cfg": "mine\n",
  "fresh/data/db.sqlite": "new",
  "extra/data/other": "new",
  "libs/x/.git/HEAD": "x\n",
  "vendor/x/.git/HEAD": "x\n",
  "old/.hg/store": "x\n",
  "big.csv": new Uint8Array(9 * 2 ** 20),
  "test.log": "x\n",
  "dist/a.js": "x\n",
  "node_modules/x/.git/HEAD": "x\n",
  "env/pyvenv.cfg": "x\n",
  app: readFileSync("/bin/sh"),
});
shop.sh("chmod +x app; ln -s data shortcut");
afterAll(() => shop[Symbol.dispose]());
const lossOf = async (command) => (await assessCommand(command, shop.root)).destructive;

test.each([
  ["rm -rf data", "data/db.sqlite (ignored)"],
  ["cd data && rm *", "data/db.sqlite"],
  ["rm -rf shortcut/", "data/db.sqlite"],
  ["rm -r src", "src/local.cfg"],
  ["rm big.csv", "big.csv (too large)"],
  ["rm -rf libs", "libs/x/.git (a repository)"],
  ["rm -rf vendor", "vendor/x/.git"],
  ["rm -rf old", "old/.hg"],
  ["echo x > old/.hg/store", "old/.hg"],
  ["rm -rf .svn", ".svn"],
  ["mv .jj x", ".jj"],
  ["hg update -C", "discards"],
  [": > data/db.sqlite", "data/db.sqlite"],
  ["echo x | tee shortcut/db.sqlite", "data/db.sqlite"],
  ["truncate -s 0 big.csv", "big.csv"],
  ["sed -i s/a/b/ src/local.cfg", "src/local.cfg"],
  ["cp src/a.py src/local.cfg", "src/local.cfg"],
  ["cp -r fresh/data .", "data/db.sqlite"],
  ["rsync -a --delete extra/data/ data", "data/db.sqlite"],
  ["mv src/a.py big.csv", "big.csv"],
  ["mv data /tmp/loa-scratch", "data/db.sqlite"],
  ["mv data dist/", "data/db.sqlite"],
  ["mv data stale && rm -rf stale", "data/db.sqlite"],
  ["find . -name '*.sqlite' -delete", "data/db.sqlite"],
  ["find . -path './data/*' -exec rm {} +", "data/db.sqlite"],
  ["find src -name '*.cfg' | xargs rm", "src/local.cfg"],
  ["sqlite3 data/db.sqlite 'DROP TABLE users'", "data/db.sqlite"],
])("%s destroys %s", async (command, what) => {
  expect(await lossOf(command)).toContain(what);
});

test.each([
  "rm -rf node_modules dist env app test.log data/__pycache__ data/deep",
  "rm src/a.py shortcut",
  "rm -rf fresh",
  "make > test.log",
  "echo x >> src/local.cfg",
  "echo x | tee -a src/local.cfg",
  "mv data kept",
  "mv src/local.cfg src/old.cfg && echo x > src/local.cfg",
  "cp -n src/a.py src/local.cfg",
  "cp -r extra/data .",
  "cp data/db.sqlite copy",
  "chmod 600 data/db.sqlite",
  "gzip big.csv",
  "find . -name '*.py[co]' -delete",
  "find . -path ./data -prune -o -name '*.orig' -exec rm {} +",
  "find . -type d -empty -delete",
  "sqlite3 data/db.sqlite 'select * from users'",
])("%s destroys nothing that is beyond undo", async (command) => {
  expect(await lossOf(command)).toBeUndefined();
});
