import { assemble, planCompaction } from "../../context/assemble.ts";
import { bytesOf } from "../../context/blocks.ts";
import type { WasteLimits } from "../../model/waste.ts";
import { type Attempt, endedInRetry, type StepState } from "../../task/state.ts";
import { MALFORMED_OPENING } from "../../tools/patch-file.ts";
import { baselineNews } from "../baselines/baseline.ts";
import { type Model, windowTooSmall } from "../inference/model.ts";
import { askNarrowly } from "../narrow/try.ts";
import type { Run } from "../run.ts";
import { faultOf } from "./fault.ts";
import { promptInputFor } from "./prompt-input.ts";
import { VARIED_TEMPERATURE } from "./recovery.ts";
import { understand } from "./understand.ts";

/** How long a model may talk before it acts, where a check waits for a change. */
const PROSE_CHARS = { reliable: 4000, unknown: 400, slipping: 400 };

/** Asks the model for the attempt's next turn, first dropping old turns if the request would not fit. */
export async function think(run: Run, step: StepState, attempt: Attempt): Promise<void> {
  const id = step.spec.id;
  const model = await run.inference.modelOf(step);
  const { budget } = model;
  const promptInput = await promptInputFor(run, model, step, attempt);
  if (attempt.narrow) return askNarrowly(run, model, promptInput, attempt.narrow);

  const { text, told } = baselineNews(run, step, budget, attempt.baselinesReported, promptInput.carried);
  if (text && attempt.turns.length > attempt.keepFrom) run.log.record({ type: "noted", step: id, text, told });
  let blocks = assemble(promptInput);
  if (bytesOf(blocks) > budget.bytes) {
    const compaction = planCompaction(promptInput);
    if (compaction) run.log.record({ type: "compacted", step: id, ...compaction });
    blocks = assemble({ ...promptInput, carried: undefined });
    if (bytesOf(blocks) > budget.bytes) throw windowTooSmall(model, bytesOf(blocks));
  }
  await run.inference.ask(model, {
    step: id,
    blocks,
    heard: run.task.userMessages.length,
    offersTools: true,
    reasoning: attempt.turns.at(-1)?.end === "thinking" ? "off" : undefined,
    temperature: endedInRetry(step.attempts.at(-2)) ? VARIED_TEMPERATURE : undefined,
    limits: await wasteLimits(run, step, model),
    async understand(reply) {
      const understood = await understand(run, step, attempt, reply);
      model.slips.slipped(understood.slips ?? 0);
      return understood;
    },
  });
}

async function wasteLimits(run: Run, step: StepState, model: Model): Promise<WasteLimits> {
  const awaitsChange = step.attempts.at(-1)?.edited.size === 0 && (await faultOf(run, step));
  return {
    stopsCopy: true,
    malformed: { tool: "patch_file", opening: MALFORMED_OPENING },
    proseChars: awaitsChange ? PROSE_CHARS[model.slips.toolUse] : undefined,
  };
}
