/** A session as one conversation, its net change, and the undo of all of it. Each is framed by its latest task. */
import type { Child } from "hono/jsx";
import { link } from "../../../views/links.ts";
import { Conversation, type Exchange, type Remark, SessionDiff } from "../../../views/task/conversation.tsx";
import type { ShownTask } from "../../../views/task/shown.ts";
import { UndoPreview } from "../../../views/task/undo.tsx";
import { shownChanges } from "../../engine/changes/own-changes.ts";
import { changeSince } from "../../engine/changes/undo.ts";
import { previewSessionUndo, redoSession, undoSession } from "../../engine/changes/undo-session.ts";
import { fenced } from "../../engine/record/markdown.ts";
import { findTask } from "../../engine/tasks.ts";
import type { Change } from "../../files/types.ts";
import type { Journal } from "../../journal/journal.ts";
import { changedPaths } from "../../task/changes.ts";
import { count } from "../../task/describe.ts";
import type { Question, TaskEvent } from "../../task/events.ts";
import { lastUndo, reasonOf } from "../../task/report.ts";
import { changeSetsOf } from "../../task/session.ts";
import type { Task } from "../../task/state.ts";
import { isCommitted } from "../commit-state.ts";
import type { Actions } from "../form.ts";
import { numberIn, pathsIn, type UrlQuery } from "../query.ts";
import { latestOfSession } from "../rail.ts";
import { replyEventsOf } from "../reply-events.ts";
import type { ServerState } from "../server-state.ts";
import { afterRevert } from "../task-actions.ts";
import { changedLines, shownOf } from "../task-data.ts";
import { chosenDiff, inTab, type ScreenMaker } from "./task.tsx";

const TASKS_SHOWN = 20;
const FILES_OF_A_TASK = 8;
const FILES_A_PAGE = 100;

interface Session {
  latest: ShownTask;
  /** Oldest first. */
  tasks: Task[];
  /** The task that the address names. */
  chosen: string;
}

const inSession =
  (contentOf: (serverState: ServerState, session: Session, query: UrlQuery) => Child): ScreenMaker =>
  (serverState, query) => {
    const chosen = findTask(serverState.project, query.task);
    const log = latestOfSession(serverState, chosen);
    const tasks = [...log.syncSession(), log.task];
    const show = inTab("session", (_, latest) => contentOf(serverState, { latest, tasks, chosen }, query));
    return { ...show(serverState, { task: log.task.id }), place: chosen };
  };

const netChange = ({ project }: ServerState, tasks: Task[]) => shownChanges(project.checkpoints, changeSetsOf(tasks));

const withLines = ({ project }: ServerState, changes: Change[]) =>
  changes.map((change) => ({ path: change.path, lines: changedLines(project, [change]) }));

function totalOf({ project }: ServerState, { latest, tasks }: Session, changes: Change[]) {
  const isAtRest = !latest.frozen && !latest.isLive && changes.length > 0;
  const paths = changes.map(({ path }) => path);
  return {
    files: changes.length,
    lines: changedLines(project, changes),
    canRedo: tasks.some((task) => lastUndo(task)?.batch),
    isCommitted: isAtRest ? isCommitted(project.root, paths) : undefined,
  };
}

export const conversationScreen = inSession((serverState, session, query) => {
  const { latest, tasks, chosen } = session;
  const place = tasks.findIndex(({ id }) => id === chosen);
  const first = Math.max(0, Math.min(place, tasks.length - TASKS_SHOWN));
  const exchanges = tasks.slice(first).map((task, index): Exchange => {
    const { project } = serverState;
    const changes = shownChanges(project.checkpoints, task.changeSets);
    const shown = task === latest.task ? latest : shownOf(project, task, serverState.statusOf(task));
    // The latest task's faults and error stand in the frame, and only so many verifications are kept.
    const record = shown !== latest && index < TASKS_SHOWN ? serverState.verifier.recordOf(project, shown) : undefined;
    return {
      shown,
      faults: record && !record.isWhole ? record.faults : [],
      reason: shown.state === "not_done" || (shown.state === "error" && shown !== latest) ? reasonOf(task) : undefined,
      remarks: remarksIn(serverState, task),
      files: withLines(serverState, changes.slice(0, FILES_OF_A_TASK)),
      diff: task.id === chosen && query.file !== undefined ? chosenDiff(serverState, changes, query) : undefined,
    };
  });
  const earlier = first > 0 ? { count: first, task: tasks[Math.max(0, first - TASKS_SHOWN)]?.id } : undefined;
  const total = totalOf(serverState, session, netChange(serverState, tasks));
  return <Conversation {...{ latest, exchanges, chosen, earlier, total }} />;
});

/** What was said between a task's request and its end, in order. */
function remarksIn({ project }: ServerState, task: Task): Remark[] {
  const steered = project.journal.ofType<{ text: string }>("steered", task.id);
  const asked = [...task.asked.values()].flatMap(({ time, question, answer }): Remark[] => {
    const words = answer?.by === "person" && answer.text;
    // A plain yes or no to an approval is no part of the conversation.
    if (!answer || (!words && question.kind !== "question")) return [];
    const own: Remark = { time, by: "loa", text: wordsOfQuestion(question) };
    return words ? [own, { time, by: "person", text: words }] : [own];
  });
  const said = steered.map(({ time, text }): Remark => ({ time, by: "person", text }));
  return [...said, ...asked, ...earlierReplies(project.journal, task)].sort((a, b) => a.time - b.time);
}

/**
 * The replies that would have been the task's last word, had the person not said more meanwhile. Each is dated by its
 * request, so that it stands under the message that it answers.
 */
function earlierReplies(journal: Journal, task: Task): Remark[] {
  const own = [...task.steps.values()].filter(({ kind }) => kind === "whole");
  const attempts = task.planned ? [] : own.flatMap(({ attempts }) => attempts);
  // With each turn, how many of the person's messages its request held.
  const turns = attempts.flatMap(({ turns, messagesSent }) =>
    turns.map((turn, index) => ({ ...turn, heard: turns[index - 1]?.messagesSent ?? messagesSent })),
  );
  return turns.flatMap(({ request: seq, heard }, index): Remark[] => {
    const isOvertaken = heard < (turns[index + 1]?.heard ?? task.messagesSent);
    const request = isOvertaken && task.requests.findLast((one) => one.seq === seq);
    if (!request) return [];
    const text = replyEventsOf(journal, task, request).map(lastWordIn).findLast(Boolean);
    return text ? [{ time: request.time, by: "loa", text }] : [];
  });
}

/** A reply with no call, or the summary that the model finished with. */
function lastWordIn(event: TaskEvent): string | undefined {
  if (event.type === "reply" && event.reply.calls.length === 0) return event.reply.text;
  return event.type === "call_finished" ? event.result.finish?.summary : undefined;
}

function wordsOfQuestion(question: Question): string {
  if (question.kind === "question") return question.text;
  if (question.kind === "plan") return `May I follow this plan of ${count(question.plan.steps.length, "step")}?`;
  if (question.kind === "call") return `May I use ${question.tool}?`;
  return `${question.isUnstarted ? "This check cannot start:" : "May I run this?"}\n${fenced(question.command)}`;
}

export const sessionDiffScreen = inSession((serverState, session, query) => {
  const { latest, tasks } = session;
  const changes = netChange(serverState, tasks);
  const first = numberIn(query.first) ?? 0;
  const files = withLines(serverState, changes.slice(first, first + FILES_A_PAGE));
  const diff = chosenDiff(serverState, changes.slice(first), query);
  return <SessionDiff {...{ latest, files, first, diff }} total={totalOf(serverState, session, changes)} />;
});

export const sessionUndoScreen = inSession((serverState, { latest, tasks }, query) => {
  const { project } = serverState;
  const keep = pathsIn(query.keep);
  const preview = previewSessionUndo(project, latest.task.id, keep);
  const file = query.file ?? preview.conflicts[0] ?? "";
  const changer = tasks.findLast((task) => changedPaths(task.changeSets).includes(file));
  const conflict = changer && preview.conflicts.includes(file) && changeSince(project, changer, file);
  const diff = chosenDiff(serverState, conflict ? [conflict] : preview.changes, query);
  return <UndoPreview shown={latest} kind="undo" ofSession {...{ keep, preview, diff }} />;
});

export const SESSION_ACTIONS: Actions = {
  async "undo-session"(serverState, { task = "", keep }) {
    await afterRevert(serverState, await undoSession(serverState.project, task, pathsIn(keep)));
    return link("session", { task });
  },

  async "redo-session"(serverState, { task = "" }) {
    await afterRevert(serverState, await redoSession(serverState.project, task));
    return link("session", { task });
  },
};
