import { join } from "node:path";
import type { Distrust } from "../../../views/settings.tsx";
import { untrustedLines } from "../../../views/words/settings.ts";
import { readSmallFile } from "../../config/files.ts";
import { MCP_FILE, PROJECT_FILE } from "../../config/trust.ts";
import { sha256 } from "../../journal/journal.ts";
import type { ServerState } from "../server-state.ts";

/** Stands for every file that trust would cover, as it is now. */
export const trustDigest = (root: string): string =>
  sha256(JSON.stringify([PROJECT_FILE, MCP_FILE].map((file) => readSmallFile(join(root, file)))));

/** What the project has brought that is not trusted yet, if anything. */
export function distrustOf(serverState: ServerState): Distrust | undefined {
  if (!serverState.project.readonly && serverState.loaded.untrusted.length === 0) return undefined;
  // The card and its digest must be of one content, so the settings are read again, between two equal readings.
  const digest = trustDigest(serverState.root);
  serverState.reload();
  const content = readSmallFile(join(serverState.root, PROJECT_FILE));
  const { untrusted } = serverState.loaded;
  const store = serverState.project.readonly;
  if (digest !== trustDigest(serverState.root) || (!store && untrusted.length === 0)) return undefined;
  return { store, ignored: untrustedLines(untrusted, content), digest };
}
