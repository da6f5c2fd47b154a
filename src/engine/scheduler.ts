/** Walks the graph: starts the steps that are ready, fans out, and ends with the final audit. */

import { fixIt, PLAN_IT } from "../context/prompts.ts";
import { someOf } from "../task/describe.ts";
import type { Ending, TaskEvent } from "../task/events.ts";
import { nextStep } from "../task/schedule.ts";
import { childrenOf, isFinished, planSteps, type StepState, type Task } from "../task/state.ts";
import { audit } from "./evaluation/evaluate.ts";
import { filesMatching } from "./planning.ts";
import type { Run } from "./run.ts";
import { freshId } from "./step/recovery.ts";
import { runStep } from "./step/step.ts";
import { stepEnded } from "./step/step-result.ts";

/** How often a run may send the work back after the final audit. */
const MAX_FIXES = 3;

export async function carryOut(run: Run): Promise<{ status: Ending; reason?: string }> {
  const { task, log } = run;
  const added = (kind: "whole" | "planning", stem: string, goal: string): TaskEvent => ({
    type: "step_added",
    kind,
    spec: { id: freshId(task, stem), goal, needs: [] },
  });
  if (task.steps.size === 0) {
    log.record(task.mode === "planned" ? added("planning", "planning", PLAN_IT) : added("whole", "main", task.request));
  }

  for (let fixes = 0; ; ) {
    await runReadySteps(run);
    const steps = planSteps(task);
    if (steps.length === 0 || !steps.every(isFinished)) {
      if (!task.audit && steps.length > 0) log.record((await audit(run, { mayJudge: false })).event);
      return { status: "not_done", reason: whyNotDone(task) };
    }
    const isAccepted = task.audit?.verdicts.every(({ status }) => status !== "unmet");
    if (isAccepted && task.messagesSent === task.userMessages.length) return { status: "done" };
    if (task.messagesSent < task.userMessages.length) {
      log.record(added("whole", "fix", fixIt("Act on what the user has just said.")));
    } else {
      const { plan } = task;
      const { event, failure } = await audit(run, { mayJudge: true });
      if (failure && (failure.kind === "unjudged" || ++fixes > MAX_FIXES)) {
        log.record(event);
        return { status: "not_done", reason: failure.findings };
      }
      // A person may have changed the plan meanwhile, and then this audit is of another one.
      log.decide(() =>
        task.plan === plan ? [event, ...(failure ? [added("whole", "fix", fixIt(failure.findings))] : [])] : [],
      );
    }
  }
}

async function runReadySteps(run: Run): Promise<void> {
  const active = new Map<StepState, Promise<void>>();
  for (;;) {
    run.log.sync();
    const step = !run.hasEnded && active.size < run.settings.concurrency && nextStep(run.task, [...active.keys()]);
    if (step) {
      const work = step.spec.for_each ? fanOut(run, step, step.spec.for_each) : runStep(run, step);
      const settled = work.catch((error) => run.endWith(error));
      active.set(
        step,
        settled.finally(() => active.delete(step)),
      );
    } else if (active.size > 0) await Promise.race(active.values());
    else return run.safePoint();
  }
}

/** A `for_each` step comes up twice: to make its children, and to gather their results. */
async function fanOut(run: Run, step: StepState, glob: string): Promise<void> {
  const files = step.children ? [] : filesMatching(run.project.root, glob);
  if (files.length > 0) return run.log.record({ type: "step_expanded", step: step.spec.id, files });
  const children = childrenOf(run.task, step);
  const failed = children.filter((child) => !isFinished(child)).map(({ file }) => file ?? "");
  const done = `${children.length - failed.length} of ${children.length} files of ${glob} are done.`;
  const summary = failed.length > 0 ? `${done} Failed: ${someOf(failed, 10)}.` : done;
  run.log.record(await stepEnded(run, step, failed.length > 0 || children.length === 0 ? "failed" : "done", summary));
}

function whyNotDone(task: Task): string {
  const failed = [...task.steps.values()].filter(({ status, parent }) => status === "failed" && parent === undefined);
  const [first] = failed;
  if (!first) return "Some steps are unfinished.";
  const summary = first.result?.summary ?? "";
  return task.planned
    ? `Failed: ${someOf(
        failed.map(({ spec }) => spec.id),
        5,
      )}. ${summary}`
    : summary;
}
