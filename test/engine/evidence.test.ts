/** What a check's runs show, and what they do not. The tests here need only Python's own unittest. */
import { describe, expect, test } from "bun:test";
import { dirname } from "node:path";
import { call, calls, serveScript } from "../support/model-server.ts";
import { makeProject } from "../support/project.ts";
import { create, finish, met, patch, shell } from "../support/replies.ts";

const UNITTEST = "python3 -m unittest";
const cart = (operator) => `def total(a, b):\n    return a ${operator} b\n`;
const testFile = (body, name = "total") =>
  `import cart, os, unittest\nclass T(unittest.TestCase):\n    def test_${name}(self):\n        ${body}\n`;
const ADDS = "self.assertEqual(cart.total(1, 2), 3)";
const FIX = patch("cart.py", "a - b", "a + b");
const BREAK = patch("cart.py", "a + b", "a - b");
const COMMENT = patch("cart.py", "def total", "# Adds.\ndef total");

/** The model does this work once, and the evaluator agrees to anything. */
async function run(shop, work, args, env = {}) {
  const reply = work.at(-1).calls?.[0].name === "finish" ? calls(...work) : calls(...work, finish());
  using model = serveScript((body, index) => (body.response_format ? met() : index === 0 ? reply : finish()));
  const ran = await shop.loa(["run", "Tidy up", "--yes", "--json", "--mode", "fast", ...args], { model, env });
  const first = ran.events.find(({ type }) => type === "evaluated");
  return { ...ran, verdict: first.verdicts[0], flags: first.flags.map(({ detail }) => detail) };
}

async function outcome(files, work, ...args) {
  using shop = makeProject(files);
  return await run(shop, work, args);
}

describe("a check that failed before and passes now", () => {
  const files = { "cart.py": cart("-"), "test_a.py": testFile(ADDS), "test_b.py": testFile("pass") };
  const textOnly = `PYTHONPATH=. ${UNITTEST}`;

  test.each([
    [UNITTEST, shell("mv test_a.py old_a.py"), "it skips or lacks test_a.T.test_total"],
    [textOnly, shell("mv test_a.py old_a.py"), "not all of its tests were seen to run"],
    [UNITTEST, patch("cart.py", "return a - b", "import os; os._exit(0)"), "it skips or lacks test_a.T.test_total"],
  ])("proves nothing if its failing test no longer runs: %s", async (check, work, why) => {
    const { verdict } = await outcome(files, [work], "--check", check);
    expect(verdict).toMatchObject({ status: "judged", evidence: expect.stringContaining(why) });
  });

  test.each([
    ["its runner gives only text", files, textOnly],
    ["its tests could not be loaded", { ...files, "cart.py": cart("- b +") }, UNITTEST],
  ])("proves a fix though %s", async (_, files, check) => {
    expect((await outcome(files, [create("cart.py", cart("+"))], "--check", check)).verdict.status).toBe("proved");
  });

  test.each([
    ["an ignored file", UNITTEST, "t.db", 1],
    ["an ignored file that is too large to copy", UNITTEST, "t.db", 9e6],
    ["a file outside the project", "python3 -c 'import test_a; test_a.T().test_total()'", "~/mark", 1],
  ])("proves nothing if it passes on %s that it left", async (_, check, path, size) => {
    const body = `p = os.path.expanduser("${path}"); was = os.path.exists(p); open(p, "a").truncate(${size}); assert was`;
    const leaving = { ".gitignore": "*.db\n", "cart.py": cart("-"), "test_a.py": testFile(body) };
    expect((await outcome(leaving, [COMMENT], "--check", check)).verdict.status).toBe("judged");
  });
});

describe("a new test", () => {
  const inGit = 'assert os.path.exists(".git")';
  test.each([
    ["proved", "fails on the old code", "pass", FIX, ADDS],
    ["judged", "stands beside an old one that fails in the copy", inGit, COMMENT, "pass"],
    ["judged", "fails in any copy", "pass", COMMENT, inGit],
  ])("is %s if it %s", async (status, _, old, work, added) => {
    const files = { ".git/HEAD": "", "cart.py": cart("-"), "test_a.py": testFile(old) };
    const { verdict } = await outcome(files, [work, create("test_b.py", testFile(added))], "--check", UNITTEST);
    expect(verdict.status).toBe(status);
  });
});

describe("the old code is what runs", () => {
  const files = { ".gitignore": ".venv\n", "src/cart.py": cart("+"), "test_a.py": testFile(ADDS) };
  const breaks = patch("src/cart.py", "a + b", "a - b");
  const install = (shop, venv, line) => {
    shop.sh(`python3 -m venv --without-pip ${venv}`);
    const packages = shop.sh(`echo ${venv}/lib/*/site-packages`).trim();
    const finder = `import importlib.util as u, sys
class Finder:
    def find_spec(self, name, *_): return u.spec_from_file_location(name, "${shop.root}/src/cart.py") if name == "cart" else None
sys.meta_path.append(Finder())`;
    shop.sh(`echo '${line}' > ${packages}/cart.pth; echo '${finder}' > ${packages}/__editable___cart_finder.py`);
  };

  test.each([
    ["an editable install by path", (root) => [`${root}/src`, ".venv/bin/python -m unittest"]],
    ["an editable install by finder", () => ["import __editable___cart_finder", ".venv/bin/python -m unittest"]],
    ["a command that names the project's folder", (root) => ["", `cd ${root}/src && ${UNITTEST} discover ..`]],
  ])("in spite of %s", async (_, setUp) => {
    using shop = makeProject(files);
    const [line, tests] = setUp(shop.root);
    install(shop, ".venv", line);
    const { verdict } = await run(shop, [breaks, call("finish", { summary: "Done.", tests })], []);
    expect(verdict.evidence).toContain("has new failures (test_a.T.test_total)");
  });

  test("and a build of the new code is not taken for the old", async () => {
    using shop = makeProject({ ...files, ".gitignore": "build\n" });
    const named = call("finish", { summary: "Done.", tests: `cd build && ${UNITTEST} discover ..` });
    const { flags } = await run(shop, [breaks, shell("cp -r src build"), named], []);
    expect(flags).toContain("it fails, and whether it did so before is not known");
  });

  test("and a worktree tests its own code, with an environment that imports the checkout", async () => {
    using shop = makeProject(files);
    const venv = `${dirname(shop.root)}/venv`;
    install(shop, venv, `${shop.root}/src`);
    shop.sh("git init -q; git add .; git -c user.name=a -c user.email=a@example.com commit -qm Start");
    const { verdict } = await run(shop, [breaks], ["--worktree", "--check", `${venv}/bin/python -m unittest`]);
    expect(verdict.status).toBe("unmet");
  });
});

describe("the project's tests", () => {
  const chain = `${UNITTEST} test_a && ${UNITTEST} test_b`;
  const failing = testFile("assert False", "old");

  test("that may have stopped early are not said to have no new failures", async () => {
    const files = { "cart.py": cart("+"), "test_a.py": failing, "test_b.py": testFile(ADDS) };
    expect((await outcome(files, [BREAK], "--checks", chain)).flags).toEqual([
      "it still fails, and may have left tests out",
    ]);
  });

  test.each([
    ["judged", "assert False"],
    ["unmet", "self.assertEqual(cart.total(2, 1), 1)"],
  ])("try on the old code a test that the baseline did not reach: %s", async (status, body) => {
    const files = { "cart.py": cart("-"), "test_a.py": testFile(ADDS), "test_b.py": testFile(body) };
    expect((await outcome(files, [FIX], "--checks", chain)).verdict.status).toBe(status);
  });

  test("that ran no test before, and run none now, are not broken by the work", async () => {
    const { exit } = await outcome({ "cart.py": cart("-") }, [FIX], "--checks", `${UNITTEST}; false`);
    expect(exit).toBe(0);
  });

  test("find a new failure that a pipe hides, and work that was rolled back is not done", async () => {
    const files = { "cart.py": cart("+"), "test_a.py": testFile(ADDS) };
    const { exit, verdict } = await outcome(files, [BREAK], "--checks", `${UNITTEST} 2>&1 | tail -1`);
    expect([exit, verdict.evidence]).toEqual([1, expect.stringContaining("has new failures")]);
  });
});

describe("a check's environment", () => {
  test("is the user's own, down to what its tests see", async () => {
    const body = `assert [os.environ.get(n) for n in ("NO_COLOR", "TERM", "PYTHONPATH", "NODE_OPTIONS")] == [None, "xterm", "lib", None]; ${ADDS}`;
    using shop = makeProject({ "cart.py": cart("-"), "test_a.py": testFile(body) });
    const { verdict } = await run(shop, [FIX], ["--check", UNITTEST], { TERM: "xterm", PYTHONPATH: "lib" });
    expect(verdict.status).toBe("proved");
  });

  test("needs no temporary folder", async () => {
    using shop = makeProject({ "cart.py": cart("-"), "test_a.py": testFile(ADDS) });
    const { verdict } = await run(shop, [FIX], ["--check", UNITTEST], { TMPDIR: `${shop.home}/missing` });
    expect(verdict.status).toBe("proved");
  });

  test("lacks a secret, and Loa names the setting that gives it to checks alone", async () => {
    const env = { SHOP_TOKEN: "made-up-4k2j7h", OTHER_TOKEN: "made-up-9z8y7x" };
    const files = { "cart.py": cart("-"), "check.sh": 'test -n "$SHOP_TOKEN" && grep -q + cart.py' };
    const args = ["--check", "sh check.sh"];
    using without = makeProject(files);
    const { events } = await run(without, [FIX], [...args, "--max-calls", "1"], env);
    expect(events.find(({ type }) => type === "warned").text).toEndWith("--check-variables SHOP_TOKEN");

    using shop = makeProject(files);
    const work = [FIX, shell('echo "<$SHOP_TOKEN>" > seen')];
    const { verdict } = await run(shop, work, [...args, "--check-variables", "SHOP_TOKEN"], env);
    expect([verdict.status, shop.read("seen")]).toEqual(["proved", "<>\n"]);
  });
});
