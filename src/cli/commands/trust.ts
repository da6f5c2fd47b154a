import { existsSync } from "node:fs";
import { join } from "node:path";
import { untrustedLines } from "../../../views/words/settings.ts";
import { UserError } from "../../base/user-error.ts";
import { readSmallFile } from "../../config/files.ts";
import { loadSettings } from "../../config/settings.ts";
import {
  MCP_FILE,
  PROJECT_FILE,
  removeStandingRule,
  standingRules,
  storeIsTrusted,
  trustProject,
} from "../../config/trust.ts";
import { defineCommand } from "../command.ts";
import { print } from "../terminal/output.ts";

export const command = defineCommand({
  usage: "trust",
  maxArgs: 0,
  flags: {
    rules: { description: "List the commands that are always allowed here" },
    revoke: { value: "RULE", description: "Ask again for such a command" },
  },
  help: `Trust covers the exact content of .loa.json and .mcp.json: after any change to one, Loa asks again.

Examples:
  loa trust
  loa trust --rules
  loa trust --revoke "npm test"`,
  run({ root, flags, untrusted }) {
    if (flags.revoke !== undefined) {
      if (!standingRules(root).includes(flags.revoke))
        throw new UserError("There is no such rule. `loa trust --rules` lists them.");
      removeStandingRule(root, flags.revoke);
      return print(`Revoked: ${flags.revoke}`);
    }
    if (flags.rules) return print(standingRules(root).join("\n") || "No command is always allowed here.");

    const hadStore = storeIsTrusted(root);
    trustProject(root);
    // This throws for a value that Loa cannot use. Until now such a value was ignored.
    loadSettings(root);
    const lines = [
      ...[PROJECT_FILE, MCP_FILE].map((file) => existsSync(join(root, file)) && `${file} is trusted as it is now.`),
      ...untrustedLines(untrusted, readSmallFile(join(root, PROJECT_FILE))).map((line) => `  ${line}`),
      !hadStore && ".loa/ is trusted.",
    ];
    const nothing = `There is nothing to trust: this project has no ${PROJECT_FILE} or ${MCP_FILE}.`;
    return print(lines.filter(Boolean).join("\n") || nothing);
  },
});
