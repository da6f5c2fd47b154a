import { cacheShare } from "../../../views/words/figures.ts";
import { shownChanges } from "../../engine/changes/own-changes.ts";
import type { Project } from "../../engine/project.ts";
import { describeNoChange } from "../../engine/record/caveats.ts";
import { describeChange } from "../../engine/record/shown-diff.ts";
import { liveStatus } from "../../engine/tasks.ts";
import { lastAudit } from "../../task/audit.ts";
import { hasWork, netChanges, rolledBackPaths } from "../../task/changes.ts";
import { footerOf, passed } from "../../task/commands.ts";
import { count, duration, flagged, headline, someOf } from "../../task/describe.ts";
import type { CommandResult, TaskEvent } from "../../task/events.ts";
import { checksOf } from "../../task/plan.ts";
import { describeTries, isAnswer, reasonOf, statusOf, summaryOf, verdictsOf } from "../../task/report.ts";
import { lastFailure, planSteps, type StepState, type Task, unanswered } from "../../task/state.ts";
import { wrap } from "./layout.ts";
import { indent, isTerminal, type Paint, widthOf } from "./output.ts";
import { stepStatus } from "./plans.ts";
import { showQuestion } from "./questions.ts";

const FILES_LISTED = 15;
const OUTPUTS_SHOWN = 3;
const MARKS = { proved: ["green", "✓ proved"], judged: ["plain", "◐ judged"], unmet: ["red", "✗ unmet "] } as const;

export const logFileOf = (task: Task, { output }: CommandResult): string => `.loa/output/${task.id}/${output}.log`;

/**
 * What a person reads when a run ends: whether it is done, how that is known, what changed, and the next move.
 * `summary` is the model's own account, as it should stand there.
 */
export function showReport(project: Project, task: Task, paint: Paint, summary = paint("plain", summaryOf(task))) {
  const status = liveStatus(project, task);
  const fitted = (lines: string[]) =>
    isTerminal(1) ? lines.flatMap((line) => (line ? wrap(line, widthOf(1)).join("\n") : [])) : lines;
  const dim = (lines: string[]) => fitted(lines.map((line) => paint("dim", line)));
  const paragraphs = [
    fitted(showEnding(project, task, paint)),
    status === "waiting"
      ? unanswered(task).map((asked) => showQuestion(task, asked, paint))
      : fitted(whyItEnded(project, task, paint)),
    status === "done" ? [summary] : fitted(steps(task).map((line) => paint("plain", line))),
    fitted(showChanges(project, task, paint)),
    dim(describeTries(task).slice(0, FILES_LISTED)),
    dim([modelWork(task), rolledBack(task), nextMove(task)]),
  ];
  return paragraphs
    .map((lines) => lines.filter(Boolean).join("\n"))
    .filter(Boolean)
    .join("\n\n");
}

/** The status, and how each criterion is known. */
export function showEnding(project: Project, task: Task, paint: Paint): string[] {
  const status = liveStatus(project, task);
  if (isAnswer(task)) return [paint("dim", `Answered · task ${task.id}`)];
  const isGraded = status === "done" || status === "not_done" || (status === "undone" && lastAudit(task));
  const title = status.replace("_", " ").replace(/^./, (first) => first.toUpperCase());
  return [
    `${paint(status === "done" ? "green" : "red", title)} ${paint("dim", `· task ${task.id}`)}`,
    ...(isGraded ? criteria(task, paint) : []),
  ];
}

/** A failure quotes its checks as the model saw them. A person is shown them from the record, with their log files. */
export function whyItEnded(project: Project, task: Task, paint: Paint): string[] {
  const step = task.steps.values().find(({ status, parent }) => status === "failed" && parent === undefined);
  const headline = step && lastFailure(step)?.headline;
  const isOfChecks = task.status === "not_done" && (step ? headline : task.audit);
  const outputs = (isOfChecks ? failedChecks(project, task, step) : []).flatMap((result) => [
    paint("bold", `  $ ${result.command}`),
    paint("plain", indent(`${result.digest}\n${footerOf(result, logFileOf(task, result))}`.trimStart(), "    ")),
  ]);
  if (outputs.length === 0) return [paint("plain", reasonOf(task))];
  return [paint("plain", step && task.planned ? `Step ${step.spec.id}: ${headline}` : ""), ...outputs];
}

/** The checks of the task, and those of `step`, that failed when they last ran. */
function failedChecks({ journal }: Project, task: Task, step?: StepState): CommandResult[] {
  const results = journal
    .ofType<TaskEvent & { type: "command_ended" }>("command_ended", task.id)
    .map(({ result }) => result)
    .filter((result) => result.purpose === "check" && !result.scratch)
    .filter((result) => result.step === undefined || result.step === step?.spec.id);
  const latest = new Map(results.map((result) => [result.command, result]));
  return [...latest.values()].filter((result) => !passed(result)).slice(0, OUTPUTS_SHOWN);
}

function criteria(task: Task, paint: Paint): string[] {
  const verdicts = verdictsOf(task).map(({ status, text, check, evidence }) => {
    const how = check && !text.includes(check) ? `\`${check}\` ${evidence}` : evidence;
    const mark = paint(MARKS[status][0], MARKS[status][1]);
    // In a conversation, the request stands just above.
    if (task.attended && text === task.request && !check) return `  ${mark}  ${paint("dim", how)}`;
    return `  ${mark}  ${paint("plain", headline(text))}\n${paint("dim", indent(how, " ".repeat(12)))}`;
  });
  const flags = (task.audit?.flags ?? []).filter(flagged).slice(0, FILES_LISTED);
  return [
    ...verdicts,
    ...passingTests(task).map((line) => `  ${paint("green", "✓ passed")}  ${paint("plain", line)}`),
    ...untested(task, paint),
    ...flags.map((flag) => paint("plain", `  ⚑ look at ${flagged(flag)}: ${flag.detail}`)),
  ];
}

/** A model may claim that the tests pass, so the report says when Loa ran none. */
function untested({ tests, checks, plan, changeSets }: Task, paint: Paint): string[] {
  if (tests?.length || !hasWork(changeSets)) return [];
  const remedy = "The setting `checks` adds the project's tests.";
  if (checks.length > 0) return [paint("dim", `  No other test was run. ${remedy}`)];
  return checksOf(plan).length > 0 ? [] : [paint("yellow", `  Loa ran no test. ${remedy}`)];
}

/** The project's tests that passed on the finished work, less those that are a criterion's check. */
function passingTests(task: Task): string[] {
  if (statusOf(task) !== "done") return [];
  return [...task.lastRuns.values()]
    .filter((result) => result.purpose === "check" && passed(result) && !result.failing?.length)
    .filter(({ command }) => !task.plan.criteria.some(({ check }) => check === command))
    .filter((result) => result !== task.baselines.get(result.command))
    .map(({ command, total }) => `\`${headline(command)}\`${total === undefined ? "" : `, ${count(total, "test")}`}`);
}

function steps(task: Task): string[] {
  if (!task.planned) return [];
  const byStatus = Map.groupBy(planSteps(task), (step) => stepStatus(task, step));
  return [...byStatus].map(([status, all]) => {
    const ids = all.map(({ spec }) => spec.id);
    return `Steps ${status}: ${someOf(ids, 10)}`;
  });
}

export function showChanges(project: Project, task: Task, paint: Paint): string[] {
  const net = shownChanges(project.checkpoints, task.changeSets);
  const files = net
    .slice(0, FILES_LISTED)
    .map((change) => `  ${paint("plain", change.path)} ${paint("dim", describeChange(project, change))}`);
  const artifacts = [...task.artifacts]
    .filter(([, { step }]) => step)
    .map(([name]) => `Artifact: .loa/artifacts/${task.id}/${name}`);
  return [
    net.length > 0 ? `Changed ${count(net.length, "file")}:` : `${describeNoChange(task, liveStatus(project, task))}.`,
    ...files,
    net.length > FILES_LISTED ? `  and ${net.length - FILES_LISTED} more` : "",
    ...artifacts.map((line) => paint("plain", line)),
  ];
}

export function modelWork(task: Task): string {
  const { usage, requests } = task;
  const share = cacheShare(task);
  const cached = share ? ` (${share} cached)` : "";
  const time = duration(requests.reduce((sum, { ms = 0 }) => sum + ms, 0));
  return `${count(usage.calls, "model call")}, ${count(usage.prompt_tokens, "token")} in${cached}, ${usage.completion_tokens} out, ${time} in the model`;
}

function rolledBack(task: Task): string {
  const { status, reverts, steps } = task;
  const last = reverts.findLast(({ by, redone }) => by === "rollback" && !redone);
  const paths = rolledBackPaths(task);
  const canRedo = last && status !== "done" && !steps.get(last.step ?? "")?.restored;
  return [
    paths.length > 0 && `Rolled back on the way: ${paths.join(", ")}`,
    canRedo && `\`loa redo --step ${last.step}\` brings back the try that was rolled back.`,
  ]
    .filter(Boolean)
    .join("\n");
}

function nextMove(task: Task): string {
  const undo = netChanges(task.changeSets).length > 0 ? "`loa undo` takes the changes back." : "";
  if (task.status === "waiting") return "Answer with `loa answer`, then `loa resume`; or run `loa resume --yes`.";
  if (task.status === "done") return undo;
  const next = task.status === "not_done" ? "tries again, and takes a --hint" : "goes on";
  return `\`loa resume\` ${next}. ${undo}`.trim();
}
