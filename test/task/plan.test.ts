import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { checkFor } from "../../src/task/fan-out.ts";
import { covers, planFaults, scopesOverlap } from "../../src/task/plan.ts";
import { editPlan, editTowards, mergeEdit, splitEdit } from "../../src/task/plan-edit.ts";
import { parsePlan, planToYaml } from "../../src/task/plan-file.ts";

const planOf = (graph) => ({
  goal: "g",
  criteria: [],
  steps: Object.entries(graph).map(([id, needs]) => ({ id, goal: id, needs })),
});
const CHAIN = planOf({ a: [], b: ["a"], c: ["b"], d: ["c"] });
const [, B, C] = CHAIN.steps;
const shape = (plan) => plan.steps.map(({ id, needs }) => `${id}(${needs})`).join(" ");

test.each([
  ["add", { steps: [{ id: "e", goal: "e", needs: ["a"] }] }, "a() b(a) c(b) d(c) e(a)"],
  ["remove", { remove: ["b", "c"] }, "a() d(a)"],
  ["rewire", { steps: [{ id: "d", needs: ["a"] }] }, "a() b(a) c(b) d(a)"],
  ["reorder", { steps: [{ id: "d" }, { id: "b" }] }, "a() d(c) c(b) b(a)"],
  ["split", splitEdit(B, ["x", "y"], []), "a() b-1(a) b-2(a,b-1) c(b-1,b-2) d(c)"],
  ["merge", mergeEdit([B, C], []), "a() b-c(a) d(b-c)"],
  ["merge into one of them", { steps: [{ id: "c", replaces: ["b"] }] }, "a() c(a) d(c)"],
  [
    "split off a part",
    { steps: [{ id: "b" }, { id: "x", goal: "x", needs: ["b"], replaces: ["b"] }] },
    "a() b(a) x(a,b) c(b,x) d(c)",
  ],
])("%s keeps the edges right", (_, edit, expected) => {
  expect(shape(editPlan(CHAIN, edit, new Set()).plan)).toBe(expected);
});

const id = fc.constantFrom(..."abcdefg");
const ids = fc.array(id, { maxLength: 3 });
const stepEdit = fc.record(
  { id, goal: fc.constantFrom("x", "y", ""), needs: ids, replaces: ids, check: fc.constantFrom("", "true") },
  { requiredKeys: ["id"] },
);
const anyEdit = fc.record(
  { steps: fc.array(stepEdit, { maxLength: 3 }), remove: fc.array(id, { maxLength: 1 }) },
  { requiredKeys: [] },
);

/** Told apart from the product's own validation: the steps can be put in an order in which each follows its needs. */
function canBeOrdered({ steps }) {
  const done = new Set();
  for (const _ of steps) for (const { id, needs } of steps) if (needs.every((need) => done.has(need))) done.add(id);
  return steps.length > 0 && done.size === steps.length;
}

test("any sequence of edits leaves a valid graph, in which finished steps are as they were", () => {
  let accepted = 0;
  fc.assert(
    fc.property(fc.array(anyEdit, { minLength: 10, maxLength: 30 }), (edits) => {
      let plan = CHAIN;
      for (const edit of edits) {
        const next = editPlan(plan, edit, new Set(["a"])).plan;
        if (!next) continue;
        accepted += Number(shape(next) !== shape(plan));
        expect([canBeOrdered(next), planFaults(next)]).toEqual([true, []]);
        expect(next.steps.find(({ id }) => id === "a")).toEqual(CHAIN.steps[0]);
        expect(editPlan(plan, editTowards(plan, next), new Set()).plan).toEqual(next);
        plan = next;
      }
    }),
    { seed: 4, numRuns: 400 },
  );
  expect(accepted).toBeGreaterThan(300);
});

test("a plan reads back from its file, also as Windows saves it", () => {
  const check = "! grep -n 'request(' {file}";
  const plan = {
    goal: "换掉: request()",
    criteria: [{ text: "true", check: "true" }],
    steps: [{ id: "1", goal: "a\nb", needs: [], for_each: "*.ts", check }],
  };
  expect(parsePlan(planToYaml(plan), "p")).toEqual(plan);
  expect(parsePlan(`\uFEFF${planToYaml(plan).replaceAll("\n", "\r\n")}`, "p")).toEqual(plan);
});

test("a file's name reaches a check as one word, whatever quotes are around it", () => {
  const name = fc
    .string({ unit: fc.constantFrom(..."a $`'\"\\;*()\n!é&"), minLength: 1 })
    .filter((name) => !name.endsWith("\n"));
  const forms = [
    "printf %s {file}",
    'printf %s "{file}"',
    "printf %s '{file}'",
    'printf %s "$(printf %s {file})"',
    `: "'"; printf %s {file}`,
  ];
  fc.assert(
    fc.property(name, fc.constantFrom(...forms), (file, form) => {
      expect(Bun.spawnSync(["bash", "-c", checkFor(form, file)]).stdout.toString()).toBe(file);
    }),
    { seed: 2, numRuns: 200 },
  );
});

test("scopes that share a file always count as overlapping", () => {
  const patterns = [
    "src",
    "src/",
    "src/a.ts",
    "src/a*",
    "src/**",
    "**/*.ts",
    "s*/a.ts",
    "src/api/*.ts",
    "src2",
    "./src/api",
    ".",
    "docs/*.md",
  ];
  const paths = ["src/a.ts", "src/api/b.ts", "src2/a.ts", "docs/x.md"];
  for (const one of patterns) {
    for (const other of patterns.filter((other) => paths.some((path) => covers(one, path) && covers(other, path)))) {
      expect([one, other, scopesOverlap([one], [other])]).toEqual([one, other, true]);
    }
  }
  expect([scopesOverlap(["src"], ["src2"]), scopesOverlap(["src/**"], ["docs/*.md"])]).toEqual([false, false]);
});
