/**
 * Whether the `rule` of a `finish` is put to the person. A small model fills in every argument that it is offered, often
 * with a copy of the request. That shows in what the model did, so no wording is interpreted.
 */
import { pathsIn } from "../../base/paths-in-text.ts";
import { MAX_FRAME_CHARS } from "../../memory/frames/frames.ts";
import { tellingTerms, termsOf } from "../../memory/terms.ts";
import type { CallResult } from "../../task/events.ts";
import { callsOf, type Task } from "../../task/state.ts";
import { parseCall } from "../../tools/tools.ts";
import type { Run } from "../run.ts";
import type { CallSite } from "./call-site.ts";

/** A rule is short enough to keep, is mostly made of what the person said in this task, and is no copy of an order or of its outcome. */
export function ruleToOffer(
  { task, mask }: Run,
  site: CallSite,
  { rule = "", finish }: CallResult,
): string | undefined {
  const summary = finish?.summary ?? "";
  const reasons = task.asked.values().map(({ answer }) => (answer?.by === "person" && answer.text) || "");
  const said = tellingTerms([task.request, ...task.userMessages, ...reasons].join("\n"));
  const own = tellingTerms(rule);
  const masked = mask(rule).toWellFormed();
  if (masked.length > MAX_FRAME_CHARS || termsOf(rule).length < 2 || own.intersection(said).size <= own.size / 2)
    return undefined;
  const asked = tellingTerms(task.request);
  const isCopy = (asked.size > 0 && asked.isSubsetOf(own)) || Bun.deepEquals(tellingTerms(summary), own);
  // A request may be a rule and nothing else. There is then no work, and so no reason to give `tests` but habit.
  const fillsInAll = parseCall(task, site.call).input.tests !== undefined;
  return isCopy && (fillsInAll || wasWork(task, summary)) ? undefined : masked;
}

/** Whether the task was set as a question, or the model used a tool or cited code for it. */
function wasWork(task: Task, summary: string): boolean {
  return (
    task.readOnly ||
    callsOf(task).some(({ name }) => name !== "finish" && name !== "remember") ||
    pathsIn(summary).some(({ ranges }) => ranges.length > 0)
  );
}
