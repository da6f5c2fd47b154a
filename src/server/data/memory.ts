import type { Memo } from "../../../views/memory.tsx";
import { nameOf } from "../../../views/task/shown.ts";
import { isSecretPath } from "../../config/secrets.ts";
import { fileDiffs } from "../../engine/changes/file-diffs.ts";
import type { Project } from "../../engine/project.ts";
import type { FileDiff } from "../../files/diff.ts";
import type { Change } from "../../files/types.ts";
import { readText } from "../../memory/files.ts";
import type { Frame } from "../../memory/frames/frames.ts";
import { headline } from "../../task/describe.ts";
import { editableMemos, sessionOf } from "../../task/memos.ts";
import { statusOf } from "../../task/report.ts";
import type { Task } from "../../task/state.ts";

export const memoId = (text: string): string => `m${Bun.hash(text).toString(36)}`;

export function memosOf(task: Task): Memo[] {
  const editable = new Set(editableMemos(task));
  const memo = (scope: Memo["scope"], origin: string, text = "", isEditable = editable.has(text)): Memo[] =>
    text ? [{ scope, origin, text, key: isEditable ? memoId(text) : undefined }] : [];
  const working = [...task.steps.values()].flatMap((step) => {
    const name = task.planned ? headline(nameOf(task, step), 60) : "this task";
    const isOutcome = !task.planned && statusOf(task) === "done";
    return [
      ...step.facts.flatMap((fact) => memo("Working", `A fact from ${name}`, fact)),
      ...(step.parent || isOutcome ? [] : memo("Working", `The result of ${name}`, step.result?.summary, false)),
      ...memo("Working", `Breadcrumbs of ${name}`, step.attempts.at(-1)?.crumbs, false),
    ];
  });
  const instructions = statusOf(task) === "done" ? [] : task.userMessages;
  const session = sessionOf(task)
    .toReversed()
    .flatMap(({ task: id, request, status, summary, words }) => [
      ...words.flatMap((text) => memo("Session", `You said, in task ${id}`, text)),
      ...memo("Session", `Task ${id}, ${status.replace("_", " ")}: ${headline(request, 60)}`, summary),
    ]);
  const said = instructions.flatMap((text) => memo("Session", "You said. To change it, steer the task", text, false));
  // An edit reaches every copy of a text, so one is listed.
  const all = [...working, ...said, ...session];
  return [...Map.groupBy(all, (entry) => entry.key ?? entry).values()].flatMap((copies) => copies.slice(0, 1));
}

/** A frame keeps only its anchor's hash, so the old text is known only where Loa has changed the file since. */
export function changesSince(project: Project, frames: Frame[]): Map<string, FileDiff> {
  const diffs = new Map<string, FileDiff>();
  if (frames.length === 0) return diffs;
  const effects = ["editing", "command_ended", "reverting", "redoing"]
    .flatMap((type) => project.journal.ofType<{ changes: Change[] }>(type))
    .sort((a, b) => a.time - b.time);
  for (const { id, path = "", time } of frames) {
    const change = effects
      .flatMap((effect) => (effect.time > time ? effect.changes : []))
      .find((one) => one.path === path);
    const [first] = fileDiffs(project, change && !isSecretPath(path) ? [change] : []);
    if (first) diffs.set(id, { ...first, after: readText(project.root, path) ?? null });
  }
  return diffs;
}
