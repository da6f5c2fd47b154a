/**
 * The ways in which a step can fail, and what Loa does about each. To add one, give it a row here. Then pass it to `fail`
 * in src/engine/step/review.ts if a turn shows it, or return it from src/engine/evaluation if a check does.
 */

/** What can follow a failure. src/engine/step/recovery.ts says when each is open, and carries it out. */
export type Route = "repair" | "rollback" | "retry" | "widen" | "escalate" | "clarify" | "replan" | "fail";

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
  /** The attempt has used all its turns. */
  limit: { routes: ["replan", "escalate"], blamesWork: false },
} satisfies Record<string, Handling>;
