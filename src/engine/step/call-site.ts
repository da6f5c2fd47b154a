import { UserError } from "../../base/user-error.ts";
import type { NoteRef } from "../../task/notes.ts";
import type { Attempt, CallState, StepState, Turn } from "../../task/state.ts";
import type { Run } from "../run.ts";

/** Where a call stands in the task. */
export interface CallSite {
  step: StepState;
  attempt: Attempt;
  turn: Turn;
  call: CallState;
  /** Set once the call is held back, to the words that the model must read first. */
  unheard?: (NoteRef & { line: string })[];
}

/** Names a call's question for good. The call's own id would not do: a server may give the same one again. */
export const questionKey = ({ turn, call }: Pick<CallSite, "turn" | "call">): string =>
  `${turn.request}.${turn.calls.indexOf(call)}`;

/** An effect may wait long for its turn. Meanwhile a person may have paused, or changed or removed its step. */
export function refuseIfOvertaken(run: Run, { attempt }: CallSite): void {
  run.safePoint();
  if (!attempt.open) throw new UserError("Not done: the plan has changed.");
}
