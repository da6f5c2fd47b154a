import { readSmallFile, userSettingsPath, writePrivateFile } from "../../config/files.ts";
import { isRecord, parseJson } from "../../config/kinds.ts";
import { didYouMean } from "../../config/nearest.ts";
import { flagOf, KEY_NAMES, type KeyName, loadSettings, saveUserSettings } from "../../config/settings.ts";
import { UserError } from "../../config/user-error.ts";
import { decode } from "../../workspace/text.ts";
import { defineCommand, EXIT, type Invocation } from "../command.ts";
import { readInput } from "../open.ts";
import { shownValue } from "../shown-setting.ts";
import { print, printJson, warn } from "../terminal/output.ts";

export const command = defineCommand({
  usage: "config [get KEY | set KEY VALUE | unset KEY]",
  maxArgs: 3,
  flags: { json: { description: "Print the values and their origins as JSON" } },
  help: `set and unset change your own file. Secrets are never shown.

Examples:
  loa config                         each setting, its value and where that comes from
  loa config get model
  loa config set base_url localhost:8080
  loa config set api_key - < key.txt
  loa config unset temperature`,
  async run(invocation) {
    const { settings, origins, flags } = invocation;
    const [verb, name, value] = invocation.args;
    if (verb === undefined) return list(invocation, flags.json);
    const words = invocation.args.length;
    if (verb === "set" && words === 3) {
      return save(invocation, keyNamed(name), value === "-" ? decode(await readInput()) : value);
    }
    if (verb === "unset" && words === 2) return save(invocation, keyNamed(name), undefined);
    if (verb !== "get" || words !== 2) throw new UserError(`The form is: loa ${command.usage}`);
    const key = keyNamed(name);
    const shown = shownValue(settings, key);
    if (flags.json) printJson({ value: shown ?? null, origin: origins[key] ?? null });
    else if (shown !== undefined) print(typeof shown === "string" ? shown : JSON.stringify(shown));
    return shown === undefined ? EXIT.notDone : EXIT.done;
  },
});

function keyNamed(name = ""): KeyName {
  const key = KEY_NAMES.find((key) => flagOf(key) === flagOf(name));
  if (key) return key;
  throw new UserError(`"${name}" is not a setting.${didYouMean(name, KEY_NAMES)} \`loa config\` lists them.`);
}

function list({ settings, origins }: Invocation, json = false): undefined {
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

function save({ root }: Invocation, key: KeyName, value: string | undefined): undefined {
  const path = userSettingsPath();
  const old = readSmallFile(path) ?? "";
  saveUserSettings({ [key]: value });
  const plain = parseJson(old);
  if (old.trim() && (!isRecord(plain) || "$schema" in plain)) {
    writePrivateFile(`${path}.bak`, old);
    warn(`Comments and $schema are not kept. The file as it was is ${path}.bak.`);
  }
  const origin = loadSettings(root).origins[key];
  if (origin && origin !== path && origin !== "default") warn(`Here, ${origin} overrides it.`);
  return print(`${value?.trim() ? "Set" : "Removed"} ${key} in ${path}.`);
}
