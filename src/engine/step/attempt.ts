/** An attempt's first prompt: the likely code and what the checks say, which often spares the model a turn of looking. */

import { within } from "../../base/within.ts";
import { clip, shareOf } from "../../context/budget.ts";
import { changedPaths } from "../../task/changes.ts";
import { someOf } from "../../task/describe.ts";
import { mayBeAnswered } from "../../task/session.ts";
import { isOpen, type StepState, type Task } from "../../task/state.ts";
import { baselineNews } from "../baselines/baseline.ts";
import { askAboutUnstarted } from "../baselines/unstarted.ts";
import { folderRules } from "../instructions.ts";
import { nextNarrowTry } from "../narrow/try.ts";
import type { Run } from "../run.ts";
import { isPlainQuestion } from "./fault.ts";
import { firstCode } from "./first-code.ts";
import { type AttemptStarted, conversationBefore, extending } from "./follow-up.ts";
import { firstNotes } from "./notes.ts";
import { plannerMap } from "./planner-map.ts";

/** A failing check's digest saves a turn, which is worth this long a wait. A slower one arrives in a tool result. */
const BASELINE_PATIENCE_MS = 8000;

export async function beginAttempt(run: Run, step: StepState): Promise<void> {
  const model = await run.inference.modelOf(step);
  const { budget } = model;
  // Whoever has just approved a plan is still there to approve its tests.
  const mayAsk = step.kind === "work";
  // A model that slips with tools can be asked narrowly only once the failure is known.
  const needsBaselines = model.slips.toolUse === "slipping";
  const isDeferred = !needsBaselines && mayNeedNoChecks(run.task, step);
  const baselines = Promise.all(isDeferred ? [] : await run.checks.startBaselines(step, { mayAsk }));
  await (needsBaselines ? baselines : within(BASELINE_PATIENCE_MS, baselines));
  if (await askAboutUnstarted(run, step)) return;
  const narrow = await nextNarrowTry(run, step, model);

  const news = baselineNews(run, step, budget, new Set());
  const scope = step.file === undefined ? step.spec.scope : [step.file];
  const code = narrow?.code ?? (await firstCode(run, step, budget, news.failure));
  const before = narrow ? undefined : await conversationBefore(run, model, step);
  const shown = [...(before?.carried.files ?? []), ...code].map(({ path }) => path);
  const map = await plannerMap(run, step, shareOf(budget, "plannerMap"));
  const notes = await firstNotes(run, step, shown, budget, map.paths);
  const places = [...(scope ?? []).map((pattern) => `${pattern}/`), ...shown];
  const rules = folderRules(run, places, [], shareOf(budget, "folderRules"));
  run.safePoint();
  if (!isOpen(step)) return;
  const briefingWith = ({ text }: typeof news) =>
    [clip(workSoFar(run, step), shareOf(budget, "earlierWork")), text, map.text].filter(Boolean).join("\n");
  const started: AttemptStarted = {
    type: "attempt_started",
    step: step.spec.id,
    code,
    frames: [],
    notes,
    briefing: briefingWith(news),
    told: news.told,
    ...(rules.length > 0 && { rules }),
    ...narrow,
  };
  if (before) {
    // A baseline may have ended since `news` was made, and is then told of in a tool result.
    const later = new Set([...run.task.baselines.keys()].filter((command) => !news.told.includes(command)));
    const briefing = briefingWith(baselineNews(run, step, budget, later, before.blocks));
    if (briefing !== started.briefing) before.carried.briefing = briefing;
  }
  run.log.decide(() => [(before && extending(run, model, step, before, started)) ?? started]);
}

/**
 * Much of a conversation is talk, which should cost no test run. Its baselines are then taken before the first effect.
 * A check that the person set waits only for a plain question, since its failure is what the model needs first.
 */
const mayNeedNoChecks = (task: Task, { kind }: StepState): boolean =>
  kind === "whole" &&
  mayBeAnswered(task) &&
  (isPlainQuestion(task) || (task.earlier.length > 0 && task.checks.length === 0));

/** Changes that the step finds in place and that no dependency's result tells of. */
function workSoFar({ task }: Run, step: StepState): string {
  const unaccounted = [step, ...task.steps.values().filter(({ status }) => status === "superseded")];
  const paths = changedPaths(
    step.kind === "work" ? unaccounted.flatMap(({ changeSets }) => changeSets) : task.changeSets,
  );
  return paths.length > 0 ? `Earlier work that is kept has changed: ${someOf(paths, 20)}.` : "";
}
