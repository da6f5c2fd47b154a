import { isTestPath } from "../../checks/test-runs/path.ts";
import { netOf, standing } from "../../task/changes.ts";
import type { Flag } from "../../task/events.ts";
import { auditCommands } from "../baselines/baseline.ts";
import type { Run } from "../run.ts";
import { guardDiff } from "./guards.ts";
import { maskedDiffs, type Subject } from "./subject.ts";

const BY_PRODUCTS_READ = 200;

/** What the guards find in the work, and in whatever a check did to the tests or to the checks themselves. */
export async function flagsOf(run: Run, { own, diff, changeSets, criteria }: Subject): Promise<Flag[]> {
  const { root } = run.project;
  const checks = own ? criteria.flatMap(({ check }) => check ?? []) : auditCommands(run.task);
  const inWork = await guardDiff(
    root,
    diff.filter(({ path }) => !path.startsWith("artifact:")),
    checks,
  );
  const byProducts = netOf(standing(changeSets.filter(({ by }) => by === "check"))).sort(
    (a, b) => Number(!a.before) - Number(!b.before),
  );
  const inByProducts = await guardDiff(root, maskedDiffs(run, byProducts.slice(0, BY_PRODUCTS_READ)), checks);

  // A check may well run a new test. That proves only once it has failed on the old code, so it needs no flag.
  const created = new Set(diff.filter(({ before }) => before === null).map(({ path }) => path));
  const isNewTest = (path: string) => created.has(path) && isTestPath(path) && !/conftest|config|setup/i.test(path);
  const rewritten = new Set(
    byProducts.filter(({ path, before }) => before || /conftest/.test(path)).map(({ path }) => path),
  );
  return [
    ...(diff.length === 0 ? [{ kind: "no-change", path: "", detail: "no file was changed" }] : []),
    ...inWork.filter(({ kind, path }) => kind !== "check-file" || !isNewTest(path)),
    ...inByProducts
      .filter(({ kind, path }) => kind !== "syntax" && kind !== "elided" && rewritten.has(path))
      .map((flag) => ({ ...flag, detail: `while a check ran, ${flag.detail}` })),
  ];
}

/** A rename flags every test that it touches, and the diff shows them all, so a few of each kind will do. */
export function describeFlags(flags: Flag[]): string[] {
  const placed = flags.filter(({ path }) => path);
  return [...Map.groupBy(placed, ({ kind }) => kind).values()].flatMap((alike) => [
    ...alike.slice(0, 3).map(({ path, detail }) => `Look closely at ${path}: ${detail}`),
    ...(alike.length > 3 ? [`The like holds for ${alike.length - 3} more files.`] : []),
  ]);
}
