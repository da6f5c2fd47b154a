/** Editing a plan: the whole of it as a plan file, or one step as a form. Both preview the graph. */
import type { Child } from "hono/jsx";
import { headline } from "../../src/task/describe.ts";
import type { Plan, Step } from "../../src/task/plan.ts";
import { type Conflict, describeConflict, STEP_FIELDS } from "../../src/task/plan-merge.ts";
import type { LinkParams } from "../links.ts";
import { current, Field, Heading } from "../parts.tsx";
import { draftNodes } from "./draft-nodes.ts";
import { Graph } from "./graph.tsx";
import { linkIn, type ShownTask } from "./shown.ts";

export const PlanPreview = ({ shown, plan, isEdited }: { shown: ShownTask; plan: Plan; isEdited?: boolean }) => (
  <section id="preview">
    <Heading title="Preview" note={isEdited ? "with your edit, not saved yet" : "the plan as it is"} />
    <Graph nodes={draftNodes(shown, plan)} />
  </section>
);

/** Names these conflicts, so that a person overwrites only the changes that they were shown. */
export const versionOf = (conflicts: Conflict[]): string => Bun.hash(JSON.stringify(conflicts)).toString(36);

export const Conflicts = ({ conflicts = [] }: { conflicts?: Conflict[] }) => (
  <div id="conflicts" class="stack tight" data-depends-on="*">
    {conflicts.length > 0 && (
      <>
        <p class="fault" role="alert">
          {["Not saved: the plan has changed since you opened it.", ...conflicts.map(describeConflict)].join("\n")}
        </p>
        <div class="buttons">
          <button type="submit" name="overwrite" value={versionOf(conflicts)}>
            Save mine over that
          </button>
        </div>
      </>
    )}
  </div>
);

/** What a field held when the form was shown. By it the server tells a person's changes from those made elsewhere. */
const Was = ({ name, value }: { name: string; value?: string | string[] }) => (
  <input type="hidden" name={`was:${name}`} value={asLines(value)} />
);

const asLines = (value: string | string[] = ""): string => [value].flat().join("\n");

function EditForm(props: { shown: ShownTask; to: string; params?: LinkParams; save: string; children?: Child }) {
  const { shown, to, params, save, children } = props;
  return (
    <form id={`form-${params?.verb ?? "plan"}`} class="stack" method="post" action={linkIn(shown, to, params)}>
      {children}
      <Conflicts />
      <div class="buttons">
        <button type="submit" class="primary">
          {save}
        </button>
        <button type="submit" name="preview" value="yes">
          Preview
        </button>
        <a class="button" href={linkIn(shown, "plan")}>
          Cancel
        </a>
      </div>
    </form>
  );
}

export const EditPlan = (props: { shown: ShownTask; plan: Plan; yaml: string; isProposed: boolean }) => (
  <div id="edit" class="split">
    <PlanPreview shown={props.shown} plan={props.plan} />
    <section>
      <Heading title="Edit plan" note="finished steps cannot change" />
      <EditForm shown={props.shown} to="edit-plan" save={props.isProposed ? "Save and approve" : "Save"}>
        <textarea name="plan" class="mono" rows={20} aria-label="The plan file" spellcheck={false}>
          {props.yaml}
        </textarea>
        <Was name="plan" value={JSON.stringify(props.plan)} />
      </EditForm>
    </section>
  </div>
);

export const STEP_VERBS = { change: "Change", add: "Add after", split: "Split", merge: "Merge", remove: "Remove" };
export type StepVerb = keyof typeof STEP_VERBS;

export function EditStep({ shown, plan, step, verb }: { shown: ShownTask; plan: Plan; step: Step; verb: StepVerb }) {
  const others = plan.steps.filter(({ id }) => id !== step.id);
  const name = ({ id, goal }: Step) => `${plan.steps.findIndex((one) => one.id === id) + 1} · ${headline(goal, 60)}`;
  const Steps = (props: { legend: string; field: string; steps: Step[]; ticked: string[] }) =>
    props.steps.length === 0 ? null : (
      <fieldset>
        <legend>{props.legend}</legend>
        {props.steps.map((one) => (
          <label class="choice">
            <input type="checkbox" name={props.field} value={one.id} checked={props.ticked.includes(one.id)} />
            {name(one)}
          </label>
        ))}
      </fieldset>
    );
  const fields = {
    change: [
      <StepFields step={step} />,
      <Steps legend="Needs" field="needs" steps={others} ticked={step.needs} />,
      STEP_FIELDS.map((field) => <Was name={field} value={step[field]} />),
    ],
    add: [<StepFields />, <Steps legend="Needs" field="needs" steps={plan.steps} ticked={[step.id]} />],
    split: (
      <Field label="Goals" hint="One a line. Each part needs the one before, and the last takes over the check.">
        <textarea name="goals" rows={4} required />
      </Field>
    ),
    merge: <Steps legend="Merge with" field="with" steps={others} ticked={[]} />,
    remove: <p>Steps that need this one will need what it needs.</p>,
  };
  return (
    <div id="edit" class="split">
      <PlanPreview shown={shown} plan={plan} />
      <section class="stack">
        <h2>{name(step)}</h2>
        <nav class="tabs" aria-label="Kind of edit">
          {Object.entries(STEP_VERBS).map(([other, label]) => (
            <a
              href={linkIn(shown, "edit-step", { step: step.id, verb: other })}
              aria-current={current(other === verb, "page")}
            >
              {label}
            </a>
          ))}
        </nav>
        <EditForm
          shown={shown}
          to="edit-step"
          params={{ step: step.id, verb }}
          save={verb === "remove" ? "Remove step" : "Save"}
        >
          {fields[verb]}
        </EditForm>
      </section>
    </div>
  );
}

const StepFields = ({ step }: { step?: Step }) => (
  <>
    <Field label="Goal">
      <textarea name="goal" rows={2} required>
        {step?.goal}
      </textarea>
    </Field>
    <Field label="Expects" hint="What will be true afterwards.">
      <textarea name="hypothesis" rows={1}>
        {step?.hypothesis}
      </textarea>
    </Field>
    <Field label="Check" hint="Saving approves this command.">
      <textarea name="check" class="mono" rows={1} spellcheck={false}>
        {step?.check}
      </textarea>
    </Field>
    <Field label="Scope" hint="Paths or globs that it may edit, one a line. With none, any file.">
      <textarea name="scope" class="mono" rows={1} spellcheck={false}>
        {asLines(step?.scope)}
      </textarea>
    </Field>
    <Field
      label="For each"
      hint="Globs, one a line; a !glob excludes. The step runs once for each file, which {file} stands for."
    >
      <textarea name="for_each" class="mono" rows={1} spellcheck={false}>
        {asLines(step?.for_each)}
      </textarea>
    </Field>
  </>
);
