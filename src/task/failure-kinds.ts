/**
 * The ways in which a step can fail, and what Loa does about each. To add one, give it a row here. Then raise it in
 * src/engine: in step/review.ts if a turn shows it, in evaluation/proof.ts if a check's result does, and in
 * citations/check.ts if an answer's text does. A failure of the final audit takes no route: it adds a step that fixes it.
 */

/** What can follow a failure. src/engine/step/recovery.ts says when each is open, and carries it out. */
export type Route =
  /** The model goes on in the same attempt, and is told what failed. */
  | "repair"
  /** The step's changes are taken back, and it starts again with the lesson. */
  | "rollback"
  /** The step's changes are taken back, and the model gets a short, fresh try. */
  | "retry"
  /** After questions without tools have not helped, the model is offered the tools again. */
  | "widen"
  /** The step is handed to another model. */
  | "escalate"
  /** The person is asked, if one is there. */
  | "clarify"
  /** The model makes a new plan. */
  | "replan"
  | "fail";

/** A failure takes the first of its `routes` that is open. With `blamesWork`, a step that gives up may be rolled back. */
type Handling = { routes: Route[]; blamesWork: boolean };

/** The names are stored in the journal, so they cannot change. */
export const FAILURE_KINDS = {
  /** A check or the evaluator rejects the work. Several failures of different kinds count as this. */
  unmet: { routes: ["repair", "rollback", "retry", "escalate", "widen", "clarify", "replan"], blamesWork: true },
  /** The shell could not find or start the check, before the work and after it. */
  unrunnable: { routes: ["repair", "clarify"], blamesWork: false },
  /** An answer or a report cites a file, a line or a name that is not there. */
  miscited: { routes: ["repair", "escalate", "clarify"], blamesWork: false },
  /** The evaluator gave no verdict. */
  unjudged: { routes: [], blamesWork: false },
  /** The model repeats itself, or has stopped acting. */
  stuck: { routes: ["escalate", "clarify", "rollback"], blamesWork: true },
  /** The model cannot handle the tools, and can be asked without them. */
  slipping: { routes: ["retry"], blamesWork: false },
  /** The attempt has used all its turns, or its planning ended with no plan. */
  limit: { routes: ["replan", "escalate"], blamesWork: false },
} satisfies Record<string, Handling>;
