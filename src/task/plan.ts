import { appliesAtAnyDepth } from "../files/glob.ts";

export interface Criterion {
  text: string;
  check?: string;
}

export interface Step {
  id: string;
  goal: string;
  /** What will be true after the step. */
  hypothesis?: string;
  /** The steps whose results this one is given. */
  needs: string[];
  /** Paths or globs that the step may edit. */
  scope?: string[];
  check?: string;
  /** A glob or several: the step runs once for each file that matches. One that begins with `!` excludes. */
  for_each?: string | string[];
}

export const globsOf = ({ for_each }: Pick<Step, "for_each">): string[] => [for_each ?? []].flat().filter(Boolean);

/** A `for_each` as a plan holds it: a lone glob stands without a list around it. */
export const forEachOf = (globs: string[]): Step["for_each"] => (globs.length > 1 ? globs : globs[0]);

export interface Plan {
  goal: string;
  criteria: Criterion[];
  steps: Step[];
}

/** Why a plan is invalid. `at` is the path to the faulty value, from which a plan file's line is found. */
export interface PlanFault {
  at: (string | number)[];
  message: string;
}

export const MAX_STEPS = 500;
export const MAX_ID_CHARS = 64;
const STEP_ID = /^[\p{L}\p{N}][\p{L}\p{N}_.-]{0,63}$/u;

export function planFaults({ steps }: Plan): PlanFault[] {
  if (steps.length === 0) return [{ at: ["steps"], message: "the plan has no steps. Add one." }];
  if (steps.length > MAX_STEPS) {
    return [{ at: ["steps"], message: `the plan has over ${MAX_STEPS} steps. Use for_each for repeated work.` }];
  }
  const ids = steps.map((step) => step.id);
  const faults = steps.flatMap((step, index) =>
    stepFaults(step, index, ids).map(([key, message]) => ({ at: ["steps", index, key], message })),
  );
  const cycle = faults.length === 0 && findCycle(steps);
  if (!cycle) return faults;
  const message = `the steps need each other in a cycle: ${cycle.join(" → ")}. Remove one of these needs.`;
  return [{ at: ["steps", ids.indexOf(cycle[0] ?? ""), "needs"], message }];
}

function stepFaults({ id, goal, needs, check, for_each }: Step, index: number, ids: string[]): [string, string][] {
  const faults: [string, string][] = [];
  if (!STEP_ID.test(id)) faults.push(["id", `"${id}" is not a step id. Use up to 64 letters, digits, - . or _.`]);
  if (ids.indexOf(id) < index) faults.push(["id", `duplicate id "${id}". Give each step its own.`]);
  if (!goal.trim()) faults.push(["goal", `step "${id}" has no goal. Say what it should do.`]);
  for (const need of needs.filter((need) => !ids.includes(need))) {
    faults.push(["needs", `step "${id}" needs "${need}", which is unknown. The steps are: ${ids.join(", ")}.`]);
  }
  if (!for_each && check?.includes("{file}")) {
    faults.push(["check", `step "${id}" uses {file} but has no for_each. Add a for_each glob.`]);
  }
  return faults;
}

function findCycle(steps: Step[]): string[] | undefined {
  const needsOf = new Map(steps.map((step) => [step.id, step.needs]));
  const clear = new Set<string>();
  const visit = (id: string, trail: string[]): string[] | undefined => {
    if (trail.includes(id)) return [...trail.slice(trail.indexOf(id)), id];
    if (clear.has(id)) return undefined;
    for (const need of needsOf.get(id) ?? []) {
      const cycle = visit(need, [...trail, id]);
      if (cycle) return cycle;
    }
    clear.add(id);
    return undefined;
  };
  return steps
    .values()
    .map((step) => visit(step.id, []))
    .find(Boolean);
}

/** Every command that a plan would run. Approving the plan approves these. */
export const checksOf = (plan: Plan): string[] => [...plan.criteria, ...plan.steps].flatMap(({ check }) => check || []);

/** Whether a file, a folder or a glob covers `path`, as a shell would read it. For a scope, use `pathsFilter`. */
export function covers(pattern: string, path: string): boolean {
  const plain = pattern.replace(/^\.(\/|$)/, "").replace(/\/$/, "");
  return plain === "" || path === plain || path.startsWith(`${plain}/`) || new Bun.Glob(plain).match(path);
}

/** Whether two scopes could share a file. Globs are compared by their fixed beginnings, which errs towards yes. */
export function scopesOverlap(one: string[] | undefined, other: string[] | undefined): boolean {
  if (!one?.length || !other?.length || [...one, ...other].some(appliesAtAnyDepth)) return true;
  const stem = (pattern: string) => pattern.replace(/^\.(\/|$)/, "").split(/[*?[{!]/, 1)[0] ?? "";
  const reaches = (a: string, b: string) => (stem(a) === a ? covers(a, stem(b)) : stem(b).startsWith(stem(a)));
  return one.some((a) => other.some((b) => reaches(a, b) || reaches(b, a)));
}

export const criterionOfCheck = (check: string): Criterion => ({ text: `\`${check}\` passes`, check });
