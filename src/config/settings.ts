/** Checks each value that was given, and lays the stronger over the weaker. */
import { homedir } from "node:os";
import { resolve } from "node:path";
import { didYouMean } from "../base/nearest.ts";
import { UserError } from "../base/user-error.ts";
import { KEY_NAMES, KEYS, type Key, type KeyName, keyNamed, type Settings } from "./keys.ts";
import { describeMcpServer, mcpServers } from "./mcp-servers.ts";
import { type GivenSetting, givenSettings, isBlank, settingsIn, shown } from "./sources.ts";

export { userSettingsPath } from "./files.ts";
export * from "./keys.ts";

export interface LoadedSettings {
  settings: Settings;
  /** For each key that has a value: "default", a file, a variable or a flag. */
  origins: Record<string, string>;
  warnings: string[];
  /** Those of the warnings that ask for trust. */
  trustWarnings: string[];
  /** What was ignored for want of trust: keys of `.loa.json`, and each MCP server with what it would run. */
  untrusted: string[];
}

/** `flags` is keyed by setting, as in `loadSettings(".", { base_url: "localhost:8080" })`. */
export function loadSettings(root: string, flags: Record<string, string> = {}): LoadedSettings {
  const warnings: string[] = [];
  return overDefaults(givenSettings(root, flags, warnings), warnings);
}

/** A value that Loa cannot use, as it was given. */
export type BadSetting = GivenSetting & { fault: string };

/** As `loadSettings`, but a bad value is left out and reported by its key, so that a form can offer to mend it. */
export function inspectSettings(root: string, flags: Record<string, string>) {
  const warnings: string[] = [];
  const bad = new Map<KeyName, BadSetting>();
  return { ...overDefaults(givenSettings(root, flags, warnings), warnings, bad), bad };
}

export const defaultSettings = (): LoadedSettings => overDefaults([], []);

function overDefaults(entries: GivenSetting[], warnings: string[], bad?: Map<KeyName, BadSetting>): LoadedSettings {
  const values: Record<string, unknown> = {};
  const origins: Record<string, string> = {};
  const ignored: GivenSetting[] = [];

  const defaults = Object.entries<Key>(KEYS).map(
    ([name, key]): GivenSetting => ({ name, value: key.default, origin: "default", folder: "." }),
  );
  for (const entry of [...defaults, ...entries]) {
    const name = keyNamed(entry.name);
    if (!name) {
      warnings.push(`${entry.origin}: ${unknownKey(entry.name)}`);
    } else if (isBlank(entry.value)) {
      // Files and shells leave a value empty to mean "not set".
    } else if (entry.untrusted && needsTrust(KEYS[name], entry.value)) {
      ignored.push(entry);
    } else if (bad && KEYS[name].kind.read(entry.value) === undefined) {
      bad.set(name, { ...entry, fault: faultOf(name, entry) });
    } else {
      const value = validated(name, entry);
      // A project's servers join the user's own.
      values[name] = name === "mcpServers" ? Object.assign({}, values[name], value) : value;
      origins[name] = entry.origin;
    }
  }
  const trustWarnings: string[] = [];
  for (const [file, left] of Map.groupBy(ignored, ({ origin }) => origin)) {
    const names = left.map(({ name }) => name).join(", ");
    trustWarnings.push(`${file} is not trusted, so Loa ignores its ${names}. Read the file, then run \`loa trust\`.`);
  }
  const { "permissions.mode": mode, "permissions.ask_for": ask_for, ...top } = values;
  const settings = { ...top, permissions: { mode, ask_for } } as Settings;
  warnings.push(...trustWarnings);
  return { settings, origins, warnings, trustWarnings, untrusted: ignored.flatMap(toBeTrusted) };
}

/** The value of `mcpServers` is never shown, yet nobody should trust a command unseen. */
function toBeTrusted({ name, value }: GivenSetting): string[] {
  const servers = keyNamed(name) === "mcpServers" && mcpServers.read(value);
  return servers ? Object.entries(servers).map((server) => describeMcpServer(...server)) : [name];
}

/** The values as they would be saved. An empty one becomes undefined, and a bad one throws. */
export function checkedValues(values: Record<string, unknown>): [KeyName, unknown][] {
  return settingsIn(values, "Not saved", process.cwd()).map((entry) => {
    const name = keyNamed(entry.name);
    if (!name) throw new UserError(`Not saved: ${unknownKey(entry.name)}`);
    return [name, isBlank(entry.value) ? undefined : validated(name, entry)];
  });
}

const unknownKey = (name: string) => `${shown(name)} is not a setting.${didYouMean(name, KEY_NAMES)}`;
const needsTrust = (key: Key, value: unknown) => key.needsTrust && !key.harmless?.includes(value);

function faultOf(name: KeyName, entry: GivenSetting): string {
  const key: Key = KEYS[name];
  const given = key.secret ? "" : `, not ${shown(entry.value)}`;
  return `${entry.origin}: ${entry.name} must be ${key.kind.expects}${given}.`;
}

function validated(name: KeyName, entry: GivenSetting): unknown {
  const value = KEYS[name].kind.read(entry.value);
  if (value === undefined) throw new UserError(faultOf(name, entry));
  return name === "ca_file" ? resolve(entry.folder, String(value).replace(/^~(?=\/)/, homedir())) : value;
}
