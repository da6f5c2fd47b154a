/** What the screens outside a task share. */
import type { Child } from "hono/jsx";
import { Plain, type Screen } from "../../../views/frame.tsx";
import { Fault } from "../../../views/refusals.tsx";
import { TrustCard } from "../../../views/settings.tsx";
import { UserError } from "../../base/user-error.ts";
import { distrustOf } from "../data/distrust.ts";
import type { ServerState } from "../server-state.ts";

export const plainScreen = (title: string, content: Child, card?: Child): Screen => ({
  title,
  waits: Boolean(card),
  main: (
    <Plain title={title} card={card}>
      {content}
    </Plain>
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
    if (error instanceof UserError) return <Fault message={error.message} />;
    throw error;
  }
}
