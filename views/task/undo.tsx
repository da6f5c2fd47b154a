/** What an undo or a redo would do, before it does it. */
import type { Child } from "hono/jsx";
import type { Preview } from "../../src/engine/changes/undo.ts";
import type { Change } from "../../src/files/types.ts";
import { count } from "../../src/task/describe.ts";
import { Diff, type DiffProps } from "../code/diff.tsx";
import type { LinkParams } from "../links.ts";
import { ActionButton, Empty, FileLink, Heading, Pane } from "../parts.tsx";
import { figure } from "../words/figures.ts";
import { bareFolders, describeLastCopies } from "../words/undo.ts";
import { linkIn, type ShownTask, stepName } from "./shown.ts";

const LISTED = 100;

interface Props {
  shown: ShownTask;
  kind: "undo" | "redo";
  step?: string;
  /** Whether it is for all tasks of the session. */
  ofSession?: boolean;
  /** The files that the person leaves out. */
  keep: string[];
  preview: Preview;
  diff?: DiffProps;
}

export function UndoPreview({ shown, kind, step, ofSession, keep, preview, diff }: Props) {
  const { changes, folders, merged, conflicts, kept, unrestorable, unsure, beyondReach } = preview;
  const to = (params: LinkParams = {}) =>
    linkIn(shown, ofSession ? "undo-session" : kind, { step, keep: keep.join("\0"), ...params });
  const toggled = (path: string) => (keep.includes(path) ? keep.filter((one) => one !== path) : [...keep, path]);
  const toggle = (path: string) => to({ keep: toggled(path).join("\0") });
  const verb = kind === "undo" ? "Undo" : "Redo";
  const own = shown.task.steps.get(step ?? "");
  const isPossible = conflicts.length === 0 && changes.length + folders.length > 0 && !shown.frozen;
  const bare = bareFolders(preview).map(({ path, after }) => `${after ? "restore" : "remove"} ${path}`);
  const noteOf = ({ path, after }: Change) =>
    merged.includes(path) ? "your later edits stay" : after ? "restored" : "removed";
  const linkOf = ({ path, note }: { path: string; note?: string }) => (
    <FileLink path={path} href={to({ file: path })} isChosen={path === diff?.diff.path}>
      <small>{note}</small>
    </FileLink>
  );
  const isUnsure = new Set(unsure);
  const files = changes.map((change) => ({ path: change.path, note: noteOf(change) }));
  const { doubtful = [], sure = [] } = Object.groupBy(files, ({ path }) => (isUnsure.has(path) ? "doubtful" : "sure"));
  return (
    <section id="undo" class="stack">
      <div class="card-row">
        <Heading
          title={`${verb} ${own ? stepName(shown.task, own) : ofSession ? "this session" : "this task"}`}
          note="a preview: nothing has changed yet"
        />
        <div class="buttons">
          {isPossible && (
            <ActionButton to={to()} kind="primary">
              {verb} {changes.length > 0 ? count(changes.length, "file") : count(bare.length, "folder")}
            </ActionButton>
          )}
          {kind === "undo" && diff && (
            <a class="button" href={toggle(diff.diff.path)}>
              Leave out {diff.diff.path.split("/").at(-1)}
            </a>
          )}
          <a class="button" href={linkIn(shown, ofSession ? "session" : "report")}>
            Cancel
          </a>
        </div>
      </div>
      {conflicts.length > 0 && (
        <p class="fault">
          This is refused: it would lose what was changed since in {count(conflicts.length, "file")}. Take back or move
          those later changes, then try again.
        </p>
      )}
      {changes.length + folders.length + conflicts.length === 0 && <Empty>There is no file to change.</Empty>}
      <div class="split files">
        <div class="file-list">
          <List title="In conflict" items={conflicts} row={kind === "undo" ? (path) => linkOf({ path }) : unlinked} />
          <List
            title="Changed while a command ran: if you saved one yourself, leave it out"
            items={doubtful}
            row={linkOf}
          />
          <List title="Would change" items={sure} row={linkOf} />
          <List
            title="Left out by you"
            items={preview.spared}
            row={(path) => (
              <FileLink path={path} href={toggle(path)} isChosen={false}>
                <small>undo it too</small>
              </FileLink>
            )}
          />
          <List title="Left alone: each may be a last copy" items={describeLastCopies(preview)} row={unlinked} />
          <List title="Left alone: git checked them out" items={preview.checkedOut} row={unlinked} />
          <List title="Empty folders" items={bare} row={unlinked} />
          <List title="Left alone: you may have saved them while a check ran" items={kept} row={unlinked} />
          <List title="Not restored: no checkpoint holds them" items={unrestorable} row={unlinked} />
          <List
            title="Not undone: what these commands did beyond the project's files"
            items={beyondReach}
            row={unlinked}
          />
        </div>
        {diff && (
          <Pane
            title={<code>{diff.diff.path}</code>}
            aside={conflicts.includes(diff.diff.path) ? "changed since Loa left it" : `from now to after the ${kind}`}
          >
            <Diff {...diff} linkTo={(params) => to({ file: diff.diff.path, ...params })} />
          </Pane>
        )}
      </div>
    </section>
  );
}

const unlinked = (text: string) => <p class="item">{text}</p>;

function List<Item>({ title, items, row }: { title: string; items: Item[]; row(item: Item): Child }) {
  if (items.length === 0) return null;
  return (
    <div>
      <h3>{title}</h3>
      {items.slice(0, LISTED).map(row)}
      {items.length > LISTED && <p class="item quiet">{figure(items.length - LISTED)} more</p>}
    </div>
  );
}
