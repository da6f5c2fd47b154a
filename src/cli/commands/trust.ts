import { existsSync } from "node:fs";
import { join } from "node:path";
import { KEYS, type Key, loadSettings } from "../../config/settings.ts";
import { PROJECT_FILE, removeStandingRule, standingRules, storeIsTrusted, trustProject } from "../../config/trust.ts";
import { UserError } from "../../config/user-error.ts";
import { defineCommand } from "../command.ts";
import { print } from "../terminal/output.ts";

export const command = defineCommand({
  usage: "trust",
  maxArgs: 0,
  flags: {
    rules: { description: "List the commands that are always allowed here" },
    revoke: { value: "RULE", description: "Ask again for such a command" },
  },
  help: "Trust covers the exact content of .loa.json: after any change to it, Loa asks again.",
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
    const shown = (name: string) =>
      (KEYS as Record<string, Key>)[name]?.secret
        ? "(hidden)"
        : JSON.stringify(name.split(".").reduce((at, key) => Object(at)[key], settings));
    const lines = [
      existsSync(join(root, PROJECT_FILE)) && `${PROJECT_FILE} is trusted as it is now.`,
      ...untrusted.map((name) => `  ${name}: ${shown(name === "ollama_url" ? "base_url" : name) ?? "set"}`),
      !hadStore && ".loa/ is trusted.",
    ];
    return print(lines.filter(Boolean).join("\n") || `There is nothing to trust: this project has no ${PROJECT_FILE}.`);
  },
});
