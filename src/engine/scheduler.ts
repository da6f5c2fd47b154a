/** Walks the graph: starts the steps that are ready, fans out, and ends with the final audit. */

import { fixIt, PLAN_IT } from "../context/prompts.ts";
import { hasWork } from "../task/changes.ts";
import { headline, someOf } from "../task/describe.ts";
import type { Ending, TaskEvent } from "../task/events.ts";
import { globsOf, type Step } from "../task/plan.ts";
import { nextStep } from "../task/schedule.ts";
import { childrenOf, isFinished, isOpen, planSteps, type StepState, type Task } from "../task/state.ts";
import { audit } from "./evaluation/evaluate.ts";
import { filesOf, settledFile } from "./for-each.ts";
import { unlessOvertaken } from "./moves.ts";
import type { Run } from "./run.ts";
import { freshId, takeBack } from "./step/recovery.ts";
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
      if (!task.audit && steps.length > 0) {
        const partial = await unlessOvertaken(audit(run, { mayJudge: false }));
        if (!partial) continue;
        log.record(partial.event);
      }
      return { status: "not_done", reason: whyNotDone(task) };
    }
    const isAccepted = task.audit?.verdicts.every(({ status }) => status !== "unmet");
    if (isAccepted && task.messagesSent === task.userMessages.length) return { status: "done" };
    if (task.messagesSent < task.userMessages.length) {
      log.record(added("whole", "fix", fixIt("Act on what the user has just said.")));
    } else {
      const { plan } = task;
      const final = await unlessOvertaken(audit(run, { mayJudge: true }));
      if (!final) continue;
      const { event, failure } = final;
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
      const work = step.spec.for_each ? fanOut(run, step) : runStep(run, step);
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
async function fanOut(run: Run, step: StepState): Promise<void> {
  const { task, log } = run;
  const { spec } = step;
  // A person may change the step meanwhile, and then it comes up again.
  const record = (event: TaskEvent) => log.decide(() => (step.spec === spec && isOpen(step) ? [event] : []));
  const files = step.children ? [] : filesOf(run.project.root, spec);
  if (files.length > 0) {
    const kept = files.filter((file) => settledFile(task, spec, file));
    return record({ type: "step_expanded", step: spec.id, files, kept });
  }
  const children = childrenOf(task, step);
  // A file that was skipped while it was not being worked on may still hold half of the work.
  for (const child of children) if (child.status === "skipped" && hasWork(child.changeSets)) await takeBack(run, child);
  const isDone = children.length > 0 && children.every(isFinished);
  record(await stepEnded(run, step, isDone ? "done" : "failed", outcomeOfFiles(spec, children)));
}

function outcomeOfFiles(spec: Step, children: StepState[]): string {
  const done = children.filter(({ status }) => status === "done");
  const failed = children.filter((child) => !isFinished(child)).map(({ file }) => file ?? "");
  const skipped = children
    .filter(({ status }) => status === "skipped")
    .map(({ file, skippedBy, result }) => {
      const why = skippedBy === "person" ? "by the user" : headline(result?.summary ?? "");
      return `${file} (${why})`;
    });
  return [
    `${done.length} of ${children.length} files of ${globsOf(spec).join(", ")} are done.`,
    ...(failed.length > 0 ? [`Failed: ${someOf(failed, 10)}.`] : []),
    ...(skipped.length > 0 ? [`Skipped: ${someOf(skipped, 10)}.`] : []),
  ].join(" ");
}

function whyNotDone(task: Task): string {
  const ended = [...task.steps.values()].filter(({ status, parent }) => status === "failed" && parent === undefined);
  // A planning step is no part of the plan, so it is named only if nothing else has failed.
  const { work, planning = [] } = Object.groupBy(ended, ({ kind }) => (kind === "planning" ? kind : "work"));
  const failed = work ?? planning;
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
