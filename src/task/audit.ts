/** What is known of a task's criteria, for every report of it. */
import type { Task } from "./state.ts";

/** The audit that an undo set aside, for as long as that undo stands. */
export const auditTakenBack = ({ reverts }: Task): Task["audit"] =>
  reverts.findLast(({ by, redone, audit }) => by === "undo" && !redone && audit)?.audit;

/** The audit to report. An undo takes back the work, and not what the audit found. */
export const lastAudit = (task: Task): Task["audit"] => task.audit ?? auditTakenBack(task);
