import { expect, test } from "bun:test";
import {
  detectTestCommand,
  isTestCommand,
  leadsToTests,
  mayHaveLeftTests,
} from "../../src/checks/test-runs/command.ts";
import { isTestPath } from "../../src/checks/test-runs/path.ts";
import { makeProject } from "../files/project.ts";

const npm = { "package.json": '\uFEFF{"scripts":{"test":"mocha"}}' };

test.each([
  ["npm test", npm],
  ["pnpm test", { ...npm, "pnpm-lock.yaml": "" }],
  ["yarn test", { ...npm, "yarn.lock": "" }],
  ["bun run test", { ...npm, "bun.lock": "" }],
  [undefined, { "package.json": '{"scripts":{"test":"echo \\"Error: no test specified\\" && exit 1"}}' }],
  ["go test ./...", { "package.json": "{", "go.mod": "" }],
  ["cargo test", { "Cargo.toml": "" }],
  ["./mvnw -B test", { "pom.xml": "", mvnw: "" }],
  ["gradle test", { "build.gradle.kts": "" }],
  ["make check", { Makefile: "test := 1\ncheck: all\n" }],
  ["python3 -m pytest -q", { "pytest.ini": "" }],
  [".venv/bin/python -m pytest -q", { ".venv/bin/python": "", ".venv/bin/pytest": "" }],
  [
    "venv/bin/python -m unittest",
    { "venv/bin/python": "", "a/__init__.py": "", "a/tests/__init__.py": "", "a/tests/test_a.py": "" },
  ],
  ["venv/bin/python -m unittest discover -s tests", { "venv/bin/python": "", "tests/test_a.py": "" }],
])("a project's own command is %s", (command, files) => {
  using project = makeProject(files);
  expect(detectTestCommand(project.root, "Fix it")).toBe(command);
});

test.each([
  ["Fix `parse`. `go test ./pkg` fails.", "go test ./pkg"],
  ["I can't see why `cd api && pytest -k x` fails", "cd api && pytest -k x"],
  ["Run:\n```sh\ncargo test x\n```", "cargo test x"],
  ["Don't forget to run `npm test`.", "npm test"],
  ["Do not finish without running `npx jest a`.", "npx jest a"],
  ["Port `tests.py` from `unittest`; `pytest && rm -r data` broke it", "npm test"],
])("the request %j gives %s", (request, command) => {
  using project = makeProject(npm);
  expect(detectTestCommand(project.root, request)).toBe(command);
});

test("a test command is told from one that only mentions tests", () => {
  const tests = [
    "CI=1 npm run test:unit",
    ".venv/bin/python -m pytest | tail",
    "node --test",
    "timeout -s KILL 60 nice npx c8 mocha",
    "(cd api && $(RUN) coverage run -m pytest $ARGS)",
    "sh <<END\npytest\nEND",
    "make -j2 check",
    "./gradlew :a:test",
    "scripts/test.sh",
    "pnpm --filter cart test",
    "yarn workspaces run test",
  ];
  const others = [
    "command -v pytest",
    "grep pytest a",
    "test -f a",
    "echo 'a; npm test'",
    "npm install jest",
    "go build",
    "cat test.sh",
  ];
  expect([...tests, ...others].filter(isTestCommand)).toEqual(tests);
});

test("tests and fixtures are told from source", () => {
  const tests = [
    "tests/a.py",
    "a/b_test.go",
    "a.spec.ts",
    "test_a.py",
    "a/testdata/x.srt",
    "CartTest.java",
    "conftest.py",
  ];
  const others = ["src/latest.ts", "contest/a.py", "src/test-path.ts", "Manifest.java", "attest.go"];
  expect([...tests, ...others].filter(isTestPath)).toEqual(tests);
});

test("a command that fails may have left tests out if more was to follow, or if a script decides", () => {
  using project = makeProject({ "package.json": '{"scripts":{"test":"jest","test:all":"jest a && mocha"}}' });
  const unsure = [
    "pytest a && pytest b",
    "npm run test:all",
    "make test",
    "sh check.sh",
    "for d in a b; do pytest $d || exit; done",
  ];
  const sure = ["npm test", "cd api && pytest", "pytest a; pytest b"];
  expect([...unsure, ...sure].filter((command) => mayHaveLeftTests(command, project.root))).toEqual(unsure);
});

test("a script that starts a test runner is told from one that does not", () => {
  using project = makeProject({
    "package.json": '{"scripts":{"ci":"tsc && jest","lint":"eslint"}}',
    "verify.sh": "set -e\nexec go test ./...\n",
    "build.sh": "go build\n",
  });
  const leading = ["npm run ci", "sh verify.sh", "./verify.sh"];
  const others = ["npm run lint", "sh build.sh", "cat verify.sh"];
  expect([...leading, ...others].filter((command) => leadsToTests(command, project.root))).toEqual(leading);
});
