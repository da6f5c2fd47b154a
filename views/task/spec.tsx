/** What a step is to do: a plan's step as it was written, any other as the task's request. */
import type { Child } from "hono/jsx";
import { hasFailed, passed } from "../../src/task/commands.ts";
import { headline } from "../../src/task/describe.ts";
import type { CommandResult } from "../../src/task/events.ts";
import { globsOf, type Plan, type Step } from "../../src/task/plan.ts";
import type { StepState } from "../../src/task/state.ts";
import { linkIn, type ShownTask } from "./shown.ts";
import { filesLink, OwnFile } from "./step-files.tsx";

const MAX_REQUEST_CHARS = 20_000;

const Rows = ({ rows }: { rows: Record<string, Child> }) => (
  <dl id="spec">{Object.entries(rows).map(([name, value]) => value && [<dt>{name}</dt>, <dd>{value}</dd>])}</dl>
);

/** The request, if the title above does not hold all of it. */
export const longRequest = ({ task: { request } }: ShownTask): string | undefined =>
  headline(request) === request ? undefined : request.slice(0, MAX_REQUEST_CHARS);

function baselineNote(before?: CommandResult) {
  if (before?.ended !== "exited") return null;
  return (
    <span class="quiet"> · {passed(before) ? "passed" : hasFailed(before) ? "failed" : "could not start"} before</span>
  );
}

export function Spec(props: { shown: ShownTask; spec: Step; plan?: Plan; before?: CommandResult }) {
  const { shown, spec, plan = shown.task.plan, before } = props;
  const given = plan.steps.flatMap(({ id, goal }, index) =>
    spec.needs.includes(id) ? [{ id, name: `${index + 1} · ${headline(goal, 40)}` }] : [],
  );
  const isFirst = plan.steps[0]?.id === (shown.task.steps.get(spec.id)?.parent ?? spec.id);
  const own = shown.task.steps.get(spec.id);
  const isFile = own?.file !== undefined;
  const rows = {
    File: isFile && <OwnFile shown={shown} own={own} />,
    Goal: (isFile || headline(spec.goal) !== spec.goal) && <span class="text">{spec.goal}</span>,
    Expects: spec.hypothesis,
    Given:
      given.length === 0
        ? !isFirst && "The results of the steps before it, as far as they fit"
        : [
            given.length > 1 ? "The results of " : "The result of ",
            given.map(({ id, name }, index) => [
              index > 0 && ", ",
              <a href={linkIn(shown, "plan", { step: id })}>{name}</a>,
            ]),
          ],
    "For each": spec.for_each && [
      <code>{globsOf(spec).join(", ")}</code>,
      !shown.replay && [" · ", <a href={filesLink(shown, spec.id)}>See or skip its files</a>],
    ],
    Scope: spec.scope && <code>{spec.scope.join(", ")}</code>,
    Check: spec.check
      ? [<code>{spec.check}</code>, baselineNote(before)]
      : "None, so the model judges it, by itself or in the final audit",
  };
  return <Rows rows={rows} />;
}

export function Request({ shown, step }: { shown: ShownTask; step: StepState }) {
  const { task } = shown;
  const request = longRequest(shown);
  const attached = [...task.artifacts].filter(([, { step }]) => !step).map(([name]) => name);
  const rows = {
    Request: request && <span class="text">{request}</span>,
    Goal: step.kind === "whole" && step.spec.goal !== task.request && <span class="text">{step.spec.goal}</span>,
    Attached: attached.join(", "),
    Mode: task.readOnly && "Read-only",
    Check:
      task.checks.length > 0 &&
      task.checks.map((check) => (
        <p>
          <code>{check}</code>
          {baselineNote(task.baselines.get(check))}
        </p>
      )),
  };
  return <Rows rows={rows} />;
}
