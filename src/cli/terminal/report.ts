import { cacheShare } from "../../../views/words/figures.ts";
import { shownChanges } from "../../engine/changes/own-changes.ts";
import type { Project } from "../../engine/project.ts";
import { describeNoChange } from "../../engine/record/caveats.ts";
import { describeChange } from "../../engine/record/shown-diff.ts";
import { liveStatus } from "../../engine/tasks.ts";
import { hasWork, netChanges, rolledBackPaths } from "../../task/changes.ts";
import { footerOf } from "../../task/commands.ts";
import { count, duration, flagged, headline, someOf } from "../../task/describe.ts";
import type { TaskEvent } from "../../task/events.ts";
import { describeTries, reasonOf, summaryOf, verdictsOf } from "../../task/report.ts";
import { isStepBlocked } from "../../task/schedule.ts";
import { planSteps, type Task, unanswered } from "../../task/state.ts";
import { indent, type Paint } from "./output.ts";
import { showQuestion } from "./questions.ts";

const FILES_LISTED = 15;
const MARKS = { proved: ["green", "✓ proved"], judged: ["plain", "◐ judged"], unmet: ["red", "✗ unmet "] } as const;

/** What a person reads when a run ends: whether it is done, how that is known, what changed, and the next move. */
export function showReport(project: Project, task: Task, paint: Paint): string {
  const status = liveStatus(project, task);
  const hasEnded = status === "done" || status === "not_done";
  const title = `${status[0]?.toUpperCase()}${status.slice(1).replace("_", " ")}`;
  const paragraphs = [
    [
      `${paint(status === "done" ? "green" : "red", title)} · task ${task.id}`,
      ...(hasEnded || status === "undone" ? criteria(task, paint) : []),
    ],
    status === "waiting"
      ? unanswered(task).map(({ question }) => showQuestion(question, paint))
      : [paint("plain", status === "done" ? summaryOf(task) : whyItEnded(project, task))],
    status === "done" ? [] : steps(task).map((line) => paint("plain", line)),
    changes(project, task, paint),
    describeTries(task)
      .slice(0, FILES_LISTED)
      .map((line) => paint("dim", line)),
    [modelWork(task), rolledBack(task), nextMove(task)].map((line) => line && paint("dim", line)),
  ];
  return paragraphs
    .map((lines) => lines.filter(Boolean).join("\n"))
    .filter(Boolean)
    .join("\n\n");
}

/** Why the run ended. A failure quotes commands as the model saw them, and a person needs their log files instead. */
function whyItEnded({ journal }: Project, task: Task): string {
  let reason = reasonOf(task);
  for (const { result } of journal.ofType<TaskEvent & { type: "command_ended" }>("command_ended", task.id)) {
    reason = reason.replaceAll(footerOf(result), footerOf(result, `.loa/output/${task.id}/${result.output}.log`));
  }
  return reason;
}

function criteria(task: Task, paint: Paint): string[] {
  const verdicts = verdictsOf(task).map(({ status, text, check, evidence }) => {
    const how = check && !text.includes(check) ? `\`${check}\` ${evidence}` : evidence;
    return `  ${paint(MARKS[status][0], MARKS[status][1])}  ${paint("plain", headline(text))}\n${paint("dim", indent(how, " ".repeat(12)))}`;
  });
  const flags = (task.audit?.flags ?? []).filter(flagged).slice(0, FILES_LISTED);
  const isUntested = task.tests?.length === 0 && task.checks.length > 0 && hasWork(task.changeSets);
  const untested = isUntested
    ? [paint("dim", "  No other test was run. The setting `checks` adds the project's tests.")]
    : [];
  return [
    ...verdicts,
    ...untested,
    ...flags.map((flag) => paint("plain", `  ⚑ look at ${flagged(flag)}: ${flag.detail}`)),
  ];
}

function steps(task: Task): string[] {
  if (!task.planned) return [];
  const byStatus = Map.groupBy(planSteps(task), (step) =>
    isStepBlocked(task, step) ? "blocked" : step.status === "running" ? "begun" : step.status,
  );
  return [...byStatus].map(([status, all]) => {
    const ids = all.map(({ spec }) => spec.id);
    return `Steps ${status}: ${someOf(ids, 10)}`;
  });
}

function changes(project: Project, task: Task, paint: Paint): string[] {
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

function modelWork(task: Task): string {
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
  return task.status === "done"
    ? undo
    : `\`loa resume\` ${task.status === "not_done" ? "tries again" : "goes on"}. ${undo}`.trim();
}
