/** What the model and the evaluator read, and what they are spared. */
import { expect, test } from "bun:test";
import { call, calls, say, serveScript } from "../support/model-server.ts";
import { makeProject } from "../support/project.ts";
import { create, finish, lastOf, met, promptOf, shell, stepIn, unmet } from "../support/replies.ts";
import { CART, excused, fenced, makeCart, serveWays, totalOf, UNITTEST } from "./cart.ts";

const timesIn = (body) => promptOf(body).split("THE FAULT").length - 1;

test("a baseline's failure is printed once: for two checks, after a try in vain, and in the next attempt", async () => {
  using shop = makeProject({ fault: "THE FAULT\n" });
  const tries = ["a", "b"].map((name) => calls(create(name, "x"), finish()));
  using model = serveScript([...tries, calls(shell(": > fault"), finish())]);
  const { exit } = await shop.run(model, "Mend it", "--check", "! grep . fault", "--check", "! grep .. fault");
  expect([exit, model.requests.map(timesIn)]).toEqual([0, [1, 1, 1]]);
  expect(lastOf(model.requests[1])).toContain("with the same output as before the work");
});

test("a failure that differs only in a number is printed again", async () => {
  using shop = makeProject({ fault: "got 1.5\n" });
  using model = serveScript([calls(shell("echo got 2.5 > fault"), finish()), calls(shell(": > fault"), finish())]);
  await shop.run(model, "Mend it", "--check", "! grep . fault");
  expect(lastOf(model.requests[1])).toContain("fails:\ngot 2.5");
});

test("a step that mends finished work sees only how the check fails now", async () => {
  using shop = makeProject({ fault: "THE FAULT\n" });
  using model = serveScript([
    call("update_plan", { steps: [{ goal: "Try" }] }),
    calls(create("a", "x"), finish()),
    met(),
    calls(shell(": > fault"), finish()),
  ]);
  const { exit } = await shop.run(model, "Mend it", "--check", "! grep . fault");
  expect([exit, timesIn(model.requests[3])]).toEqual([0, 1]);
});

test("the output of a command that was sent with finish reaches the next step and the evaluator", async () => {
  using shop = makeProject();
  using model = serveScript([
    call("update_plan", { steps: [{ goal: "First" }, { goal: "Second" }] }),
    calls(create("a", "ONE"), shell("cat a"), finish()),
    calls(create("b", "TWO"), shell("cat b"), finish()),
    met(),
  ]);
  expect((await shop.run(model, "Make two files")).exit).toBe(0);
  expect([2, 3].map((at) => promptOf(model.requests[at]))).toEqual(
    ["$ cat a\nONE", "$ cat b\nTWO"].map(expect.stringContaining),
  );
});

test("a step is judged by itself only if a fan-out or several steps build on it", async () => {
  using shop = makeProject({ "x.txt": "" });
  const steps = [
    { id: "a", goal: "A" },
    { id: "b", goal: "B", needs: ["a"] },
    { id: "c", goal: "C", needs: ["b"] },
    { id: "d", goal: "D" },
    { id: "e", goal: "E", needs: ["d"], for_each: "*.txt", check: "test -s {file}" },
  ];
  using model = serveScript((body, index) => {
    if (index === 0) return call("update_plan", { steps });
    return body.tools ? calls(create(stepIn(body).replace("e:", ""), "made"), finish()) : met();
  });
  // This check passes from the start, so the audit will be judged.
  expect((await shop.run(model, "Make files", "--check", "true")).exit).toBe(0);
  const judged = model.requests
    .filter(({ tools }) => !tools)
    .map((body) => promptOf(body).match(/of the request\n(\w)/)?.[1]);
  expect(judged).toEqual(["A", "D", undefined]);
});

const EXPLAIN = `Explain total() in cart.py. Tests: \`${UNITTEST}\``;
const EXPLANATION = `${"It takes the tax off. ".repeat(40)}It could be:\n${fenced(totalOf("price + tax"))}`;

test("a request to explain that quotes failing tests is not cut short, and its suggestion is not applied", async () => {
  using shop = makeCart();
  using model = serveWays({ tools: (_, count) => (count === 0 ? say(EXPLANATION) : finish("")), judge: excused });
  const { exit, result } = await shop.run(model, EXPLAIN);
  expect([exit, shop.read("cart.py"), result.summary]).toEqual([0, CART, EXPLANATION]);
});

test.each([
  ["is asked once more", EXPLAIN, [met(), excused()], 0],
  ["need not say it of a question", `Why is total() in cart.py wrong? Tests: \`${UNITTEST}\``, [met()], 0],
  ["can still reject the answer", EXPLAIN, [unmet("It is vague."), finish("More."), excused()], 0],
])("an evaluator that leaves out must_pass %s", async (_, request, replies, status) => {
  using shop = makeCart();
  using model = serveScript([finish("It takes the tax off."), ...replies]);
  expect((await shop.run(model, request)).exit).toBe(status);
});

test("the audit and its verdict say which files were skipped, and why", async () => {
  const steps = [{ id: "each", goal: "Renew {file}", for_each: "*.txt", check: "grep -q new {file}" }];
  using shop = makeProject({ "a.txt": "old", "b.txt": "old", "plan.yaml": JSON.stringify({ goal: "Renew", steps }) });
  using model = serveScript((body) => {
    if (!body.tools) return met();
    return stepIn(body) === "each:a.txt"
      ? calls(create("a.txt", "new"), finish())
      : call("update_plan", { skip: "Too hard." });
  });
  const { result } = await shop.run(model, "--plan", "plan.yaml");
  for (const text of [promptOf(model.requests.at(-1)), result.criteria[0].evidence])
    expect(text).toContain("Skipped by the agent: b.txt (Too hard.)");
});
