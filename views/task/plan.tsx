/** The Plan tab: the graph, and beside it the chosen step. */
import { count, headline } from "../../src/task/describe.ts";
import type { Plan } from "../../src/task/plan.ts";
import { isFinished, type StepState, type Task, unanswered } from "../../src/task/state.ts";
import { Empty, Heading } from "../parts.tsx";
import { OpenRow, outputLink, VerdictRow } from "./criteria.tsx";
import { Graph, MOST_NODES, widthOf } from "./graph.tsx";
import { AUDIT, liveNodes, plannedNodes } from "./nodes.ts";
import { linkIn, numberOf, type Shown, titleOf, worstFirst } from "./shown.ts";
import { Spec, Step, type StepDetails } from "./step.tsx";

/** A graph wider than this takes the whole width, with the step below it. */
const HALF_WIDTH = 620;

interface Props {
  shown: Shown;
  /** The plan that waits for approval, which is shown in place of the task's own. */
  proposed?: Plan;
  chosen: string;
  details?: StepDetails;
  edits: number;
  asList: boolean;
}

/** The step that a person most likely wants: the one that asks, runs, failed or ended last. */
export function stepAtHand(task: Task): string {
  const steps = [...task.steps.values()];
  const step =
    task.steps.get(unanswered(task)[0]?.step ?? "") ??
    steps.find(({ status, parent }) => status === "running" && !parent) ??
    steps.findLast(({ status, parent }) => status === "failed" && !parent) ??
    steps.findLast((step) => isFinished(step) && !step.parent && step.kind !== "planning");
  return step?.spec.id ?? task.plan.steps[0]?.id ?? steps[0]?.spec.id ?? "";
}

export function PlanTab({ shown, proposed, chosen, details, edits, asList }: Props) {
  const { task, state, frozen } = shown;
  const view = asList ? "list" : undefined;
  const spec = proposed?.steps.find(({ id }) => id === chosen);
  const detail = spec ? (
    <section id="step" class="step">
      <Heading title={`${(proposed?.steps.indexOf(spec) ?? 0) + 1} · ${headline(spec.goal)}`} note="proposed">
        {!frozen && <a href={linkIn(shown, "edit-step", { step: spec.id })}>Edit step</a>}
      </Heading>
      <Spec shown={shown} spec={spec} plan={proposed} />
    </section>
  ) : details ? (
    <Step shown={shown} {...details} />
  ) : chosen === AUDIT ? (
    <Audit shown={shown} proposed={proposed} />
  ) : (
    <div>
      {headline(task.request) !== task.request && <p class="text">{task.request.slice(0, 20_000)}</p>}
      <Empty>Nothing has happened yet.</Empty>
    </div>
  );
  const others = [...task.steps.values()].filter(({ spec, parent }) => !parent && !numberOf(task, spec.id));
  if (!task.planned && !proposed) {
    return (
      <div id="plan" class="alone-step">
        {detail}
        {task.steps.size > 1 && <Also shown={shown} steps={[...task.steps.values()]} label="Steps" />}
      </div>
    );
  }

  const marked = task.steps.get(chosen)?.parent ?? chosen;
  const nodes = (proposed ? plannedNodes(proposed) : liveNodes(shown)).map((node) => ({
    ...node,
    chosen: node.id === marked,
    href: linkIn(shown, "plan", { step: node.id, view }),
  }));
  const isBroad = widthOf(nodes) > HALF_WIDTH;
  const note = proposed ? "proposed" : edits > 0 && `edited ${edits === 1 ? "once" : count(edits, "time")}`;
  return (
    <div id="plan" class={isBroad && !asList ? "split broad" : "split"}>
      <section id="steps">
        <Heading id="steps-head" title="Steps" note={note}>
          {(asList || isBroad || nodes.length > 8) && nodes.length <= MOST_NODES && (
            <a class="wide" href={linkIn(shown, "plan", { step: chosen, view: asList ? undefined : "list" })}>
              {asList ? "As a graph" : "As a list"}
            </a>
          )}
          {!frozen && state !== "done" && <a href={linkIn(shown, "edit-plan")}>Edit plan</a>}
        </Heading>
        <Graph nodes={nodes} asList={asList} live />
        {others.length > 0 && <Also shown={shown} steps={others} label="Outside the plan" />}
      </section>
      {detail}
    </div>
  );
}

const Also = ({ shown, steps, label }: { shown: Shown; steps: StepState[]; label: string }) => (
  <p class="also quiet">
    {label}
    {steps.slice(-10).map((step) => (
      <a href={linkIn(shown, "plan", { step: step.spec.id })}>{headline(titleOf(step), 30)}</a>
    ))}
  </p>
);

function Audit({ shown, proposed }: { shown: Shown; proposed?: Plan }) {
  const { audit, plan } = shown.task;
  return (
    <section id="step" class="step">
      <Heading title="Final audit" note="every criterion, and the project's tests, on the finished files" />
      {audit && !proposed
        ? worstFirst(audit.verdicts).map((verdict) => (
            <div class="part flush">
              <VerdictRow verdict={verdict} output={outputLink(shown)} />
            </div>
          ))
        : (proposed ?? plan).criteria.map((criterion) => (
            <div class="part flush">
              <OpenRow criterion={criterion} />
            </div>
          ))}
    </section>
  );
}
