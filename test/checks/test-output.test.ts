import { describe, expect, test } from "bun:test";
import { readdirSync, readFileSync } from "node:fs";
import * as fc from "fast-check";
import { digestOutput } from "../../src/checks/digest/digest.ts";
import { readTestRun } from "../../src/checks/test-runs/read.ts";

// Real runs of each runner on one tiny project.
const folder = `${import.meta.dir}/../fixtures/test-runs`;
const runs = readdirSync(folder).map((name) => name.replace(".txt", ""));
const output = (name) => readFileSync(`${folder}/${name}.txt`, "utf8");
const digest = (text, passed = false, maxChars = 1500) => digestOutput(text, { passed, maxChars, root: "/project" });
const progress = "downloading a dependency\n".repeat(100);

const FAILED = [
  ["pytest", "test_cart.py::test_like[a - b]", 5, 6, "assert 4 == 3"],
  ["pytest-q", "test_cart.py::TestParse::test_parses", 5, 6, "cart.py:5"],
  ["unittest", "unit_cart.Cart.test_like (n=1)", 5, 4, "4 != 3"],
  ["go", "shop.TestLike/b", 5, undefined, "got 2, want 3"],
  ["go-v", "shop.TestAdds", 5, undefined, "cart.go:2"],
  ["go-testify", "shop.TestSaves/twice", 5, undefined, "the till is closed\nat cart_test.go:17"],
  ["cargo", "src/lib.rs - total", 3, 4, "left: 2"],
  ["node-spec", "node.test.js > adds", 5, 6, "cart.js:2:37"],
  ["node-24", "node.test.js > adds", 5, 6, "sum: 3"],
  ["node-tap", "cart > adds", 5, 6, "sum: 3"],
  ["mocha", "cart > like a", 5, 6, "reading 'price'"],
  ["jest", "jest.test.js > cart > adds", 5, 6, '"sum": 3'],
  ["vitest", "vitest.test.mjs > cart > like b", 5, 6, "reading 'cost'"],
  ["bun", "bun.test.js > cart > parses", 5, 6, '"sum": 3'],
  ["tap", "tap.test.js > parses", 2, 3, '"sum": 3'],
  ["maven", "shop.CartTest.adds", 2, 3, "expected: <3> but was: <2>"],
  ["rspec", "cart adds", 2, 3, "expected: 3"],
];

describe("a test run", () => {
  test.each(FAILED)("of %s names %s", (runner, name, count, total, fact) => {
    const text = output(`${runner}.fail`);
    const read = readTestRun(text);
    expect(read.failing).toContain(name);
    expect([read.failing.length, read.total, read.asserted]).toEqual([count, total, true]);
    expect(readTestRun(text.replace(/^.+$/gm, "\x1b[31m$&\x1b[0m\r"))).toEqual(read);
    const short = digest(progress + text);
    expect(short).toContain(fact);
    expect(short).not.toMatch(/\/project|node:internal|lib\/python|\/rustc|testing\.go|org\.junit|downloading/);
  });

  test.each(runs.filter((name) => name.endsWith("broken")))(
    "%s asserted nothing, and its digest has the cause",
    (name) => {
      expect(readTestRun(output(name)).asserted).toBe(false);
      expect(digest(progress + output(name))).toMatch(/missing/i);
    },
  );

  test.each(runs.filter((name) => name.endsWith("pass")))("%s is only its summary", (name) => {
    expect(readTestRun(output(name))).toMatchObject({
      failing: [],
      total: name === "go.pass" ? undefined : 1,
      asserted: false,
    });
    expect(digest(progress + output(name), true).length).toBeLessThan(130);
  });

  test("that only calls a function which is not there yet asserted nothing", () => {
    const run = (frames) =>
      `  0 passing (1ms)\n  1 failing\n\n  1) adds:\n     TypeError: sum is not a function\n${frames}`;
    expect(readTestRun(run("      at test/a.js:1:2")).asserted).toBe(false);
    expect(readTestRun(run("      at src/a.js:1:2\n      at test/a.js:1:2")).asserted).toBe(true);
  });

  test("shows like failures once, and failures that a pipe hid", () => {
    const short = digest(output("pytest.fail"), true);
    expect(short.match(/KeyError/g)).toHaveLength(1);
    expect(short).toContain("2 more like it: test_like[c], test_like[d]");
    expect(short).toEndWith("5 failed, 1 passed, 1 skipped in 0.05s");
  });

  test("of testify gives each assertion in a line, and a long value as the start of its diff", () => {
    const short = digest(output("go-testify.fail"), false, 10_000);
    expect(short).toContain('cart_test.go:9: Not equal: expected: "1.01" actual: "1.1"\n');
    expect(short).toContain("3 more like it, at line 11, 12, 13");
    expect(short).toContain("-  number 1 of the cart costs 1.05\n+  number 1 of the cart costs 1.5\n[… 22 lines");
    expect(short).toContain("FAIL shop.ExamplePrice\ngot:\n9.9\nwant:\n9.09");
    expect(short).not.toMatch(/Error Trace|Diff:|Test:|@@/);
  });

  test("of Go does not blame a test for what the next one printed", () => {
    expect(output("go-testify.fail")).toContain("printing a receipt");
    expect(digest(output("go-testify.fail"), false, 10_000)).not.toContain("printing a receipt");
  });

  test.each(["node-spec", "node-tap", "mocha", "jest", "tap"])("of %s gives each compared value once", (runner) => {
    const short = digest(progress + output(`${runner}.fail`));
    expect([short.match(/sum"?: 2/g)?.length, short.match(/^.{0,8}sum"?: 3/gm)?.length]).toEqual([1, 1]);
  });

  test("shows two long values where they differ", () => {
    const value = (middle) => `"${"same ".repeat(80)}${middle}${" same".repeat(80)}"`;
    const short = digest(
      `  ● long\n    Expected: ${value("tea")}\n    Received: ${value("rum")}\nTests: 1 failed, 1 total`,
    );
    expect(short).toMatch(/^Expected: ….{60}tea.{57}…\nReceived: ….{60}rum.{57}…$/m);
  });

  test("with too many failures still counts them and ends in its summary", () => {
    const failures = Array.from({ length: 300 }, (_, i) => `--- FAIL: Test${i} (0s)\n    a_test.go:${i}: wrong\n`);
    expect(digest(`${failures.join("")}FAIL\tshop\t1s\n`)).toMatch(
      /^FAIL shop.Test0\n.*\n\d+ more:\n.*FAIL\tshop\t1s$/s,
    );
  });
});

describe("other output", () => {
  test("is whole when it fits, without colours, NUL and redraws", () => {
    expect(digest(`\x1b[1ma\x1b[0m\0\r\n${"1%\r".repeat(5000)}done\n/project/x\n`)).toBe("a\ndone\n/project/x\n");
  });

  test("is not taken for a test run because it gives a count and a time", () => {
    const text = `${progress}3 files written in 2.1s\n`;
    expect(digest(text, true, 5000)).toBe(text);
  });

  test("keeps head and tail, and counts the rest", () => {
    const lines = digest(Array.from({ length: 5000 }, (_, i) => `line ${i}`).join("\n")).split("\n");
    expect([lines[0], lines.at(-1)]).toEqual(["line 0", "line 4999"]);
    expect(lines).toContain(`[… ${5001 - lines.length} lines left out …]`);
  });

  test("keeps both ends of one huge line", () => {
    expect(digest(`start ${"x".repeat(200_000)} error`)).toMatch(/^start x+\[… \d+ characters …\]x+ error$/);
  });

  test("of a build has each error once", () => {
    const errors = [1, 2, 3].map((n) => `/project/a.ts(${n},1): error TS2304: Cannot find name 'x'.\n`).join("");
    expect(digest(progress + errors + progress)).toStartWith(
      "a.ts(1,1): error TS2304: Cannot find name 'x'.\n  2 more at",
    );
  });
});

test("any mixture of lines is read without a fault, and its digest fits", () => {
  const line = fc.oneof(
    { arbitrary: fc.constantFrom(...runs.flatMap((name) => output(name).split("\n"))), weight: 9 },
    fc.string({ unit: "binary" }),
  );
  const property = fc.property(fc.array(line, { size: "large" }), fc.boolean(), fc.nat(3000), (lines, passed, max) => {
    readTestRun(lines.join("\n"));
    expect(digest(lines.join("\n"), passed, max).length).toBeLessThanOrEqual(max);
  });
  fc.assert(property, { seed: 7, numRuns: 200 });
});

test("2 MB are digested quickly, whatever they hold", () => {
  const everySummary = runs.map(output).join("");
  for (const unit of [everySummary, "x", " ", `${"_ ".repeat(450)}\n`, `${"a:1".repeat(300)}\n`]) {
    const started = performance.now();
    digest(everySummary + unit.repeat(2e6 / unit.length));
    expect(performance.now() - started).toBeLessThan(5000);
  }
}, 30_000);
