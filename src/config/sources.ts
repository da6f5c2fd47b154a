/** Reads the places where settings are given. A key goes only to the server that is named in the same place. */

import { dirname, join } from "node:path";
import { messageOf, UserError } from "../base/user-error.ts";
import { readSettingsFile, userSettingsPath } from "./files.ts";
import { ALIASES, flagOf, KEY_NAMES, KEYS, type KeyName, keyNamed, variableOf } from "./keys.ts";
import { isRecord } from "./kinds.ts";
import { mcpServers } from "./mcp-servers.ts";
import { MCP_FILE, PROJECT_FILE, settingsAreTrusted } from "./trust.ts";

/** One value as it was given, before validation. */
export interface GivenSetting {
  name: string;
  value: unknown;
  origin: string;
  /** What a relative path in the value starts from. */
  folder: string;
  untrusted?: boolean;
}

export const isBlank = (value: unknown) => value == null || (typeof value === "string" && value.trim() === "");

/** The entries of all layers, weakest first. */
export function givenSettings(root: string, flags: Record<string, string>, warnings: string[]): GivenSetting[] {
  const layers = [userFile(), mcpFile(root, warnings), projectFile(root), variables(), flagEntries(flags)];
  return withoutStrayCredentials(layers, warnings);
}

export function userFile(): GivenSetting[] {
  const path = userSettingsPath();
  return settingsIn(parseFile(readSettingsFile(path) ?? "", path), path, dirname(path));
}

function projectFile(root: string): GivenSetting[] {
  const content = readSettingsFile(join(root, PROJECT_FILE));
  if (content === undefined) return [];
  const untrusted = !settingsAreTrusted(root, content);
  return settingsIn(parseFile(content, PROJECT_FILE), PROJECT_FILE, root).map((entry) => ({ ...entry, untrusted }));
}

/** Other agents read this file too, so an entry that Loa cannot use gives a warning and not an error. */
function mcpFile(root: string, warnings: string[]): GivenSetting[] {
  try {
    const content = readSettingsFile(join(root, MCP_FILE));
    if (content === undefined) return [];
    const file = parseFile(content, MCP_FILE);
    const listed = Object.keys(file).length > 0 ? file.mcpServers : {};
    if (!isRecord(listed)) throw new UserError(`${MCP_FILE} must name its servers in an object called "mcpServers".`);
    const value = {};
    for (const [name, given] of Object.entries(listed)) {
      const server = mcpServers.read({ [name]: given });
      if (server) Object.assign(value, server);
      else warnings.push(`${MCP_FILE}: ${shown(name)} is left out. mcpServers must be ${mcpServers.expects}.`);
    }
    const untrusted = !settingsAreTrusted(root, content, MCP_FILE);
    return Object.keys(value).length > 0
      ? [{ name: "mcpServers", value, origin: MCP_FILE, folder: root, untrusted }]
      : [];
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    warnings.push(`${error.message} Its servers are not used.`);
    return [];
  }
}

const variables = (): GivenSetting[] =>
  [...ALIASES.keys(), ...KEY_NAMES].map((name) => {
    const origin = variableOf(name);
    return { name, value: process.env[origin], origin, folder: "." };
  });

const flagEntries = (flags: Record<string, string>): GivenSetting[] =>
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
export function settingsIn(object: Record<string, unknown>, origin: string, folder: string): GivenSetting[] {
  const { permissions = {}, $schema, ...rest } = object;
  if (permissions !== null && !isRecord(permissions)) {
    throw new UserError(`${origin}: permissions must be an object, such as {"mode": "ask_all"}.`);
  }
  const nested = Object.entries(permissions ?? {}).map(([name, value]) => [`permissions.${name}`, value] as const);
  return [...Object.entries(rest), ...nested]
    .map(([name, value]) => ({ name, value, origin, folder }))
    .sort((a, b) => Number(ALIASES.has(b.name)) - Number(ALIASES.has(a.name)));
}

export const withoutPassword = (text: string) => text.replace(/:[^:/@]*@/, ":…@");

/** A name or a value as a message quotes it: short, and without a URL's password. */
export const shown = (value: unknown) => withoutPassword(JSON.stringify(value)).slice(0, 80);

export const CREDENTIALS: KeyName[] = ["api_key", "headers"];

/** The scheme, host and port of an address as a person gave it. */
export const originOf = (address: unknown): string | undefined =>
  URL.parse(KEYS.base_url.kind.read(address) ?? "")?.origin;

const isGiven = ({ value, untrusted }: GivenSetting) => !untrusted && !isBlank(value) && !Bun.deepEquals({}, value);

/** What the strongest of `entries` gives for a key. */
export const valueIn = (entries: GivenSetting[], key: KeyName): unknown =>
  entries.findLast((entry) => isGiven(entry) && keyNamed(entry.name) === key)?.value;

export const serverIn = (entries: GivenSetting[]): string | undefined => originOf(valueIn(entries, "base_url"));

/** Leaves out the credentials of each layer whose `base_url` a stronger layer has replaced with another server. */
function withoutStrayCredentials(layers: GivenSetting[][], warnings: string[]): GivenSetting[] {
  const all = layers.flat();
  const inUse = serverIn(all);
  const stray = new Map<GivenSetting, string>();
  for (const layer of layers) {
    const server = serverIn(layer);
    if (!server || server === inUse) continue;
    for (const entry of layer) {
      if (isGiven(entry) && CREDENTIALS.some((key) => keyNamed(entry.name) === key)) stray.set(entry, server);
    }
  }
  const kept = all.filter((entry) => !stray.has(entry));
  for (const [{ name, origin }, server] of stray) {
    const key = keyNamed(name);
    if (inUse && key && valueIn(kept, key) === undefined) {
      warnings.push(`${origin}: ${name} is for ${server}, so ${inUse} does not get it.`);
    }
  }
  return kept;
}
