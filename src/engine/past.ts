/** A project's past work: opening its index, and rewording or forgetting a passage of it. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { UserError } from "../base/user-error.ts";
import { leaseHolder } from "../files/lease.ts";
import { checked, type Frame, unchecked } from "../memory/frames/frames.ts";
import { framesMatching } from "../memory/frames/recall.ts";
import { catchUp } from "../memory/past/catch-up.ts";
import type { Entry } from "../memory/past/entries.ts";
import { found } from "../memory/past/recall.ts";
import { type PastTables, withTables } from "../memory/past/tables.ts";
import { redactor } from "../secrets/mask.ts";
import type { ProposedRule } from "../task/notes.ts";
import type { Project } from "./project.ts";
import { holderName, openTask, taskIds } from "./tasks.ts";

type Mask = (text: string) => string;

/** Runs `work` on the index, once that has caught up with the journal. A store that is not trusted has no past. */
function withPast<T>(project: Project, mask: Mask, work: (tables: PastTables) => T[]): T[] {
  const { root, store, journal } = project;
  if (project.readonly) return [];
  const [file, tasks, holder] = [join(store, "past.db"), taskIds(project), leaseHolder(store)];
  const running = tasks.findLast((id) => holderName(id) === holder);
  if (tasks.every((id) => id === running) && !existsSync(file)) return [];
  return withTables(file, (tables) => {
    catchUp(tables, { root, store, journal, tasks, running, mask });
    return work(tables);
  });
}

/**
 * The entries that `choose` takes from the index. They are masked again, since a value may have become a secret after
 * it was indexed. A run passes its `mask`, which knows the project's secrets already.
 */
export const inPast = (
  project: Project,
  choose: (tables: PastTables) => Entry[],
  mask: Mask = redactor(project.root, project.settings),
): Entry[] =>
  withPast(project, mask, choose).map((entry) => ({
    ...entry,
    text: mask(entry.text),
    title: mask(entry.title),
    headings: entry.headings?.map(mask),
  }));

/** The rules that each task proposed, the newest task first. */
export function proposedInPast(project: Project): [task: string, rules: ProposedRule[]][] {
  const mask = redactor(project.root, project.settings);
  const proposed = withPast(project, mask, (tables) => tables.proposedRules());
  return proposed.map(([task, rules]) => [task, rules.map((rule) => ({ ...rule, text: mask(rule.text) }))]);
}

/** The facts and the past work that a person's search finds, best first. */
export const searchMemory = (project: Project, query: string): { frames: Frame[]; past: Entry[] } => ({
  frames: framesMatching(project.memory.frames.facts().map(unchecked), query),
  past: inPast(project, (tables) => found(tables, query, project.root)),
});

export const isPastId = (id: string): boolean => id.startsWith("p");

export const rewordMemory = (project: Project, id: string, text: string): Promise<void> | void =>
  isPastId(id) ? editPast(project, id, () => checked(text)) : project.memory.frames.edit(id, text);

export const forgetMemory = (project: Project, id: string): void =>
  isPastId(id) ? editPast(project, id, () => "") : project.memory.frames.forget(id);

export const restoreMemory = (project: Project, id: string): void =>
  isPastId(id) ? editPast(project, id, ({ text }) => text) : project.memory.frames.restore(id);

/** The edit goes on the record of the passage's own task, so its session sees it too, and it is deleted with that task. */
function editPast(project: Project, id: string, newText: (entry: Entry) => string): void {
  const [entry] = inPast(project, (tables) => tables.withIds([id]));
  if (!entry) throw new UserError(`There is no ${id} in past work. \`loa memory search\` gives the ids.`);
  const edit = { old: entry.text, text: newText(entry), passage: entry.hash };
  openTask(project, entry.task).record({ type: "memory_edited", ...edit });
}
