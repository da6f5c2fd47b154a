/** What commits are made of, and what they say. No model is asked for a message. */
import { basename, dirname } from "node:path";
import { changedSymbols } from "../engine/changes/changed-symbols.ts";
import type { Project } from "../engine/project.ts";
import type { Change } from "../files/types.ts";
import { netChanges, setsOf } from "../task/changes.ts";
import { count, someOf } from "../task/describe.ts";
import { summaryOf } from "../task/report.ts";
import { type ChangeSet, planSteps, type Task } from "../task/state.ts";

export interface CommitPart {
  message: string;
  changeSets: ChangeSet[];
}

const SUBJECT_CHARS = 72;
/** A shorter summary, such as "Done.", says nothing of the change. */
const LEAST_SUMMARY_CHARS = 10;
const FILES_OUTLINED = 3;

const fits = (line: string) => line !== "" && line.length <= SUBJECT_CHARS && !line.includes("\n");
const withoutStop = (text: string) => text.trim().replace(/[.。:]$/, "");
const paragraphs = (...texts: string[]) => texts.filter(Boolean).join("\n\n");

/** The subject is the first of these that fits whole: the summary's first sentence, the goal, and a line made from the diff. */
async function partOf(project: Project, changeSets: ChangeSet[], summary: string, goal = ""): Promise<CommitPart> {
  const [first] = new Intl.Segmenter(undefined, { granularity: "sentence" }).segment(summary.trim());
  const sentence = withoutStop(first?.segment ?? "");
  if (fits(sentence) && sentence.length >= LEAST_SUMMARY_CHARS)
    return { changeSets, message: paragraphs(sentence, summary.trim().slice(first?.segment.length).trim()) };
  const subject = fits(withoutStop(goal)) ? withoutStop(goal) : await subjectOf(project, netChanges(changeSets));
  return { changeSets, message: paragraphs(subject, summary) };
}

/** Such as "Update total and Cart.add in cart.py", or "Add 7 files in src/api". */
async function subjectOf(project: Project, changes: Change[]): Promise<string> {
  const verb = changes.every(({ before }) => !before)
    ? "Add"
    : changes.every(({ after }) => !after)
      ? "Remove"
      : "Update";
  const names = [...new Set(changes.map(({ path }) => basename(path)))];
  const symbols = verb === "Update" && changes.length <= FILES_OUTLINED ? await changedSymbols(project, changes) : [];
  const innermost = symbols.filter((name) => !symbols.some((other) => other.startsWith(`${name}.`)));
  const [folder, other] = new Set(changes.map(({ path }) => dirname(path)));
  const list = (items: string[]) => new Intl.ListFormat("en-GB").format(items);
  const files = `${verb} ${count(changes.length, "file")}`;
  const subjects = [
    innermost.length > 0 && `${verb} ${list(innermost)} in ${list(names)}`,
    `${verb} ${list(names)}`,
    !other && folder !== "." && `${files} in ${folder}`,
    `${verb} ${someOf(names, 2)}`,
  ];
  return subjects.find((subject): subject is string => subject !== false && fits(subject)) ?? files;
}

/** A step's id means nothing in a commit, so each step's summary stands alone. */
const summariesOf = (task: Task): string[] =>
  task.planned ? planSteps(task).map(({ result }) => result?.summary ?? "") : [summaryOf(task)];

/** One commit of these change sets, which the tasks made. */
export async function allOf(project: Project, tasks: Task[], changeSets: ChangeSet[]): Promise<CommitPart> {
  const [task, later] = tasks;
  // A follow-up's request, such as "Fix number 6", means nothing outside its session.
  const goal = task && (task.session === task.id || task.plan.goal !== task.request) ? task.plan.goal : "";
  if (task && !later && !task.planned) return partOf(project, changeSets, summaryOf(task), goal);
  // After a correction, the first task's words may tell of a version that is gone, and the last one's only of the correction.
  const { message } = await partOf(project, changeSets, "", later ? "" : goal);
  const summaries = tasks.flatMap(summariesOf).filter(Boolean);
  const body = summaries.length > 1 ? summaries.map((text) => `- ${text.trim().replaceAll("\n", "\n  ")}`) : summaries;
  return { changeSets, message: paragraphs(message, body.join("\n")) };
}

/** A part for each step that did any work, in the order that they began it. A `for_each` is one step. */
export function eachStep(project: Project, task: Task): Promise<CommitPart[]> {
  const worked = [...task.steps.values()]
    .filter(({ parent }) => parent === undefined)
    .map((step) => ({ step, changeSets: setsOf(task, step).filter(({ by }) => by !== "check") }))
    .filter(({ changeSets }) => changeSets.length > 0)
    .sort((a, b) => (a.changeSets[0]?.seq ?? 0) - (b.changeSets[0]?.seq ?? 0));
  return Array.fromAsync(worked, async ({ step: { spec, result, children }, changeSets }) => {
    if (!children) return partOf(project, changeSets, result?.summary ?? "", spec.goal);
    // Such a step's goal is a template, and its summary only counts the files.
    return { changeSets, message: paragraphs(await subjectOf(project, netChanges(changeSets)), spec.goal) };
  });
}
