/** What a plan's steps are spared: reading turns, and tokens that the server has seen. */
import { expect, test } from "bun:test";
import { call, calls, serveScript } from "../support/model-server.ts";
import { makeProject } from "../support/project.ts";
import { create, edits, finish, lastOf, met, patch, promptOf, shell, stepIn } from "../support/replies.ts";

const plan = (...steps) => call("update_plan", { steps });
const functions = (count) =>
  Array.from({ length: count }, (_, i) => `def rule_${i}(amount):\n    return amount + ${i}\n`).join("\n");
const judgings = (model) => model.requests.filter((body) => body.response_format).map(promptOf);

test("steps need no ids, and each starts with the files that its goal names: whole, or a large one as an outline", async () => {
  using shop = makeProject({ "a.py": "A = 1\n", "lib/b.py": "B = 1\n", "big.py": functions(400), "c.py": "C = 1\n" });
  using model = serveScript([
    plan({ goal: "big.py a.py" }, { goal: "b.py" }),
    calls(edits("@@ a.py 1", "A = 2"), finish()),
    calls(edits("@@ lib/b.py 1", "B = 2"), finish()),
    met(),
  ]);
  const { result } = await shop.run(model, "Raise the constants");
  const [first, second] = [1, 2].map((at) => promptOf(model.requests[at]));
  expect([result.status, result.changed, stepIn(model.requests[2])]).toEqual(["done", ["a.py", "lib/b.py"], "2"]);
  expect(first).toMatch(/Its outline:\n1-2 rule_0\n[\s\S]*# a.py\n1\|A = 1/);
  expect([first.includes("C = 1"), second.includes("A = 2")]).toEqual([false, false]);
  expect(second).toStartWith(first.slice(0, first.indexOf("# Your step")));
  expect(second).toContain("Steps done: 1\n");
});

test.each([
  ["keeps several prompts, a step is judged below the earlier work, which the audit then finds cached", {}, true],
  ["keeps one prompt, a step is judged on its own work alone", { usage: { cached: 0 } }, false],
])("on a server that %s", async (_, counts, isShared) => {
  using shop = makeProject();
  const steps = plan(
    { goal: "First" },
    { goal: "Second", needs: ["1"] },
    { goal: "Third", needs: ["2"] },
    { goal: "Fourth", needs: ["2"] },
  );
  using model = serveScript((body, index) => {
    const work = () => calls(create(`file${stepIn(body)}`, `made ${index}\n`), finish());
    return { ...(index === 0 ? steps : body.response_format ? met() : work()), ...counts };
  });
  expect((await shop.run(model, "Make three files")).exit).toBe(0);
  const [, second, audit] = judgings(model);
  expect([second.includes("## file1"), second.includes("## file2"), audit.match(/^## /gm).length]).toEqual([
    isShared,
    true,
    4,
  ]);
  expect(audit.startsWith(second.slice(0, second.indexOf("\n\n# Judge")))).toBe(isShared);
});

test("a step with no check is told once of the tests that it broke, and the audit still decides", async () => {
  using shop = makeProject({ Makefile: "test:\n\t@! cat broken\n" });
  using model = serveScript([
    plan({ goal: "Break it" }, { goal: "Something else" }),
    calls(create("broken", "THE FAULT"), finish()),
    finish(),
    calls(create("other", "x"), finish()),
    calls(shell("rm broken"), finish()),
    met(),
  ]);
  const { result } = await shop.run(model, "Do two things");
  expect(promptOf(model.requests[1])).toContain("Loa runs `make test` when you finish");
  expect(lastOf(model.requests[2])).toMatch(/has new failures:\nTHE FAULT/);
  expect([stepIn(model.requests[3]), result.status, result.changed]).toEqual(["2", "done", ["other"]]);
  expect(promptOf(model.requests[4])).toContain("the task is not yet done");
});

test("a goal's line ranges are shown as given, and a file that is still to be made stands for no other", async () => {
  using shop = makeProject({ "lib/big.py": functions(400), "notes.md": "THE ROOT'S\n" });
  using model = serveScript([plan({ goal: "Make docs/notes.md from big.py:4-5,10-11." }), { status: 401 }]);
  await shop.run(model, "Write it up");
  expect(promptOf(model.requests[1])).toContain(
    "# lib/big.py (1199 lines in all)\n4|def rule_1(amount):\n5|    return amount + 1\n…\n10|def rule_3(amount):\n11|    return amount + 3\n\nReply",
  );
});

test("a step that takes back an earlier one's work is judged on its own diff", async () => {
  using shop = makeProject({ "a.txt": "start\n" });
  using model = serveScript([
    plan(
      { goal: "Guard" },
      { goal: "Tidy", needs: ["1"] },
      ...["Next", "Last"].map((goal) => ({ goal, needs: ["2"] })),
    ),
    calls(patch("a.txt", "start", "start\nguard"), finish()),
    met(),
    calls(patch("a.txt", "guard", "other"), finish()),
    { status: 401 },
  ]);
  await shop.run(model, "Guard it");
  expect(judgings(model)[1]).toContain("-guard");
});

test("a need that could be an old step or a new one is refused", async () => {
  using shop = makeProject();
  using model = serveScript([
    plan({ goal: "A" }),
    plan({ goal: "B" }, { goal: "C", needs: ["1"] }),
    plan({ goal: "B" }),
    { status: 401 },
  ]);
  await shop.run(model, "Do it");
  expect([2, 3].map((at) => lastOf(model.requests[at]))).toEqual(
    [/Give the new steps ids/, /Its steps: 1, 2\./].map(expect.stringMatching),
  );
});

test("of more lines than fit, a step is shown the first and told where to read on", async () => {
  using shop = makeProject({ "big.py": functions(900) });
  using model = serveScript([plan({ goal: "big.py:1-2600" }), { status: 401 }]);
  await shop.run(model, "Go through it");
  expect(promptOf(model.requests[1])).toMatch(/in all\)\n1\|def rule_0[^#]{11000,}no room; read on from \d+\n\nReply/);
});

test("a first prompt that has every use of a name says so, which spares a search", async () => {
  using shop = makeProject({ "a.py": "def tax_for(x):\n    return x\n", "b.py": "tax_for(1)\n" });
  using model = serveScript([finish(), met()]);
  await shop.run(model, "Rename tax_for to vat_on");
  expect(promptOf(model.requests[0])).toContain("every line that holds `tax_for` is shown below.");
});
