import { isNode, LineCounter, parseDocument, stringify } from "yaml";
import * as z from "zod/mini";
import { UserError } from "../base/user-error.ts";
import { forEachOf, MAX_STEPS, type Plan, type PlanFault, planFaults } from "./plan.ts";

const MAX_CHARS = 1_000_000;

const text = z.string({
  error: ({ input }) => (input === undefined ? "is missing. Add it" : "must be text. Quote it"),
});
const list = z.pipe(
  z.union([text, z.array(text)], { error: "must be a list of names, as in [a, b]" }),
  z.transform((value) => [value].flat().filter(Boolean)),
);
const keys = <Shape extends z.core.$ZodLooseShape>(shape: Shape) =>
  z.strictObject(shape, {
    error: (issue) =>
      issue.code === "unrecognized_keys"
        ? `has the unknown key "${issue.keys[0]}". Its keys are: ${Object.keys(shape).join(", ")}`
        : `must be a mapping with the keys ${Object.keys(shape).join(", ")}`,
  });
/** What `loa schema plan` tells an editor. */
const about = <Schema extends z.ZodMiniType>(schema: Schema, description: string, more: object = {}) =>
  schema.check(z.meta({ description, ...more }));
const criterion = z.pipe(
  z.transform((value) => (typeof value === "string" ? { text: value } : value)),
  keys({
    text: about(text, "What must be true when the task is done"),
    check: about(z.optional(text), "A command that passes once it is"),
  }),
);
const step = keys({
  id: about(text, "The name by which other steps need it"),
  goal: about(text, "What the step does"),
  hypothesis: about(z.optional(text), "What will be true after it"),
  needs: about(z._default(list, []), "The steps whose results it is given"),
  scope: about(z.optional(list), "Paths or globs that it may edit"),
  check: about(z.optional(text), "A command that passes once it is done"),
  for_each: about(
    z.optional(z.pipe(list, z.transform(forEachOf))),
    "Globs, of which a !glob excludes: the step runs once for each file, which {file} stands for",
  ),
});
const criteria = z.array(about(criterion, "A criterion, or its text alone", { type: ["object", "string"] }), {
  error: "must be a list",
});
const steps = z.array(step, { error: "must be a list of steps" });
export const planFile = keys({
  goal: about(text, "What the whole task is for"),
  criteria: z._default(criteria, []),
  steps: about(steps, "The work, as a graph", { minItems: 1, maxItems: MAX_STEPS }),
});

/** Reads a plan file, or throws with the line and the cause. `moreFaults` adds what only the project can tell. */
export function parsePlan(source: string, name: string, moreFaults: (plan: Plan) => PlanFault[] = () => []): Plan {
  if (source.length > MAX_CHARS) throw new UserError(`${name} is over 1 MB. Use for_each for repeated work.`);
  const lineCounter = new LineCounter();
  // The failsafe schema reads every scalar as text, so `check: true` and `id: 1` mean what they say.
  const document = parseDocument(source.replace(/\r\n?/g, "\n"), {
    lineCounter,
    schema: "failsafe",
    prettyErrors: false,
  });
  const refusal = (offset: number, message: string) => `${name}, line ${lineCounter.linePos(offset).line}: ${message}`;

  const broken = document.errors[0] ?? document.warnings[0];
  if (broken) {
    const advice = PASTED.find(([pattern]) => pattern.test(source))?.[1] ?? QUOTE_IT;
    throw new UserError(refusal(broken.pos[0], `broken YAML (${broken.message}). ${advice}`));
  }
  for (const [pattern, fault] of TRAPS) {
    const found = source.match(pattern);
    if (found) throw new UserError(refusal(found.index ?? 0, `${fault} Put quotes around it.`));
  }

  const offsetOf = (at: PropertyKey[]): number => {
    const node = at.length > 0 ? document.getIn(at, true) : document.contents;
    return (isNode(node) ? node.range?.[0] : undefined) ?? (at.length > 0 ? offsetOf(at.slice(0, -1)) : 0);
  };
  const parsed = planFile.safeParse(valuesOf(document, name));
  const faults = parsed.success
    ? [...planFaults(parsed.data), ...moreFaults(parsed.data)]
    : parsed.error.issues.map((issue) => ({
        at: issue.code === "unrecognized_keys" ? [...issue.path, ...issue.keys.slice(0, 1)] : issue.path,
        message: `${nameOf(issue.path)} ${issue.message}.`,
      }));
  if (parsed.success && faults.length === 0) return parsed.data;
  throw new UserError(
    faults
      .slice(0, 10)
      .map(({ at, message }) => refusal(offsetOf(at), message))
      .join("\n"),
  );
}

/** Valid YAML that does not say what its writer meant. */
const TRAPS: [RegExp, string][] = [
  [/^[ \t-]*check:[ \t]+!/m, 'YAML would drop the "!" of this check.'],
  [/^[ \t-]*(for_each|scope):[ \t]+\[?\*/m, 'YAML reads a glob that starts with "*" as an alias.'],
  [/^[ \t-]*(goal|text|hypothesis|check):[ \t]+[^\s"'|>#][^\n#]* #[^\s#]/m, 'YAML would cut this text at the "#".'],
];

/** What comes along when a plan is copied from a web page or a chat, and breaks it. */
const PASTED: [RegExp, string][] = [
  [/^```/m, "Remove the lines of ``` around the plan."],
  [/^[ -]*(\w+:)?\u00a0/m, "It has no-break spaces where YAML needs plain ones. Replace them."],
];

const QUOTE_IT = 'Check the indentation, and put quotes around text that holds ": " or starts with a symbol.';

/** "the goal of step 2" */
function nameOf([list, index, key]: PropertyKey[]): string {
  if (typeof index !== "number") return String(list ?? "the plan");
  return `${key ? `the ${String(key)} of ` : ""}${list === "steps" ? "step" : "criterion"} ${index + 1}`;
}

/** A key with nothing after it counts as absent. */
function valuesOf(document: ReturnType<typeof parseDocument>, name: string): unknown {
  try {
    return document.toJS({ reviver: (_, value) => (value === "" || value === null ? undefined : value) });
  } catch (error) {
    throw new UserError(`${name}: broken YAML (${(error as Error).message}). ${QUOTE_IT}`);
  }
}

export const planToYaml = (plan: Plan): string =>
  stringify(plan, (_, value) => (Array.isArray(value) && value.length === 0 ? undefined : value), {
    lineWidth: 0,
    aliasDuplicateObjects: false,
  });
