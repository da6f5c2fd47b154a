/** An attempt's first prompt: the likely code and what the checks say, which often spares the model a turn of looking. */

import { within } from "../../base/within.ts";
import { clip, shareOf } from "../../context/budget.ts";
import { changedPaths } from "../../task/changes.ts";
import { someOf } from "../../task/describe.ts";
import { isOpen, type StepState } from "../../task/state.ts";
import { baselineNews } from "../baselines/baseline.ts";
import { askAboutUnstarted } from "../baselines/unstarted.ts";
import { folderRules } from "../instructions.ts";
import { nextNarrowTry } from "../narrow/try.ts";
import type { Run } from "../run.ts";
import { firstCode } from "./first-code.ts";
import { type AttemptStarted, conversationBefore, extending } from "./follow-up.ts";
import { firstNotes } from "./notes.ts";

/** A failing check's digest saves a turn, which is worth this long a wait. A slower one arrives in a tool result. */
const BASELINE_PATIENCE_MS = 8000;

export async function beginAttempt(run: Run, step: StepState): Promise<void> {
  const model = await run.inference.modelOf(step);
  const { budget } = model;
  // Whoever has just approved a plan is still there to approve its tests.
  const mayAsk = step.kind === "work";
  const baselines = Promise.all(await run.checks.startBaselines(step, { mayAsk }));
  // A model that slips with tools can be asked narrowly only once the failure is known.
  await (model.slips.toolUse === "slipping" ? baselines : within(BASELINE_PATIENCE_MS, baselines));
  if (await askAboutUnstarted(run, step)) return;
  const narrow = await nextNarrowTry(run, step, model);

  const news = baselineNews(run, step, budget, new Set());
  const scope = step.file === undefined ? step.spec.scope : [step.file];
  const code = narrow?.code ?? (await firstCode(run, step, budget, news.failure));
  const before = narrow ? undefined : await conversationBefore(run, model, step);
  const shown = [...(before?.carried.files ?? []), ...code].map(({ path }) => path);
  const notes = await firstNotes(run, step, shown, budget);
  const places = [...(scope ?? []).map((pattern) => `${pattern}/`), ...shown];
  const rules = folderRules(run, places, [], shareOf(budget, "folderRules"));
  run.safePoint();
  if (!isOpen(step)) return;
  const started: AttemptStarted = {
    type: "attempt_started",
    step: step.spec.id,
    code,
    frames: [],
    notes,
    briefing: [clip(workSoFar(run, step), shareOf(budget, "earlierWork")), news.text].filter(Boolean).join("\n"),
    told: news.told,
    ...(rules.length > 0 && { rules }),
    ...narrow,
  };
  run.log.decide(() => [(before && extending(run, model, step, before, started)) ?? started]);
}

/** Changes that the step finds in place and that no dependency's result tells of. */
function workSoFar({ task }: Run, step: StepState): string {
  const unaccounted = [step, ...task.steps.values().filter(({ status }) => status === "superseded")];
  const paths = changedPaths(
    step.kind === "work" ? unaccounted.flatMap(({ changeSets }) => changeSets) : task.changeSets,
  );
  return paths.length > 0 ? `Earlier work that is kept has changed: ${someOf(paths, 20)}.` : "";
}
