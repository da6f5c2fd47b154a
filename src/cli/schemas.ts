/** JSON Schemas, for editors to complete and check with. Loa itself also takes looser spellings, such as "8" for 8. */
import { KEY_NAMES, KEYS, type Key } from "../config/keys.ts";
import type { Kind } from "../config/kinds.ts";
import { type Criterion, MAX_STEPS, type Plan, type Step } from "../task/plan.ts";

type Schema = Record<string, unknown>;

const DRAFT = "http://json-schema.org/draft-07/schema#";
const TEXT = { type: "string" };
const TEXTS = { type: "array", items: TEXT };
const mapOf = (value: Schema) => ({ type: "object", additionalProperties: value });
const objectOf = (properties: Record<string, Schema>, required: string[] = []) => ({
  type: "object",
  properties,
  ...(required.length > 0 && { required }),
  additionalProperties: false,
});

const MCP_SERVER = {
  type: "object",
  properties: {
    command: TEXT,
    args: TEXTS,
    env: mapOf({}),
    cwd: TEXT,
    url: TEXT,
    headers: mapOf({}),
    disabled: { type: "boolean" },
  },
  anyOf: [{ required: ["command"] }, { required: ["url"] }],
};

/** A kind says what it expects in one sentence, with its bounds. A test holds each schema to its kind's reader. */
const SENTENCES: [RegExp, (...parts: string[]) => Schema][] = [
  [/^a whole number, (\d+)/, (least) => ({ type: "integer", minimum: Number(least) })],
  [
    /^a number from (\S+) to (\S+)/,
    (least, most) => ({ type: "number", minimum: Number(least), maximum: Number(most) }),
  ],
  [/ above 0, at most (\d+)/, (most) => ({ type: "number", exclusiveMinimum: 0, maximum: Number(most) })],
  [/^true or false/, () => ({ type: "boolean" })],
  [/^one of (.*)/, (choices = "") => ({ enum: choices.split(", ") })],
  [/^a list of/, () => TEXTS],
  [/^an object of named servers/, () => mapOf(MCP_SERVER)],
  [/^an object of/, () => mapOf(TEXT)],
];

export function schemaOfKind({ expects }: Kind<unknown>): Schema {
  for (const [sentence, schema] of SENTENCES) {
    const found = expects.match(sentence);
    if (found) return schema(...found.slice(1));
  }
  return TEXT;
}

function settings(): Schema {
  const under = (prefix: string) =>
    Object.fromEntries(
      KEY_NAMES.filter((name) => name.startsWith(prefix)).map((name) => {
        const { kind, description, default: fallback }: Key = KEYS[name];
        return [name.slice(prefix.length), { description, ...schemaOfKind(kind), default: fallback }];
      }),
    );
  const ollama_url = { ...TEXT, description: "Another name for base_url" };
  const keys = { $schema: TEXT, ...under(""), permissions: objectOf(under("permissions.")), ollama_url };
  return { $schema: DRAFT, title: "Loa's settings", ...objectOf(keys) };
}

function plan(): Schema {
  // Loa reads every scalar as text, but an editor's YAML makes a number of `id: 1` and a boolean of `check: true`.
  const scalars = ["string", "number", "boolean"].map((type) => ({ type }));
  const text = (description: string) => ({ description, anyOf: scalars });
  const names = (description: string) => ({
    description,
    anyOf: [...scalars, { type: "array", items: { anyOf: scalars } }],
  });
  const criterion: Record<keyof Criterion, Schema> = {
    text: text("What must be true when the task is done"),
    check: text("A command that passes once it is"),
  };
  const step: Record<keyof Step, Schema> = {
    id: text("The name by which other steps need it"),
    goal: text("What the step does"),
    hypothesis: text("What will be true after it"),
    needs: names("The steps whose results it is given"),
    scope: names("Paths or globs that it may edit"),
    check: text("A command that passes once it is done"),
    for_each: text("A glob: the step runs once for each file, which {file} stands for"),
  };
  const keys: Record<keyof Plan, Schema> = {
    goal: text("What the whole task is for"),
    criteria: { type: "array", items: { anyOf: [...scalars, objectOf(criterion, ["text"])] } },
    steps: { type: "array", minItems: 1, maxItems: MAX_STEPS, items: objectOf(step, ["id", "goal"]) },
  };
  return { $schema: DRAFT, title: "A Loa plan", ...objectOf(keys, ["goal", "steps"]) };
}

export const SCHEMAS = { settings, plan };
