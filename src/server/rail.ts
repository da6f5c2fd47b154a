/** The side rail: its list of tasks, and the state of the index and the model. */
import { basename } from "node:path";
import type { Rail } from "../../views/frame.tsx";
import { lookOf } from "../../views/task/shown.ts";
import { figure, joined } from "../../views/words/figures.ts";
import type { Project } from "../engine/project.ts";
import type { TaskLog } from "../engine/task-log.ts";
import { listTasks, type TaskRow } from "../engine/tasks.ts";
import { leaseHolder } from "../files/lease.ts";
import { count, headline } from "../task/describe.ts";
import type { TaskEvent, Verdict } from "../task/events.ts";
import { numberIn, type UrlQuery } from "./query.ts";
import type { ServerState } from "./server-state.ts";
import { shownStatus } from "./task-data.ts";

const TASKS_LISTED = 30;
const TITLE_CHARS = 160;
const TOOLTIP_CHARS = 600;
/** Only these events change how a task is listed. */
const STATUS_EVENTS = ["task_started", "run_started", "run_ended", "reverting", "redoing", "retried"];

type ListedTask = TaskRow & { verdicts?: Verdict[] };
let cached: { key: string; rows: ListedTask[] } | undefined;

function listedTasks(project: Project): ListedTask[] {
  const { journal, store } = project;
  const key = JSON.stringify([store, leaseHolder(store), STATUS_EVENTS.map((type) => [...journal.lastSeqs(type)])]);
  if (cached?.key === key) return cached.rows;
  const evaluations = journal.lastSeqs("evaluated");
  const rows = listTasks(project).map((row) => ({
    ...row,
    verdicts: journal.at<TaskEvent & { type: "evaluated" }>(row.id, evaluations.get(row.id) ?? 0)?.verdicts,
  }));
  cached = { key, rows };
  return rows;
}

/** Every task, newest first, as this server knows it. */
export const tasksOf = (serverState: ServerState): ListedTask[] =>
  listedTasks(serverState.project).map((row) => {
    if (row.status === "running") return { ...row, status: shownStatus(serverState.log(row.id).task, row.status) };
    return serverState.queue.find(row.id) ? { ...row, status: "queued" } : row;
  });

/** The task that a follow-up to task `id` would come after. */
export function latestOfSession(serverState: ServerState, id: string): TaskLog {
  const rows = listedTasks(serverState.project);
  const session = rows.find((row) => row.id === id)?.session;
  return serverState.log(rows.find((row) => row.session === session)?.id ?? id);
}

export function railOf(serverState: ServerState, place: string | undefined, query: UrlQuery): Rail {
  const all = tasksOf(serverState);
  const search = query.search?.trim();
  const found = search ? all.filter(matching(search)) : all;
  const most = numberIn(query.most) ?? TASKS_LISTED;
  const rows = found.filter(({ id, status }, index) => index < most || id === place || status === "waiting");
  const sessions = [...Map.groupBy(rows, ({ session }) => session)].map(([session, own]) => ({
    title: own.length > 1 ? headline(all.find(({ id }) => id === session)?.request ?? "", 60) : "",
    time: own[0]?.startedAt ?? 0,
    tasks: own.map(({ id, request, startedAt, status, ...audit }) => {
      const title = headline(request, TITLE_CHARS);
      const more = title === request ? undefined : request.slice(0, TOOLTIP_CHARS).toWellFormed();
      return { id, title, request: more, time: startedAt, ...lookOf(status, audit) };
    }),
  }));
  return {
    project: basename(serverState.root),
    sessions: groupSingleTasks(sessions),
    search,
    more: rows.length < found.length ? most * 4 : undefined,
    stale: serverState.frames.filter(({ stale }) => stale).length,
    index: indexLine(serverState),
    model: modelLine(serverState),
  };
}

/** A task is found if each word is its number, or is anywhere in its request. */
function matching(search: string): (task: ListedTask) => boolean {
  const words = search.toLowerCase().split(/\s+/);
  return ({ id, request }) => words.every((word) => word === id || request.toLowerCase().includes(word));
}

/** Sessions of one task each need no heading of their own: those of one day stand under one. */
function groupSingleTasks(sessions: Rail["sessions"]): Rail["sessions"] {
  const groups: Rail["sessions"] = [];
  const dayOf = (time: number) => new Date(time).toDateString();
  for (const session of sessions) {
    const last = groups.at(-1);
    if (last && !last.title && !session.title && dayOf(last.time) === dayOf(session.time)) {
      last.tasks.push(...session.tasks);
    } else groups.push(session);
  }
  return groups;
}

export function indexLine({ project }: ServerState): string {
  if (project.readonly) return "Not indexed until trusted";
  const { phase, done, total, files, fault } = project.memory.progress();
  if (phase === "words") return `Indexing · ${figure(done)} of ${count(total, "file")}`;
  if (phase === "vectors") return `Embedding · ${figure(done)} of ${figure(total)}`;
  return fault ? headline(fault) : joined("Index ready", files > 0 && count(files, "file"));
}

function modelLine({ model, loaded }: ServerState): Rail["model"] {
  if (!loaded.settings.base_url) return { ok: false, text: "No model server is set" };
  if (!model) return { ok: true, text: "Asking the model server…" };
  if ("fault" in model) return { ok: false, text: headline(model.fault, TITLE_CHARS) };
  return {
    ok: true,
    text: `Connected · ${headline(model.servedAs ?? model.name, 40)}, ${Math.round(model.window / 1024)}k`,
  };
}
