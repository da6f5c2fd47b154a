/** Settings in layers, weakest first: defaults, the user's file, the project's file, variables, flags. */
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { readSmallFile, userSettingsPath } from "./files.ts";
import { flagOf, KEY_NAMES, KEYS, type Key, type KeyName, type Settings, variableOf } from "./keys.ts";
import { isRecord } from "./kinds.ts";
import { describeMcpServer, type McpServer, mcpServers, readMcpServer } from "./mcp-servers.ts";
import { didYouMean } from "./nearest.ts";
import { MCP_FILE, PROJECT_FILE, settingsAreTrusted } from "./trust.ts";
import { messageOf, UserError } from "./user-error.ts";

export { userSettingsPath } from "./files.ts";
export { flagOf, KEY_NAMES, KEYS, type Key, type KeyName, type Settings, variableOf } from "./keys.ts";

export interface LoadedSettings {
  settings: Settings;
  /** For each key that has a value: "default", a file, a variable or a flag. */
  origins: Record<string, string>;
  warnings: string[];
  /** What was ignored for want of trust: keys of `.loa.json`, and each MCP server with what it would run. */
  untrusted: string[];
}

/** One value as it was given, before validation. */
interface Entry {
  name: string;
  value: unknown;
  origin: string;
  /** What a relative path in the value starts from. */
  folder: string;
  untrusted?: boolean;
}

export const ALIASES = new Map<string, KeyName>([["ollama_url", "base_url"]]);
export const keyNamed = (name: string): KeyName | undefined =>
  ALIASES.get(name) ?? KEY_NAMES.find((key) => flagOf(key) === flagOf(name));
const isBlank = (value: unknown) => value == null || (typeof value === "string" && value.trim() === "");

/** `flags` is keyed by setting, as in `loadSettings(".", { base_url: "localhost:8080" })`. */
export function loadSettings(root: string, flags: Record<string, string> = {}): LoadedSettings {
  const warnings: string[] = [];
  const files = [...userFile(), ...mcpFile(root, warnings), ...projectFile(root)];
  return overDefaults([...files, ...variables(), ...flagEntries(flags)], warnings);
}

export const defaultSettings = (): LoadedSettings => overDefaults([], []);

function overDefaults(entries: Entry[], warnings: string[]): LoadedSettings {
  const values: Record<string, unknown> = {};
  const origins: Record<string, string> = {};
  const ignored: Entry[] = [];

  for (const entry of [...defaults(), ...entries]) {
    const name = keyNamed(entry.name);
    if (!name) {
      warnings.push(`${entry.origin}: ${unknownKey(entry.name)}`);
    } else if (isBlank(entry.value)) {
      // Files and shells leave a value empty to mean "not set".
    } else if (entry.untrusted && needsTrust(KEYS[name], entry.value)) {
      ignored.push(entry);
    } else {
      const value = validated(name, entry);
      // A project's servers join the user's own.
      values[name] = name === "mcpServers" ? Object.assign({}, values[name], value) : value;
      origins[name] = entry.origin;
    }
  }
  for (const [file, left] of Map.groupBy(ignored, ({ origin }) => origin)) {
    const names = left.map(({ name }) => name).join(", ");
    warnings.push(`${file} is not trusted, so Loa ignores its ${names}. Read the file, then run \`loa trust\`.`);
  }
  return { settings: nest(values) as Settings, origins, warnings, untrusted: ignored.flatMap(toBeTrusted) };
}

/** The value of `mcpServers` is never shown, yet nobody should trust a command unseen. */
function toBeTrusted({ name, value }: Entry): string[] {
  const servers = keyNamed(name) === "mcpServers" && mcpServers.read(value);
  return servers ? Object.entries(servers).map((server) => describeMcpServer(...server)) : [name];
}

/** The values as they would be saved. An empty one becomes undefined, and a bad one throws. */
export function checkedValues(values: Record<string, unknown>): [KeyName, unknown][] {
  return entriesOf(values, "Not saved", process.cwd()).map((entry) => {
    const name = keyNamed(entry.name);
    if (!name) throw new UserError(`Not saved: ${unknownKey(entry.name)}`);
    return [name, isBlank(entry.value) ? undefined : validated(name, entry)];
  });
}

const unknownKey = (name: string) => `${shown(name)} is not a setting.${didYouMean(name, KEY_NAMES)}`;
const needsTrust = (key: Key, value: unknown) => key.needsTrust && !key.harmless?.includes(value);
const shown = (value: unknown) =>
  JSON.stringify(value)
    .replace(/:[^:/@]*@/, ":…@")
    .slice(0, 80);

function validated(name: KeyName, entry: Entry): unknown {
  const key: Key = KEYS[name];
  const value = key.kind.read(entry.value);
  if (value === undefined) {
    const given = key.secret ? "" : `, not ${shown(entry.value)}`;
    throw new UserError(`${entry.origin}: ${entry.name} must be ${key.kind.expects}${given}.`);
  }
  return name === "ca_file" ? resolve(entry.folder, String(value).replace(/^~(?=\/)/, homedir())) : value;
}

function defaults(): Entry[] {
  const keys: [string, Key][] = Object.entries(KEYS);
  return keys.map(([name, key]) => ({ name, value: key.default, origin: "default", folder: "." }));
}

function userFile(): Entry[] {
  const path = userSettingsPath();
  return entriesOf(parseFile(readSmallFile(path) ?? "", path), path, dirname(path));
}

function projectFile(root: string): Entry[] {
  const content = readSmallFile(join(root, PROJECT_FILE));
  if (content === undefined) return [];
  const untrusted = !settingsAreTrusted(root, content);
  return entriesOf(parseFile(content, PROJECT_FILE), PROJECT_FILE, root).map((entry) => ({ ...entry, untrusted }));
}

/** This file is other agents' too, so what Loa cannot use in it is a warning, and does not stop it. */
function mcpFile(root: string, warnings: string[]): Entry[] {
  try {
    const content = readSmallFile(join(root, MCP_FILE));
    if (content === undefined) return [];
    const servers: [string, McpServer][] = [];
    const file = parseFile(content, MCP_FILE);
    const listed = Object.keys(file).length > 0 ? file.mcpServers : {};
    if (!isRecord(listed)) throw new UserError(`${MCP_FILE} must name its servers in an object called "mcpServers".`);
    for (const [name, given] of Object.entries(listed)) {
      const server = readMcpServer(name, given);
      if (server) servers.push([name, server]);
      else warnings.push(`${MCP_FILE}: ${shown(name)} is left out. mcpServers must be ${mcpServers.expects}.`);
    }
    const [value, untrusted] = [Object.fromEntries(servers), !settingsAreTrusted(root, content, MCP_FILE)];
    return servers.length > 0 ? [{ name: "mcpServers", value, origin: MCP_FILE, folder: root, untrusted }] : [];
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    warnings.push(`${error.message} Its servers are not used.`);
    return [];
  }
}

const variables = (): Entry[] =>
  [...ALIASES.keys(), ...KEY_NAMES].map((name) => {
    const origin = variableOf(name);
    return { name, value: process.env[origin], origin, folder: "." };
  });

const flagEntries = (flags: Record<string, string>): Entry[] =>
  Object.entries(flags).map(([name, value]) => ({ name, value, origin: `--${flagOf(name)}`, folder: "." }));

function parseFile(content: string, origin: string): Record<string, unknown> {
  let parsed: unknown;
  try {
    parsed = content.trim() === "" ? {} : Bun.JSONC.parse(content);
  } catch (error) {
    // The parser quotes what it found, which may be a secret, so only a setting's name is passed on.
    const near = KEY_NAMES.find((name) => messageOf(error).includes(`"${name}"`));
    const problem = messageOf(error)
      .replace("JSONC Parse error: ", "")
      .replace(/ but found .*/s, "");
    throw new UserError(
      `${origin} is not valid JSON (${problem}${near ? ` before "${near}"` : ""}). Look for a missing quote, comma or bracket.`,
    );
  }
  if (isRecord(parsed)) return parsed;
  throw new UserError(`${origin} must hold one JSON object, such as {"model": "qwen3"}.`);
}

/** Aliases come first, so that the proper name wins where a file has both. */
function entriesOf(object: Record<string, unknown>, origin: string, folder: string): Entry[] {
  const { permissions = {}, $schema, ...rest } = object;
  if (permissions !== null && !isRecord(permissions)) {
    throw new UserError(`${origin}: permissions must be an object, such as {"mode": "ask_all"}.`);
  }
  const nested = Object.entries(permissions ?? {}).map(([name, value]) => [`permissions.${name}`, value] as const);
  return [...Object.entries(rest), ...nested]
    .map(([name, value]) => ({ name, value, origin, folder }))
    .sort((a, b) => Number(ALIASES.has(b.name)) - Number(ALIASES.has(a.name)));
}

function nest(flat: Record<string, unknown>): Record<string, unknown> {
  const top: Record<string, unknown> = {};
  const permissions: Record<string, unknown> = {};
  for (const [name, value] of Object.entries(flat)) {
    if (name.startsWith("permissions.")) permissions[name.slice("permissions.".length)] = value;
    else top[name] = value;
  }
  return Object.keys(permissions).length > 0 ? { ...top, permissions } : top;
}
