/** Working, session and project memory in one list. */

import type { FileDiff } from "../src/files/diff.ts";
import type { Frame } from "../src/memory/frames/frames.ts";
import { Diff } from "./code/diff.tsx";
import { type LinkParams, link } from "./links.ts";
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
  entries: (Memo | (Frame & { since?: FileDiff }))[];
  total: number;
  more: number;
  editing?: string;
  index: string;
  frozen: boolean;
}

const MEMO_CHARS = 1000;
const SOURCES = { person: "by you", model: "by the model", narration: "narrated" };

export function MemoryList(props: MemoryProps) {
  const { here, entries, total, more, index, frozen } = props;
  return (
    <section id="memory" class="stack alone-step">
      <form id="find" class="buttons" action="memory">
        {here.task && <input type="hidden" name="task" value={here.task} />}
        {here.at && <input type="hidden" name="at" value={here.at} />}
        <input type="search" name="find" value={here.find} placeholder="Search memory" aria-label="Search memory" />
        <button type="submit">Search</button>
      </form>
      <div>
        <Heading id="memory-head" title={here.find ? `${figure(total)} found` : `${figure(total)} remembered`}>
          <small>{index}</small>
        </Heading>
        <div id="memos" class="rows">
          {total === 0 && (
            <Empty>
              {here.find
                ? "Nothing matches."
                : "Nothing yet. Loa keeps what it learns about this project here, and gives it to the tasks that need it."}
            </Empty>
          )}
          {entries.map((entry) =>
            "id" in entry ? <FrameRow {...props} frame={entry} /> : <MemoRow {...props} memo={entry} />,
          )}
        </div>
        {more > 0 && <a href={link("memory", { ...here, page: (here.page ?? 1) + 1 })}>{figure(more)} more</a>}
      </div>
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
        </form>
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

function FrameRow({ frame, here, editing, frozen }: MemoryProps & { frame: Frame & { since?: FileDiff } }) {
  const { id, text, source, time, path, symbol, stale, since } = frame;
  const to = (page: string, params: LinkParams = { id }) => link(page, { ...here, ...params });
  return (
    <div id={`frame-${Bun.hash(id)}`} class="memo">
      <span class="quiet">Project</span>
      {editing === id && !frozen ? (
        <Editor text={text} to={to("edit-frame")} back={to("memory", {})} />
      ) : (
        <>
          <p>
            <TextWithCode text={text} />
          </p>
          <span class="actions">
            {!frozen && stale && <ActionButton to={to("confirm-frame")}>Still true</ActionButton>}
            {!frozen && <a href={to("memory", { edit: id })}>Edit</a>}
            {!frozen && <ActionButton to={to("forget-frame")}>Forget</ActionButton>}
          </span>
        </>
      )}
      <small>
        {stale && <strong class="plain-text">Stale: its anchor has changed · </strong>}
        {path ? <code>{symbol ? `${path} ${symbol}` : path}</code> : "the whole project"} · {SOURCES[source]} ·{" "}
        <Time at={time} as="full" />
      </small>
      {since && (
        <Pane title={<code>{since.path}</code>} aside="changes since it was written">
          <Diff diff={since} most={30} />
        </Pane>
      )}
    </div>
  );
}
