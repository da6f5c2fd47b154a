/** Finds the passages of a task in which a rule was stated, and forgets them. */
import type { Journal } from "../../journal/journal.ts";
import type { TaskEvent } from "../../task/events.ts";
import { tellingTerms } from "../terms.ts";
import { type Edit, type Entry, entriesOf } from "./entries.ts";

/** Does nothing unless the task proposed this very rule. A worktree takes the rules along, but has other tasks. */
export function forgetStatementOf(rule: string, task: string, root: string, journal: Journal): void {
  const { entries, rules } = entriesOf(task, {
    root,
    events: journal.read<TaskEvent>(task),
    edits: journal.ofType<Edit>("memory_edited", task),
    readArtifact: () => undefined,
    mask: (text) => text,
  });
  if (!rules.some(({ text }) => text === rule)) return;
  for (const { hash, isForgotten } of stating(tellingTerms(rule), entries))
    if (!isForgotten) journal.append<TaskEvent>(task, { type: "memory_edited", old: rule, text: "", passage: hash });
}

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
