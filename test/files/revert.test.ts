import { expect, test } from "bun:test";
import fs from "node:fs";
import * as fc from "fast-check";
import { planRevert } from "../../src/files/revert.ts";
import { makeProject, snapshot } from "./project.ts";

const numRuns = 40;

test("only Loa's changes go back, and planning touches nothing", () => {
  using p = makeProject({ a: "old", b: "old" });
  const history = [p.edit("a", "new")];
  p.write("b", "by hand");
  planRevert(p.checkpoints, history);
  expect(p.read("a")).toBe("new");
  p.undo(history);
  expect([p.read("a"), p.read("b")]).toEqual(["old", "by hand"]);
  expect(planRevert(p.checkpoints, history)).toEqual({ changes: [], merged: [], conflicts: [] });
});

test.each([
  ["UTF-8", (text) => Buffer.from(text)],
  ["Latin-1 with CRLF", (text) => Buffer.from(text.replaceAll("\n", "\r\n"), "latin1")],
  ["UTF-16", (text) => Buffer.from(`\ufeff${text}`, "utf16le")],
])("a person's edits between and after Loa's are kept, in %s", (_, encode) => {
  const file = (...words) => encode(words.join("\né\nü\n"));
  using p = makeProject({ a: file(1, 2, 3, 4) });
  const history = [p.edit("a", file("loa", 2, 3, 4))];
  p.write("a", file("loa", "me", 3, 4));
  history.push(p.edit("a", file("loa", "me", "loa", 4)));
  p.write("a", file("loa", "me", "loa", "me"));
  fs.chmodSync(p.at("a"), 0o700);
  const undo = p.undo(history);
  expect(undo).toMatchObject({ merged: ["a"], conflicts: [] });
  expect(fs.readFileSync(p.at("a"))).toEqual(file(1, "me", 3, "me"));
  expect(fs.statSync(p.at("a")).mode).toBe(0o100700);
  p.undo(undo.changes);
  expect(fs.readFileSync(p.at("a"))).toEqual(file("loa", "me", "loa", "me"));
});

test("what cannot go back without losing a person's work is a conflict", async () => {
  using p = makeProject({ line: "1\n", binary: "\0\n1\n2\n3\n", gone: "1", "folder/a": "1", remade: "1" });
  const { changes } = await p.command("echo 2 | tee line new; sed -i s/1/x/ binary; rm -r gone folder remade");
  p.sh("echo 3 | tee line new folder remade; sed -i s/3/y/ binary; mkdir gone; echo > gone/mine");
  expect(planRevert(p.checkpoints, changes)).toEqual({
    changes: [],
    merged: [],
    conflicts: ["binary", "folder/a", "gone", "line", "new", "remade"],
  });
});

test("an ignored file that an edit changed is restored", () => {
  using p = makeProject({ ".gitignore": "local.cfg", "local.cfg": "old" });
  p.undo([p.edit("local.cfg", "new")]);
  expect(p.read("local.cfg")).toBe("old");
});

test("a long file of repeated lines merges quickly", () => {
  const body = Array.from({ length: 40_000 }, (_, i) => `{\n  "id": ${i % 50},\n},\n`).join("");
  using p = makeProject({ a: `1\n${body}2\n${body}3\n` });
  const history = [p.edit("a", `loa\n${body}2\n${body}loa\n`)];
  p.write("a", `loa\n${body}me\n${body}loa\n`);
  p.undo(history);
  expect(p.read("a") === `1\n${body}me\n${body}3\n`).toBe(true);
});

const path = fc.constantFrom("a", "b", "d", "d/a", "d/e", "d/e/a", "f/é x", "f");
const operation = fc
  .tuple(path, path, fc.constantFrom("", "one\\n", "two\\r\\n", "\\377\\0"), fc.constantFrom(600, 644, 755))
  .chain(([a, b, bytes, mode]) =>
    fc.constantFrom(
      `mkdir -p "$(dirname '${a}')"; printf '${bytes}' > '${a}'`,
      `mkdir -p "$(dirname '${a}')"; printf '${bytes}' >> '${a}'`,
      `rm -rf '${a}'; mkdir -p '${a}'`,
      `rm -rf '${a}'`,
      `mv '${a}' '${b}'`,
      `cp -a '${a}' '${b}'`,
      `ln -sfn '${a}' '${b}'`,
      `ln -f '${a}' '${b}'`,
      `test -f '${a}' && chmod ${mode} '${a}'`,
      `sed -i s/o/0/ '${a}'`,
    ),
  );
const script = fc.array(operation, { maxLength: 6, size: "max" }).map((operations) => operations.join("\n"));

test("after any commands, undo restores every byte, mode and link, and redo brings the changes back", async () => {
  await fc.assert(
    fc.asyncProperty(script, fc.array(script, { minLength: 1, maxLength: 3 }), async (setup, commands) => {
      using p = makeProject({ a: "one\n", b: "two\n", "d/a": "three", "d/e/a": "four" });
      p.sh(setup);
      const start = snapshot(p.root);
      const history = [];
      for (const command of commands) history.push(...(await p.command(command)).changes);
      const end = snapshot(p.root);

      const undo = p.undo(history);
      expect(undo).toMatchObject({ merged: [], conflicts: [], skipped: [] });
      expect(snapshot(p.root)).toEqual(start);
      expect(p.checkpoints.apply(undo.changes)).toEqual({ skipped: [] });
      expect(p.undo(undo.changes)).toMatchObject({ conflicts: [], skipped: [] });
      expect(snapshot(p.root)).toEqual(end);
    }),
    { seed: 1, numRuns },
  );
}, 120_000);

test("however Loa and a person take turns on separate lines, undo leaves just the person's", () => {
  const turns = fc.array(fc.record({ byLoa: fc.boolean(), slot: fc.nat(3), lines: fc.nat(3) }), { maxLength: 10 });
  const text = (slots) => slots.map((slot, i) => `${slot}between ${i}\n`).join("");
  using p = makeProject();
  fc.assert(
    fc.property(turns, (steps) => {
      const actual = Array.from({ length: 8 }, (_, i) => `line ${i}\n`);
      const expected = [...actual];
      const history = [];
      p.write("a", text(actual));
      for (const [turn, { byLoa, slot, lines }] of steps.entries()) {
        const at = 2 * slot + Number(byLoa);
        actual[at] = `turn ${turn}\n`.repeat(lines);
        if (byLoa) history.push(p.edit("a", text(actual)));
        else {
          expected[at] = actual[at];
          p.write("a", text(actual));
        }
      }
      expect(p.undo(history).conflicts).toEqual([]);
      expect(p.read("a")).toBe(text(expected));
    }),
    { seed: 1, numRuns },
  );
}, 120_000);
