/** A task as the views get it, and the words and shapes for its states. */
import type { Verification } from "../../src/engine/record/replay.ts";
import type { LiveStatus } from "../../src/engine/tasks.ts";
import { headline } from "../../src/task/describe.ts";
import type { Verdict } from "../../src/task/events.ts";
import type { Revert, StepState, Task } from "../../src/task/state.ts";
import type { Shape } from "../icons.tsx";
import { type LinkParams, link } from "../links.ts";
import type { LineCount } from "../parts.tsx";

export interface ShownTask {
  task: Task;
  /** `waiting` also while a running task has a question. */
  state: LiveStatus;
  /** Whether a process is at work on it, or about to be. */
  isLive: boolean;
  /** In a replay: the event that it is shown at, and the last one. */
  replay?: { at: number; last: number; event: string };
  /** Whether nothing can be done to it: it is a replay, or its store is not trusted. */
  frozen: boolean;
  files: number;
  lines?: LineCount;
  /** What the model is doing now, by step, with the end of what it has written and all of its answer so far. */
  doing: { step?: string; activity: string; text: string; answer: string }[];
  now: number;
  /** What the reader must know beside the verdicts, such as that files have changed since. */
  caveats?: string[];
  /** The last verification of its record. */
  verification?: Verified;
}

/** A record's verification, with the time at which it was made. */
export type Verified = Verification & { time: number };

/** The address of a view of the task. A replay stays at its event. */
export const linkIn = ({ task, replay }: ShownTask, page: string, params: LinkParams = {}): string =>
  link(page, { task: task.id, at: replay?.at, ...params });

const STATES: Record<LiveStatus, [string, Shape]> = {
  queued: ["Queued", "ring"],
  running: ["Running", "arc"],
  waiting: ["Waiting for you", "diamond"],
  paused: ["Paused", "pause"],
  stopped: ["Stopped", "stop"],
  interrupted: ["Interrupted", "stop"],
  error: ["Error", "cross"],
  done: ["Done", "tick"],
  not_done: ["Not done", "cross"],
  undone: ["Undone", "back"],
};

type Audited = { verdicts?: Verdict[]; isAnswer?: true };

/** The label and icon of a state. A task that is done only by the evaluator's judgment is never green. */
export function lookOf(state: LiveStatus, audit?: Audited): { label: string; shape: Shape } {
  const [label, shape] = STATES[state];
  if (state !== "done") return { label, shape };
  if (audit?.isAnswer) return { label: "Answered", shape: "speech" };
  const isJudged = audit?.verdicts?.some(({ status }) => status === "judged");
  return isJudged ? { label: "Done, as judged", shape: "half" } : { label, shape };
}

export const VERDICTS: Record<Verdict["status"], { label: string; shape: Shape; tone: string }> = {
  unmet: { label: "Unmet", shape: "cross", tone: "bad" },
  judged: { label: "Judged", shape: "half", tone: "" },
  proved: { label: "Proved", shape: "tick", tone: "good" },
};

export const worstFirst = (verdicts: Verdict[]): Verdict[] =>
  Object.keys(VERDICTS).flatMap((status) => verdicts.filter((verdict) => verdict.status === status));

/** Whether it was cut short in the middle of its work, so that it can be steered or stopped. */
export const isSuspended = ({ state }: ShownTask): boolean =>
  state === "waiting" || state === "paused" || state === "interrupted";

/** Whether its steps are moving. A queued task is live, and nothing in it runs yet. */
export const isAtWork = ({ isLive, state }: ShownTask): boolean => isLive && state !== "queued";

export const hasEnded = ({ state }: ShownTask): boolean =>
  state === "done" || state === "not_done" || state === "undone";

/** Every step but those for the single files of a `for_each`. */
export const topSteps = (task: Task): StepState[] => [...task.steps.values()].filter(({ parent }) => !parent);

/** A step's place in the plan, from 1, if it has one. The step for a file has the place of its parent. */
export function stepNumber(task: Task, id: string): number | undefined {
  const index = task.plan.steps.findIndex((step) => step.id === (task.steps.get(id)?.parent ?? id));
  return index < 0 ? undefined : index + 1;
}

export function stepTitle({ kind, file, spec }: StepState): string {
  // Their ids are "planning", "planning-2" and so on.
  if (kind === "planning") return spec.id.replace("planning", "Planning").replace("-", " ");
  return file ?? (kind === "whole" && spec.id !== "main" ? "Mend what is left" : headline(spec.goal));
}

/** The rollback that ended a step's attempt, which is counted from 0. */
export function rollbackOf({ reverts }: Task, { spec, attempts }: StepState, index: number): Revert | undefined {
  const [from, to] = [attempts[index]?.seq ?? Infinity, attempts[index + 1]?.seq ?? Infinity];
  return reverts.find(({ by, step, seq }) => by === "rollback" && step === spec.id && from < seq && seq < to);
}

/** "3 · Port retries" */
export function stepName(task: Task, step: StepState): string {
  const number = task.planned && stepNumber(task, step.spec.id);
  return number ? `${number} · ${stepTitle(step)}` : stepTitle(step);
}
