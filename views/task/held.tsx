/** What becomes of a person's words while nothing runs: they wait for Resume, or go with another try. */
import { unanswered } from "../../src/task/state.ts";
import { openQuestion } from "../../src/task/waiting.ts";
import { isSuspended, linkIn, type ShownTask } from "./shown.ts";

/** Whether only Resume sets the task going again. An answer is enough for one that waits or was interrupted. */
export const isHalted = ({ state }: ShownTask): boolean =>
  state === "stopped" || state === "paused" || state === "error";

/** What a message to the task will do. Undefined once the task has ended, when a message starts a new one. */
export function messageHint(shown: ShownTask): string | undefined {
  if (!shown.isLive && !isSuspended(shown) && !isHalted(shown)) return undefined;
  if (openQuestion(shown.task)) return "Answer the question.";
  return `Steer this task. Loa reads it ${shown.isLive || shown.state === "waiting" ? "before its next turn" : "once you resume"}.`;
}

export function Held({ shown }: { shown: ShownTask }) {
  const { state, isLive, frozen } = shown;
  if (isLive || frozen) return null;
  if (state === "not_done") return <Hint shown={shown} />;
  const note = heldNote(shown);
  return note ? (
    <p class="notice" role="status">
      {note}
    </p>
  ) : null;
}

function heldNote(shown: ShownTask): string | undefined {
  const { task, state } = shown;
  if (task.holdsAnswer) return "Your answer is saved, and waits for Resume.";
  if (state === "waiting") return unanswered(task).length > 0 ? undefined : "No question is open. Resume goes on.";
  const isUnread = task.userMessages.length > task.messagesSent;
  return isUnread && (isHalted(shown) || isSuspended(shown))
    ? "Your message is saved, and waits for Resume."
    : undefined;
}

const Hint = ({ shown }: { shown: ShownTask }) => (
  <form id="hint" class="buttons" method="post" action={linkIn(shown, "resume")}>
    <input
      name="hint"
      placeholder="What Loa should know for another try"
      aria-label="Hint"
      autocomplete="off"
      required
    />
    <button type="submit">Try again with this hint</button>
  </form>
);
