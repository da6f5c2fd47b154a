import { shownValue } from "../../../views/words/settings.ts";
import { didYouMean } from "../../base/nearest.ts";
import { UserError } from "../../base/user-error.ts";
import { saveUserSettings } from "../../config/save.ts";
import {
  KEY_NAMES,
  type KeyName,
  keyNamed,
  type LoadedSettings,
  loadSettings,
  userSettingsPath,
} from "../../config/settings.ts";
import { defineCommand, EXIT } from "../command.ts";
import { readInput } from "../input.ts";
import { print, printJson, warn } from "../terminal/output.ts";

export const command = defineCommand({
  usage: "config [get KEY | set KEY VALUE | unset KEY]",
  maxArgs: 3,
  flags: { json: { description: "Print the values and their origins as JSON" } },
  ignoresSettings: true,
  verbs: ["get", "set", "unset"],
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
      return set(root, knownKey(name), value === "-" ? await readInput() : value);
    }
    if (verb === "unset" && args.length === 2) return unset(root, knownKey(name));
    if (verb !== undefined && (verb !== "get" || args.length !== 2))
      throw new UserError(`The form is: loa ${command.usage}`);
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

function set(root: string, key: KeyName, value: string): undefined {
  // An unset variable or a failed command in a pipe must not wipe a key.
  if (!value.trim()) throw new UserError(`The value is empty. To remove it, run: loa config unset ${key}`);
  const { dropped } = saveUserSettings({ [key]: value });
  print(`Set ${key} in ${userSettingsPath()}.`);
  warnOfDropped(dropped);
  return warnIfOverruled(root, key);
}

function unset(root: string, key: KeyName): undefined {
  const path = userSettingsPath();
  const { isChanged, dropped } = saveUserSettings({ [key]: undefined });
  print(isChanged ? `Removed ${key} from ${path}.` : `${path} does not set ${key}.`);
  warnOfDropped(dropped);
  return warnIfOverruled(root, key);
}

function warnOfDropped(keys: KeyName[]): void {
  for (const key of keys) {
    warn(`Removed ${key}, which was for the old server. If the new one needs it, run: loa config set ${key} -`);
  }
}

/** Another setting may still be bad, which is no fault of the change that was just saved. */
function warnIfOverruled(root: string, key: KeyName): undefined {
  try {
    const origin = loadSettings(root).origins[key];
    if (origin && origin !== userSettingsPath() && origin !== "default") warn(`Here, ${origin} overrides it.`);
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    warn(error.message);
  }
}
