/** Reads `go test -json`. */
import { z } from "zod";
import { parseJson } from "../../../config/kinds.ts";
import { parentsOf } from "../go.ts";
import type { Report, TestCase } from "../test-run.ts";

const Event = z.object({
  Action: z.string(),
  Package: z.string().default(""),
  Test: z.string().optional(),
  Output: z.string().default(""),
  FailedBuild: z.string().optional(),
});
const VERDICTS: Record<string, TestCase["outcome"]> = { pass: "passed", fail: "failed", skip: "skipped" };

/** The report, and the text that `go test` would have printed: of tests that pass, nothing unless it `isVerbose`. */
export function readGoEvents(json: string, isVerbose: boolean): { report: Report; text: string } {
  const tests: TestCase[] = [];
  const text: string[] = [];
  const packages = new Map<string, z.infer<typeof Event>[]>();
  let complete = true;

  const endPackage = (unit: string, verdict?: string) => {
    const events = packages.get(unit) ?? [];
    packages.delete(unit);
    const file = unit.slice(unit.lastIndexOf("/") + 1);
    const ends = events.flatMap(({ Action, Test }) =>
      Test && VERDICTS[Action] ? [[Test, VERDICTS[Action]] as const] : [],
    );
    const outcomes = new Map(ends);
    const failed = ends.filter(([, outcome]) => outcome === "failed").map(([test]) => test);
    const parents = parentsOf(failed);
    for (const [test, outcome] of ends)
      if (!parents.has(test)) tests.push({ unit, file, name: `${file}.${test}`, outcome });
    if (verdict === "fail" && failed.length === 0) tests.push({ unit, file, name: file, outcome: "unloaded" });
    // A test binary that gets to its end says FAIL on a line of its own. After a panic or an exit it does not.
    const hasStarted = events.some(({ Test }) => Test);
    if (!verdict || (verdict === "fail" && hasStarted && !events.some(({ Output }) => Output === "FAIL\n")))
      complete = false;

    const isShown = ({ Test, Output }: (typeof events)[number]) =>
      Test ? (outcomes.get(Test) ?? "failed") === "failed" : verdict !== "pass" || Output.startsWith("ok ");
    for (const event of events) if (isVerbose || isShown(event)) text.push(event.Output);
  };

  for (const line of json.split("\n").filter(Boolean)) {
    const event = Event.safeParse(parseJson(line)).data;
    if (!event?.Package) text.push(event ? event.Output : `${line}\n`);
    else if (!event.Test && VERDICTS[event.Action]) endPackage(event.Package, event.Action);
    else packages.getOrInsert(event.Package, []).push(event);
  }
  for (const unit of [...packages.keys()]) endPackage(unit);
  return { report: { runner: "go", tests, complete }, text: text.join("") };
}
