/** Finds the passages of a task in which a rule was stated, and forgets or restores them. */
import type { Journal } from "../../journal/journal.ts";
import type { TaskEvent } from "../../task/events.ts";
import type { Statement } from "../frames/facts.ts";
import { tellingTerms } from "../terms.ts";
import { type Edit, type Entry, entriesOf } from "./entries.ts";

/**
 * Returns the hashes of the passages that it forgot. It does nothing unless the task proposed this very rule: a
 * worktree takes the rules along, but has other tasks.
 */
export function forgetStatementOf(rule: string, task: string, root: string, journal: Journal): string[] {
  const { entries, rules } = recalled(task, root, journal);
  if (!rules.some(({ text }) => text === rule)) return [];
  const passages = stating(tellingTerms(rule), entries).flatMap(({ hash, isForgotten }) => (isForgotten ? [] : hash));
  for (const passage of passages)
    journal.append<TaskEvent>(task, { type: "memory_edited", old: rule, text: "", passage });
  return passages;
}

export function restoreStatement(rule: string, { task, passages }: Statement, root: string, journal: Journal): void {
  for (const { hash, isForgotten } of recalled(task, root, journal).entries) {
    if (isForgotten && passages.includes(hash))
      journal.append<TaskEvent>(task, { type: "memory_edited", old: rule, text: rule, passage: hash });
  }
}

const recalled = (task: string, root: string, journal: Journal) =>
  entriesOf(task, {
    root,
    events: journal.read<TaskEvent>(task),
    edits: journal.ofType<Edit>("memory_edited", task),
    readArtifact: () => undefined,
    mask: (text) => text,
  });

/** The fewest of the person's passages that hold the rule's terms, and those of the model's answer that repeat most of them. */
function stating(terms: Set<string>, entries: Entry[]): Entry[] {
  const shared = ({ text }: Entry, wanted: Set<string>) => tellingTerms(text).intersection(wanted).size;
  const said = entries.filter(({ kind }) => kind === "said").sort((a, b) => shared(b, terms) - shared(a, terms));
  const chosen: Entry[] = [];
  let left = terms;
  for (const entry of said) {
    // One more word in common is chance.
    if (chosen.length > 0 && shared(entry, left) < 2) continue;
    chosen.push(entry);
    left = left.difference(tellingTerms(entry.text));
  }
  const answers = entries.filter(({ kind, report }) => kind !== "said" && !report);
  return [...chosen, ...answers.filter((entry) => shared(entry, terms) > terms.size / 2)];
}
