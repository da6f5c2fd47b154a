/** What Loa makes of a turn whose calls have all run: the end of the work, a stall, or neither. */

import { clip } from "../../context/budget.ts";
import { NUDGES } from "../../context/prompts.ts";
import { netChanges } from "../../task/changes.ts";
import type { CallResult, Failure } from "../../task/events.ts";
import { mayBeAnswered } from "../../task/session.ts";
import type { Attempt, StepState, Turn } from "../../task/state.ts";
import { evaluateAnswer, evaluateStep } from "../evaluation/evaluate.ts";
import { newlyBroken } from "../evaluation/regressions.ts";
import { nextNarrowTry } from "../narrow/try.ts";
import type { Run } from "../run.ts";
import { faultOf, hasMisplacedEdit } from "./fault.ts";
import { bestTry, fail, isSameWork } from "./recovery.ts";
import { stepEnded } from "./step-result.ts";
import { hasEditedLately } from "./understand.ts";

type Finish = NonNullable<CallResult["finish"]>;

const MAX_NUDGES = 2;
const WARN_AT_REPEAT = 3;
const STUCK_AT_REPEAT = 5;
/** Going back once or twice is how an idea is tried. */
const WARN_AT_REVISIT = 3;
const STUCK_AT_REVISIT = 4;
const IDLE: Partial<Record<Turn["end"], string>> = {
  thinking:
    "The model kept thinking past its bound, even when asked not to think. Raise output_reserve, or turn its thinking off at the server.",
  unparsed: "The server could not parse the model's calls. Check its tool-call parser and chat template.",
  cut: "The model's replies kept reaching the output limit. Raise output_reserve.",
};
const INTENT =
  /^(\w+,? )?(I('ll| will| am going to|'m going to| need to| should)|let('s| me(?! know))|(now|next),? I)\b/i;

/** Returns whether it moved the step on. If not, the model simply takes its next turn. */
export async function review(run: Run, step: StepState, attempt: Attempt, turn: Turn): Promise<boolean> {
  if (attempt.narrow) return reviewNarrow(run, step, attempt, turn).then(() => true);
  if (!turn.reviewed) {
    const finish = finishOf(attempt, turn);
    const nudge = finish && (step.kind !== "planning" || turn.calls.length > 0) ? undefined : nudgeFor(step, turn);
    const stall = (!finish && (await slippingOf(run, step, attempt, turn))) || (nudge && stallOf(attempt, turn));
    if (stall) fail(run, step, stall);
    else if (nudge) run.log.record({ type: "noted", step: step.spec.id, text: nudge });
    else if (finish) await conclude(run, step, attempt, finish);
    if (stall || nudge || finish) return true;
  }
  if (attempt.turns.length < run.settings.max_execution_loops) return false;
  const findings = `It used all its ${run.settings.max_execution_loops} turns (max_execution_loops). ${clip(turn.text, 600)}`;
  fail(run, step, { kind: "limit", findings: findings.trim(), signature: "limit" });
  return true;
}

/** A narrow try has one turn. One that changed nothing, or did what an earlier one did, fails with no check run. */
async function reviewNarrow(run: Run, step: StepState, attempt: Attempt, turn: Turn): Promise<void> {
  const work = netChanges(step.changeSets);
  const twin = step.attempts
    .flatMap(({ failures }) => failures)
    .find((one) => one.fixed !== undefined && isSameWork(one.work, work));
  const finish = !turn.reviewed && finishOf(attempt, turn);
  if (finish && turn.calls.length > 0 && attempt.edited.size > 0 && !twin) return conclude(run, step, attempt, finish);
  const refusal = turn.calls.find(({ result }) => !result?.ok)?.result?.brief;
  const findings =
    attempt.edited.size === 0
      ? `The try changed nothing${refusal ? ` (${refusal})` : ""}.`
      : twin
        ? `The try did the same as try ${twin.number}.`
        : "The try was not completed.";
  fail(run, step, { kind: "unmet", findings, signature: findings });
}

const hasSlipped = (turn: Turn) => Boolean(turn.slips) || hasMisplacedEdit(turn);

/** A model that keeps slipping is asked narrowly instead, unless its edits have yet to be checked or were many. */
async function slippingOf(run: Run, step: StepState, attempt: Attempt, turn: Turn): Promise<Failure | undefined> {
  if (!hasSlipped(turn) || attempt.keepFrom > 0 || bestTry(step)?.keepsWork) return undefined;
  const model = await run.inference.modelOf(step);
  // With the failing test and the code before it, a model should be able to place an edit.
  if (hasMisplacedEdit(turn) && (await faultOf(run, step))?.check.asserted) model.slips.slipped();
  const isWorthKeeping = attempt.edited.size > 1 || turn.calls.every(({ result }) => result?.ok);
  if (hasEditedLately(attempt) && isWorthKeeping) return undefined;
  const findings = "The model has trouble calling tools, so it is asked without them.";
  const narrow = await nextNarrowTry(run, step, model);
  return narrow && { kind: "slipping", findings, signature: "slipping" };
}

/** `finish` counts if every call of its reply succeeded. A plain answer counts unless it only announces work. */
function finishOf({ turns }: Attempt, { calls, text, end, objection }: Turn): Finish | undefined {
  if (objection) return undefined;
  if (calls.length > 0) {
    const finish = calls.findLast(({ result }) => result?.finish)?.result?.finish;
    if (!finish || !calls.every(({ result }) => result?.ok)) return undefined;
    // With an empty summary, what the model last wrote is its answer.
    const written = turns.findLast((turn) => turn.objection)?.text ?? text;
    return { ...finish, summary: finish.summary.trim() ? finish.summary : written.trim() };
  }
  const summary = text.trim();
  const sentences = summary.replaceAll("’", "'").split(/(?<=[.!?])\s+|\n/);
  const announcesWork = /[:：]$/.test(summary) || INTENT.test(sentences.at(-1) ?? "");
  return summary && end === "complete" && !announcesWork ? { summary } : undefined;
}

function nudgeFor(step: StepState, turn: Turn): string | undefined {
  if (turn.objection) return turn.objection;
  if (turn.revisits >= WARN_AT_REVISIT) return NUDGES.flip;
  if (turn.repeats >= WARN_AT_REPEAT) return NUDGES.loop;
  if (turn.calls.length > 0) return turn.end === "cut" && !turn.calls.at(-1)?.fault ? NUDGES.cut : undefined;
  if (turn.end !== "complete") return NUDGES[turn.end];
  return step.kind === "planning" ? NUDGES.plan : NUDGES.announced;
}

function stallOf({ turns }: Attempt, turn: Turn): Failure | undefined {
  const stuck = (findings: string): Failure => ({ kind: "stuck", findings, signature: "stuck" });
  if (turn.repeats >= STUCK_AT_REPEAT)
    return stuck(`The same call kept giving the same result: ${turn.calls[0]?.result?.brief}`);
  if (turn.revisits >= STUCK_AT_REVISIT) return stuck("The model kept changing a file back and forth.");
  const recent = turns.slice(-MAX_NUDGES - 1);
  const idle = turns.length > MAX_NUDGES && recent.every(({ calls, objection }) => calls.length === 0 || objection);
  return idle ? stuck(IDLE[turn.end] ?? "The model stopped making calls while work was still open.") : undefined;
}

/** Whether the work is only a reply to a person who is reading along, and who can judge it better than a model. */
function isPlainAnswer({ task }: Run, step: StepState, { summary }: Finish): boolean {
  if (!mayBeAnswered(task) || !summary) return false;
  const hasReport = task.artifacts.values().some((artifact) => artifact.step !== undefined);
  // Work that was tried and taken back has been given up, which is no answer.
  const hasTried = task.changeSets.some(({ by, changes }) => by !== "check" && changes.length > 0);
  return step.kind === "whole" && !hasReport && !hasTried;
}

async function conclude(run: Run, step: StepState, attempt: Attempt, finish: Finish) {
  const { task, log } = run;
  const id = step.spec.id;
  if (step.kind === "planning") {
    const findings = `The model made no plan. It said: ${finish.summary}`;
    return fail(run, step, { kind: "limit", findings, signature: "no plan" });
  }

  const hasUnsentMessages = () => task.userMessages.length > attempt.messagesSentLast;
  if (!hasUnsentMessages() && isPlainAnswer(run, step, finish)) {
    const { event, failure } = await evaluateAnswer(run, step, finish.summary);
    if (failure) return attempt.open ? fail(run, step, failure, event) : undefined;
    const ended = { ...(await stepEnded(run, step, "done", finish.summary)), isAnswer: true as const };
    return log.decide(() => (attempt.open && !hasUnsentMessages() ? [event, ended] : []));
  }
  const broken = hasUnsentMessages() ? undefined : await newlyBroken(run, step);
  if (broken) return log.decide(() => (attempt.open ? [{ type: "noted", step: id, text: broken }] : []));
  const evaluation = hasUnsentMessages() ? undefined : await evaluateStep(run, step, finish);
  if (!attempt.open) return;
  const model = await run.inference.modelOf(step);
  const isClean = !attempt.narrow && !attempt.turns.some(hasSlipped);
  if (evaluation?.failure) {
    const { failure, event } = evaluation;
    const mayNarrow = failure.fixed !== undefined && !attempt.narrow && attempt.keepFrom === 0;
    if (mayNarrow && !isClean && attempt.failures.length === 0) model.slips.slipped();
    const narrow = mayNarrow && !bestTry(step)?.keepsWork && (await nextNarrowTry(run, step, model));
    return fail(run, step, narrow ? { ...failure, kind: "slipping" } : failure, event);
  }
  if (evaluation && isClean && attempt.edited.size > 0) model.slips.succeeded();
  const ended = await stepEnded(run, step, "done", finish.summary);
  log.decide(() => {
    if (!attempt.open) return [];
    return evaluation && !hasUnsentMessages()
      ? [evaluation.event, ended]
      : [{ type: "noted", step: id, text: NUDGES.steered }];
  });
}
