/** Reads the JUnit XML that Maven and Gradle write unasked. */
import { readFileSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { orNothing } from "../../../base/user-error.ts";
import { isRecord } from "../../../config/kinds.ts";
import { scanFolders } from "../../../files/scan.ts";
import { namesIn } from "../../project-files.ts";
import type { Report, TestCase, TestFailure } from "../test-run.ts";

/** The reports in a project that this run wrote, or that Gradle says are still current. */
export function junitReports(root: string, output: string, since: number): Report[] {
  const current = new Set(
    output
      .matchAll(/^> Task (?:\S*:([^:\s]+))?:(\S+) UP-TO-DATE$/gm)
      .map(([, module = "", task]) => `${module}:${task}`),
  );
  // Maven leaves out the modules that need a failed one. Gradle does so with tasks, and then names more than tests.
  const complete = {
    maven: !/ \.* SKIPPED$|COMPILATION ERROR|forked VM terminated/m.test(output),
    gradle: !/Execution failed for task '\S+'\.\n> (?!There were failing tests)/.test(output),
  };
  return [...scanFolders(root)].flatMap(({ path: unit }) => {
    const results = join(root, unit, "build/test-results");
    const places = [
      ...["surefire", "failsafe"].map((plugin) => ["maven", join(root, unit, `target/${plugin}-reports`)] as const),
      ...namesIn(results)
        .sort()
        .map((task) => ["gradle", join(results, task)] as const),
    ];
    return places.flatMap(([runner, folder]) => {
      const isCurrent = current.has(`${basename(unit)}:${basename(folder)}`);
      return namesIn(folder)
        .sort()
        .filter((name) => /^TEST-.*\.xml$/.test(name) && (isCurrent || statSync(join(folder, name)).mtimeMs >= since))
        .map((name) => readJUnit(readFileSync(join(folder, name), "utf8"), unit))
        .map((read) => ({ ...read, runner, complete: read.complete && complete[runner] }));
    });
  });
}

export function readJUnit(xml: string, unit: string): Omit<Report, "runner"> {
  const document = orNothing(() => Bun.XML.parse(xml));
  if (!document) return { tests: [], failures: [], complete: false };
  const suite: unknown = document.testsuite;
  const tests: TestCase[] = [];
  const failures: TestFailure[] = [];
  for (const test of [isRecord(suite) ? suite.testcase : []].flat().filter(isRecord)) {
    const [file, method] = [String(test["@classname"] ?? ""), String(test["@name"] ?? "").replace(/\(\)$/, "")];
    const [fault] = [test.failure ?? test.error].flat();
    // These are the names under which a class fails that could not be set up.
    const ran = !["", file, "initializationError", "classMethod"].includes(method);
    const name = ran ? `${file}.${method}` : file;
    const faultless = test.skipped === undefined ? "passed" : "skipped";
    tests.push({ unit, file, name, outcome: fault === undefined ? faultless : ran ? "failed" : "unloaded" });
    if (fault !== undefined)
      failures.push({ name, ran, body: String(isRecord(fault) ? fault["#text"] : fault).split("\n") });
  }
  return { tests, failures, complete: true };
}
