/** Changes to project memory, and to a task's working and session memory. */
import { link } from "../../../views/links.ts";
import * as engine from "../../engine/actions.ts";
import type { Frames } from "../../memory/frames/frames.ts";
import { editableMemos } from "../../task/memos.ts";
import { memoId } from "../data/memory.ts";
import type { Action, Form } from "./form.ts";
import { logOf } from "./task.ts";

const onFrames =
  (change: (frames: Frames, id: string, form: Form) => unknown): Action =>
  async (serverState, { id = "", ...here }, form) => {
    await change(serverState.project.memory.frames, id, form);
    return link("memory", here);
  };

export const remember = onFrames((frames, _, form) => {
  const [path, symbol] = [form.text("path") || undefined, form.text("symbol") || undefined];
  return frames.add({ text: form.text("text"), source: "person", path, symbol });
});

export const editFrame = onFrames((frames, id, form) => frames.edit(id, form.text("text")));
export const confirmFrame = onFrames((frames, id) => frames.confirm(id));
export const forgetFrame = onFrames((frames, id) => frames.forget(id));

/** A form with no text forgets. */
export const editMemo: Action = (serverState, { id, ...here }, form) => {
  const log = logOf(serverState, here);
  engine.editMemo(log, editableMemos(log.task).find((text) => memoId(text) === id) ?? "", form.text("text"));
  return link("memory", here);
};
