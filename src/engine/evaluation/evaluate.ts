/** Evaluation, apart from execution: checks, then guards, then a fresh model for whatever these leave open. */
import type { Failure, Flag, TaskEvent, Verdict } from "../../task/events.ts";
import { summaryOf } from "../../task/report.ts";
import type { StepState } from "../../task/state.ts";
import { isTestPath } from "../../workspace/test-path.ts";
import { permitCheck } from "../approvals.ts";
import { auditCommands, startBaselines } from "../baseline.ts";
import { guardDiff } from "../guards.ts";
import type { Run } from "../run.ts";
import { judge } from "./judge.ts";
import { type Weighed, weighCriteria } from "./proof.ts";
import { runProjectTests } from "./regressions.ts";
import { diffOf, type Subject } from "./subject.ts";

export interface Evaluation {
  event: TaskEvent & { type: "evaluated" };
  failure?: Failure;
}

export async function evaluateStep(
  run: Run,
  step: StepState,
  finish: { summary: string; tests?: string },
): Promise<Evaluation> {
  const { task } = run;
  const { id, goal, hypothesis, check } = step.spec;
  const named = finish.tests;
  if (
    named &&
    !task.readOnly &&
    !auditCommands(task).includes(named) &&
    named !== check &&
    (await permitCheck(run, named))
  ) {
    await startBaselines(run, step, { mayAsk: true });
    run.log.record({ type: "tests_chosen", commands: [...(task.tests ?? []), named] });
  }
  if (step.kind === "whole") return audit(run, { judge: true, by: id, answer: finish.summary });
  const criteria = [{ text: hypothesis ?? goal, check }];
  return evaluate(
    run,
    { own: step, by: id, criteria, sets: step.sets, diff: diffOf(run, step.sets, id), answer: finish.summary },
    true,
  );
}

/** The final audit: every criterion, and the project's tests, on the finished files. */
export function audit(
  run: Run,
  { judge, by, answer }: { judge: boolean; by?: string; answer?: string },
): Promise<Evaluation> {
  const { task } = run;
  const diff = diffOf(run, task.sets);
  return evaluate(
    run,
    { by, criteria: task.plan.criteria, sets: task.sets, diff, answer: answer ?? summaryOf(task) },
    judge,
  );
}

async function evaluate(run: Run, subject: Subject, mayJudge: boolean): Promise<Evaluation> {
  const weighed = await weighCriteria(run, subject);
  const refuted = weighed.some(({ failure }) => failure);
  const tests = refuted || subject.own ? undefined : await runProjectTests(run, subject);
  const flags = refuted ? [] : [...(await flagsOf(run, subject)), ...(tests?.flags ?? [])];
  const failures = [...weighed.flatMap(({ failure }) => failure ?? []), ...(tests?.failures ?? [])];
  const conclude = (verdicts: Verdict[]): Evaluation => ({
    event: { type: "evaluated", step: subject.by, audit: !subject.own, verdicts, flags },
    failure: failures.length > 0 ? merged(failures) : undefined,
  });

  // A flag puts every proof in doubt: the check may pass because of what was flagged.
  const isOpen = ({ verdict }: Weighed) =>
    verdict.status === "judged" || (verdict.status === "proved" && flags.length > 0);
  const unmet = ({ verdict }: Weighed, evidence: string): Verdict => ({ ...verdict, status: "unmet", evidence });
  const broken = tests?.failures[0]?.findings.split("\n", 1)[0]?.replace(/:$/, "");
  if (broken) return conclude(weighed.map((one) => unmet(one, broken)));
  if (refuted || !mayJudge) {
    return conclude(
      weighed.map((one) => (isOpen(one) ? unmet(one, "not judged, since the work is unfinished") : one.verdict)),
    );
  }
  const open = weighed.filter(isOpen);
  if (open.length === 0) return conclude(weighed.map(({ verdict }) => verdict));

  const evidence = [
    ...weighed.flatMap(({ verdict }) => (verdict.check ? [`\`${verdict.check}\` ${verdict.evidence}.`] : [])),
    ...(tests?.evidence ?? []),
    ...describeFlags(flags),
  ];
  const criteria = open.map(({ verdict: { text, check } }) =>
    check && run.task.checks.includes(check) ? run.task.request : text,
  );
  const { met, reason, unmet: numbers } = await judge(run, subject, criteria, evidence);
  if (!met) failures.push({ kind: "unmet", findings: `A reviewer found the work unmet: ${reason}`, signature: reason });
  const blamed = open.filter((_, index) => numbers.includes(index + 1));
  return conclude(
    weighed.map((one) => {
      if (!open.includes(one)) return one.verdict;
      const isMet = met || (blamed.length > 0 && !blamed.includes(one));
      const evidence = [one.verdict.evidence, isMet === met ? `the evaluator: ${reason}` : "the evaluator accepts it"];
      return { ...one.verdict, status: isMet ? "judged" : "unmet", evidence: evidence.filter(Boolean).join("; ") };
    }),
  );
}

/** A rename flags every test that it touches, and the diff shows them all, so a few of each kind will do. */
function describeFlags(flags: Flag[]): string[] {
  return [
    ...Map.groupBy(
      flags.filter(({ path }) => path),
      ({ kind }) => kind,
    ).values(),
  ].flatMap((alike) => [
    ...alike.slice(0, 3).map(({ path, detail }) => `Look closely at ${path}: ${detail}`),
    ...(alike.length > 3 ? [`The like holds for ${alike.length - 3} more files.`] : []),
  ]);
}

const merged = (failures: Failure[]): Failure => ({
  kind: "unmet",
  findings: `Not done. ${failures.map(({ findings }) => findings).join("\n")}`,
  signature: String(Bun.hash(failures.map(({ signature }) => signature).join())),
});

async function flagsOf({ project, task }: Run, { own, diff, criteria }: Subject): Promise<Flag[]> {
  if (diff.length === 0) return [{ kind: "no-change", path: "", detail: "no file was changed" }];
  const checks = own ? criteria.flatMap(({ check }) => check ?? []) : auditCommands(task);
  const flags = await guardDiff(
    project.root,
    diff.filter(({ path }) => !path.startsWith("artifact:")),
    checks,
  );
  // A check may well run a new test. That proves only once it has failed on the old code, so it needs no flag.
  const isNewTest = (path: string) =>
    isTestPath(path) &&
    !/conftest|config|setup/i.test(path) &&
    diff.some((file) => file.path === path && file.before === null);
  return flags.filter(({ kind, path }) => kind !== "check-file" || !isNewTest(path));
}
