/** Working, session and project memory in one list, and what a search finds there, in past work and in the code. */

import type { Child } from "hono/jsx";
import type { FileDiff } from "../src/files/diff.ts";
import type { Fact } from "../src/memory/frames/facts.ts";
import type { Frame } from "../src/memory/frames/frames.ts";
import type { Entry } from "../src/memory/past/entries.ts";
import type { SearchResult } from "../src/memory/search/results.ts";
import { Diff } from "./code/diff.tsx";
import { FoundCode } from "./found-code.tsx";
import { link } from "./links.ts";
import { ActionButton, Empty, Field, Heading, Pane, TextWithCode, Time } from "./parts.tsx";
import { figure } from "./words/figures.ts";

/** A text of working or session memory. */
export interface Memo {
  scope: "Working" | "Session";
  text: string;
  origin: string;
  /** Names it, if it can be edited. */
  key?: string;
}

interface MemoryProps {
  /** What every address here keeps: the task, the replay and the search. */
  here: { task?: string; at?: number; find?: string; page?: number };
  /** This page's entries, and how many follow. */
  entries: (Memo | Entry | (Frame & { since?: FileDiff }))[];
  total: number;
  more: number;
  code?: SearchResult;
  /** The latest of past work. */
  latest: Entry[];
  forgotten: (Frame | Entry)[];
  /** A fact that was just added, and those that are like it. */
  alike?: { added: Fact; others: Fact[] };
  children?: Child;
  editing?: string;
  index: string;
  frozen: boolean;
}

const MEMO_CHARS = 1000;
const SOURCES = { person: "by you", model: "by the model", narration: "narrated", rule: "kept by you" };
const KINDS = { said: "You said", found: "Found", changed: "Changed", failed: "Failed" };

export function MemoryList(props: MemoryProps) {
  const { here, entries, total, more, code, latest, index, frozen } = props;
  const hasCode = Boolean(code?.files.length || code?.map);
  return (
    <section id="memory" class="stack alone-step">
      <form id="find" class="buttons" action="memory">
        {here.task && <input type="hidden" name="task" value={here.task} />}
        {here.at && <input type="hidden" name="at" value={here.at} />}
        <input
          type="search"
          name="find"
          value={here.find}
          placeholder="Search code, facts and past work"
          aria-label="Search memory"
        />
        <button type="submit">Search</button>
      </form>
      <Alike {...props} />
      {!here.find && props.children}
      <div hidden={total === 0 && hasCode}>
        <Heading
          id="memory-head"
          title={here.find ? `${figure(total)} found in memory` : `${figure(total)} remembered`}
        >
          <small>{index}</small>
        </Heading>
        <div id="memos" class="rows">
          {total === 0 && !hasCode && (
            <Empty>
              {here.find
                ? "Nothing matches."
                : "Nothing yet. Loa keeps what it learns about this project here, and gives it to the tasks that need it."}
            </Empty>
          )}
          {entries.map((entry) =>
            "stale" in entry ? (
              <FrameRow {...props} frame={entry} />
            ) : "kind" in entry ? (
              <PastRow {...props} entry={entry} />
            ) : (
              <MemoRow {...props} memo={entry} />
            ),
          )}
        </div>
        {more > 0 && <a href={link("memory", { ...here, page: (here.page ?? 1) + 1 })}>{figure(more)} more</a>}
      </div>
      {code && <FoundCode result={code} />}
      <Forgotten {...props} />
      {!frozen && (
        <form id="remember" class="stack" method="post" action={link("remember", here)}>
          <Field label="Add a fact about this project">
            <textarea name="text" rows={2} required placeholder="Money is kept in cents, never in floats." />
          </Field>
          <div class="buttons">
            <input name="path" class="mono" placeholder="File or folder (optional)" aria-label="File or folder" />
            <input name="symbol" class="mono" placeholder="Symbol (optional)" aria-label="Symbol" />
            <button type="submit">Remember</button>
          </div>
          <label class="choice">
            <input type="checkbox" name="rule" />
            It is a standing rule, which every task gets
          </label>
        </form>
      )}
      {latest.length > 0 && (
        <div id="past">
          <Heading title="Latest past work" note="Search finds the rest" />
          <div class="rows">
            {latest.map((entry) => (
              <PastRow {...props} entry={entry} />
            ))}
          </div>
        </div>
      )}
    </section>
  );
}

const Editor = ({ text, to, back }: { text: string; to: string; back: string }) => (
  <form class="stack tight" method="post" action={to}>
    <textarea name="text" aria-label="The fact" required autofocus>
      {text}
    </textarea>
    <div class="buttons">
      <button type="submit" class="primary">
        Save
      </button>
      <a class="button" href={back}>
        Cancel
      </a>
    </div>
  </form>
);

function MemoRow({ memo: { scope, text, origin, key }, here, editing, frozen }: MemoryProps & { memo: Memo }) {
  const shown = text.slice(0, MEMO_CHARS).toWellFormed();
  const edit = link("edit-memo", { ...here, id: key });
  return (
    <div id={key && `memo-${key}`} class="memo">
      <span class="quiet">{scope}</span>
      {key && editing === key && !frozen ? (
        <Editor text={text} to={edit} back={link("memory", here)} />
      ) : (
        <>
          <p class="text">
            <TextWithCode text={shown} />
          </p>
          <span class="actions">
            {!frozen && (
              <form class="action" method="post" action={link("remember", here)}>
                <button type="submit" name="text" value={shown}>
                  Keep for the project
                </button>
              </form>
            )}
            {!frozen && key && <a href={link("memory", { ...here, edit: key })}>Edit</a>}
            {!frozen && key && <ActionButton to={edit}>Forget</ActionButton>}
          </span>
        </>
      )}
      <small>{origin}</small>
    </div>
  );
}

/** A text that has an id: as a form while it is edited, and else with its actions. `children` are further actions. */
function Editable({ id, text, here, editing, frozen, children }: MemoryProps & { id: string; text: string }) {
  const to = (page: string) => link(page, { ...here, id });
  if (editing === id && !frozen) return <Editor text={text} to={to("edit-frame")} back={link("memory", here)} />;
  return (
    <>
      <p>
        <TextWithCode text={text} />
      </p>
      <span class="actions">
        {!frozen && (
          <>
            {children}
            <a href={link("memory", { ...here, edit: id })}>Edit</a>
            <ActionButton to={to("forget-frame")}>Forget</ActionButton>
          </>
        )}
      </span>
    </>
  );
}

function PastRow({ entry, ...props }: MemoryProps & { entry: Entry }) {
  const { id, kind, text, task, time, files, report, isInProject, status } = entry;
  return (
    <div id={`past-${Bun.hash(id)}`} class="memo">
      <span class="quiet">{KINDS[kind]}</span>
      <Editable {...props} id={id} text={text}>
        {kind === "said" && (
          <form class="action" method="post" action={link("remember", props.here)}>
            <input type="hidden" name="rule" value="on" />
            <button type="submit" name="text" value={text}>
              Make it a rule
            </button>
          </form>
        )}
      </Editable>
      <small>
        <a href={link("report", { task, artifact: isInProject ? undefined : report })}>
          {report ? `${report} of task ${task}` : `Task ${task}`}
        </a>
        {status === "undone" && ", undone"} · <Time at={time} as="full" />
        {kind !== "said" && files.length > 0 && ` · ${files.join(", ")}`}
      </small>
    </div>
  );
}

/** Both facts stay until the person says that one replaces the other. */
function Alike({ alike, here }: MemoryProps) {
  if (!alike?.others.length) return null;
  return (
    <div id="chosen" class="card">
      <p>
        <strong>{alike.added.text}</strong> is kept beside what follows. Does it replace any of that?
      </p>
      {alike.others.map(({ id, text }) => (
        <form
          id={`alike-${Bun.hash(id)}`}
          class="card-row"
          method="post"
          action={link("replace-frame", { ...here, id })}
        >
          <span>{text}</span>
          <button type="submit" name="by" value={alike.added.id}>
            Replace this
          </button>
        </form>
      ))}
      <a href={link("memory", here)}>Keep them all</a>
    </div>
  );
}

function Forgotten({ forgotten, here }: MemoryProps) {
  if (forgotten.length === 0) return null;
  return (
    <details id="forgotten">
      <summary class="quiet">{figure(forgotten.length)} forgotten or replaced</summary>
      <div class="rows">
        {forgotten.map((one) => (
          <div id={`forgotten-${Bun.hash(one.id)}`} class="memo">
            <span class="quiet">{"stale" in one && one.replacedBy ? "Replaced" : "Forgotten"}</span>
            <p>{one.text}</p>
            <span class="actions">
              <ActionButton to={link("restore-frame", { ...here, id: one.id })}>Bring back</ActionButton>
            </span>
          </div>
        ))}
      </div>
    </details>
  );
}

function FrameRow({ frame, ...props }: MemoryProps & { frame: Frame & { since?: FileDiff } }) {
  const { id, text, source, time, path, symbol, stale, isGone, since } = frame;
  return (
    <div id={`frame-${Bun.hash(id)}`} class="memo">
      <span class="quiet">{source === "rule" ? "Rule" : "Project"}</span>
      <Editable {...props} id={id} text={text}>
        {stale && <ActionButton to={link("confirm-frame", { ...props.here, id })}>Still true</ActionButton>}
      </Editable>
      <small>
        {stale && (
          <strong class="plain-text">May be out of date: its code {isGone ? "is gone" : "has changed"} · </strong>
        )}
        {path ? <code>{symbol ? `${path} ${symbol}` : path}</code> : "the whole project"}
        {isGone && !stale && " (gone)"} · {SOURCES[source]} · <Time at={time} as="full" />
      </small>
      {since && (
        <Pane title={<code>{since.path}</code>} aside="changes since it was written">
          <Diff diff={since} most={30} />
        </Pane>
      )}
    </div>
  );
}
