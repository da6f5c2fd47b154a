/** How each step stands, in a shape and a few words. */
import { auditTakenBack } from "../../src/task/audit.ts";
import { netChanges, setsOf } from "../../src/task/changes.ts";
import { count, headline } from "../../src/task/describe.ts";
import type { Plan, Step } from "../../src/task/plan.ts";
import { isStepBlocked, waitsFor } from "../../src/task/schedule.ts";
import { childrenOf, isFinished, planSteps, type StepState, unanswered } from "../../src/task/state.ts";
import type { Shape } from "../icons.tsx";
import { figure, joined } from "../words/figures.ts";
import type { Node } from "./graph.tsx";
import { isAtWork, type ShownTask, stepNumber, stepTitle, VERDICTS, worstFirst } from "./shown.ts";

/** No step can have this id. */
export const AUDIT = "+audit";

type Look = { shape: Shape; note: string };

const after = (numbers: number[]) =>
  numbers.length > 3
    ? `After ${numbers.length} steps`
    : `After ${new Intl.ListFormat("en-GB").format(numbers.map(String))}`;

export function lookOfStep(shown: ShownTask, step: StepState): Look {
  const { task } = shown;
  const isLive = isAtWork(shown);
  const children = childrenOf(task, step);
  const isOwn = (id = "") => id === step.spec.id || task.steps.get(id)?.parent === step.spec.id;
  const failed = children.filter(({ status }) => status === "failed").length;
  const progress =
    step.children && `${figure(children.filter(isFinished).length)} of ${count(children.length, "file")}`;
  if (unanswered(task).some((asked) => isOwn(asked.step))) return { shape: "diamond", note: "Waiting for you" };

  switch (step.status) {
    case "pending": {
      const needs = waitsFor(task, step).flatMap(({ spec }) => stepNumber(task, spec.id) ?? []);
      return { shape: "ring", note: isStepBlocked(task, step) ? "Blocked" : needs.length > 0 ? after(needs) : "Ready" };
    }
    case "running": {
      const attempt = step.attempts.length > 1 ? `Attempt ${step.attempts.length}` : "Running";
      const note = joined(progress || (isLive ? attempt : "Unfinished"), failed > 0 && `${failed} failed`);
      return { shape: isLive ? "arc" : "pause", note };
    }
    case "done": {
      if (step.kind === "planning") return { shape: "tick", note: "Plan approved" };
      const { shape, note } = lookOfDone(step.children ? children.filter(({ status }) => status === "done") : [step]);
      const files = count(netChanges(setsOf(task, step)).length, "file");
      const skipped = children.filter(({ status }) => status === "skipped").length;
      if (skipped > 0 && skipped === children.length) return { shape: "stop", note: "Every file was skipped" };
      return { shape, note: joined(skipped > 0 && `${figure(skipped)} skipped`, note, files) };
    }
    case "failed":
      return {
        shape: "cross",
        note: failed > 0 ? `${figure(failed)} of ${count(children.length, "file")} failed` : "Failed",
      };
    case "skipped":
      return { shape: "stop", note: step.skippedBy === "person" ? "Skipped by you" : "Skipped by the model" };
    case "superseded":
      return { shape: "stop", note: step.kind === "work" ? "No longer in the plan" : "Replaced by a plan" };
    case "undone":
      return { shape: "back", note: "Undone" };
  }
}

/** How it is known that these steps are done. One with no verdict of its own was left to the final audit. */
function lookOfDone(steps: StepState[]): Look {
  if (steps.some(({ verdicts }) => verdicts.length === 0)) return { shape: "half", note: "Left to the audit" };
  const isProved = steps.every(({ verdicts }) => verdicts.every(({ status }) => status === "proved"));
  return isProved ? { shape: "tick", note: "Check passed" } : { shape: "half", note: "Judged" };
}

type Linked = Pick<Node, "id" | "needs">;

/** The steps that no other needs. */
const endsOf = (steps: Linked[]): string[] =>
  steps.map(({ id }) => id).filter((id) => !steps.some(({ needs }) => needs.includes(id)));

const auditNode = (steps: Linked[], look: Look): Node => ({
  id: AUDIT,
  title: "Final audit",
  needs: endsOf(steps),
  ...look,
});

const notAudited = ({ criteria }: Plan): Look => ({
  shape: "ring",
  note: count(criteria.length, "criterion", "criteria"),
});

function lookOfAudit(shown: ShownTask): Look {
  const { task } = shown;
  if (auditTakenBack(task)) return { shape: "back", note: "Before the undo" };
  const verdicts = worstFirst(task.audit?.verdicts ?? []);
  const worst = verdicts[0]?.status;
  if (worst) {
    const alike = verdicts.filter(({ status }) => status === worst);
    return { shape: VERDICTS[worst].shape, note: `${alike.length} of ${verdicts.length} ${worst}` };
  }
  return isAtWork(shown) && planSteps(task).every(isFinished)
    ? { shape: "arc", note: "Checking" }
    : notAudited(task.plan);
}

/** More than a headline, since two goals may differ only in their last words. */
const titleOf = (goal: string) => headline(goal.replace(/\s+/g, " "), 400);

const bareNode = ({ id, goal, needs, for_each }: Step) => ({ id, title: titleOf(goal), needs, stacked: !!for_each });

/** The task's own plan, as far as it has got. */
export function liveNodes(shown: ShownTask): Node[] {
  const { task } = shown;
  const nodes = planSteps(task).map((step, index) => ({
    ...bareNode(step.spec),
    ...lookOfStep(shown, step),
    // A step that mends what the audit found needs no result, but it does come after all the others.
    ...(step.kind === "whole" && { title: stepTitle(step), needs: endsOf(task.plan.steps.slice(0, index)) }),
  }));
  return [...nodes, auditNode(nodes, lookOfAudit(shown))];
}

/** A plan that is proposed, or being edited. */
export function plannedNodes(plan: Plan): Node[] {
  const numbered = (id: string) => plan.steps.findIndex((step) => step.id === id) + 1;
  const nodes = plan.steps.map((step): Node => {
    const order = step.needs.length > 0 ? after(step.needs.map(numbered)) : "Needs no step";
    return { ...bareNode(step), shape: "ring", note: step.for_each ? `Each of ${step.for_each}` : order };
  });
  return [...nodes, auditNode(nodes, notAudited(plan))];
}
