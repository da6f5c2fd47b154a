import { join } from "node:path";
import type { Distrust } from "../../../views/settings.tsx";
import { untrustedLines } from "../../../views/words/settings.ts";
import { readSmallFile } from "../../config/files.ts";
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
  const content = readSmallFile(join(desk.root, PROJECT_FILE));
  const { untrusted } = desk.loaded;
  const store = desk.project.readonly;
  if (digest !== trustDigest(desk.root) || (!store && untrusted.length === 0)) return undefined;
  return { store, ignored: untrustedLines(untrusted, content), digest };
}
