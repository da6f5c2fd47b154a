import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { carry } from "../../src/files/carry.ts";

const blobs = { get: (hash) => Buffer.from(hash, "latin1"), put: (bytes) => Buffer.from(bytes).toString("latin1") };
const state = (hash) => ({ hash, mode: 0o100644 });
const carried = (before, after, onto) =>
  carry(blobs, { path: "a", before: state(before), after: state(after) }, state(onto))?.hash;

test("edits to different lines are both kept, however near, in any encoding", () => {
  const edit = fc.record({ by: fc.constantFrom("nobody", "person", "loa"), lines: fc.nat(2) });
  fc.assert(
    fc.property(fc.array(edit, { maxLength: 12 }), (edits) => {
      const text = (...who) =>
        edits
          .map(({ by, lines }, at) =>
            who.includes(by) ? `${by} \xe9\xa0${at}\r\n`.repeat(lines) : `old \x85${at}\r\n`,
          )
          .join("");
      expect(carried(text(), text("loa"), text("person"))).toBe(text("loa", "person"));
    }),
    { seed: 9, numRuns: 500 },
  );
});

test.each([
  ["the same line", "a\n", "b\n", "c\n"],
  ["the same gap", "a\n", "a\nb\n", "a\nc\n"],
  ["a line that would run into the next", "a\n", "a\nb\n", "c"],
  ["a binary file", "\0\na\nb\n", "\0\nA\nb\n", "\0\na\nB\n"],
])("two changes to %s are not merged", (_, before, after, onto) => {
  expect(carried(before, after, onto)).toBeUndefined();
});

test("a line added beside a person's is carried once, however often it is asked for", () => {
  for (const mine of ["mine\n", "mine\nmore\n"]) {
    for (const after of [`a\n${mine}loa\nz\n`, `a\nloa\n${mine}z\n`]) {
      for (const onto of ["a\nz\n", "a\nloa\nz\n"]) expect(carried(`a\n${mine}z\n`, after, onto)).toBe("a\nloa\nz\n");
    }
  }
});
