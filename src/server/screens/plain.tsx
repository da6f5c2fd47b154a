/** What the screens outside a task share. */
import type { Child } from "hono/jsx";
import { Plain, type Screen } from "../../../views/frame.tsx";
import { Fault } from "../../../views/refusals.tsx";
import { TrustCard } from "../../../views/settings.tsx";
import { UserError } from "../../config/user-error.ts";
import { distrustOf } from "../data/distrust.ts";
import type { Desk } from "../desk.ts";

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
export function trustCard(desk: Desk, { always = false } = {}): Child {
  try {
    const distrust = distrustOf(desk);
    return (
      distrust && (always || distrust.store || distrust.digest !== desk.trustPutOff) && <TrustCard {...distrust} />
    );
  } catch (error) {
    // A settings file that is being edited must not hide a task, or its Stop.
    if (error instanceof UserError) return <Fault message={error.message} />;
    throw error;
  }
}
