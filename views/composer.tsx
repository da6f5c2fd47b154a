/** Where a person types: a new task, a follow-up, or a message to a running task. */
import type { Child } from "hono/jsx";
import { headline } from "../src/task/describe.ts";
import { openQuestion } from "../src/task/waiting.ts";
import { Icon } from "./icons.tsx";
import { link } from "./links.ts";
import { Field } from "./parts.tsx";
import { isHalted, messageHint } from "./task/held.tsx";
import { linkIn, type ShownTask } from "./task/shown.ts";

export const MAX_UPLOAD_MIB = 64;

interface Props {
  to: string;
  /** The name under which the browser keeps what is typed. */
  draft: string;
  hint: string;
  steers?: boolean;
  /** The id of the question that a message answers if it is begun now. */
  question?: string;
  /** Where the text goes if the person would rather start a new task with it. */
  instead?: string;
  roomy?: boolean;
  readOnly?: boolean;
}

const Composer = ({ to, draft, hint, steers, question = "", instead, roomy, readOnly }: Props) => (
  <form
    id="composer"
    class={roomy ? "composer roomy" : "composer"}
    method="post"
    action={to}
    enctype="multipart/form-data"
    data-draft={draft}
    data-most-mib={MAX_UPLOAD_MIB}
  >
    <div id="attached" class="attached" />
    <textarea id="message" name="text" rows={1} placeholder={hint} aria-label={hint} autofocus={roomy} />
    <input type="hidden" name="was:text" value={question} />
    <div id="paths" class="popup paths" />
    <div id="options" class="options">
      {!steers && <TaskOptions readOnly={readOnly} />}
      <label id="attach" class="choice">
        <input type="file" name="files" multiple class="unseen" />
        Attach
      </label>
      <button type="submit" class={roomy ? "primary" : undefined}>
        {steers ? "Send" : "Start"}
      </button>
      {instead && (
        <button type="submit" formaction={instead}>
          Start as a new task
        </button>
      )}
    </div>
  </form>
);

const TaskOptions = ({ readOnly }: { readOnly?: boolean }) => (
  <>
    <label class="choice select">
      <select name="mode" aria-label="Mode">
        <option value="auto">Auto</option>
        <option value="fast">Fast</option>
        <option value="planned">Planned</option>
      </select>
      <Icon shape="down" />
    </label>
    <details>
      <summary class="plain">
        <span>Checks</span>
        <Icon shape="down" />
      </summary>
      <div class="popup">
        <Field label="Checks" hint="One command a line. One that fails now and passes afterwards proves the task done.">
          <textarea name="checks" class="mono" rows={2} placeholder="npm test" spellcheck={false} />
        </Field>
      </div>
    </details>
    <label class="choice">
      <input type="checkbox" name="read_only" checked={readOnly} />
      Read-only
    </label>
  </>
);

/** It stays on the screen wherever the page is scrolled to, and so do its `children`. */
export function Dock({ shown, readOnly, children }: { shown: ShownTask; readOnly: boolean; children: Child }) {
  const { task } = shown;
  const hint = messageHint(shown);
  const steers = hint !== undefined;
  return (
    <div id="dock" class="dock">
      {children}
      {task.userMessages.slice(task.messagesSent).map((text) => (
        <p class="cut-off">
          <span class="quiet">Queued</span> {headline(text)}
        </p>
      ))}
      <Composer
        to={steers ? linkIn(shown, "steer") : link("start", { follows: task.id })}
        draft={`session ${task.session}`}
        hint={hint ?? "Follow up in this session. @ names a file."}
        instead={isHalted(shown) ? link("start", { follows: task.id }) : undefined}
        steers={steers}
        question={openQuestion(task)?.id}
        readOnly={readOnly}
      />
    </div>
  );
}

/** `after` is the task that a new one would wait for. */
export const NewTaskForm = ({ after }: { after?: string }) => (
  <div id="welcome" class="welcome">
    <Composer to="start" draft="new" hint="Say what Loa should do. @ names a file." roomy />
    {after && (
      <p class="notice">
        <span>
          This will be queued: <a href={link("./", { task: after })}>task {after}</a> has the project now.
        </span>
      </p>
    )}
    <dl class="modes">
      <dt>Auto</dt>
      <dd>Starts at once, and makes a plan if the work outgrows one step.</dd>
      <dt>Fast</dt>
      <dd>One step, with no plan.</dd>
      <dt>Planned</dt>
      <dd>Reads first, then proposes criteria and steps for you to approve.</dd>
      <dt>Checks</dt>
      <dd>Commands that Loa runs itself. With none, a second look by the model judges the work.</dd>
    </dl>
  </div>
);
