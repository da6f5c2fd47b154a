/** Whether the `rule` of a `finish` is worth putting to the person. A small model fills in every argument that it is offered. */
import { pathsIn } from "../../base/paths-in-text.ts";
import { tellingTerms, termsOf } from "../../memory/terms.ts";
import type { Task } from "../../task/state.ts";
import { isPlainQuestion } from "./fault.ts";

/** A reply with more words of its own than this is an answer, and no longer an "understood". */
const ACKNOWLEDGING_TERMS = 8;

/** A rule is mostly made of what the person said in this task, and is no copy of the order or of its outcome. */
export function isWorthOffering(task: Task, rule: string, summary: string): boolean {
  const reasons = task.asked.values().map(({ answer }) => (answer?.by === "person" && answer.text) || "");
  const said = tellingTerms([task.request, ...task.userMessages, ...reasons].join("\n"));
  const own = tellingTerms(rule);
  if (termsOf(rule).length < 2 || own.intersection(said).size <= own.size / 2) return false;
  const isCopy = [task.request, summary].map(tellingTerms).some((terms) => terms.size > 0 && terms.isSubsetOf(own));
  // A request may be a rule and nothing else. The model then has nothing to do or to answer.
  return !isCopy || isOnlyAcknowledged(task, summary, said);
}

function isOnlyAcknowledged(task: Task, summary: string, said: Set<string>): boolean {
  const turns = [...task.steps.values()].flatMap(({ attempts }) => attempts.flatMap(({ turns }) => turns));
  return (
    !isPlainQuestion(task) &&
    turns.every(({ calls }) => calls.every(({ name }) => name === "finish" || name === "remember")) &&
    pathsIn(summary).every(({ ranges }) => ranges.length === 0) &&
    tellingTerms(summary).difference(said).size <= ACKNOWLEDGING_TERMS
  );
}
