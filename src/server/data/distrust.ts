import { join } from "node:path";
import type { Distrust } from "../../../views/settings.tsx";
import { readSmallFile } from "../../config/files.ts";
import { KEYS, type Key } from "../../config/keys.ts";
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
    const isSecret = (KEYS as Record<string, Key>)[name.replaceAll("-", "_")]?.secret;
    return [name, isSecret ? "(hidden)" : values.flatMap((value) => JSON.stringify(value) ?? []).join(", ")];
  });
  return { store, settings, digest: sha256(content) };
}
