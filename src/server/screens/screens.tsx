/** Every screen, by the last segment of its address. */
import { NewTask } from "../../../views/composer.tsx";
import type { Screen } from "../../../views/frame.tsx";
import { link } from "../../../views/links.ts";
import { Empty } from "../../../views/parts.tsx";
import { ContextTab } from "../../../views/task/context.tsx";
import { hasEnded } from "../../../views/task/shown.ts";
import { tasksOf } from "../data/rail.ts";
import { contextOf } from "../data/requests.ts";
import type { Query } from "../query.ts";
import type { ServerState } from "../server-state.ts";
import { logScreen } from "./log.tsx";
import { memoryScreen } from "./memory.tsx";
import { plainScreen, trustCard } from "./plain.tsx";
import { editPlanScreen, editStepScreen, planScreen } from "./plan.tsx";
import { reportScreen } from "./report.tsx";
import { settingsScreen, setupScreen } from "./settings.tsx";
import { inTab, taskIn } from "./task.tsx";
import { previewScreen } from "./undo.tsx";

/** The task that waits, else the latest: its plan until it ends, and from then on its report. */
function homeScreen(serverState: ServerState, query: Query): Screen {
  const tasks = query.task ? [] : tasksOf(serverState);
  const task = query.task ?? (tasks.find(({ status }) => status === "waiting") ?? tasks[0])?.id;
  if (!task)
    return serverState.loaded.settings.base_url
      ? { ...newScreen(serverState), address: "new" }
      : setupScreen(serverState, {});
  const show = hasEnded(taskIn(serverState, { task })) ? reportScreen : planScreen;
  return { ...show(serverState, { task }), address: link("./", { task }) };
}

function newScreen(serverState: ServerState): Screen {
  const after = tasksOf(serverState).find(({ id, status }) => status === "running" || serverState.runner.find(id))?.id;
  const card = trustCard(serverState);
  return plainScreen("New task", !serverState.project.readonly && <NewTask after={after} />, card);
}

function contextScreen(serverState: ServerState, query: Query): Screen {
  const shown = taskIn(serverState, query);
  const props = contextOf(serverState.project.journal, shown, query);
  const content = props ? <ContextTab {...props} /> : <Empty>No request has been sent yet.</Empty>;
  return inTab(serverState, shown, "context", content);
}

export const SCREENS = new Map<string, (serverState: ServerState, query: Query) => Screen>([
  ["", homeScreen],
  ["new", newScreen],
  ["tasks", (serverState) => ({ ...newScreen(serverState), title: "Tasks", place: "tasks" })],
  ["plan", planScreen],
  ["edit-plan", editPlanScreen],
  ["edit-step", editStepScreen],
  ["report", reportScreen],
  ["undo", (serverState, query) => previewScreen("undo", serverState, query)],
  ["redo", (serverState, query) => previewScreen("redo", serverState, query)],
  ["context", contextScreen],
  ["memory", memoryScreen],
  ["log", logScreen],
  ["settings", settingsScreen],
  ["setup", setupScreen],
]);
