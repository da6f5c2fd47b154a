/** Memory, as a tab of a task and as a screen of its own, and the actions that change it. */
import type { Screen } from "../../../views/frame.tsx";
import { link } from "../../../views/links.ts";
import { type Memo, MemoryList } from "../../../views/memory.tsx";
import { type ShownTask, stepName } from "../../../views/task/shown.ts";
import { isSecretPath } from "../../config/secrets.ts";
import { fileDiffs } from "../../engine/changes/file-diffs.ts";
import type { Project } from "../../engine/project.ts";
import { rewordMemo } from "../../engine/session.ts";
import type { FileDiff } from "../../files/diff.ts";
import type { Change } from "../../files/types.ts";
import { readText } from "../../memory/files.ts";
import type { Frame, Frames } from "../../memory/frames/frames.ts";
import { headline } from "../../task/describe.ts";
import { editableMemos, sessionOf } from "../../task/memos.ts";
import { statusOf, wordsOf } from "../../task/report.ts";
import type { Task } from "../../task/state.ts";
import type { Action, Actions, Form } from "../form.ts";
import { numberIn, type UrlQuery } from "../query.ts";
import { indexLine } from "../rail.ts";
import type { ServerState } from "../server-state.ts";
import { plainScreen, trustCard } from "./plain.tsx";
import { inTab } from "./task.tsx";

const ENTRIES_A_PAGE = 50;
const DIFFS_SHOWN = 10;

export function memoryScreen(serverState: ServerState, query: UrlQuery): Screen {
  if (query.task !== undefined) return inTab("memory", memoryList)(serverState, query);
  const list = memoryList(serverState, undefined, query);
  return { ...plainScreen("Project memory", list, trustCard(serverState)), place: "memory" };
}

function memoryList(serverState: ServerState, shown: ShownTask | undefined, query: UrlQuery) {
  if (shown) serverState.log(shown.task.id).syncSession();
  const page = numberIn(query.page) || 1;
  const words = (query.find ?? "").toLowerCase().split(/\s+/);
  const { old = [], fresh = [] } = Object.groupBy(serverState.frames, ({ stale }) => (stale ? "old" : "fresh"));
  const found = [...old, ...(shown ? memosOf(shown.task) : []), ...fresh].filter((entry) => {
    const text = `${entry.text} ${"id" in entry ? `${entry.path ?? ""} ${entry.symbol ?? ""}` : entry.origin}`;
    return words.every((word) => text.toLowerCase().includes(word));
  });
  const entries = found.slice((page - 1) * ENTRIES_A_PAGE, page * ENTRIES_A_PAGE);
  const stale = entries.filter((entry): entry is Frame => "id" in entry && entry.stale).slice(0, DIFFS_SHOWN);
  const diffs = changesSince(serverState.project, stale);
  return (
    <MemoryList
      here={{ task: query.task, at: shown?.replay?.at, find: query.find, page: page > 1 ? page : undefined }}
      entries={entries.map((entry) => ("id" in entry ? { ...entry, since: diffs.get(entry.id) } : entry))}
      total={found.length}
      more={found.length - page * ENTRIES_A_PAGE}
      editing={query.edit}
      index={indexLine(serverState)}
      frozen={shown?.frozen ?? serverState.project.readonly}
    />
  );
}

export const memoId = (text: string): string => `m${Bun.hash(text).toString(36)}`;

function memosOf(task: Task): Memo[] {
  const editable = new Set(editableMemos(task));
  const memo = (scope: Memo["scope"], origin: string, text = "", isEditable = editable.has(text)): Memo[] =>
    text ? [{ scope, origin, text, key: isEditable ? memoId(text) : undefined }] : [];
  const working = [...task.steps.values()].flatMap((step) => {
    const name = task.planned ? headline(stepName(task, step), 60) : "this task";
    const isOutcome = !task.planned && statusOf(task) === "done";
    return [
      ...step.facts.flatMap((fact) => memo("Working", `A fact from ${name}`, fact)),
      ...(step.parent || isOutcome ? [] : memo("Working", `The result of ${name}`, step.result?.summary, false)),
      ...memo("Working", `Breadcrumbs of ${name}`, step.attempts.at(-1)?.crumbs, false),
    ];
  });
  const instructions = statusOf(task) === "done" ? [] : wordsOf(task);
  const session = sessionOf(task)
    .toReversed()
    .flatMap(({ task: id, request, status, summary, words }) => [
      ...words.flatMap((text) => memo("Session", `You said, in task ${id}`, text)),
      ...memo("Session", `Task ${id}, ${status.replace("_", " ")}: ${headline(request, 60)}`, summary),
    ]);
  const said = instructions.flatMap((text) => memo("Session", "You said", text));
  // An edit reaches every copy of a text, so one is listed.
  const all = [...working, ...said, ...session];
  return [...Map.groupBy(all, (entry) => entry.key ?? entry).values()].flatMap((copies) => copies.slice(0, 1));
}

/** A frame keeps only its anchor's hash, so the old text is known only where Loa has changed the file since. */
function changesSince(project: Project, frames: Frame[]): Map<string, FileDiff> {
  const diffs = new Map<string, FileDiff>();
  if (frames.length === 0) return diffs;
  const effects = ["editing", "command_ended", "reverting", "redoing"]
    .flatMap((type) => project.journal.ofType<{ changes: Change[] }>(type))
    .sort((a, b) => a.time - b.time);
  for (const { id, path = "", time } of frames) {
    const change = effects
      .flatMap((effect) => (effect.time > time ? effect.changes : []))
      .find((one) => one.path === path);
    const [first] = fileDiffs(project, change && !isSecretPath(path) ? [change] : []);
    if (first) diffs.set(id, { ...first, after: readText(project.root, path) ?? null });
  }
  return diffs;
}

/** An action that changes project memory, and then shows the list again. */
const onFrames =
  (change: (frames: Frames, id: string, form: Form) => unknown): Action =>
  async (serverState, { id = "", ...here }, form) => {
    await change(serverState.project.memory.frames, id, form);
    return link("memory", here);
  };

export const MEMORY_ACTIONS: Actions = {
  remember: onFrames((frames, _, form) => {
    const [path, symbol] = [form.text("path") || undefined, form.text("symbol") || undefined];
    return frames.add({ text: form.text("text"), source: "person", path, symbol });
  }),
  "edit-frame": onFrames((frames, id, form) => frames.edit(id, form.text("text"))),
  "confirm-frame": onFrames((frames, id) => frames.confirm(id)),
  "forget-frame": onFrames((frames, id) => frames.forget(id)),

  /** A form with no text makes the task forget the memo. */
  "edit-memo"(serverState, { id, ...here }, form) {
    const log = serverState.log(here.task);
    log.syncSession();
    rewordMemo(
      serverState.project,
      log,
      editableMemos(log.task).find((text) => memoId(text) === id) ?? "",
      form.text("text"),
    );
    return link("memory", here);
  },
};
