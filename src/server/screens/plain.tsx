/** The frame of the screens outside a task, and the card that asks for trust on any screen. */

import { join } from "node:path";
import type { Child } from "hono/jsx";
import { PlainLayout, type Screen } from "../../../views/frame.tsx";
import { FaultMessage } from "../../../views/refusals.tsx";
import { type Distrust, TrustCard } from "../../../views/settings.tsx";
import { untrustedLines } from "../../../views/words/settings.ts";
import { UserError } from "../../base/user-error.ts";
import { readSmallFile } from "../../config/files.ts";
import { MCP_FILE, PROJECT_FILE } from "../../config/trust.ts";
import { sha256 } from "../../journal/journal.ts";
import type { ServerState } from "../server-state.ts";

export const plainScreen = (title: string, content: Child, card?: Child): Screen => ({
  title,
  waits: Boolean(card),
  main: (
    <PlainLayout title={title} card={card}>
      {content}
    </PlainLayout>
  ),
});

/** The card that asks for trust, unless the person has put it off. */
export function trustCard(serverState: ServerState, { always = false } = {}): Child {
  try {
    const distrust = distrustOf(serverState);
    return (
      distrust &&
      (always || distrust.store || distrust.digest !== serverState.trustPutOff) && <TrustCard {...distrust} />
    );
  } catch (error) {
    // A settings file that is being edited must not hide a task, or its Stop.
    if (error instanceof UserError) return <FaultMessage message={error.message} />;
    throw error;
  }
}

/** A hash of the present content of every file that trust would cover. */
export const trustDigest = (root: string): string =>
  sha256(JSON.stringify([PROJECT_FILE, MCP_FILE].map((file) => readSmallFile(join(root, file)))));

/** What the project has brought that is not trusted yet, if anything. */
function distrustOf(serverState: ServerState): Distrust | undefined {
  if (!serverState.project.readonly && serverState.loaded.untrusted.length === 0) return undefined;
  // The card must show the very content that its digest covers, so the digest is taken before and after loading it.
  const digest = trustDigest(serverState.root);
  serverState.reload();
  const content = readSmallFile(join(serverState.root, PROJECT_FILE));
  const { untrusted } = serverState.loaded;
  const store = serverState.project.readonly;
  if (digest !== trustDigest(serverState.root) || (!store && untrusted.length === 0)) return undefined;
  return { store, ignored: untrustedLines(untrusted, content), digest };
}
