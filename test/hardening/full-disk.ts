/**
 * Fills the disk that holds TMPDIR during a task, and again during its undo. Each argument is a case: the turn at
 * which it fills, and the KiB left free, as in 1:100. Throws on a fault.
 */
import { expect } from "bun:test";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { calls, serveScript } from "../support/model-server.ts";
import { makeProject } from "../support/project.ts";
import { create, finish, patch, shell } from "../support/replies.ts";
import { exactTree } from "./tree.ts";

const OLD = `old\n${"a line of the file\n".repeat(4000)}`;
const FULL = "The disk is full";
const filler = join(tmpdir(), "filler");

/** Takes all the room but `spare` bytes. */
function fill(spare: number) {
  fs.rmSync(filler, { force: true });
  const { bavail, bsize } = fs.statfsSync(tmpdir());
  fs.writeFileSync(filler, new Uint8Array(Math.max(0, bavail * bsize - spare)));
}

async function play(fullAtTurn: number, spare: number) {
  using shop = makeProject({ "a.txt": OLD, "b.txt": OLD });
  shop.sh("ln b.txt twin.txt");
  const start = exactTree(shop.root);
  using model = serveScript((_, turn) => {
    if (turn === fullAtTurn) fill(spare);
    const stale = ["a.txt", "b.txt"].find((path) => shop.read(path) === OLD);
    if (stale) return patch(stale, "old", "new and longer");
    return shop.has("made/c.txt") ? calls(shell("seq 20000"), finish()) : create("made/c.txt", "c".repeat(300));
  });
  const whole = () => {
    for (const path of ["a.txt", "b.txt"])
      expect([OLD, OLD.replace("old", "new and longer")]).toContain(shop.read(path));
  };

  const first = await shop.run(model, "Renew", "--check", "test -s made/c.txt");
  whole();
  if (first.exit !== 0) {
    expect([first.exit, first.result]).toMatchObject([3, { status: "paused", reason: expect.stringContaining(FULL) }]);
    fill(0);
    const again = await shop.loa(["resume", "--yes"], { model });
    expect(again.stdout + again.stderr).toContain(FULL);
    whole();
  }
  fs.rmSync(filler, { force: true });
  expect((await shop.loa(["resume", "--yes"], { model })).exit).toBe(0);

  fill(spare);
  const undone = await shop.loa(["undo"]);
  expect(undone.stderr).toMatch(undone.exit === 0 ? /^$/ : FULL);
  whole();
  fs.rmSync(filler);
  await shop.loa(["undo"]);
  expect(exactTree(shop.root)).toEqual(start);
  expect((await shop.loa(["replay"])).exit).toBe(0);

  fill(spare);
  expect(await shop.loa(["delete", "1"])).toMatchObject({ exit: 0, stdout: expect.stringContaining("Deleted 1") });
  fs.rmSync(filler);
  return first.exit;
}

const { blocks, bsize } = fs.statfsSync(tmpdir());
if (blocks * bsize > 64 * 2 ** 20) throw new Error("Set TMPDIR to a small disk that may be filled.");
const cases = process.argv.slice(2).map((text) => text.split(":").map(Number));
const exits = [];
for (const [turn, kib] of cases) exits.push(await play(turn, kib * 1024));
console.log(`${exits.filter((exit) => exit === 3).length} of ${exits.length} paused`);
