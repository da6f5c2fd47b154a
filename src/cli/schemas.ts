/** JSON Schemas, for editors to complete and check with. They derive from what Loa itself reads the files with. */
import * as z from "zod/mini";
import { KEY_NAMES, KEYS, type Key } from "../config/keys.ts";
import { type JsonSchema, text } from "../config/kinds.ts";
import { ALIASES } from "../config/settings.ts";
import { planFile } from "../task/plan-file.ts";

const objectOf = (properties: Record<string, JsonSchema>) => ({
  type: "object",
  properties,
  additionalProperties: false,
});

const keysUnder = (prefix: string) =>
  Object.fromEntries(
    KEY_NAMES.filter((name) => name.startsWith(prefix)).map((name) => {
      const { kind, description, default: fallback }: Key = KEYS[name];
      return [name.slice(prefix.length), { description, ...kind.schema, default: fallback }];
    }),
  );

function settings(): JsonSchema {
  const aliases = ALIASES.entries().map(([alias, name]) => [
    alias,
    { description: `Another name for ${name}`, ...KEYS[name].kind.schema },
  ]);
  return {
    $schema: "http://json-schema.org/draft-07/schema#",
    title: "Loa's settings",
    ...objectOf({
      $schema: text.schema,
      ...keysUnder(""),
      permissions: objectOf(keysUnder("permissions.")),
      ...Object.fromEntries(aliases),
    }),
  };
}

const plan = (): JsonSchema => ({
  title: "A Loa plan",
  ...z.toJSONSchema(planFile, {
    target: "draft-7",
    io: "input",
    // Loa reads every scalar as text, but an editor's YAML makes a number of `id: 1` and a boolean of `check: true`.
    override({ jsonSchema }) {
      if (jsonSchema.type === "string") Object.assign(jsonSchema, { type: ["string", "number", "boolean"] });
    },
  }),
});

export const SCHEMAS = { settings, plan };
