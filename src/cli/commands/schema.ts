import { UserError } from "../../base/user-error.ts";
import { defineCommand } from "../command.ts";
import { SCHEMAS } from "../schemas.ts";
import { print } from "../terminal/output.ts";

export const command = defineCommand({
  usage: "schema settings | plan",
  maxArgs: 1,
  flags: {},
  ignoresSettings: true,
  verbs: ["settings", "plan"],
  help: `Examples:
  loa schema settings > loa.schema.json    then, in .loa.json: "$schema": "./loa.schema.json"
  loa schema plan > plan.schema.json       then, in a plan: # yaml-language-server: $schema=plan.schema.json`,
  run({ args: [name] }) {
    if (name !== "settings" && name !== "plan")
      throw new UserError("Say which: loa schema settings, or loa schema plan.");
    return print(JSON.stringify(SCHEMAS[name](), null, 2));
  },
});
