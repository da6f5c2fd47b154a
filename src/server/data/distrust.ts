import { join } from "node:path";
import type { Distrust } from "../../../views/settings.tsx";
import { readSmallFile } from "../../config/files.ts";
import { flagOf, KEY_NAMES, KEYS, type Key } from "../../config/keys.ts";
import { MCP_FILE, PROJECT_FILE } from "../../config/trust.ts";
import { sha256 } from "../../journal/journal.ts";
import type { Desk } from "../desk.ts";

/** Stands for every file that trust would cover, as it is now. */
export const trustDigest = (root: string): string =>
  sha256(JSON.stringify([PROJECT_FILE, MCP_FILE].map((file) => readSmallFile(join(root, file)))));

/** What the project has brought that is not trusted yet, if anything. */
export function distrustOf(desk: Desk): Distrust | undefined {
  if (!desk.project.readonly && desk.loaded.untrusted.length === 0) return undefined;
  // The card and its digest must be of one content, so the settings are read again, between two equal readings.
  const digest = trustDigest(desk.root);
  desk.reload();
  const content = readSmallFile(join(desk.root, PROJECT_FILE))?.trim() || "{}";
  const { untrusted } = desk.loaded;
  const store = desk.project.readonly;
  if (digest !== trustDigest(desk.root) || (!store && untrusted.length === 0)) return undefined;
  const given = Object(Bun.JSONC.parse(content));
  return { store, ignored: untrusted.map((name) => lineFor(name, given)), digest };
}

/** What is no key of the file describes an MCP server, with its credentials left out. */
function lineFor(name: string, given: Record<string, unknown>): string {
  const nested = Object(given.permissions)[name.replace("permissions.", "")];
  const values = [given[name], nested].filter((value) => value !== undefined);
  if (values.length === 0) return name;
  const known = KEY_NAMES.find((one) => flagOf(one) === flagOf(name));
  const key: Key | undefined = known && KEYS[known];
  return `${name}: ${key?.secret ? "(hidden)" : values.map((value) => JSON.stringify(value)).join(", ")}`;
}
