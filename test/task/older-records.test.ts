import { expect, test } from "bun:test";
import { describeEvent } from "../../src/task/describe.ts";
import { withCommand, withSubject } from "../../src/task/older-records.ts";

test.each([
  ["patch_file", true, "edited a.py, b.py +3 -1", { subject: "a.py, b.py", lines: { added: 3, removed: 1 } }],
  ["patch_file", false, "patch_file failed: a.py is unchanged", { subject: "a.py is unchanged" }],
  ["read_file", true, "read a.py:1-9", { subject: "a.py:1-9" }],
  ["remember", true, 'remember "Use \\"cents\\""', { subject: 'Use "cents"' }],
])("a result of %s that was stored with only its brief gets its subject", (tool, ok, brief, facts) => {
  expect(withSubject(tool, { ok, text: "", brief })).toEqual({ ok, text: "", brief, ...facts });
});

test("a failure that was stored with no headline is told without its output", () => {
  const failure = { kind: "unmet" as const, findings: "Not done. `make` fails:\nError 1", signature: "" };
  expect(describeEvent({ type: "step_failed", step: "main", failure, route: "repair" })).toBe(
    "Not done. `make` fails. The model is told.",
  );
});

test.each([
  ["tests-fail", "npm test", { command: "npm test" }],
  ["syntax", "a.py", { path: "a.py" }],
  ["no-change", "", {}],
])("a flag of kind %s that was stored with the path %j tells a file from a command", (kind, path, facts) => {
  expect(withCommand({ kind, path, detail: "" })).toEqual({ kind, detail: "", ...facts });
});
