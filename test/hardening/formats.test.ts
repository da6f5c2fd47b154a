/** Each folder of test/fixtures/stored is a project as a release left it. Never change one: add another beside it. */
import { expect, test } from "bun:test";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { serveScript } from "../support/model-server.ts";
import { makeProject } from "../support/project.ts";
import { finish } from "../support/replies.ts";

test("a project stored in format 1 opens whole: its tasks verify, resume, redo and undo", async () => {
  using shop = makeProject();
  const stored = join(import.meta.dir, "../fixtures/stored/format-1");
  cpSync(join(stored, "files"), shop.root, { recursive: true });
  cpSync(join(stored, "store"), join(shop.root, ".loa"), { recursive: true });
  await shop.loa(["trust"]);

  const { tasks } = (await shop.loa(["tasks", "--json"])).result;
  expect(tasks.map(({ id, status }) => `${id} ${status}`)).toEqual(["5 waiting", "4 undone", "2 done", "1 done"]);
  for (const { id } of tasks) expect((await shop.loa(["replay", id])).stdout).toContain("Verified");
  expect((await shop.loa(["export", "1", "--format", "html"])).stdout).toContain("Round totals");
  expect((await shop.loa(["log", "3"])).stderr).toContain("was deleted");
  expect((await shop.loa(["memory"])).stdout).toContain("Prices are in cents.");

  using model = serveScript([finish()]);
  expect([(await shop.loa(["resume", "--yes"], { model })).exit, shop.read("ran.txt")]).toEqual([0, "ran\n"]);
  await shop.loa(["redo", "4"]);
  for (const id of ["5", "2", "1"]) await shop.loa(["undo", id]);
  const sources = { "src/a.txt": "old\n", "src/b.txt": "old\n" };
  expect(shop.tree()).toEqual({ "cart.txt": "round: no\n", "old.txt": "spare\n", "tax.txt": "19\n", ...sources });
});
