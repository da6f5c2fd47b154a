import type { Plan } from "../../src/task/plan.ts";
import { finishedStep } from "../../src/task/proposal.ts";
import type { Node } from "./graph.tsx";
import { lookOfStep, plannedNodes } from "./nodes.ts";
import type { ShownTask } from "./shown.ts";

/** A plan that is proposed or being edited, in which the steps that the task has finished are drawn as finished. */
export const draftNodes = (shown: ShownTask, plan: Plan): Node[] =>
  plannedNodes(plan).map((node) => {
    const finished = finishedStep(shown.task, node.id);
    return finished ? { ...node, ...lookOfStep(shown, finished) } : node;
  });
