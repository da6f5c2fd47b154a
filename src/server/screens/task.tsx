/** What the tabs of a task share: finding it, at the present or at an event, and the frame around its content. */
import type { Child } from "hono/jsx";
import type { DiffProps } from "../../../views/code/diff.tsx";
import { Citing } from "../../../views/code/markdown.tsx";
import type { Screen } from "../../../views/frame.tsx";
import { type Tab, taskScreen } from "../../../views/task/page.tsx";
import type { ShownTask } from "../../../views/task/shown.ts";
import { lastRevert } from "../../engine/changes/undo.ts";
import { shownDiff } from "../../engine/record/shown-diff.ts";
import { findTask } from "../../engine/tasks.ts";
import type { Change } from "../../files/types.ts";
import { describeEvent } from "../../task/describe.ts";
import type { TaskEvent } from "../../task/events.ts";
import { foldAll } from "../../task/fold.ts";
import { statusOf } from "../../task/report.ts";
import { LruMap } from "../lru-map.ts";
import { numberIn, type UrlQuery } from "../query.ts";
import { latestOfSession } from "../rail.ts";
import { ruleOffers } from "../rule-offers.tsx";
import type { ServerState } from "../server-state.ts";
import { shownOf } from "../task-data.ts";
import { trustCard } from "./plain.tsx";

export type ScreenMaker = (serverState: ServerState, query: UrlQuery) => Screen;

const replays = new LruMap<ShownTask>(2);

export function taskIn(serverState: ServerState, query: UrlQuery): ShownTask {
  const { project } = serverState;
  const { task } = serverState.log(findTask(project, query.task));
  const wanted = numberIn(query.at);
  if (!wanted)
    return { ...shownOf(project, task, serverState.statusOf(task)), doing: serverState.queue.doing(task.id) };

  const at = Math.min(wanted, task.seq);
  const key = `${task.id} ${at}`;
  const past = replays.get(key) ?? replays.set(key, replayOf(serverState, task.id, at));
  const event = project.journal.at<TaskEvent>(task.id, at);
  return { ...past, replay: { at, last: task.seq, event: event ? describeEvent(event) : "" } };
}

function replayOf({ project }: ServerState, id: string, at: number): ShownTask {
  const task = foldAll(id, project.journal.read<TaskEvent>(id).take(at));
  return { ...shownOf(project, task, statusOf(task)), frozen: true, now: task.updatedAt };
}

/** Makes a screen of a function that renders the content of one tab of a task. */
export const inTab =
  (tab: Tab, contentOf: (serverState: ServerState, shown: ShownTask, query: UrlQuery) => Child): ScreenMaker =>
  (serverState, query) => {
    const shown = taskIn(serverState, query);
    shown.verification = serverState.verifier.recordOf(serverState.project, shown);
    const content = <Citing.Provider value={shown}>{contentOf(serverState, shown, query)}</Citing.Provider>;
    const canRedo = lastRevert(shown.task) !== undefined;
    if (!shown.replay) shown.caveats = serverState.verifier.caveatsOf(serverState.project, shown);
    const { readOnly } = latestOfSession(serverState, shown.task.id).task;
    const [trust, offers] = [trustCard(serverState), ruleOffers(serverState, shown)];
    return taskScreen({ shown, tab, content, trust, offers, canRedo, readOnly });
  };

/** The diff of the file that the address names, else of the first. */
export function chosenDiff({ project }: ServerState, changes: Change[], query: UrlQuery): DiffProps | undefined {
  const change = changes.find(({ path }) => path === query.file) ?? changes[0];
  const diff = change && shownDiff(project, change);
  const opened = (query.open ?? "").split(",").flatMap((gap) => numberIn(gap) ?? []);
  return diff && { diff, opened, from: numberIn(query.from) };
}
