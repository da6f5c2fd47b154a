/** Carries a person's edit of a plan over to a plan that has changed since they began. */
import type { Plan, Step } from "./plan.ts";
import type { PlanEdit, StepEdit } from "./plan-edit.ts";

export const STEP_FIELDS = ["goal", "hypothesis", "needs", "scope", "check", "for_each"] as const;
const PLAN_FIELDS = ["goal", "criteria"] as const;

/** Something that both sides changed, in different ways. With no `field`, one side added or removed the whole step. */
export interface Conflict {
  step?: string;
  field?: (typeof STEP_FIELDS | typeof PLAN_FIELDS)[number];
  /** Each side's value as text, which is empty if that side has none. */
  mine: string;
  theirs: string;
}

/** A plan as it was when a person began to edit it, and as they left it. */
export interface Revision {
  base: Plan;
  mine: Plan;
}

type Value = Step[keyof Step] | Plan["criteria"];

const textOf = (value: Value): string =>
  [value ?? []]
    .flat()
    .map((item) => (typeof item === "string" ? item : item.check ? `${item.text} (${item.check})` : item.text))
    .join("\n");

/** A form trims texts, sends an absent value as an empty one, and lists names in an order of its own. None is a change. */
function differ(one: Value, other: Value): boolean {
  const isNames = (value: Value): value is string[] => Array.isArray(value) && typeof value[0] === "string";
  const plain = (value: Value) => textOf(isNames(value) ? value.toSorted() : value).trim();
  return plain(one) !== plain(other);
}

const changedFields = (old: Step, step: Step) => STEP_FIELDS.filter((field) => differ(old[field], step[field]));

const byId = ({ steps }: Plan) => new Map(steps.map((step) => [step.id, step]));

/** The plan `theirs`, with all that the revision changed. Where both changed one thing, `winner` says whose stays. */
export function mergePlans({ base, mine }: Revision, theirs: Plan, winner: "mine" | "theirs") {
  const conflicts: Conflict[] = [];
  /** Notes a conflict, and returns whether the revision wins it. */
  const contest = (place: Pick<Conflict, "step" | "field">, own: Value, other: Value): boolean => {
    conflicts.push({ ...place, mine: textOf(own), theirs: textOf(other) });
    return winner === "mine";
  };
  const takesMine = (place: Pick<Conflict, "step" | "field">, old: Value, own: Value, other: Value): boolean =>
    differ(old, own) && differ(own, other) && (!differ(old, other) || contest(place, own, other));

  const [olds, owns, others] = [byId(base), byId(mine), byId(theirs)];
  const mergeStep = (id: string): Step | undefined => {
    const [old, own, other] = [olds.get(id), owns.get(id), others.get(id)];
    if (own && other) {
      const taken = STEP_FIELDS.filter((field) =>
        takesMine({ step: id, field }, old?.[field], own[field], other[field]),
      );
      return { ...other, ...Object.fromEntries(taken.map((field) => [field, own[field]])) };
    }
    const left = own ?? other;
    if (!old || !left) return left;
    // One side has removed the step, which is a conflict only if the other has changed it.
    if (changedFields(old, left).length === 0) return undefined;
    return contest({ step: id }, own?.goal, other?.goal) ? own : other;
  };

  const head = PLAN_FIELDS.filter((field) => takesMine({ field }, base[field], mine[field], theirs[field]));
  const order = isReordered({ base, mine }) ? interleave(owns, others) : interleave(others, owns);
  const steps = order.flatMap((id) => mergeStep(id) ?? []);
  const plan: Plan = { ...theirs, ...Object.fromEntries(head.map((field) => [field, mine[field]])), steps };
  return { plan, conflicts };
}

function isReordered({ base, mine }: Revision): boolean {
  const shared = (plan: Plan, other: Map<string, Step>) => plan.steps.flatMap(({ id }) => (other.has(id) ? id : []));
  return !Bun.deepEquals(shared(base, byId(mine)), shared(mine, byId(base)));
}

/** The ids of `leading` in their order. Each id that only `other` has follows the one that it follows there. */
function interleave(leading: Map<string, Step>, other: Map<string, Step>): string[] {
  const order = [...leading.keys()];
  let place = 0;
  for (const id of other.keys()) {
    if (!leading.has(id)) order.splice(place, 0, id);
    place = order.indexOf(id) + 1;
  }
  return order;
}

/** What a revision changes and nothing else, in the form in which the model writes an edit. */
export function changesOf({ base, mine }: Revision): PlanEdit {
  const [olds, owns] = [byId(base), byId(mine)];
  const listsAll = isReordered({ base, mine });
  const steps = mine.steps.flatMap((step): StepEdit[] => {
    const old = olds.get(step.id);
    if (!old) return [step];
    const fields = changedFields(old, step).map((field) => [field, step[field] ?? ""]);
    return fields.length > 0 || listsAll ? [{ id: step.id, ...Object.fromEntries(fields) }] : [];
  });
  const remove = [...olds.keys()].filter((id) => !owns.has(id));
  return {
    ...(differ(base.criteria, mine.criteria) && { criteria: mine.criteria }),
    ...(steps.length > 0 && { steps }),
    ...(remove.length > 0 && { remove }),
  };
}

/** `In step "api", check has been changed to "make test". You wrote "make api".` */
export function describeConflict({ step, field, mine, theirs }: Conflict): string {
  if (!field) {
    return theirs
      ? `Step "${step}", which you removed, has been changed. Its goal is "${theirs}".`
      : `Step "${step}", which you changed, has been removed. Your goal for it was "${mine}".`;
  }
  const quoted = (text: string) => (text ? `"${text.replaceAll("\n", "; ")}"` : "nothing");
  const place = step === undefined ? "the plan" : `step "${step}"`;
  return `In ${place}, ${field} has been changed to ${quoted(theirs)}. You wrote ${quoted(mine)}.`;
}
