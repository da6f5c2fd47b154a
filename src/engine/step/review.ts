/** What Loa makes of a turn whose calls have all run: the end of the work, a stall, or neither. */
import { clip } from "../../context/budget.ts";
import { NUDGES } from "../../context/prompts.ts";
import type { Failure } from "../../task/events.ts";
import type { Attempt, StepState, Turn } from "../../task/state.ts";
import { newlyBroken } from "../evaluation/early-tests.ts";
import { evaluateStep } from "../evaluation/evaluate.ts";
import type { Run } from "../run.ts";
import { fail } from "./recovery.ts";
import { stepEnded } from "./step-result.ts";

const MAX_NUDGES = 2;
const WARN_AT_REPEAT = 3;
const STUCK_AT_REPEAT = 5;
const INTENT =
  /^(\w+,? )?(I('ll| will| am going to|'m going to| need to| should)|let('s| me(?! know))|(now|next),? I)\b/i;

/** Returns whether it moved the step on. If not, the model simply takes its next turn. */
export async function review(run: Run, step: StepState, attempt: Attempt, turn: Turn): Promise<boolean> {
  if (!turn.reviewed) {
    const finish = finishOf(turn);
    const nudge = finish && (step.kind !== "planning" || turn.calls.length > 0) ? undefined : nudgeFor(step, turn);
    const stall = nudge && stallOf(attempt, turn);
    if (stall) fail(run, step, stall);
    else if (nudge) run.log.record({ type: "noted", step: step.spec.id, text: nudge });
    else if (finish) await conclude(run, step, attempt, finish);
    if (nudge || finish) return true;
  }
  if (attempt.turns.length < run.settings.max_execution_loops) return false;
  const findings = `It used all its ${run.settings.max_execution_loops} turns (max_execution_loops). ${clip(turn.text, 600)}`;
  fail(run, step, { kind: "limit", findings: findings.trim(), signature: "limit" });
  return true;
}

/** `finish` counts if every call of its reply succeeded. A plain answer counts unless it only announces work. */
function finishOf({ calls, text, end }: Turn): { summary: string; tests?: string } | undefined {
  if (calls.length > 0)
    return calls.every(({ result }) => result?.ok)
      ? calls.findLast(({ result }) => result?.finish)?.result?.finish
      : undefined;
  const summary = text.trim();
  const lastSentence =
    summary
      .split(/(?<=[.!?])\s+|\n/)
      .at(-1)
      ?.replaceAll("’", "'") ?? "";
  return summary && end === "complete" && !/[:：]$/.test(summary) && !INTENT.test(lastSentence)
    ? { summary }
    : undefined;
}

function nudgeFor(step: StepState, turn: Turn): string | undefined {
  if (turn.calls.length > 0) return turn.repeats >= WARN_AT_REPEAT ? NUDGES.loop : undefined;
  if (turn.end !== "complete") return NUDGES[turn.end];
  return step.kind === "planning" ? NUDGES.plan : NUDGES.announced;
}

function stallOf({ turns }: Attempt, turn: Turn): Failure | undefined {
  const stuck = (findings: string): Failure => ({ kind: "stuck", findings, signature: "stuck" });
  if (turn.repeats >= STUCK_AT_REPEAT)
    return stuck(`The same call kept giving the same result: ${turn.calls[0]?.result?.brief}`);
  const idle = turns.length > MAX_NUDGES && turns.slice(-MAX_NUDGES - 1).every(({ calls }) => calls.length === 0);
  return idle ? stuck("The model stopped making calls while work was still open.") : undefined;
}

async function conclude(run: Run, step: StepState, attempt: Attempt, finish: { summary: string; tests?: string }) {
  const { task, log } = run;
  const id = step.spec.id;
  if (step.kind === "planning")
    return fail(run, step, {
      kind: "limit",
      findings: `The model made no plan. It said: ${finish.summary}`,
      signature: "no plan",
    });

  const hasUnheardWords = () => task.words.length > attempt.heardLast;
  const broken = hasUnheardWords() ? undefined : await newlyBroken(run, step);
  if (broken) return log.decide(() => (attempt.open ? [{ type: "noted", step: id, text: broken }] : []));
  const evaluation = hasUnheardWords() ? undefined : await evaluateStep(run, step, finish);
  if (!attempt.open) return;
  if (evaluation?.failure) return fail(run, step, evaluation.failure, evaluation.event);
  const ended = await stepEnded(run, step, "done", finish.summary);
  log.decide(() => {
    if (!attempt.open) return [];
    return evaluation && !hasUnheardWords()
      ? [evaluation.event, ended]
      : [{ type: "noted", step: id, text: NUDGES.steered }];
  });
}
