import type { Action } from "./form.ts";
import { confirmFrame, editFrame, editMemo, forgetFrame, remember } from "./memory.ts";
import { editPlan, editStep } from "./plan.tsx";
import { findServers, putOffTrust, revoke, saveSettings, setUp, testEndpoint, trust } from "./settings.tsx";
import { answer, halt, redoTask, resume, start, steer, stopJob, undoTask, verify } from "./task.ts";

/** These leave `.loa/` alone, so they work before it is trusted. */
export const WITHOUT_STORE = new Map<string, Action>([
  ["trust", trust],
  ["put-off-trust", putOffTrust],
  ["verify", verify],
  ["test-endpoint", testEndpoint],
  ["find-servers", findServers],
  ["setup", setUp],
  ["settings", saveSettings],
]);

export const ACTIONS = new Map<string, Action>([
  ...WITHOUT_STORE,
  ["start", start],
  ["steer", steer],
  ["halt", halt],
  ["stop-job", stopJob],
  ["resume", resume],
  ["answer", answer],
  ["edit-plan", editPlan],
  ["edit-step", editStep],
  ["undo", undoTask],
  ["redo", redoTask],
  ["revoke", revoke],
  ["remember", remember],
  ["edit-memo", editMemo],
  ["edit-frame", editFrame],
  ["confirm-frame", confirmFrame],
  ["forget-frame", forgetFrame],
]);
