/** Every action, by the last segment of its address. */
import { link } from "../../../views/links.ts";
import type { Frames } from "../../memory/frames/frames.ts";
import type { Action, Form } from "./form.ts";
import { editPlan, editStep } from "./plan.tsx";
import { distrust, findServers, revoke, saveSettings, setUp, testEndpoint, trust } from "./settings.tsx";
import { answer, editMemo, halt, redoTask, resume, start, steer, stopJob, undoTask, verify } from "./task.ts";

const onFrames =
  (change: (frames: Frames, id: string, form: Form) => unknown): Action =>
  async (desk, { id = "", ...here }, form) => {
    await change(desk.project.memory.frames, id, form);
    return link("memory", here);
  };

const remember = onFrames((frames, _, form) => {
  const [path, symbol] = [form.text("path") || undefined, form.text("symbol") || undefined];
  return frames.add({ text: form.text("text"), source: "person", path, symbol });
});

/** These leave `.loa/` alone, so they work before it is trusted. */
export const WITHOUT_STORE = new Map<string, Action>([
  ["trust", trust],
  ["distrust", distrust],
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
  ["edit-frame", onFrames((frames, id, form) => frames.edit(id, form.text("text")))],
  ["confirm-frame", onFrames((frames, id) => frames.confirm(id))],
  ["forget-frame", onFrames((frames, id) => frames.forget(id))],
]);
