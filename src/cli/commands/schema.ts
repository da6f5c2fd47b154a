/** JSON Schemas for editors. They derive from the definitions with which Loa itself reads the files. */

import * as z from "zod/mini";
import { UserError } from "../../base/user-error.ts";
import { KEY_NAMES, KEYS, type Key } from "../../config/keys.ts";
import { type JsonSchema, text } from "../../config/kinds.ts";
import { ALIASES } from "../../config/settings.ts";
import { planFile } from "../../task/plan-file.ts";
import { defineCommand } from "../command.ts";
import { print } from "../terminal/output.ts";

export const schemaCommand = defineCommand({
  usage: "schema settings | plan",
  args: { most: 1, verbs: ["settings", "plan"] },
  ignoresSettings: true,
  help: `Examples:
  loa schema settings > loa.schema.json    then, in .loa.json: "$schema": "./loa.schema.json"
  loa schema plan > plan.schema.json       then, in a plan: # yaml-language-server: $schema=plan.schema.json`,
  run({ args: [name] }) {
    if (name !== "settings" && name !== "plan")
      throw new UserError("Say which: loa schema settings, or loa schema plan.");
    return print(JSON.stringify(name === "plan" ? planSchema() : settingsSchema(), null, 2));
  },
});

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

function settingsSchema(): JsonSchema {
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

const planSchema = (): JsonSchema => ({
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
