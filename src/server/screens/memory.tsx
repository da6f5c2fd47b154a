/** Memory, as a tab of a task and as a screen of its own, and the actions that change it. */
import type { Screen } from "../../../views/frame.tsx";
import { link } from "../../../views/links.ts";
import { type Memo, MemoryList } from "../../../views/memory.tsx";
import { NarrationNotice } from "../../../views/memory-offers.tsx";
import { type ShownTask, stepName } from "../../../views/task/shown.ts";
import { UserError } from "../../base/user-error.ts";
import { isSecretPath } from "../../config/secrets.ts";
import { fileDiffs } from "../../engine/changes/file-diffs.ts";
import { forgetMemory, inPast, restoreMemory, rewordMemory } from "../../engine/past.ts";
import type { Project } from "../../engine/project.ts";
import { describeFaults, faultsIn } from "../../engine/record/replay.ts";
import { answerOffer, RULE_CHOICES } from "../../engine/rules.ts";
import { rewordMemo } from "../../engine/session.ts";
import type { FileDiff } from "../../files/diff.ts";
import type { Change } from "../../files/types.ts";
import { readText } from "../../memory/files.ts";
import { type Frame, type Frames, unchecked } from "../../memory/frames/frames.ts";
import { framesMatching, holdsEachWord } from "../../memory/frames/recall.ts";
import { similarTo } from "../../memory/frames/similar.ts";
import type { Entry } from "../../memory/past/entries.ts";
import { found } from "../../memory/past/recall.ts";
import { headline } from "../../task/describe.ts";
import { editableMemos, sessionOf } from "../../task/memos.ts";
import { statusOf, wordsOf } from "../../task/report.ts";
import type { Task } from "../../task/state.ts";
import { codeMapOf, prepareMap } from "../code-map.tsx";
import type { Action, Actions, Form } from "../form.ts";
import { memoryWorkOf } from "../memory-work.ts";
import { numberIn, type UrlQuery } from "../query.ts";
import { indexLine } from "../rail.ts";
import { ruleOffers } from "../rule-offers.tsx";
import type { ServerState } from "../server-state.ts";
import { plainScreen, trustCard } from "./plain.tsx";
import { inTab } from "./task.tsx";

const ENTRIES_A_PAGE = 50;
const DIFFS_SHOWN = 10;
const LATEST_SHOWN = 10;

export function memoryScreen(serverState: ServerState, query: UrlQuery): Screen {
  if (query.task !== undefined) return inTab("memory", memoryList)(serverState, query);
  const list = (query.map && codeMapOf(serverState, query)) || memoryList(serverState, undefined, query);
  return { ...plainScreen("Project memory", list, trustCard(serverState)), place: "memory" };
}

/** Does what takes time, before the screen is drawn. */
export async function prepareMemory(serverState: ServerState, query: UrlQuery): Promise<void> {
  const { find = "", at, task } = query;
  await serverState.checkFrames();
  await prepareMap(serverState, query);
  if (serverState.project.readonly || at) return;
  const work = memoryWorkOf(serverState);
  if (find.trim()) await work.search(find);
  else if (!task) await work.findOffer();
}

function memoryList(serverState: ServerState, shown: ShownTask | undefined, query: UrlQuery) {
  const { project } = serverState;
  if (shown) serverState.log(shown.task.id).syncSession();
  const page = numberIn(query.page) || 1;
  const find = query.find?.trim() ? query.find : undefined;
  const frozen = shown?.frozen ?? project.readonly;
  const all = entriesFor(serverState, shown, find);
  const entries = all.slice((page - 1) * ENTRIES_A_PAGE, page * ENTRIES_A_PAGE);
  const stale = entries.filter((entry): entry is Frame => "stale" in entry && entry.stale).slice(0, DIFFS_SHOWN);
  const diffs = changesSince(project, stale);
  const work = memoryWorkOf(serverState);
  const isWhole = !find && !frozen;
  return (
    <MemoryList
      here={{ task: query.task, at: shown?.replay?.at, find, page: page > 1 ? page : undefined }}
      entries={entries.map((entry) => ("stale" in entry ? { ...entry, since: diffs.get(entry.id) } : entry))}
      total={all.length}
      more={all.length - page * ENTRIES_A_PAGE}
      code={find && !frozen ? work.searches.get(find) : undefined}
      latest={isWhole && !shown ? inPast(project, (tables) => tables.latest(LATEST_SHOWN)) : []}
      forgotten={frozen ? [] : forgottenIn(project, find)}
      alike={frozen ? undefined : alikeTo(project.memory.frames, query.added)}
      editing={query.edit}
      index={indexLine(serverState)}
      frozen={frozen}
    >
      {describeFaults(faultsIn(project.journal, "memory")).map((text) => (
        <p class="fault">{text}</p>
      ))}
      {isWhole && !shown && (
        <>
          {ruleOffers(serverState)}
          <NarrationNotice offer={work.offer} narrating={work.narrating} fault={work.fault} />
        </>
      )}
      {codeMapOf(serverState, query)}
    </MemoryList>
  );
}

/** Stale facts come first, since they need a look. A replay has the facts of its moment, which no disk can make stale. */
function entriesFor(serverState: ServerState, shown: ShownTask | undefined, find?: string): (Memo | Frame | Entry)[] {
  const { project } = serverState;
  const then = shown?.replay && project.memory.frames.at(shown.task.updatedAt);
  const frames = then ? [...then.kept.values()].reverse().map(unchecked) : framesNow(serverState);
  const memos = shown ? memosOf(shown.task) : [];
  if (!find) {
    const rankOf = ({ stale, source }: Frame) => (stale ? "old" : source === "rule" ? "rules" : "fresh");
    const { old = [], rules = [], fresh = [] } = Object.groupBy(frames, rankOf);
    return [...old, ...rules, ...memos, ...fresh];
  }
  const matching = memos.filter(({ text, origin }) => holdsEachWord(`${text} ${origin}`, find));
  const isUnlisted = (entry: Entry) => !matching.some(({ text }) => text === entry.text);
  const past = then ? [] : inPast(project, (tables) => found(tables, find, project.root, isUnlisted));
  return [...matching, ...framesMatching(frames, find), ...past];
}

/** The facts as they are now, which a task or a terminal may have changed since they were checked against the disk. */
function framesNow({ project, frames }: ServerState): Frame[] {
  const checked = new Map(frames.map((frame) => [frame.id, frame]));
  return project.memory.frames.facts().map((fact) => {
    const frame = checked.get(fact.id);
    return frame?.text === fact.text ? { ...frame, source: fact.source } : unchecked(fact);
  });
}

function forgottenIn(project: Project, find = ""): (Frame | Entry)[] {
  const all = [...project.memory.frames.forgotten(), ...inPast(project, (tables) => tables.forgotten())];
  return all.filter(({ text }) => holdsEachWord(text, find)).slice(0, ENTRIES_A_PAGE);
}

/** A fact that has just been added, with the others that it may be meant to replace. */
function alikeTo(frames: Frames, id = "") {
  const added = frames.now().kept.get(id);
  return added && { added, others: similarTo(added, frames.facts()) };
}

const memoId = (text: string): string => `m${Bun.hash(text).toString(36)}`;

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
const onMemory =
  (change: (project: Project, id: string, form: Form) => unknown): Action =>
  async (serverState, { id = "", ...here }, form) => {
    await change(serverState.project, id, form);
    return link("memory", here);
  };

export const MEMORY_ACTIONS: Actions = {
  async remember({ project }, here, form) {
    const [path, symbol] = [form.text("path") || undefined, form.text("symbol") || undefined];
    const source = form.has("rule") ? "rule" : "person";
    const added = await project.memory.frames.add({ text: form.text("text"), source, path, symbol });
    return link("memory", { ...here, added });
  },
  "edit-frame": onMemory((project, id, form) => rewordMemory(project, id, form.text("text"))),
  "confirm-frame": onMemory(({ memory }, id) => memory.frames.confirm(id)),
  "forget-frame": onMemory(forgetMemory),
  "restore-frame": onMemory(restoreMemory),
  "replace-frame": onMemory(({ memory }, id, form) => memory.frames.replace(id, form.text("by"))),

  async "answer-offer"({ project }, { id = "", choice }) {
    const known = RULE_CHOICES.find((one) => one === choice);
    if (!known) throw new UserError("That is no answer to the offer. Reload the page.");
    await answerOffer(project, id, known);
  },
  narrate: (serverState) => memoryWorkOf(serverState).startNarration(),
  "stop-narration": (serverState) => memoryWorkOf(serverState).narrating?.stop.abort(),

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
