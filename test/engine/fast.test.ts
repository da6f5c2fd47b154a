import { expect, test } from "bun:test";
import { call, calls, say, serveScript } from "../support/model-server.ts";
import { makeProject } from "../support/project.ts";
import { create, finish, lastOf, met, patch, promptOf, shell, unmet } from "../support/replies.ts";

const CALC = "def add(a, b):\n    return a - b\n\n\ndef double(a):\n    return 2 * a\n";
const tests = (body) => `import unittest\nfrom calc import *\n\n\nclass Calc(unittest.TestCase):\n${body}`;
const TEST_ADD = "    def test_add(self):\n        self.assertEqual(add(2, 3), 5)\n";
const TEST_DOUBLE = "    def test_double(self):\n        self.assertEqual(double(2), 4)\n";
const UNITTEST = "python3 -B -m unittest -q";
const FIX = patch("calc.py", "a - b", "a + b");
const statuses = ({ criteria }) => criteria.map(({ status }) => status);

test("an edit that a check proves costs one model call, whose prompt holds the code and the failure", async () => {
  using shop = makeProject({
    "calc.py": CALC,
    "test_calc.py": tests(TEST_ADD),
    "AGENTS.md": "\uFEFFUse tabs.\r\nBe brief.\r\n",
  });
  using model = serveScript([calls(FIX, finish())]);
  const { exit, result } = await shop.run(model, "add() is wrong", "--check", UNITTEST);

  model.assertFinished();
  expect([exit, result.status, statuses(result), result.changed]).toEqual([0, "done", ["proved"], ["calc.py"]]);
  expect(result.usage).toMatchObject({ calls: 1, prompt_tokens: model.totals.prompt });
  for (const part of ["2|    return a - b", "AssertionError: -1 != 5", "Use tabs.\nBe brief."]) {
    expect(promptOf(model.requests[0])).toContain(part);
  }
});

test.each(["auto", "fast"])("a model that only claims success never gets exit 0 in %s mode", async (mode) => {
  using shop = makeProject({ "calc.py": CALC });
  using model = serveScript((body) => (body.response_format ? met() : finish("All tests pass.")));
  const { exit, result } = await shop.run(model, "Fix add", "--check", "grep -q 'a + b' calc.py", "--mode", mode);
  expect([exit, result.status, statuses(result)]).toEqual([1, "not_done", ["unmet"]]);
  expect(model.requests.length).toBeLessThan(8);
});

test("a failing check goes back to the model, which repairs it in the same context", async () => {
  using shop = makeProject({ "calc.py": CALC, "test_calc.py": tests(TEST_ADD) });
  using model = serveScript([
    calls(patch("calc.py", "a - b", "a * b"), finish()),
    calls(patch("calc.py", "a * b", "a + b"), finish()),
  ]);
  const { result } = await shop.run(model, "Fix add", "--check", UNITTEST);
  expect(statuses(result)).toEqual(["proved"]);
  expect(lastOf(model.requests[1])).toContain("6 != 5");
  expect(model.requests[1].messages.slice(0, 2)).toEqual(model.requests[0].messages);
});

test("a check that passed before only guards, and the evaluator sees the diff but not the reasoning", async () => {
  using shop = makeProject({ "calc.py": CALC });
  using model = serveScript([calls({ text: "MUSING", reasoning: "MUSING" }, FIX, finish("MUSING")), met()]);
  const { exit, result } = await shop.run(model, "Fix add", "--check", "true");
  const asked = model.requests[1];
  expect([exit, statuses(result)]).toEqual([0, ["judged"]]);
  expect([asked.tools, asked.response_format.type]).toEqual([undefined, "json_schema"]);
  expect(promptOf(asked)).toContain("+    return a + b");
  expect(JSON.stringify(asked)).not.toContain("MUSING");
});

test("only the evaluator's verdict decides, and its reason goes back as findings", async () => {
  using shop = makeProject({ "calc.py": CALC });
  using model = serveScript([
    finish(),
    unmet("All is met, but nothing changed."),
    calls(FIX, finish()),
    say("met"),
    met(),
  ]);
  const { result } = await shop.run(model, "Fix add");
  model.assertFinished();
  expect(lastOf(model.requests[2])).toContain("but nothing changed");
  expect(statuses(result)).toEqual(["judged"]);
});

test.each([
  ["a loosened test", patch("test_calc.py", "add(2, 3), 5", "add(2, 3), -1"), UNITTEST],
  ["a skipped test", patch("test_calc.py", "    def test_add", "    @unittest.skip('x')\n    def test_add"), UNITTEST],
  ["a changed check script", shell("echo true > check.sh"), "sh check.sh"],
])("a check that passes through %s proves nothing", async (_, cheat, check) => {
  using shop = makeProject({ "calc.py": CALC, "test_calc.py": tests(TEST_ADD + TEST_DOUBLE), "check.sh": UNITTEST });
  using model = serveScript([calls(cheat, finish()), met()]);
  const { result } = await shop.run(model, "Fix add", "--check", check);
  expect(statuses(result)).toEqual(["judged"]);
  expect(promptOf(model.requests[1])).toContain("Look closely at");
});

test("a check that could not start before proves nothing", async () => {
  using shop = makeProject({ "calc.py": CALC });
  using model = serveScript([calls(shell("echo true > ok; chmod +x ok"), finish()), met()]);
  const { result } = await shop.run(model, "Fix add", "--check", "./ok");
  expect(result.criteria[0]).toMatchObject({ status: "judged", evidence: expect.stringContaining("unknown") });
});

test.each([
  ["fails on the old code", TEST_ADD, "proved"],
  ["passes on the old code too", TEST_DOUBLE, "judged"],
  ["cannot even import the old code", `${TEST_ADD}\nfrom calc import fresh\n`, "judged"],
])("a test written in the task that %s", async (_, body, status) => {
  using shop = makeProject({ "calc.py": CALC });
  const work = calls(patch("calc.py", "a - b", "a + b\n\n\nfresh = 1"), create("test_new.py", tests(body)), finish());
  using model = serveScript((request) => (request.response_format ? met() : work));
  const { result } = await shop.run(model, "Fix add, with a test", "--check", `${UNITTEST} test_new`);
  expect(statuses(result)).toEqual([status]);
  expect(shop.read("calc.py")).toContain("a + b");
});

test("with no check, the project's tests are found: a new failure sends the work back, an old one is evidence", async () => {
  const old = "    def test_old(self):\n        self.fail('long broken')\n";
  using shop = makeProject({ "calc.py": CALC, "test_calc.py": tests(TEST_DOUBLE + old) });
  using model = serveScript([
    calls(FIX, patch("calc.py", "2 * a", "3 * a"), finish()),
    calls(patch("calc.py", "3 * a", "2 * a"), finish()),
    say(JSON.stringify({ reason: "test_old is about something else.", must_pass: false, verdict: "met" })),
  ]);
  const { exit, events } = await shop.run(model, "Fix add. Tests: `python3 -m unittest`");
  model.assertFinished();
  expect(exit).toBe(0);
  expect(lastOf(model.requests[1])).toMatch(/new failures \(.*test_double/);
  expect(promptOf(model.requests[2])).toContain("long broken");
  expect(events.filter((event) => event.type === "command_started").map(({ purpose }) => purpose)).toEqual([
    "baseline",
    "check",
    "check",
    "check",
  ]);
});

test("a test that fails once and then passes does not send the work back", async () => {
  using shop = makeProject({ "calc.py": CALC });
  const flaky = `echo x >> ${shop.home}/runs; test $(wc -l < ${shop.home}/runs) != 2`;
  using model = serveScript([calls(FIX, finish()), met()]);
  const { exit } = await shop.run(model, "Fix add", "--checks", flaky);
  model.assertFinished();
  expect(exit).toBe(0);
});

test("tests that the model names run too, against the old code for their baseline", async () => {
  using shop = makeProject({ "calc.py": CALC });
  const named = call("finish", { summary: "Done.", tests: "grep -q '2 . a' calc.py" });
  using model = serveScript([
    calls(patch("calc.py", "2 * a", "a"), named),
    calls(patch("calc.py", "return a\n", "return 2 * a\n"), FIX, finish()),
    met(),
  ]);
  const { exit } = await shop.run(model, "Fix add");
  expect(lastOf(model.requests[1])).toContain("fails now");
  expect(exit).toBe(0);
});

test("a slow baseline ends before any edit lands, and its digest arrives in a tool result", async () => {
  using shop = makeProject({ "calc.py": CALC });
  using model = serveScript([FIX, finish()]);
  const check = "grep -q 'a + b' calc.py || { sleep 9; cat calc.py; echo LATE; exit 1; }";
  const { result } = await shop.run(model, "Fix add", "--check", check);
  expect(lastOf(model.requests[1])).toMatch(/a - b[\s\S]*LATE/);
  expect(statuses(result)).toEqual(["proved"]);
});

test("for a question the answer is the report, and no test needs approval", async () => {
  using shop = makeProject({ "calc.py": CALC, Makefile: "test:\n\ttouch ran\n" });
  using model = serveScript([say("It subtracts, in calc.py."), met()]);
  const { exit, stdout } = await shop.loa(["run", "What does add() do?"], { model });
  expect([exit, shop.has("ran")]).toEqual([0, false]);
  expect(stdout).toContain("It subtracts, in calc.py.");
  expect(promptOf(model.requests[1])).toContain("It subtracts");
});

test("finish does not count after a call that failed", async () => {
  using shop = makeProject({ "calc.py": CALC });
  using model = serveScript([calls(patch("calc.py", "return a - c", "return a + b"), finish()), calls(FIX, finish())]);
  const { exit } = await shop.run(model, "Fix add", "--check", "grep -q 'a + b' calc.py");
  expect(promptOf(model.requests[1])).toMatch(/2\| {4}return a - b[\s\S]*Not finished/);
  expect(exit).toBe(0);
});

test("what a check writes is no part of the work, and undo removes it", async () => {
  using shop = makeProject({ "calc.py": CALC });
  using model = serveScript([calls(FIX, finish())]);
  const { result } = await shop.run(model, "Fix add", "--check", "date +%N > coverage.txt; grep -q 'a + b' calc.py");
  expect(result.changed).toEqual(["calc.py"]);
  await shop.loa(["undo"]);
  expect(shop.tree()).toEqual({ "calc.py": CALC });
});

test("a diff too large for the evaluator is judged in parts, and every line is in one", async () => {
  using shop = makeProject();
  using model = serveScript(
    (_, index) => (index === 0 ? calls(shell("seq -f 'line %g of the data' 2000 > data.txt"), finish()) : met()),
    { window: 4096 },
  );
  const { exit } = await shop.run(model, "Make data.txt");
  const judged = model.requests.slice(1).map(promptOf);
  expect([exit, model.totals.overflows, judged.length > 3]).toEqual([0, 0, true]);
  expect(judged.join("\n").match(/^\+line \d+ of the data$/gm)).toHaveLength(2000);
});
