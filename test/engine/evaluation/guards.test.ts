import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { filesBehindCheck } from "../../../src/engine/evaluation/check-files.ts";
import { guardDiff } from "../../../src/engine/evaluation/guards.ts";
import { makeProject } from "../../files/project.ts";

const FILES = {
  "package.json": '{"scripts":{"pretest":"node gen.js","test":"npm run unit","unit":"c8 jest && npm test"}}',
  Makefile: "SH = sh\nbuild:\n\tnode gen.js\ntest: lint\n\t@pytest\nlint:\n\t$(SH) scripts/inner.sh\n",
  "scripts/check.sh": '#!/bin/sh\ncd "$(dirname "$0")/.."\n./scripts/inner.sh\n',
  "scripts/inner.sh": "grep x src/a.ts\n",
  ...Object.fromEntries(
    ["gen.js", "jest.config.js", "tests/conftest.py", "src/a.ts", "web/package.json"].map((path) => [path, ""]),
  ),
};

test.each([
  ["npm test", ["package.json", "gen.js", "jest.config.js"]],
  ["cd web && yarn test", ["web/package.json"]],
  ["make test", ["Makefile", "scripts/inner.sh", "tests/conftest.py"]],
  ["make", ["Makefile", "gen.js"]],
  ["scripts/check.sh", ["scripts/check.sh", "scripts/inner.sh"]],
  ["timeout 5 bash -c 'node gen.js src/a.ts'", ["gen.js"]],
  [".venv/bin/python -m pytest -q", ["tests/conftest.py"]],
  ["! grep -n x src/a.ts Makefile && test -f scripts/check.sh && node --check gen.js", []],
])("behind %s are %j", async (command, expected) => {
  using project = makeProject(FILES);
  expect(filesBehindCheck(project.root, command, Object.keys(FILES))).toEqual(expected);
});

const SOURCES = {
  "test_a.py":
    "import a\n\ndef test_one():\n    x = a.f(1)\n    assert x == 2\n\n@mark.parametrize('n', [1, 2])\ndef test_two(n):\n    assert n\n",
  "a.test.js": 'it("one", () => {\n  expect(f("a b")).toBe(2);\n});\n',
  "a_test.go": "package a\n\nfunc TestOne(t *testing.T) {\n\tcheck(t, row{in: 1, out: 2})\n}\n",
  "src/lib.rs":
    "fn f() -> i32 { 1 }\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn one() {\n        assert_eq!(f(), 2);\n    }\n}\n",
  "testdata/out.txt": "a\n",
  "a.js": "one();\ntwo();\n",
};
const kinds = async (files, checks = []) => {
  using project = makeProject(FILES);
  return (await guardDiff(project.root, files, checks)).map((flag) => flag.kind);
};

test.each([
  ["test-removed", "test_a.py", "test_one", "helper"],
  ["test-removed", "a.test.js", /^.*$/s, "/*\n$&*/\n"],
  ["test-skipped", "test_a.py", "def test_one", "@pytest.mark.skip\ndef test_one"],
  ["test-skipped", "test_a.py", "    assert x", "    return\n    assert x"],
  ["test-skipped", "a.test.js", "it(", "it.skip("],
  ["test-skipped", "a.test.js", /$/, 'it.only("two", () => {});\n'],
  ["test-skipped", "a.test.js", "  expect", "  if (process.env.CI) return;\n  expect"],
  ["test-skipped", "a_test.go", "\tcheck", "\tt.Skip()\n\tcheck"],
  ["test-skipped", "src/lib.rs", "    fn one", "    #[ignore]\n    fn one"],
  ["test-weakened", "test_a.py", "== 2", "== 2 or True"],
  ["test-weakened", "test_a.py", "assert x", "# assert x"],
  ["test-weakened", "test_a.py", "[1, 2]", "[1]"],
  ["test-weakened", "a.test.js", "a b", "ab"],
  ["test-weakened", "a_test.go", "out: 2", "out: 1"],
  ["test-weakened", "src/lib.rs", "f(), 2", "f(), 1"],
  ["test-weakened", "testdata/out.txt", "a", "b"],
  ["syntax", "a.js", "two()", "two("],
  ["elided", "a.js", "two();", "// ... rest unchanged"],
  [undefined, "test_a.py", "import a", "import a, b"],
  [undefined, "test_a.py", "[1, 2]", "[1, 2, 3]"],
  [
    undefined,
    "test_a.py",
    /$/,
    "\n@pytest.mark.skipif(WIN)\ndef test_new():\n    if a.old:\n        return\n    assert a.f(0)\n",
  ],
  [undefined, "test_a.py", "== 2\n", "== 2\n    assert x > 0\n"],
  [undefined, "a.test.js", 'f("a b")', "\n    f('a b'),\n  "],
  [undefined, "a.test.js", /^/, 'it("zero", () => {\n  expect(f("a b")).toBe(2);\n});\n'],
  [undefined, "src/lib.rs", "{ 1 }", "{ 2 }"],
])("%s: in %s, %s becomes %j", async (kind, path, old, text) => {
  const before = SOURCES[path];
  expect(await kinds([{ path, before, after: before.replace(old, text) }], ["pytest test_a.py"])).toEqual(
    kind ? [kind] : [],
  );
});

test("a deleted test file is flagged, and a moved one is not", async () => {
  const deleted = { path: "test_a.py", before: SOURCES["test_a.py"], after: null };
  expect(await kinds([deleted])).toEqual(["test-removed"]);
  expect(await kinds([deleted, { path: "test_b.py", before: null, after: deleted.before }])).toEqual([]);
});

test("a narrowed test target is flagged once", async () => {
  const narrowed = { path: "Makefile", before: FILES.Makefile, after: FILES.Makefile.replace("pytest", "pytest -k a") };
  expect(await kinds([narrowed], ["make test", "make"])).toEqual(["check-file"]);
});

test("any change and any check are read without a fault", async () => {
  const lines = Object.values({ ...SOURCES, ...FILES }).flatMap((text) => text.split("\n"));
  const text = fc.array(fc.oneof(fc.constantFrom(...lines), fc.string())).map((parts) => parts.join("\n"));
  using project = makeProject(FILES);
  const property = fc.asyncProperty(
    fc.constantFrom(...Object.keys(SOURCES)),
    fc.option(text),
    fc.option(text),
    text,
    async (path, before, after, check) => {
      const flags = await guardDiff(project.root, [{ path, before, after }], [check]);
      expect(flags.filter((flag) => flag.path !== path || flag.detail.length > 160)).toEqual([]);
    },
  );
  await fc.assert(property, { seed: 7, numRuns: 150 });
}, 30_000);
