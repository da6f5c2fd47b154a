/** An old failure must neither hide a new one, nor be taken for a pass. */
import { expect, test } from "bun:test";
import { mayHaveLeftTests } from "../../src/checks/test-runs/command.ts";
import { worker } from "../git/repository.ts";
import { calls, serveScript } from "../support/model-server.ts";
import { makeProject } from "../support/project.ts";
import { create, finish, met, patch, shell } from "../support/replies.ts";

const UNITTEST = "python3 -m unittest";
const CART = "def total(a, b):\n    return a + b\n";
const testFile = (body) =>
  `import unittest\nfrom cart import total\nclass T(unittest.TestCase):\n    def test_total(self):\n        ${body}\n`;
const sums = (rows) =>
  testFile(`for a, b, c in ${rows}:\n            with self.subTest(a=a): self.assertEqual(total(a, b), c)`);

async function outcome(files, work, ...args) {
  using shop = makeProject(files);
  const reply = calls(...work, finish());
  using model = serveScript((body, index) => (body.response_format ? met() : index === 0 ? reply : { status: 401 }));
  const { events } = await shop.loa(["run", "Tidy up", "--yes", "--json", "--mode", "fast", ...args], { model });
  const { verdicts, flags } = events.find(({ type }) => type === "evaluated");
  return [verdicts[0].status, ...flags.map(({ detail }) => detail)];
}

test.each([
  ["one more fails", "[(1, 2, 3), (0, 0, 9)]", ["unmet"]],
  ["another fails", "[(1, 2, 3), (2, 1, 1)]", ["judged", "it fails, and whether it did so before is not known"]],
  ["the same fails", "[(1, 0, 1), (0, 0, 9)]", ["judged", "it still fails, with no new failures"]],
])("of a failing test's subtests, %s", async (_, rows, expected) => {
  const files = { "cart.py": CART, "test_a.py": sums(rows) };
  expect(await outcome(files, [patch("cart.py", "+", "-")], "--checks", UNITTEST)).toEqual(expected);
});

test("an old failure that a pipe hides is still a failure", async () => {
  const files = { "cart.py": CART, "test_a.py": testFile("assert False") };
  const said = await outcome(files, [patch("cart.py", "+", "-")], "--checks", `${UNITTEST} 2>&1 | tail -3`);
  expect(said).toEqual(["judged", "it still fails, with no new failures"]);
});

test.each([
  ["proved", "an old test that did not load", "test_a"],
  ["judged", "only the new test", "test_b"],
])("new code with a new test is %s by %s", async (status, _, module) => {
  const adds = testFile("assert total(1, 2) == 3");
  const work = [patch("cart.py", "pass\n", CART), create("test_b.py", adds)];
  const [said] = await outcome({ "cart.py": "pass\n", "test_a.py": adds }, work, "--check", `${UNITTEST} ${module}`);
  expect(said).toBe(status);
});

test.each([
  [true, "npm test", { test: "jest", posttest: "mocha" }, {}],
  [true, "npm test", { test: "npm test --workspaces" }, { test: "jest && mocha" }],
  [true, "pnpm -r test", {}, { test: "jest && mocha" }],
  [true, "cd web && npm test", {}, { test: "jest && mocha" }],
  [false, "npm test", { test: "jest" }, { test: "jest && mocha" }],
  [false, "npm test", { test: "npm test --workspaces" }, { test: "jest" }],
  [false, "pnpm -r test", { test: "echo none" }, { test: "jest" }],
])("a script may have left tests out: %p for %s with %j and %j", (expected, command, root, web) => {
  const manifest = (scripts) => JSON.stringify({ scripts });
  using shop = makeProject({ "package.json": manifest(root), "web/package.json": manifest(web) });
  expect(mayHaveLeftTests(command, shop.root)).toBe(expected);
});

test("an old failure is not new for having moved to another file", async () => {
  const files = { "cart.py": CART, "test_a.py": testFile("assert False") };
  const said = await outcome(files, [shell("mv test_a.py test_b.py")], "--checks", UNITTEST);
  expect([said[0], said.includes("it fails, and whether it did so before is not known")]).toEqual(["judged", true]);
});

test.each([
  ["code", "a - b", "a + b", "proved"],
  ["expected value", "    3\n", "    -1\n", "judged"],
])("a doctest that passes once its %s is changed", async (_, old, text, status) => {
  using shop = makeProject({
    "calc.py": 'def add(a, b):\n    """\n    >>> add(1, 2)\n    3\n    """\n    return a - b\n',
  });
  using model = worker(calls(patch("calc.py", old, text), finish()));
  const { result } = await shop.run(model, "Fix add", "--check", "python3 -B -m doctest calc.py");
  expect(result.criteria[0].status).toBe(status);
});

test("a test that did not load before, and now skips itself, leaves the check unproved", async () => {
  const tests = `import unittest
from calc import READY


class Calc(unittest.TestCase):
    def test_loads(self):
        self.assertIsNotNone(READY)

    @unittest.skipUnless(READY, "not ready")
    def test_works(self):
        self.fail()
`;
  using shop = makeProject({ "calc.py": "x = 1\n", "test_calc.py": tests });
  using model = worker(calls(patch("calc.py", "x = 1", "READY = False"), finish()));
  const { result } = await shop.run(model, "Make it work", "--check", "python3 -B -m unittest");
  expect(result.criteria).toMatchObject([{ status: "judged", evidence: expect.stringContaining("test_works") }]);
});
