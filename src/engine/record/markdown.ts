/** A task's report in Markdown, for a pull request or an editor. */

import { redactor } from "../../secrets/mask.ts";
import { lastAudit } from "../../task/audit.ts";
import { rolledBackPaths } from "../../task/changes.ts";
import { count, flagged, headline } from "../../task/describe.ts";
import { describeTries, isAnswer, summaryOf, verdictsOf } from "../../task/report.ts";
import { planSteps, type Task } from "../../task/state.ts";
import { shownChanges } from "../changes/own-changes.ts";
import type { Project } from "../project.ts";
import { liveStatus } from "../tasks.ts";
import { caveatsOf, describeNoChange, describeStep } from "./caveats.ts";
import { EXPORT_MARK } from "./export-mark.ts";
import { describeFaults, verify } from "./replay.ts";
import { describeChange } from "./shown-diff.ts";

const MOST_LISTED = 100;
const HOW_GRADED =
  "A proved criterion's check failed before the work and passed afterwards; a judged one is a model's opinion.";
const NOT_GRADED = "This is the model's answer, and nothing graded it.";

const fenceFor = (text: string, least: number) =>
  "`".repeat(text.matchAll(/`+/g).reduce((most, [run]) => Math.max(most, run.length + 1), least));

export function fenced(text: string, language = ""): string {
  const fence = fenceFor(text, 3);
  return `${fence}${language}\n${text.trimEnd()}\n${fence}`;
}

function code(text: string): string {
  const fence = fenceFor(text, 1);
  const pad = fence.length > 1 ? " " : "";
  return `${fence}${pad}${text.replace(/\s+/g, " ")}${pad}${fence}`;
}

/** A code span is kept only where a word starts: in a bare link, the link would take its opening backtick. */
const MARKUP = /(?<=(?:^|\s)[("']?)`[^`\r\n]+`(?!`)|(?<![\w`])@[\w/-]+(?!`)|[\\`*_[\]<>#|~&]|^[ \t]*[=-]+[ \t]*$/gm;

/** Text that stays text: it makes no image, HTML, heading or disguised link, and mentions nobody. Simple code spans are kept. */
export const plain = (text: string): string =>
  text.replace(MARKUP, (found) => {
    if (found.startsWith("@")) return code(found);
    if (found === "<") return "&lt;"; // A bare link would take a backslash too.
    return found.length > 1 && found.startsWith("`") ? found : `\\${found.trim()}`;
  });

/** `brief` is for a conversation, which has shown the request, the plan and any answer already. */
export function markdownReport(project: Project, task: Task, { brief = false } = {}): string {
  // Secrets are masked first: markup or a cut could split one beyond recognition.
  const mask = redactor(project.root, project.settings);
  const line = (text: string, most = 500) => plain(headline(mask(text).replace(/\s+/g, " "), most));
  const section = (title: string, items: string[], total = items.length) => {
    const more = total > MOST_LISTED ? [`and ${total - MOST_LISTED} more`] : [];
    const list = [...items.slice(0, MOST_LISTED), ...more].map((item) => `- ${item}`);
    return total > 0 && `### ${title}\n\n${list.join("\n")}`;
  };

  const status = liveStatus(project, task);
  const audit = lastAudit(task);
  const isOpen = !audit && status !== "not_done" && status !== "undone";
  const criteria = verdictsOf(task).map(({ status, text, check, evidence }) => {
    const how = `${check && !text.includes(check) ? `${code(mask(check))} ` : ""}${line(evidence)}`;
    return `**${isOpen ? "open" : status}**: ${line(text)} (${how})`;
  });
  const flags = (audit?.flags ?? []).map((flag) => {
    const place = flagged(flag);
    return `${place ? `${code(place)}: ` : ""}${line(flag.detail)}`;
  });
  const steps = planSteps(task).map(
    (step) => `${code(step.spec.id)}, ${describeStep(step, status)}: ${line(step.spec.goal)}`,
  );
  const changes = shownChanges(project.checkpoints, task.changeSets);
  const files = changes
    .slice(0, MOST_LISTED)
    .map((change) => `${code(change.path)} ${describeChange(project, change)}`.trimEnd());
  const { attached = [], made = [] } = Object.groupBy(task.artifacts, ([, { step }]) => (step ? "made" : "attached"));
  const nameOf = ([name]: [string, unknown]) => code(mask(name));
  const caveats = brief
    ? []
    : [...describeFaults(verify(project.journal, task.id).faults), ...caveatsOf(project, task, status, mask)];
  const summary = mask(summaryOf(task));
  const wasSaid = task.steps.values().some(({ attempts }) => attempts.at(-1)?.turns.at(-1)?.text.trim() === summary);
  const { calls, prompt_tokens, completion_tokens } = task.usage;
  const outcome = isAnswer(task) ? "Answered" : `${status[0]?.toUpperCase()}${status.slice(1).replace("_", " ")}`;
  // A conversation shows these elsewhere.
  const lists = brief
    ? []
    : [
        section("Attached", attached.map(nameOf)),
        section("Artifacts", made.map(nameOf)),
        section(
          "Warnings",
          task.warnings.map((text) => line(text)),
        ),
        `${count(calls, "model call")}, ${count(prompt_tokens, "token")} in, ${completion_tokens} out. ${isAnswer(task) ? NOT_GRADED : HOW_GRADED}`,
      ];
  return [
    !brief && `## ${line(headline(mask(task.request)))}`,
    !brief && EXPORT_MARK,
    `**${outcome}** · Loa task ${task.id}`,
    brief ? !wasSaid && summary : plain(summary).replaceAll("\n", "  \n"),
    task.status !== "done" && task.reason && fenced(mask(task.reason)),
    ...caveats.map((text) => `> ${line(text, 1000)}`),
    section("Criteria", criteria),
    section("Look at", flags),
    section(
      "Tries",
      describeTries(task).map((text) => line(text)),
    ),
    !brief && task.planned && section("Steps", steps),
    section(`Changed ${count(changes.length, "file")}`, files, changes.length),
    changes.length === 0 && !brief && `${describeNoChange(task, status)}.`,
    section("Rolled back on the way", rolledBackPaths(task).map(code)),
    ...lists,
  ]
    .filter(Boolean)
    .join("\n\n");
}
