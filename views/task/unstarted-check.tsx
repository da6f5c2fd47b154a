/** The card's content for a check that the shell could not start: what it printed, and a field to correct it in. */
import { checkAsWritten } from "../../src/engine/baselines/baseline.ts";
import type { CommandResult } from "../../src/task/events.ts";
import type { Task } from "../../src/task/state.ts";
import { Field, visible } from "../parts.tsx";
import type { ShownTask } from "./shown.ts";

const baselineOf = (task: Task, command: string): CommandResult | undefined =>
  task.baselines.get(command) ??
  task.steps.values().find((step) => step.baseline && checkAsWritten(task, step) === command)?.baseline;

/** `to` gives the address of an answer. A refusal's text takes the place of the check. */
export function UnstartedCheck(props: { shown: ShownTask; command: string; to(choice: string): string }) {
  const { shown, command, to } = props;
  const { digest, exit } = baselineOf(shown.task, command) ?? {};
  return (
    <>
      <code class="command">{visible(command)}</code>
      <section class="pre detail" aria-label="What the shell said" tabindex={0}>
        {visible(digest || `Exit status ${exit}`)}
      </section>
      {!shown.frozen && (
        <form class="stack tight" method="post" action={to("no")}>
          <Field label="The right command" hint="It takes the place of that check for this task.">
            <textarea name="text" class="mono" rows={1} spellcheck={false} required>
              {command}
            </textarea>
          </Field>
          <div class="buttons">
            <button type="submit" class="primary">
              Use this check
            </button>
            <button type="submit" formaction={to("decide")} formnovalidate>
              Keep the old one
            </button>
            <small>Keep it if you have now installed what it lacked, or if the task is to provide that.</small>
          </div>
        </form>
      )}
    </>
  );
}
