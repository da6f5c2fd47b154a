import { expect, test } from "bun:test";
import { mergePlans } from "../../src/task/plan-merge.ts";

/** "a b:new" is the steps a and b, of which b has the goal "new". */
const planOf = (text) => ({
  goal: "g",
  criteria: [],
  steps: text.split(" ").map((step) => ({ id: step.split(":")[0], goal: step.split(":")[1] ?? "old", needs: [] })),
});

test.each([
  ["each changes another step", "a:mine b c", "a b:theirs c", "a:mine b:theirs c", 0],
  ["both add a step", "a x b c", "a b y c", "a x b y c", 0],
  ["each removes a step", "b c", "a b", "b", 0],
  ["one reorders while the other adds", "c b a", "a b y c", "c b y a", 0],
  ["the other reorders", "a:mine b c", "c b a", "c b a:mine", 0],
  ["both make the same change", "a:same b c", "a:same b c", "a:same b c", 0],
  ["both change one goal", "a:mine b c", "a:theirs b c", "a:mine b c", 1],
  ["both add the same id", "a b c x:mine", "a b c x:theirs", "a b c x:mine", 1],
  ["a changed step was removed", "a b:mine c", "a c", "a b:mine c", 1],
  ["a removed step was changed", "a c", "a b:theirs c", "a c", 1],
])("a merge in which %s", (_, mine, theirs, expected, conflicts) => {
  const merged = mergePlans({ base: planOf("a b c"), mine: planOf(mine) }, planOf(theirs), "mine");
  expect([merged.plan, merged.conflicts.length]).toEqual([planOf(expected), conflicts]);
});

test("needs that a form lists in another order are no change", () => {
  const needing = (...needs) => ({ ...planOf("a"), steps: [{ id: "z", goal: "old", needs }] });
  const theirs = needing("a");
  expect(mergePlans({ base: needing("b", "a"), mine: needing("a", "b") }, theirs, "mine")).toEqual({
    plan: theirs,
    conflicts: [],
  });
});
