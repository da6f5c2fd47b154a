import { assemble } from "../../context/assemble.ts";
import { bytesOf } from "../../context/blocks.ts";
import { planCompaction } from "../../context/compaction.ts";
import type { Scene } from "../../context/scene.ts";
import type { Attempt, StepState } from "../../task/state.ts";
import { baselineNews } from "../baseline.ts";
import { infer } from "../inference/infer.ts";
import { modelOf, windowTooSmall } from "../inference/model.ts";
import type { Run } from "../run.ts";
import { imagesFor } from "./images.ts";

/** Asks the model for the attempt's next turn, first dropping old turns if the request would not fit. */
export async function think(run: Run, step: StepState, attempt: Attempt): Promise<void> {
  const id = step.spec.id;
  const model = await modelOf(run, step);
  const images = await imagesFor(run, model);
  const { text, told } = baselineNews(run, step, model.budget, attempt.told);
  if (text && attempt.turns.length > attempt.keepFrom) run.log.record({ type: "noted", step: id, text, told });

  const scene: Scene = { task: run.task, step, attempt, budget: model.budget, textTools: model.textTools, images };
  let blocks = assemble(scene);
  if (bytesOf(blocks) > model.budget.bytes) {
    const compaction = planCompaction(scene);
    if (compaction) run.log.record({ type: "compacted", step: id, ...compaction });
    blocks = assemble(scene);
    if (bytesOf(blocks) > model.budget.bytes) throw windowTooSmall(model, bytesOf(blocks));
  }
  await infer(run, model, { step: id, blocks, heard: run.task.words.length });
}
