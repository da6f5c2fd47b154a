/** A model that slips with tools also judges little better than chance, so tests decide where they can. */
import type { Verdict } from "../../task/events.ts";
import { criterionOfCheck } from "../../task/plan.ts";
import type { Run } from "../run.ts";
import { faultOf } from "../step/fault.ts";
import { weighCriteria } from "./proof.ts";
import type { Subject } from "./subject.ts";

export async function isJudgeWeak(run: Run, { by = "" }: Subject): Promise<boolean> {
  return (await run.inference.modelFor("evaluating", run.task.steps.get(by))).slips.toolUse === "slipping";
}

/**
 * In place of a weak judge, the test command that the request quotes counts as its `--check`, if its tests showed the
 * fault. The verdict names that command and not the request, since no more is known.
 */
export async function provedByQuotedTests(run: Run, subject: Subject): Promise<Verdict | undefined> {
  const { task } = run;
  const step = task.steps.get(subject.by ?? "");
  if (!step || task.userMessages.length > 0 || subject.criteria.some(({ text }) => text !== task.request))
    return undefined;
  const fault = (await isJudgeWeak(run, subject)) ? await faultOf(run, step) : undefined;
  if (!fault?.tests || !task.request.includes(fault.check.command)) return undefined;
  const [weighed] = await weighCriteria(run, { ...subject, criteria: [criterionOfCheck(fault.check.command)] });
  return weighed?.status === "proved" ? { ...weighed.verdict, status: "proved" } : undefined;
}
