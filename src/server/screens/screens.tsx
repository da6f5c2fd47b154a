/** From an address to a page. The first response and the live stream both come from here. */

import { NewTaskForm } from "../../../views/composer.tsx";
import { App, type Screen } from "../../../views/frame.tsx";
import { link } from "../../../views/links.ts";
import { FaultMessage } from "../../../views/refusals.tsx";
import { hasEnded, type ShownTask } from "../../../views/task/shown.ts";
import { UserError } from "../../base/user-error.ts";
import { isAnswer } from "../../task/report.ts";
import { unanswered } from "../../task/state.ts";
import { LruMap } from "../lru-map.ts";
import type { UrlQuery } from "../query.ts";
import { latestOfSession, railOf, tasksOf } from "../rail.ts";
import { type Region, regionsOf } from "../regions.ts";
import type { ServerState } from "../server-state.ts";
import { citedScreen } from "./cited.tsx";
import { contextScreen } from "./context.tsx";
import { logScreen } from "./log.tsx";
import { memoryScreen } from "./memory.tsx";
import { plainScreen, trustCard } from "./plain.tsx";
import { editPlanScreen, editStepScreen, planScreen } from "./plan.tsx";
import { redoScreen, reportScreen, undoScreen } from "./report.tsx";
import { conversationScreen, sessionDiffScreen, sessionUndoScreen } from "./session.tsx";
import { settingsScreen, setupScreen } from "./settings.tsx";
import { type ScreenMaker, taskIn } from "./task.tsx";

/** What browsers may be showing, by version. One whose version has dropped out gets the whole page again. */
export const versions = new LruMap<Region>(48);

export function render(serverState: ServerState, name: string, query: UrlQuery) {
  const { screen, found } = screenOf(serverState, name, query);
  const html = String(<App screen={screen} rail={railOf(serverState, screen.place, query)} />);
  const version = Bun.hash(html).toString(36);
  return { screen, found, html, version, regions: versions.get(version) ?? versions.set(version, regionsOf(html)) };
}

function screenOf(serverState: ServerState, name: string, query: UrlQuery): { screen: Screen; found: boolean } {
  try {
    const show = SCREENS.get(name);
    if (!show) throw new UserError("There is no such page. Choose a task, or start a new one.");
    return { screen: show(serverState, query), found: true };
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return { screen: plainScreen("Nothing to show", <FaultMessage message={error.message} />), found: false };
  }
}

/** The task that waits, else the latest. */
function homeScreen(serverState: ServerState, query: UrlQuery): Screen {
  const tasks = query.task ? [] : tasksOf(serverState);
  const task = query.task ?? (tasks.find(({ status }) => status === "waiting") ?? tasks[0])?.id;
  if (!task)
    return serverState.loaded.settings.base_url
      ? { ...newScreen(serverState), address: "new" }
      : setupScreen(serverState, {});
  const show = firstTabOf(serverState, taskIn(serverState, { task }));
  return { ...show(serverState, { task }), address: link("./", { task, search: query.search }) };
}

/** An answer and the latest follow-up are read in their conversation, unless a plan is under way. */
function firstTabOf(serverState: ServerState, shown: ShownTask): ScreenMaker {
  const { task } = shown;
  const hasPlan = task.planned || unanswered(task).some(({ question }) => question.kind === "plan");
  if (hasPlan && !hasEnded(shown)) return planScreen;
  const isLatestFollowUp = task.session !== task.id && latestOfSession(serverState, task.id).task === task;
  if (isAnswer(task) || isLatestFollowUp) return conversationScreen;
  return hasEnded(shown) ? reportScreen : planScreen;
}

function newScreen(serverState: ServerState): Screen {
  const after = tasksOf(serverState).find(({ id, status }) => status === "running" || serverState.queue.find(id))?.id;
  const card = trustCard(serverState);
  return plainScreen("New task", !serverState.project.readonly && <NewTaskForm after={after} />, card);
}

/** Every screen, by the last segment of its address. */
export const SCREENS = new Map<string, ScreenMaker>([
  ["", homeScreen],
  ["new", newScreen],
  ["tasks", (serverState) => ({ ...newScreen(serverState), title: "Tasks", place: "tasks" })],
  ["session", conversationScreen],
  ["session-diff", sessionDiffScreen],
  ["undo-session", sessionUndoScreen],
  ["plan", planScreen],
  ["edit-plan", editPlanScreen],
  ["edit-step", editStepScreen],
  ["report", reportScreen],
  ["cited", citedScreen],
  // A preview is always of the present, even if the address is that of a replay.
  ["undo", (serverState, query) => undoScreen(serverState, { ...query, at: undefined })],
  ["redo", (serverState, query) => redoScreen(serverState, { ...query, at: undefined })],
  ["context", contextScreen],
  ["memory", memoryScreen],
  ["log", logScreen],
  ["settings", settingsScreen],
  ["setup", setupScreen],
]);
