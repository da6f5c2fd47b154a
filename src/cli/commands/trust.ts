import { existsSync } from "node:fs";
import { join } from "node:path";
import { flagOf, KEY_NAMES, loadSettings } from "../../config/settings.ts";
import {
  MCP_FILE,
  PROJECT_FILE,
  removeStandingRule,
  standingRules,
  storeIsTrusted,
  trustProject,
} from "../../config/trust.ts";
import { UserError } from "../../config/user-error.ts";
import { defineCommand } from "../command.ts";
import { HIDDEN, shownValue } from "../shown-setting.ts";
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
    const { settings } = loadSettings(root);
    // What is no setting's name describes an MCP server.
    const shown = (name: string) => {
      const key = KEY_NAMES.find((key) => flagOf(key) === flagOf(name === "ollama_url" ? "base_url" : name));
      const value = key && shownValue(settings, key);
      return key ? `${name}: ${value === HIDDEN ? value : JSON.stringify(value)}` : name;
    };
    const lines = [
      ...[PROJECT_FILE, MCP_FILE].map((file) => existsSync(join(root, file)) && `${file} is trusted as it is now.`),
      ...untrusted.map((name) => `  ${shown(name)}`),
      !hadStore && ".loa/ is trusted.",
    ];
    const nothing = `There is nothing to trust: this project has no ${PROJECT_FILE} or ${MCP_FILE}.`;
    return print(lines.filter(Boolean).join("\n") || nothing);
  },
});
