/** What every tab of a task has: the header, what waits, and the composer. */

import type { Child } from "hono/jsx";
import { headline } from "../../src/task/describe.ts";
import { reasonOf } from "../../src/task/report.ts";
import { unanswered } from "../../src/task/state.ts";
import { Dock } from "../composer.tsx";
import { BackToTasks, ConnectionLost, Leftovers, type Screen } from "../frame.tsx";
import { link } from "../links.ts";
import { ActionButton, current, TextWithCode } from "../parts.tsx";
import { figure } from "../words/figures.ts";
import { Caveats, Faults } from "./caveats.tsx";
import { outputLink } from "./criteria.tsx";
import { Held } from "./held.tsx";
import { PageLink } from "./page-link.tsx";
import { isSuspended, linkIn, lookOf, type ShownTask } from "./shown.ts";
import { StatusLine } from "./status.tsx";
import { Waiting } from "./waiting.tsx";

const TABS = {
  session: "Conversation",
  plan: "Plan",
  report: "Report",
  context: "Context",
  memory: "Memory",
  log: "Log",
};
export type Tab = keyof typeof TABS;

interface Parts {
  shown: ShownTask;
  tab: Tab;
  /** The card that asks for trust, if that is wanted. */
  trust?: Child;
  /** The rules that the task offers to keep. */
  offers: Child;
  canRedo: boolean;
  /** Whether the session is read-only now. */
  readOnly: boolean;
  content: Child;
}

export function taskScreen({ shown, tab, trust, offers, canRedo, readOnly, content }: Parts): Screen {
  const { task, state, frozen } = shown;
  const { label, shape } = lookOf(state, task.audit);
  const asked = unanswered(task);
  // What a person would change in one proposal is still theirs to say about the next.
  const feedbackDraft = asked[0]?.question.kind === "plan" ? `proposal ${task.id}` : undefined;
  const main = (
    <>
      <header id="top" class="top">
        <BackToTasks />
        <h1 id="title" title={task.request.slice(0, 2000)}>
          {headline(task.request)}
        </h1>
        <div id="controls" class="buttons">
          {!frozen && <Controls shown={shown} canRedo={canRedo} />}
          {!shown.isLive && !shown.replay && (
            <a id="export" class="button" href={linkIn(shown, "export")} download="">
              Export
            </a>
          )}
        </div>
        <ConnectionLost />
        <StatusLine shown={shown} />
        <nav id="tabs" class="tabs" aria-label="Task">
          {Object.entries(TABS).map(([page, name]) => (
            <a href={linkIn(shown, page)} aria-current={current(page === tab, "page")}>
              {name}
            </a>
          ))}
        </nav>
      </header>
      <div id="body" class="body" tabindex={-1}>
        <Replay shown={shown} tab={tab} />
        {/* A conversation is read downwards, so what is newest stands below it. */}
        {tab === "session" && content}
        <div id="card" data-draft={feedbackDraft}>
          {asked.length > 0 && !(frozen && trust) ? <Waiting shown={shown} /> : trust}
        </div>
        <Leftovers />
        {tab !== "log" && <Faults faults={shown.verification?.faults} />}
        <Notices shown={shown} />
        {tab !== "session" && content}
      </div>
      {!frozen && (
        <Dock shown={shown} readOnly={readOnly}>
          {offers}
        </Dock>
      )}
    </>
  );
  const waits = Boolean(trust) || (asked.length > 0 && !frozen);
  return { title: `${label} · ${headline(task.request, 60)}`, shape, place: task.id, waits, main };
}

/** Each has an id, so that an update replaces a control, and never turns the one under the pointer into another. */
function Controls({ shown, canRedo }: { shown: ShownTask; canRedo: boolean }) {
  const { task, state, isLive, files } = shown;
  const stop = (
    <ActionButton id="stop" to={linkIn(shown, "halt", { how: "stop" })}>
      Stop
    </ActionButton>
  );
  if (isLive) {
    return (
      <>
        {state !== "queued" && !task.halt && (
          <ActionButton id="pause" to={linkIn(shown, "halt", { how: "pause" })}>
            Pause
          </ActionButton>
        )}
        {stop}
      </>
    );
  }
  const again = { not_done: "Keep trying", undone: "Run again", queued: "Start" }[state as string] ?? "Resume";
  return (
    <>
      {state !== "done" && (
        <ActionButton
          id="resume"
          to={linkIn(shown, "resume")}
          kind={state === "undone" || state === "waiting" ? undefined : "primary"}
        >
          {again}
        </ActionButton>
      )}
      {isSuspended(shown) && stop}
      {canRedo && (
        <a id="to-redo" class="button" href={linkIn(shown, "redo")}>
          Redo…
        </a>
      )}
      {(files > 0 || (state !== "undone" && task.changeSets.some(({ folders }) => folders?.length))) && (
        <a id="to-undo" class="button" href={linkIn(shown, "undo")}>
          Undo…
        </a>
      )}
    </>
  );
}

function Replay({ shown: { task, replay }, tab }: { shown: ShownTask; tab: Tab }) {
  if (!replay) return null;
  const { at, last, event } = replay;
  const to = (at?: number) => link(tab, { task: task.id, at });
  return (
    <div id="replay" class="notice">
      <strong>
        Replay at event {figure(at)} of {figure(last)}
      </strong>
      <span class="quiet">
        <TextWithCode text={headline(event)} />
      </span>
      <span class="actions">
        <PageLink href={at > 1 && to(at - 1)}>Previous event</PageLink>
        <PageLink href={at < last && to(at + 1)}>Next event</PageLink>
        <a href={to()}>Back to now</a>
      </span>
    </div>
  );
}

function Notices({ shown }: { shown: ShownTask }) {
  const { task, state, isLive, frozen } = shown;
  const jobs = [...task.jobs].filter(([, { status }]) => isLive && status === "running");
  const notes = [
    state === "stopped" && reasonOf(task),
    state === "interrupted" && "The process that ran this task is gone. Resume goes on from the record.",
    state === "queued" && isLive && "This task starts when the project is free.",
    ...task.warnings.slice(-2),
  ];
  return (
    <div id="notices" class="stack">
      {state === "error" && (
        <p class="fault">
          <TextWithCode text={task.reason ?? ""} />
        </p>
      )}
      <Caveats texts={shown.caveats} />
      {notes.map((text) => text && <p class="notice">{text}</p>)}
      <Held shown={shown} />
      {jobs.map(([job, { command, output }]) => (
        <div class="notice">
          <span class="quiet">In the background</span>
          <code>{headline(command)}</code>
          <span class="actions">
            {outputLink(shown)(output)}
            {!frozen && (
              <ActionButton id={`stop-${job}`} to={linkIn(shown, "stop-job", { job })}>
                Stop {job}
              </ActionButton>
            )}
          </span>
        </div>
      ))}
    </div>
  );
}
