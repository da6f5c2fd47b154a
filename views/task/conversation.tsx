/** The Conversation tab: what the person and Loa said and changed, task by task, and what that adds up to. */
import type { Child } from "hono/jsx";
import { count } from "../../src/task/describe.ts";
import { attachmentsAndReports, isAnswer } from "../../src/task/report.ts";
import { Diff, type DiffProps } from "../code/diff.tsx";
import { Citing, Markdown } from "../code/markdown.tsx";
import { Icon } from "../icons.tsx";
import { type LinkParams, link } from "../links.ts";
import { ActionButton, ChangedLines, FileLink, type LineCount, Pane, TextWithCode, Time } from "../parts.tsx";
import { figure } from "../words/figures.ts";
import { Faults } from "./caveats.tsx";
import { claimOf } from "./criteria.tsx";
import { hasEnded, linkIn, lookOf, type ShownTask } from "./shown.ts";
import { Writing } from "./writing.tsx";

const MAX_MESSAGE_CHARS = 20_000;

type ChangedFile = { path: string; lines?: LineCount };

export interface Remark {
  time: number;
  by: "person" | "loa";
  text: string;
}

/** One task of the session. */
export interface Exchange {
  shown: ShownTask;
  /** What was altered in its record. */
  faults: string[];
  /** Why it did not get done. */
  reason?: string;
  remarks: Remark[];
  /** The first of the files that it changed, and the one whose diff is unfolded. */
  files: ChangedFile[];
  diff?: DiffProps;
}

/** The session's net change. */
interface Total {
  files: number;
  lines?: LineCount;
  canRedo: boolean;
  /** Undefined if git cannot tell, or was not asked. */
  isCommitted?: boolean;
}

interface Props {
  latest: ShownTask;
  exchanges: Exchange[];
  chosen: string;
  /** How many tasks come before those shown, and the one to go back to. */
  earlier?: { count: number; task?: string };
  total: Total;
}

export const Conversation = ({ latest, exchanges, chosen, earlier, total }: Props) => (
  <>
    <div id="conversation" class="conversation alone-step">
      {earlier && <a href={link("session", { task: earlier.task })}>{count(earlier.count, "earlier task")}</a>}
      {exchanges.map((exchange) => (
        <Citing.Provider value={exchange.shown}>
          <ExchangeView {...exchange} isChosen={exchange.shown.task.id === chosen} />
        </Citing.Provider>
      ))}
    </div>
    {(total.files > 0 || total.canRedo) && (
      <TotalView latest={latest} total={total}>
        {total.files > 0 && <a href={linkIn(latest, "session-diff")}>Net diff</a>}
      </TotalView>
    )}
  </>
);

function ExchangeView({ isChosen, ...exchange }: Exchange & { isChosen: boolean }) {
  const { shown, remarks } = exchange;
  const { task } = shown;
  const artifacts = (byModel: boolean) =>
    attachmentsAndReports(task)
      .filter((name) => Boolean(task.artifacts.get(name)?.step) === byModel)
      .map((name) => <a href={linkIn(shown, "report", { artifact: name })}>{name}</a>);
  return (
    <article
      id={`exchange-${task.id}`}
      class="stack"
      aria-label={`Task ${task.id}`}
      data-chosen={isChosen || undefined}
    >
      <FromPerson text={task.request} time={task.startedAt}>
        {task.readOnly && <span>Read-only</span>}
        {artifacts(false)}
      </FromPerson>
      {remarks.map(({ by, text, time }) =>
        by === "person" ? <FromPerson text={text} time={time} /> : <Markdown text={text} />,
      )}
      <FromLoa {...exchange}>{artifacts(true)}</FromLoa>
    </article>
  );
}

const FromPerson = ({ text, time, children }: { text: string; time: number; children?: Child }) => (
  <div class="from-person">
    <small class="byline">
      <span>
        You · <Time at={time} as="clock" />
      </span>
      {children}
    </small>
    <p class="text">
      <TextWithCode text={text.slice(0, MAX_MESSAGE_CHARS).toWellFormed()} />
      {text.length > MAX_MESSAGE_CHARS && "…"}
    </p>
  </div>
);

function FromLoa({ shown, faults, reason, files, diff, children }: Exchange & { children: Child }) {
  const { task, state, doing } = shown;
  const { label, shape } = lookOf(state, task.audit);
  const claim = claimOf(task);
  const to = (params: LinkParams) => linkIn(shown, "session", params);
  return (
    <div id={`reply-${task.id}`} class="stack tight from-loa">
      <small class="byline">
        <span>Loa</span>
        {!isAnswer(task) && (
          <span class="plain-text">
            <Icon shape={shape} /> {label}
          </span>
        )}
        <a href={linkIn(shown, hasEnded(shown) && !isAnswer(task) ? "report" : "plan")}>Task {task.id} in detail</a>
        {children}
      </small>
      <Faults faults={faults} />
      {claim && <Markdown text={claim} />}
      {reason && (
        <p class="text bad">
          <TextWithCode text={reason} />
        </p>
      )}
      {doing[0] && (
        <div id="writing">
          <Writing {...doing[0]} />
        </div>
      )}
      {files.length > 0 && (
        <div class="file-list">
          {files.map(({ path, lines }) => (
            <FileLink
              path={path}
              href={to({ file: path === diff?.diff.path ? undefined : path })}
              isChosen={path === diff?.diff.path}
            >
              <ChangedLines lines={lines} />
            </FileLink>
          ))}
          {shown.files > files.length && (
            <a class="item quiet" href={linkIn(shown, "report")}>
              {figure(shown.files - files.length)} more
            </a>
          )}
        </div>
      )}
      {diff && <DiffPane diff={diff} to={to} />}
    </div>
  );
}

const DiffPane = ({ diff, to }: { diff: DiffProps; to(params: LinkParams): string }) => (
  <Pane id="chosen" title={<code>{diff.diff.path}</code>}>
    <Diff {...diff} linkTo={(params) => to({ file: diff.diff.path, ...params })} />
  </Pane>
);

function TotalView({ latest, total, children }: { latest: ShownTask; total: Total; children: Child }) {
  const { files, lines, canRedo, isCommitted } = total;
  const mayAct = !latest.frozen && !latest.isLive;
  return (
    <div id="session-total" class="notice alone-step">
      <span>
        <strong>This session</strong> {files > 0 ? count(files, "file") : "is undone"}{" "}
        {files > 0 && <ChangedLines lines={lines} />}
      </span>
      {isCommitted && <span class="quiet">Nothing is left to commit</span>}
      {isCommitted === false && (
        <span class="quiet">
          To commit: <code class="plain-text selects-whole">loa commit --session {latest.task.id}</code>
        </span>
      )}
      <span class="actions">
        {children}
        {mayAct && files > 0 && <a href={linkIn(latest, "undo-session")}>Undo session…</a>}
        {mayAct && canRedo && <ActionButton to={linkIn(latest, "redo-session")}>Redo session</ActionButton>}
      </span>
    </div>
  );
}

export function SessionDiff(
  props: Pick<Props, "latest" | "total"> & Pick<Exchange, "files" | "diff"> & { first: number },
) {
  const { latest, total, files, first, diff } = props;
  const to = (params: LinkParams) => linkIn(latest, "session-diff", { first: first || undefined, ...params });
  const next = first + files.length;
  return (
    <>
      <TotalView latest={latest} total={total}>
        <a href={linkIn(latest, "session")}>Back to the conversation</a>
      </TotalView>
      <div id="session-diff" class="split files">
        <div class="file-list">
          {files.map(({ path, lines }) => (
            <FileLink path={path} href={to({ file: path })} isChosen={path === diff?.diff.path}>
              <ChangedLines lines={lines} />
            </FileLink>
          ))}
          {next < total.files && (
            <a class="item quiet" href={to({ first: next })}>
              {figure(total.files - next)} more
            </a>
          )}
        </div>
        {diff && <DiffPane diff={diff} to={to} />}
      </div>
    </>
  );
}
