/** Evaluation, apart from execution: checks, then guards, then a fresh model for whatever these leave open. */

import { unfoundInProject } from "../../context/citations.ts";
import { lastChangeOf } from "../../files/file-state.ts";
import { count, headline, someOf } from "../../task/describe.ts";
import type { Failure, Flag, TaskEvent, Verdict } from "../../task/events.ts";
import { summaryOf } from "../../task/report.ts";
import { planSteps, type StepState, type Task } from "../../task/state.ts";
import { pathsOf } from "../../tools/tool.ts";
import { permitCheck } from "../approvals.ts";
import { auditCommands } from "../baselines/baseline.ts";
import { askAboutUnstarted } from "../baselines/unstarted.ts";
import { type CheckedCitations, checkCitations } from "../citations/check.ts";
import { rulesAbout } from "../rules.ts";
import type { Run } from "../run.ts";
import { printedWithFinish } from "../step/step-result.ts";
import { describeFlags, flagsOf } from "./guards.ts";
import { judge, provedByQuotedTests } from "./judge.ts";
import { isLeftToAudit } from "./left-to-audit.ts";
import { type CheckedCriterion, checkCriteria } from "./proof.ts";
import { runProjectTests, type TestFindings } from "./regressions.ts";
import { diffOf, type Subject } from "./subject.ts";

interface Evaluation {
  event: TaskEvent & { type: "evaluated" };
  failure?: Failure;
}

type Findings = { verdicts: Verdict[]; flags: Flag[]; failures: Failure[] };

const SKIPS_TOLD = 10;

const GIVEN_UP: Failure = {
  kind: "unmet",
  findings: "The work was taken back, and no file is changed.",
  signature: "given up",
};

export async function evaluateStep(run: Run, step: StepState, finish: { summary: string; tests?: string }) {
  // A baseline that waited behind a slow one has ended only after the first prompt.
  await askAboutUnstarted(run, step);
  const { id, goal, hypothesis, check } = step.spec;
  if (finish.tests && finish.tests !== check) await addTests(run, step, finish.tests);
  if (step.kind === "whole") return audit(run, { mayJudge: true, by: id, answer: finish.summary });
  const { changeSets } = step;
  const criteria = [{ text: hypothesis ?? goal, check }];
  const diff = diffOf(run, changeSets, id);
  return evaluate(run, { own: step, by: id, criteria, changeSets, diff, answer: finish.summary }, true);
}

/** An answer that a person is reading is not judged, but its citations must hold all the same. */
export async function evaluateAnswer(run: Run, { spec: { id } }: StepState, answer: string): Promise<Evaluation> {
  const subject = { by: id, criteria: [], changeSets: [], diff: [], answer };
  const { citations, failure, unfound } = await checkCitations(run, subject);
  if (unfound && !failure) run.warnOnce(`Named in the answer, but not found in the project: ${unfound}`);
  return { event: { type: "evaluated", step: id, audit: false, verdicts: [], flags: [], citations }, failure };
}

/** The final audit: every criterion, and the project's tests, on the finished files. */
export async function audit(run: Run, { mayJudge, by, answer }: { mayJudge: boolean; by?: string; answer?: string }) {
  const { plan, changeSets } = run.task;
  const diff = diffOf(run, changeSets);
  return evaluate(
    run,
    { by, criteria: plan.criteria, changeSets, diff, answer: answer ?? summaryOf(run.task) },
    mayJudge,
  );
}

async function addTests(run: Run, step: StepState, command: string): Promise<void> {
  const { task } = run;
  if (task.readOnly || auditCommands(task).includes(command) || !(await permitCheck(run, command))) return;
  await run.checks.startBaselines(step, { mayAsk: true });
  run.log.record({ type: "tests_chosen", commands: [...(task.tests ?? []), command] });
}

async function examine(run: Run, subject: Subject, cited: CheckedCitations, mayJudge: boolean): Promise<Findings> {
  const { checked, tests } = await runChecks(run, subject);
  const checkedFiles = lastChanges(run, subject);
  const failures = [...checked.flatMap(({ failure }) => failure ?? []), ...(tests?.failures ?? [])];
  // Even beside a failure, nothing is reported as proved before the guards have read the work.
  const needsGuards = failures.length === 0 || checked.some(({ status }) => status === "proved");
  const doubts = needsGuards ? [...(await flagsOf(run, subject)), ...(tests?.doubts ?? [])] : [];
  const flags = [...doubts, ...(tests?.oldFailures ?? [])];
  const unmet = ({ verdict }: CheckedCriterion, evidence: string): Verdict => ({
    ...verdict,
    status: "unmet",
    evidence,
  });

  const allUnmet = (failures: Failure[]): Findings => {
    const evidence = failures[0]?.headline ?? failures[0]?.findings ?? "";
    return { verdicts: checked.map((one) => unmet(one, evidence)), flags, failures };
  };
  if (tests?.failures.length) return allUnmet(tests.failures);

  // A flag puts every proof in doubt: the check may pass because of what was flagged. And no check knows the rules.
  const isRuled = !subject.own && rulesAbout(run.project, pathsOf(subject.diff)).length > 0;
  const isInDoubt = doubts.length > 0 || isRuled;
  const open = checked.filter(({ status }) => status === "open" || (status === "proved" && isInDoubt));
  const settled = (one: CheckedCriterion): Verdict => ({
    ...one.verdict,
    status: one.status === "proved" ? "proved" : "unmet",
  });
  // If checks prove every criterion, the evaluator is not asked, even about tests that failed before and still do.
  if (open.length === 0 || failures.length > 0 || !mayJudge) {
    const verdicts = checked.map((one) =>
      open.includes(one) ? unmet(one, "not judged, since the work is unfinished") : settled(one),
    );
    return { verdicts, flags, failures };
  }

  if (isGivenUp(run.task, subject)) return allUnmet([GIVEN_UP]);
  // A step that changed nothing, and says where it found what, was one of research.
  const isPlain = doubts.every(({ kind }) => kind === "no-change" && cited.places > 0);
  if (isPlain && isLeftToAudit(run, subject)) return { verdicts: [], flags, failures };

  const proof = tests?.turnedGreen && flags.length === 0 && (await provedByQuotedTests(run, subject));
  if (proof && lastChanges(run, subject) === checkedFiles) return { verdicts: [proof], flags, failures };

  const evidence = [
    ...checked.flatMap(({ verdict }) => (verdict.check ? [`\`${verdict.check}\` ${verdict.evidence}.`] : [])),
    ...(tests?.evidence ?? []),
    ...describeFlags(doubts),
    ...(cited.unfound ? [unfoundInProject(cited.unfound)] : []),
    ...skippedFiles(run.task, subject),
    ...lastPrinted(run.task, subject),
  ];
  const ruling = await judge(
    run,
    subject,
    open.map(({ verdict }) => verdict),
    evidence,
    tests?.suspected?.names ?? [],
  );
  const openFault = ruling.excusesTests || ruling.failure?.kind === "unjudged" ? undefined : tests?.suspected?.failure;
  if (openFault) return allUnmet([openFault]);
  // Tests that were weakened to pass are no reason to keep the work.
  const isGreen = !isInDoubt && (tests?.turnedGreen || checked.some(({ status }) => status === "proved"));
  if (ruling.failure && isGreen) {
    const findings = `Tests that failed before pass now, so the work is kept. ${ruling.failure.findings}`;
    ruling.failure = { ...ruling.failure, findings, keepsWork: true };
  }
  // The evaluator may take minutes, in which a job or a person can change the work.
  const again = lastChanges(run, subject) === checkedFiles ? [] : await checkCriteria(run, subject);
  const verdicts = checked.map((one, index) =>
    again[index]?.status === "unmet" ? settled(again[index]) : (ruling.verdicts[open.indexOf(one)] ?? settled(one)),
  );
  return { verdicts, flags, failures: [ruling, ...again].flatMap(({ failure }) => failure ?? []) };
}

/** For the audit: the files that a `for_each` left out, since a diff cannot show them. */
function skippedFiles({ steps }: Task, { own }: Subject): string[] {
  const skipped = own ? [] : [...steps.values()].filter(({ status, file }) => status === "skipped" && file);
  const { person = [], model = [] } = Object.groupBy(skipped, ({ skippedBy = "model" }) => skippedBy);
  const byPerson = person.map(({ file = "" }) => file);
  const byModel = model.map(({ file, result }) => `${file} (${headline(result?.summary ?? "", 80)})`);
  return [
    ...(person.length > 0 ? [`Skipped by the user: ${someOf(byPerson, SKIPS_TOLD)}`] : []),
    ...(model.length > 0 ? [`Skipped by the agent: ${someOf(byModel, SKIPS_TOLD)}`] : []),
  ];
}

function lastPrinted(task: Task, { by }: Subject): string[] {
  const step = by === undefined ? planSteps(task).at(-1) : task.steps.get(by);
  const printed = step && printedWithFinish(task, step);
  return printed ? [`The agent's last commands:\n${printed}`] : [];
}

/** Whether the model set out to change files, had that work rolled back, and has put nothing in its place. */
function isGivenUp({ reverts }: Task, { diff, changeSets }: Subject): boolean {
  const rolledBack = reverts.filter(({ by }) => by === "rollback").flatMap(({ took }) => took);
  return diff.length === 0 && rolledBack.some(([set]) => set.by !== "check" && changeSets.includes(set));
}

/** Differs once any file of the work has been written again. */
const lastChanges = ({ project }: Run, { diff }: Subject): string =>
  diff.map(({ path }) => lastChangeOf(project.root, path)).join();

async function runChecks(run: Run, subject: Subject): Promise<{ checked: CheckedCriterion[]; tests?: TestFindings }> {
  const { changeSets } = run.task;
  const from = changeSets.length;
  const checked = await checkCriteria(run, subject);
  if (checked.some(({ failure }) => failure)) return { checked };
  const tests = subject.own ? undefined : await runProjectTests(run, subject);

  // A formatter or a generator among the checks may have changed the files that an earlier one passed on.
  const byProducts = new Set(
    changeSets.flatMap(({ by, changes }) =>
      changes.flatMap(({ path, before }) => (by === "check" && !before ? path : [])),
    ),
  );
  const moved = changeSets.slice(from).flatMap(({ changes }) => changes.map(({ path }) => path));
  const hasEarlier = !subject.own && auditCommands(run.task).length > 1;
  // Even a lone check does not speak for work that changed while it ran, by its own hand, a job's or a person's.
  const work = new Set(subject.diff.map(({ path }) => path));
  const isOutdated = moved.some((path) => work.has(path) || (hasEarlier && !byProducts.has(path)));
  return { checked: isOutdated ? await checkCriteria(run, subject) : checked, tests };
}

/** Adds what the program found by itself: false citations as a verdict, and the rest as notes on the first one. */
function withNotes(found: Findings, { failure, places, unfound }: CheckedCitations, skipped: string[]): Findings {
  if (failure) {
    const verdict: Verdict = { text: "Its citations hold", status: "unmet", evidence: "some are false" };
    return { ...found, verdicts: [...found.verdicts, verdict], failures: [...found.failures, failure] };
  }
  const notes = [places > 0 && `${count(places, "citation")} checked`, unfound && `named but not found: ${unfound}`];
  const verdicts = found.verdicts.map((verdict, index) =>
    index === 0
      ? { ...verdict, evidence: [verdict.evidence, ...notes, ...skipped].filter(Boolean).join("; ") }
      : verdict,
  );
  return { ...found, verdicts };
}

/** The event to record and, if the work is not done, all its failures as one. */
async function evaluate(run: Run, subject: Subject, mayJudge: boolean): Promise<Evaluation> {
  const cited = await checkCitations(run, subject);
  // Work with a false citation goes back whatever the evaluator would say.
  const { verdicts, flags, failures } = withNotes(
    await examine(run, subject, cited, mayJudge && !cited.failure),
    cited,
    skippedFiles(run.task, subject),
  );
  const citations = cited.citations.length > 0 ? cited.citations : undefined;
  const event = { type: "evaluated", step: subject.by, audit: !subject.own, verdicts, flags, citations } as const;
  if (failures.length === 0) return { event };
  const notDone = (reasons: string[]) => `Not done. ${reasons.join("\n")}`;
  const findings = notDone(failures.map(({ findings }) => findings));
  const signature = String(Bun.hash(failures.map(({ signature }) => signature).join()));
  const [shared, other] = new Set(failures.map(({ kind }) => kind));
  const counts = failures.flatMap(({ fixed }) => fixed ?? []);
  const failure: Failure = {
    kind: shared && !other ? shared : "unmet",
    findings,
    ...(failures[0]?.headline && { headline: `Not done. ${failures[0].headline}` }),
    ...(failures.some(({ brief }) => brief) && { brief: notDone(failures.map((one) => one.brief ?? one.findings)) }),
    signature,
    ...(counts.length > 0 && { fixed: Math.min(...counts) }),
    ...(failures.every(({ keepsWork }) => keepsWork) && { keepsWork: true }),
  };
  return { event, failure };
}
