/** The commands that show and change settings, and trust those of a project. */

import { existsSync } from "node:fs";
import { join } from "node:path";
import { shownValue, untrustedLines } from "../../../views/words/settings.ts";
import { didYouMean } from "../../base/nearest.ts";
import { UserError } from "../../base/user-error.ts";
import { readSmallFile } from "../../config/files.ts";
import { saveUserSettings } from "../../config/save.ts";
import {
  KEY_NAMES,
  type KeyName,
  keyNamed,
  type LoadedSettings,
  loadSettings,
  userSettingsPath,
} from "../../config/settings.ts";
import {
  MCP_FILE,
  PROJECT_FILE,
  removeStandingRule,
  standingRules,
  storeIsTrusted,
  trustProject,
} from "../../config/trust.ts";
import { defineCommand, EXIT } from "../command.ts";
import { readInput } from "../input.ts";
import { print, printJson, warn } from "../terminal/output.ts";

export const configCommand = defineCommand({
  usage: "config [get KEY | set KEY VALUE | unset KEY]",
  args: { most: 3, verbs: ["get", "set", "unset"] },
  flags: { json: { description: "Print the values and their origins as JSON" } },
  ignoresSettings: true,
  help: `set and unset change your own file. Secrets are never shown.

Examples:
  loa config                         each setting, its value and where that comes from
  loa config get model
  loa config set base_url localhost:8080
  loa config set api_key - < key.txt
  loa config unset temperature`,
  async run({ root, overrides, args, flags }) {
    const [verb, name, value = ""] = args;
    if (verb === "set" && args.length === 3) {
      return change(root, knownKey(name), value === "-" ? await readInput() : value);
    }
    if (verb === "unset" && args.length === 2) return change(root, knownKey(name), undefined);
    if (verb !== undefined && (verb !== "get" || args.length !== 2))
      throw new UserError(`The form is: loa ${configCommand.usage}`);
    const loaded = loadSettings(root, overrides);
    loaded.warnings.forEach(warn);
    if (verb === undefined) return list(loaded, flags.json);
    const { settings, origins } = loaded;
    const key = knownKey(name);
    const shown = shownValue(settings, key);
    if (flags.json) printJson({ value: shown ?? null, origin: origins[key] ?? null });
    else if (shown !== undefined) print(typeof shown === "string" ? shown : JSON.stringify(shown));
    return shown === undefined ? EXIT.notDone : EXIT.done;
  },
});

function knownKey(name = ""): KeyName {
  const key = keyNamed(name);
  if (key) return key;
  throw new UserError(`"${name}" is not a setting.${didYouMean(name, KEY_NAMES)} \`loa config\` lists them.`);
}

function list({ settings, origins }: LoadedSettings, json = false): undefined {
  const all = KEY_NAMES.map(
    (key) => [key, { value: shownValue(settings, key) ?? null, origin: origins[key] ?? null }] as const,
  );
  if (json) return printJson(Object.fromEntries(all));
  const width = Math.max(...KEY_NAMES.map(({ length }) => length));
  const rows = all.map(
    ([key, { value, origin }]) =>
      `${key.padEnd(width)}  ${origin ? `${JSON.stringify(value).padEnd(28)}  ${origin}` : "not set"}`,
  );
  return print(rows.join("\n"));
}

/** Sets a key in the user's own file or, with no value, removes it from there. */
function change(root: string, key: KeyName, value: string | undefined): undefined {
  // An unset variable or a failed command in a pipe must not wipe a key.
  if (value?.trim() === "") throw new UserError(`The value is empty. To remove it, run: loa config unset ${key}`);
  const path = userSettingsPath();
  const { isChanged, dropped } = saveUserSettings({ [key]: value });
  if (value !== undefined) print(`Set ${key} in ${path}.`);
  else print(isChanged ? `Removed ${key} from ${path}.` : `${path} does not set ${key}.`);
  for (const key of dropped) {
    warn(`Removed ${key}, which was for the old server. If the new one needs it, run: loa config set ${key} -`);
  }
  return warnIfOverruled(root, key);
}

/** If the settings cannot be loaded because another one is bad, that is only a warning: the change is saved. */
function warnIfOverruled(root: string, key: KeyName): undefined {
  try {
    const origin = loadSettings(root).origins[key];
    if (origin && origin !== userSettingsPath() && origin !== "default") warn(`Here, ${origin} overrides it.`);
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    warn(error.message);
  }
}

export const trustCommand = defineCommand({
  usage: "trust",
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
