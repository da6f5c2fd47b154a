import { UserError } from "../base/user-error.ts";
import {
  type Criterion,
  forEachOf,
  globsOf,
  MAX_ID_CHARS,
  type Plan,
  type PlanFault,
  planFaults,
  type Step,
} from "./plan.ts";

/**
 * The one way in which a plan changes, for the model and for a person alike.
 *
 *     add      { steps: [{ id: "docs", goal: "Update the guide" }] }
 *     remove   { remove: ["docs"] }
 *     rewire   { steps: [{ id: "docs", needs: ["api"] }] }
 *     reorder  { steps: [{ id: "docs" }, { id: "api" }] }
 *     split    { steps: [{ id: "a", goal, replaces: ["api"] }, { id: "b", goal, replaces: ["api"] }] }
 *     merge    { steps: [{ id: "both", goal, replaces: ["a", "b"] }] }
 */
export interface PlanEdit {
  goal?: string;
  criteria?: Criterion[];
  /** A known id changes the fields given, and an empty value clears one. The steps take the order listed. */
  steps?: StepEdit[];
  remove?: string[];
}

export type StepEdit = Partial<Step> & { id: string; replaces?: string[] };

/** An edit as the model may write it: a step with no id is new. */
export type Proposal = Omit<PlanEdit, "steps"> & {
  steps?: (Omit<StepEdit, "id"> & { id?: string })[];
  /** In place of an edit: why the file of a `for_each` that the model has in hand should be left alone. */
  skip?: string;
};

/** Gives each step that has no id its place in the list, or the next number that is not `taken`. */
export function numbered({ steps, ...rest }: Proposal, taken: Iterable<string>): PlanEdit {
  const used = new Set([...taken, ...(steps ?? []).flatMap(({ id }) => id ?? [])]);
  const fresh = (number: number): string => {
    while (used.has(`${number}`)) number += 1;
    used.add(`${number}`);
    return `${number}`;
  };
  const isUnclear = (need: string) =>
    used.has(need) && steps?.[Number(need) - 1] !== undefined && !steps[Number(need) - 1]?.id;
  const unclear = steps?.flatMap(({ needs = [] }) => needs).find(isUnclear);
  if (unclear)
    throw new UserError(
      `The plan is unchanged: "${unclear}" in needs could be an old step or a new one. Give the new steps ids.`,
    );
  return { ...rest, steps: steps?.map((step, index) => ({ ...step, id: step.id || fresh(index + 1) })) };
}

/** The edited plan, or why the edit is refused. Steps in `finished` are history and cannot change. */
export function editPlan(plan: Plan, edit: PlanEdit, finished: Set<string>): { plan: Plan } | { faults: PlanFault[] } {
  const edits = edit.steps ?? [];
  const old = new Map(plan.steps.map((step) => [step.id, step]));
  const listed = new Set(edits.map(({ id }) => id));
  const named = [...(edit.remove ?? []), ...edits.flatMap(({ replaces }) => replaces ?? [])];
  const unknown = named.filter((id) => !old.has(id));
  if (unknown.length > 0)
    return refuse(`there is no step "${unknown[0]}". The steps are: ${[...old.keys()].join(", ")}.`);

  const gone = new Set(named.filter((id) => !listed.has(id)));
  // Whoever needed a step that is gone needs its replacements or, with none, what it needed itself.
  const successors = (id: string): string[] => {
    const replacements = edits.filter(({ replaces }) => replaces?.includes(id)).map((step) => step.id);
    if (!gone.has(id)) return [id, ...replacements];
    return replacements.length > 0 ? replacements : (old.get(id)?.needs.flatMap(successors) ?? []);
  };
  const rewired = (step: Step): Step => {
    const replaced = edits.find(({ id }) => id === step.id)?.replaces ?? [];
    const needs = step.needs.flatMap((id) => {
      if (replaced.includes(id)) return gone.has(id) ? [] : [id];
      return id === step.id ? [id] : successors(id).filter((successor) => successor !== step.id);
    });
    return { ...step, needs: [...new Set(needs)] };
  };

  const changed = edits.map((step) => withFields(old, step));
  const steps = inOrder(plan.steps, edits, changed, gone).map(rewired);
  const edited = (id: string) => steps.find((step) => step.id === id);
  const touched = [...finished].find((id) => old.has(id) && !Bun.deepEquals(old.get(id), edited(id)));
  if (touched) return refuse(`step "${touched}" is finished and cannot change. Add a new step instead.`);

  const next = { goal: edit.goal ?? plan.goal, criteria: edit.criteria ?? plan.criteria, steps };
  const faults = planFaults(next);
  return faults.length > 0 ? { faults } : { plan: next };
}

/** The edit that turns `plan` into `wanted`, for a plan that was rewritten as a whole. */
export function editTowards(plan: Plan, wanted: Plan): PlanEdit {
  const cleared = { hypothesis: "", scope: [], check: "", for_each: "" };
  return {
    goal: wanted.goal,
    criteria: wanted.criteria,
    steps: wanted.steps.map((step) => ({ ...cleared, ...step })),
    remove: plan.steps.map(({ id }) => id).filter((id) => !wanted.steps.some((step) => step.id === id)),
  };
}

/** Each id that is not `taken`, of `api`, `api-2`, `api-3` and so on. If `isNumbered`, the first is `api-1`. */
function* unusedIds(taken: string[], stem: string, isNumbered = false): Generator<string, never> {
  for (let number = 1; ; number++) {
    const suffix = number > 1 || isNumbered ? `-${number}` : "";
    const id = [...stem].slice(0, MAX_ID_CHARS - suffix.length).join("") + suffix;
    if (!taken.includes(id)) yield id;
  }
}

export const unusedId = (taken: string[], stem: string): string => unusedIds(taken, stem).next().value;

/** Makes a step several, each needing the one before. The last takes over its check. No part gets an id that is `taken`. */
export function splitEdit(
  { id, scope, for_each, check, hypothesis }: Step,
  goals: string[],
  taken: string[],
): PlanEdit {
  const unused = unusedIds(taken, id, true);
  const parts = goals.map((goal) => ({ id: unused.next().value, goal }));
  return {
    steps: parts.map((part, index) => ({
      ...part,
      scope,
      for_each,
      needs: index > 0 ? parts.slice(index - 1, index).map((before) => before.id) : [],
      replaces: [id],
      ...(index === goals.length - 1 && { check, hypothesis }),
    })),
  };
}

/** Makes several steps one, with all their goals, checks and scopes. */
export function mergeEdit(steps: Step[], taken: string[], fields: Partial<Step> = {}): PlanEdit {
  const all = (key: "goal" | "hypothesis" | "check") => [...new Set(steps.flatMap((step) => step[key] ?? []))];
  const checks = all("check");
  const merged = {
    id: unusedId(taken, steps.map(({ id }) => id).join("-")),
    goal: all("goal").join("\n"),
    hypothesis: all("hypothesis").join("\n"),
    check: checks.length > 1 ? checks.map((check) => `(${check})`).join(" && ") : checks[0],
    scope: steps.every(({ scope }) => scope) ? [...new Set(steps.flatMap(({ scope }) => scope ?? []))] : undefined,
    for_each: steps.every(({ for_each }) => Bun.deepEquals(for_each, steps[0]?.for_each))
      ? steps[0]?.for_each
      : undefined,
  };
  return { steps: [{ ...merged, ...fields, replaces: steps.map(({ id }) => id) }] };
}

const refuse = (message: string) => ({ faults: [{ at: [], message }] });

function withFields(old: Map<string, Step>, { replaces = [], ...fields }: StepEdit): Step {
  const inherited = replaces.flatMap((id) => old.get(id)?.needs ?? []).filter((id) => !replaces.includes(id));
  const base = old.get(fields.id);
  const { id, goal = "", needs = [], ...optional } = { ...base, ...fields };
  const given = Object.entries({ ...optional, for_each: forEachOf(globsOf(optional)) }).filter(
    ([, value]) => value?.length,
  );
  return { id, goal, needs: [...inherited, ...needs], ...Object.fromEntries(given) };
}

/** Listed steps fill the places of those they change or replace; the rest of them follow the last such place. */
function inOrder(steps: Step[], edits: StepEdit[], changed: Step[], gone: Set<string>): Step[] {
  const places = new Set(edits.flatMap(({ id, replaces = [] }) => [id, ...replaces]));
  const last = steps.findLast(({ id }) => places.has(id));
  const queue = [...changed];
  const placed = steps.flatMap((step) => {
    if (places.has(step.id)) return queue.splice(0, step === last ? queue.length : 1);
    return gone.has(step.id) ? [] : [step];
  });
  return [...placed, ...queue];
}
