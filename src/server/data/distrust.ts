import { join } from "node:path";
import type { Distrust } from "../../../views/settings.tsx";
import { readSmallFile } from "../../config/files.ts";
import { flagOf, KEY_NAMES, KEYS, type Key } from "../../config/keys.ts";
import { parseJson } from "../../config/kinds.ts";
import { PROJECT_FILE } from "../../config/trust.ts";
import { sha256 } from "../../journal/journal.ts";
import type { Desk } from "../desk.ts";

export const projectFileOf = (root: string): string => readSmallFile(join(root, PROJECT_FILE)) ?? "";

/** What the project has brought that is not trusted yet, if anything. */
export function distrustOf(desk: Desk): Distrust | undefined {
  if (!desk.project.readonly && desk.loaded.untrusted.length === 0) return undefined;
  // The card and its digest must be of one content, so the settings are read again, between two equal readings.
  const content = projectFileOf(desk.root);
  desk.reload();
  const { untrusted } = desk.loaded;
  const store = desk.project.readonly;
  if (content !== projectFileOf(desk.root) || (!store && untrusted.length === 0)) return undefined;
  const given = Object(untrusted.length > 0 && Bun.JSONC.parse(content));
  const settings = untrusted.map((name): [string, string] => {
    const values = [given[name], given.permissions?.[name.replace("permissions.", "")]];
    return [name, values.flatMap((value) => (value === undefined ? [] : shown(name, value))).join(", ")];
  });
  return { store, settings, digest: sha256(content) };
}

/** What an MCP server would run is the very thing to read before trusting it, so only its credentials are hidden. */
function shown(name: string, value: unknown): string {
  const known = KEY_NAMES.find((one) => flagOf(one) === flagOf(name));
  const key: Key | undefined = known && KEYS[known];
  if (key?.secret && known !== "mcpServers") return "(hidden)";
  if (known !== "mcpServers") return JSON.stringify(value);
  const namesIn = (secrets: unknown) => secrets && Object.keys(Object(secrets));
  const servers = Object.entries(Object(typeof value === "string" ? parseJson(value) : value)).map(([id, server]) => {
    const { env, headers, ...rest } = Object(server);
    return [id, { ...rest, env: namesIn(env), headers: namesIn(headers) }];
  });
  return JSON.stringify(Object.fromEntries(servers));
}
