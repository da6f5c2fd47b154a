/** Every screen, by the last segment of its address. */
import { NewTask } from "../../../views/composer.tsx";
import type { Screen } from "../../../views/frame.tsx";
import { link } from "../../../views/links.ts";
import { Empty } from "../../../views/parts.tsx";
import { ContextTab } from "../../../views/task/context.tsx";
import { hasEnded } from "../../../views/task/shown.ts";
import { tasksOf } from "../data/rail.ts";
import { contextOf } from "../data/requests.ts";
import type { Desk } from "../desk.ts";
import type { Query } from "../query.ts";
import { logScreen } from "./log.tsx";
import { memoryScreen } from "./memory.tsx";
import { plainScreen, trustCard } from "./plain.tsx";
import { editPlanScreen, editStepScreen, planScreen } from "./plan.tsx";
import { reportScreen } from "./report.tsx";
import { settingsScreen, setupScreen } from "./settings.tsx";
import { inTab, taskIn } from "./task.tsx";
import { previewScreen } from "./undo.tsx";

/** The task that waits, else the latest: its plan until it ends, and from then on its report. */
function homeScreen(desk: Desk, query: Query): Screen {
  const tasks = query.task ? [] : tasksOf(desk);
  const task = query.task ?? (tasks.find(({ status }) => status === "waiting") ?? tasks[0])?.id;
  if (!task) return desk.loaded.settings.base_url ? { ...newScreen(desk), address: "new" } : setupScreen(desk, {});
  const show = hasEnded(taskIn(desk, { task })) ? reportScreen : planScreen;
  return { ...show(desk, { task }), address: link("./", { task }) };
}

function newScreen(desk: Desk): Screen {
  const after = tasksOf(desk).find(({ id, status }) => status === "running" || desk.runner.find(id))?.id;
  const card = trustCard(desk);
  return plainScreen("New task", !desk.project.readonly && <NewTask after={after} />, card);
}

function contextScreen(desk: Desk, query: Query): Screen {
  const shown = taskIn(desk, query);
  const props = contextOf(desk.project.journal, shown, query);
  const content = props ? <ContextTab {...props} /> : <Empty>No request has been sent yet.</Empty>;
  return inTab(desk, shown, "context", content);
}

export const SCREENS = new Map<string, (desk: Desk, query: Query) => Screen>([
  ["", homeScreen],
  ["new", newScreen],
  ["tasks", (desk) => ({ ...newScreen(desk), title: "Tasks", place: "tasks" })],
  ["plan", planScreen],
  ["edit-plan", editPlanScreen],
  ["edit-step", editStepScreen],
  ["report", reportScreen],
  ["undo", (desk, query) => previewScreen("undo", desk, query)],
  ["redo", (desk, query) => previewScreen("redo", desk, query)],
  ["context", contextScreen],
  ["memory", memoryScreen],
  ["log", logScreen],
  ["settings", settingsScreen],
  ["setup", setupScreen],
]);
