/**
 * For each test runner, a project with two parts, a and b, whose tests have the same name. A part's source holds its
 * state: the test passes on "good", fails on "bad" and skips itself on "skip".
 */

export interface RunnerProject {
  /** The programs that it needs on PATH. */
  needs: string[];
  command: string;
  /** Whether it takes too long for every run of the tests. */
  isSlow?: boolean;
  shared?: Record<string, string>;
  /** A part's files, its source first. */
  part(name: string, state: string): Record<string, string>;
}

const python = (test: string) => (name: string, state: string) => ({
  [`${name}/cart.py`]: `STATE = "${state}"\n`,
  [`${name}/__init__.py`]: "",
  [`${name}/test_cart.py`]: `from .cart import STATE\n${test}\ndef test_other(): pass\n`,
});
const PYTEST = `import pytest\ndef test_total():\n  if STATE == "skip": pytest.skip()\n  assert STATE == "good"`;
const UNITTEST = `import unittest\nclass Cart(unittest.TestCase):\n  def test_total(self):\n    if STATE == "skip": self.skipTest("")\n    self.assertEqual(STATE, "good")\n  def test_z(self): pass`;

const javascript =
  (script: string, head = "") =>
  (name: string, state: string) => ({
    [`${name}/cart.js`]: `exports.state = "${state}";\n`,
    [`${name}/package.json`]: JSON.stringify({ name, version: "1.0.0", scripts: { test: script } }),
    [`${name}/cart.test.js`]: `${head}const { state } = require("./cart.js");
describe("cart", () => {
  (state === "skip" ? it.skip : it)("total", () => require("node:assert").equal(state, "good"));
  it("other", () => {});
});\n`,
  });
const NODE = 'const { describe, it } = require("node:test");\n';
const workspace = { "package.json": '{"private":true,"workspaces":["a","b"]}', ".gitignore": "node_modules\n" };
const pnpm = { ...workspace, "pnpm-workspace.yaml": "packages: [a, b]\nworkspaceConcurrency: 1\n" };

const java = (name: string, state: string) => ({
  [`${name}/src/main/java/Cart.java`]: `class Cart { static String state() { return "${state}"; } }\n`,
  [`${name}/src/test/java/CartTest.java`]: `public class CartTest {
  @org.junit.Test public void total() {
    org.junit.Assume.assumeFalse(Cart.state().equals("skip"));
    org.junit.Assert.assertEquals("good", Cart.state());
  }
  @org.junit.Test public void other() {}
}\n`,
});
const pom = (name: string, rest: string) =>
  `<project><modelVersion>4.0.0</modelVersion><groupId>shop</groupId><artifactId>${name}</artifactId><version>1</version>${rest}</project>`;
const MODULE = `<properties><maven.compiler.source>8</maven.compiler.source><maven.compiler.target>8</maven.compiler.target></properties>
<dependencies><dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.13.2</version></dependency></dependencies>`;

export const RUNNER_PROJECTS: Record<string, RunnerProject> = {
  pytest: { needs: ["pytest"], command: "pytest -qx -W error", part: python(PYTEST) },
  "pytest with workers": { needs: ["pytest"], isSlow: true, command: "pytest -q -n 2", part: python(PYTEST) },
  unittest: { needs: ["python3"], command: "python3 -m unittest -f", part: python(UNITTEST) },
  "node:test": { needs: ["node"], command: "node --test", part: javascript("", NODE) },
  jest: { needs: ["jest"], isSlow: true, command: "jest -i --bail", shared: workspace, part: javascript("") },
  vitest: {
    needs: ["vitest"],
    isSlow: true,
    command: "vitest run --globals --bail 1",
    shared: workspace,
    part: javascript(""),
  },
  mocha: { needs: ["mocha"], command: "mocha --bail '*/*.test.js'", part: javascript("") },
  "npm workspaces": {
    needs: ["npm"],
    isSlow: true,
    command: "npm test --workspaces",
    shared: workspace,
    part: javascript("node --test", NODE),
  },
  "pnpm -r": { needs: ["pnpm", "jest"], isSlow: true, command: "pnpm -r test", shared: pnpm, part: javascript("jest") },
  go: {
    needs: ["go"],
    isSlow: true,
    command: "go test ./...",
    shared: { "go.mod": "module shop\ngo 1.20\n" },
    part: (name, state) => ({
      [`${name}/cart/cart.go`]: `package cart\nvar State = "${state}"\n`,
      [`${name}/cart/cart_test.go`]: `package cart\nimport "testing"
func TestTotal(t *testing.T) { if State == "skip" { t.Skip() }; if State != "good" { t.Fatal(State) } }
func TestOther(t *testing.T) {}\n`,
    }),
  },
  cargo: {
    needs: ["cargo"],
    isSlow: true,
    command: "cargo test",
    shared: {
      "Cargo.toml": '[workspace]\nmembers = ["a", "b"]\nresolver = "2"\n',
      ".gitignore": "target\nCargo.lock\n",
    },
    part: (name, state) => ({
      [`${name}/src/lib.rs`]: `#[macro_export] macro_rules! with_state { ($then:ident) => { $then!("${state}"); } }\n`,
      [`${name}/Cargo.toml`]: `[package]\nname = "${name}"\nversion = "0.1.0"\nedition = "2021"\n`,
      [`${name}/tests/cart.rs`]: `macro_rules! total {
  ("skip") => { #[test] #[ignore] fn total() {} };
  ($state:tt) => { #[test] fn total() { assert_eq!($state, "good"); } };
}\n${name}::with_state!(total);\n#[test] fn other() {}\n`,
    }),
  },
  maven: {
    needs: ["mvn"],
    isSlow: true,
    command: "mvn -B test",
    shared: {
      "pom.xml": pom("shop", "<packaging>pom</packaging><modules><module>a</module><module>b</module></modules>"),
      ".gitignore": "target\n",
    },
    part: (name, state) => ({ ...java(name, state), [`${name}/pom.xml`]: pom(name, MODULE) }),
  },
  gradle: {
    // It takes JUnit from where the tests of Maven have left it.
    needs: ["gradle", "mvn"],
    isSlow: true,
    command: "gradle test",
    shared: { "settings.gradle": 'include "a", "b"\n', ".gitignore": "build\n.gradle\n" },
    part: (name, state) => ({
      ...java(name, state),
      [`${name}/build.gradle`]: `plugins { id "java" }
repositories { mavenLocal() }
dependencies { testImplementation "junit:junit:4.13.2" }\n`,
    }),
  },
  rspec: {
    needs: ["rspec"],
    command: "rspec --fail-fast a b",
    part: (name, state) => ({
      [`${name}/cart.rb`]: `STATE_${name} = "${state}"\n`,
      [`${name}/cart_spec.rb`]: `require_relative "cart"
RSpec.describe("cart") do
  it("total") { skip if STATE_${name} == "skip"; expect(STATE_${name}).to eq("good") }
  it("other") {}
end\n`,
    }),
  },
};
