/** The Plan tab: the graph, and beside it the chosen step. */
import { lastAudit } from "../../src/task/audit.ts";
import { count, headline } from "../../src/task/describe.ts";
import type { Plan } from "../../src/task/plan.ts";
import { finishedStep } from "../../src/task/proposal.ts";
import { isFinished, type StepState, type Task, unanswered } from "../../src/task/state.ts";
import { Empty, Heading } from "../parts.tsx";
import { OpenRow, outputLink, VerdictRow } from "./criteria.tsx";
import { draftNodes } from "./draft-nodes.ts";
import { Graph, MOST_NODES, widthOf } from "./graph.tsx";
import { AUDIT, liveNodes } from "./nodes.ts";
import { linkIn, type ShownTask, stepNumber, stepTitle, topSteps, worstFirst } from "./shown.ts";
import { longRequest, Spec } from "./spec.tsx";
import { type StepDetails, StepView } from "./step.tsx";

/** A graph wider than this takes the whole width, with the step below it. */
const HALF_WIDTH = 620;

interface Props {
  shown: ShownTask;
  /** The plan that waits for approval, which is shown in place of the task's own. */
  proposed?: Plan;
  chosen: string;
  details?: StepDetails;
  edits: number;
  asList: boolean;
}

/** The step that a person most likely wants: the one that asks, runs, failed or ended last. */
export function stepAtHand(task: Task): string {
  const steps = topSteps(task);
  const step =
    task.steps.get(unanswered(task)[0]?.step ?? "") ??
    steps.find(({ status }) => status === "running") ??
    steps.findLast(({ status, kind }) => status === "failed" && kind !== "planning") ??
    steps.findLast(({ status }) => status === "failed") ??
    steps.findLast((step) => isFinished(step) && step.kind !== "planning" && step.status !== "superseded");
  return step?.spec.id ?? task.plan.steps[0]?.id ?? steps[0]?.spec.id ?? "";
}

export function PlanTab(props: Props) {
  const { shown, proposed, chosen, edits, asList } = props;
  const { task, state, frozen } = shown;
  if (!task.planned && !proposed) {
    return (
      <div id="plan" class="alone-step">
        <Chosen {...props} />
        {task.steps.size > 1 && <Also shown={shown} steps={[...task.steps.values()]} label="Steps" />}
      </div>
    );
  }

  const view = asList ? "list" : undefined;
  const others = topSteps(task).filter(({ spec }) => !stepNumber(task, spec.id));
  const marked = task.steps.get(chosen)?.parent ?? chosen;
  const nodes = (proposed ? draftNodes(shown, proposed) : liveNodes(shown)).map((node) => ({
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
      <Chosen {...props} />
    </div>
  );
}

/** What stands beside the graph: a proposed step, one of the task's own, or the audit. */
function Chosen({ shown, proposed, chosen, details }: Props) {
  const index = proposed?.steps.findIndex(({ id }) => id === chosen) ?? -1;
  const spec = proposed?.steps[index];
  if (spec && !finishedStep(shown.task, spec.id)) {
    return (
      <section id="step" class="step">
        <Heading title={`${index + 1} · ${headline(spec.goal)}`} note="proposed">
          {!shown.frozen && <a href={linkIn(shown, "edit-step", { step: spec.id })}>Edit step</a>}
        </Heading>
        <Spec shown={shown} spec={spec} plan={proposed} />
      </section>
    );
  }
  if (details) return <StepView shown={shown} {...details} />;
  if (chosen === AUDIT) return <Audit shown={shown} proposed={proposed} />;
  const request = longRequest(shown);
  return (
    <div>
      {request && <p class="text">{request}</p>}
      <Empty>Nothing has happened yet.</Empty>
    </div>
  );
}

const Also = ({ shown, steps, label }: { shown: ShownTask; steps: StepState[]; label: string }) => (
  <p class="also quiet">
    {label}
    {steps.slice(-10).map((step) => (
      <a href={linkIn(shown, "plan", { step: step.spec.id })}>{headline(stepTitle(step), 30)}</a>
    ))}
  </p>
);

function Audit({ shown, proposed }: { shown: ShownTask; proposed?: Plan }) {
  const { plan } = shown.task;
  const audit = lastAudit(shown.task);
  const rows =
    audit && !proposed
      ? worstFirst(audit.verdicts).map((verdict) => <VerdictRow verdict={verdict} output={outputLink(shown)} />)
      : (proposed ?? plan).criteria.map((criterion) => <OpenRow criterion={criterion} />);
  return (
    <section id="step" class="step">
      <Heading title="Final audit" note="every criterion, and the project's tests, on the finished files" />
      {rows.map((row) => (
        <div class="part flush">{row}</div>
      ))}
    </section>
  );
}
