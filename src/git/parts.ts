/** What a task's commits are made of, and what they say. */
import { setsOf } from "../task/changes.ts";
import { headline } from "../task/describe.ts";
import { summaryOf } from "../task/report.ts";
import type { ChangeSet, Task } from "../task/state.ts";

export interface CommitPart {
  message: string;
  changeSets: ChangeSet[];
}

const SUBJECT_CHARS = 71;

const commitMessage = (goal: string, summary = "") => `${headline(goal, SUBJECT_CHARS)}\n\n${summary}`.trim();

export const wholeTask = (task: Task): CommitPart => ({
  message: commitMessage(task.request, summaryOf(task)),
  changeSets: task.changeSets,
});

/** A part for each step that did any work, in the order that they began it. A `for_each` is one step. */
export const eachStep = (task: Task): CommitPart[] =>
  [...task.steps.values()]
    .filter(({ parent }) => parent === undefined)
    .map((step) => ({
      message: commitMessage(step.spec.goal, step.result?.summary),
      changeSets: setsOf(task, step).filter(({ by }) => by !== "check"),
    }))
    .filter(({ changeSets }) => changeSets.length > 0)
    .sort((a, b) => (a.changeSets[0]?.seq ?? 0) - (b.changeSets[0]?.seq ?? 0));
