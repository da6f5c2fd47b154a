/** Real reports, from projects in which the parts a and b have a test of the same name. */
import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { digestOutput } from "../../src/checks/digest/digest.ts";
import { readGoEvents } from "../../src/checks/test-runs/go.ts";
import { readTestRun } from "../../src/checks/test-runs/read.ts";
import { readHookReport } from "../../src/checks/test-runs/reports/hooks.ts";
import { readJUnit } from "../../src/checks/test-runs/reports/junit.ts";

const fixture = (name) => readFileSync(`${import.meta.dir}/../fixtures/test-reports/${name}`, "utf8");
const listed = ({ tests }) => tests.map(({ unit, name, outcome }) => `${unit} ${name} ${outcome}`.trim()).sort();

test("Go's events give every test by package, and the model reads what it would of the text", () => {
  const { report, text } = readGoEvents(fixture("go.jsonl"), false);
  expect(listed(report)).toEqual([
    "shop/a/cart cart.TestOther passed",
    "shop/a/cart cart.TestTotal failed",
    "shop/b/cart cart.TestOther passed",
    "shop/b/cart cart.TestTotal skipped",
    "shop/c c unloaded",
  ]);
  const digest = (output) =>
    digestOutput(output, { passed: false, maxChars: 3000, root: "/project", isCheck: true }).replace(/[\d.]+s/g, "");
  expect(digest(text)).toBe(digest(fixture("go.txt")));
  const cut = fixture("go.jsonl").split('"Action":"fail","Package":"shop/a/cart"')[0];
  expect([report.complete, readGoEvents(cut, false).report.complete]).toEqual([true, false]);
});

test("Vitest's report gives every test, and without it the run counts as cut short", () => {
  const started = JSON.stringify({ runner: "vitest", cwd: "/project", complete: false, tests: [] });
  const report = readHookReport("/project", started, fixture("vitest.json"));
  expect(listed(report)).toEqual([
    "a/cart.test.js > cart > other passed",
    "a/cart.test.js > cart > total failed",
    "b/cart.test.js > cart > other passed",
    "b/cart.test.js > cart > total skipped",
    "c.test.js unloaded",
  ]);
  expect([report.complete, readHookReport("/project", started, "{").complete]).toEqual([true, false]);
});

test("JUnit XML gives every test, and half a file is no complete run", () => {
  const xml = fixture("maven.xml");
  const report = { runner: "maven", ...readJUnit(xml, "a") };
  expect(listed(report)).toEqual(["a CartTest.other passed", "a CartTest.total failed"]);
  expect(readTestRun("", [report])).toMatchObject({ failing: ["CartTest.total"], total: 2, asserted: true });
  expect(readJUnit(xml.slice(0, 300), "a").complete).toBe(false);
});

test("the text of pnpm -r is read package by package", () => {
  expect(listed(readTestRun(fixture("pnpm.txt")).run)).toEqual([
    "a cart.test.js > cart > total failed",
    "b cart.test.js > cart > total failed",
  ]);
});

test("cargo's text tells that it stopped at the first target that failed", () => {
  expect(readTestRun(fixture("cargo-stopped.txt")).run).toMatchObject({ complete: false, listsAll: true, ran: 2 });
});
