/** Plan files, and a model that works through their steps, for the tests of changes to a plan. */
import { call, calls, type ScriptedReply } from "./model-server.ts";
import { create, finish, patch } from "./replies.ts";

export const HANG: ScriptedReply = { breaks: "hang" };

/** A step that makes the file of its own name. */
export const making = (id: string, more: object = {}) => ({ id, goal: `Make ${id}`, check: `test -f ${id}`, ...more });
export const made = (id: string) => calls(create(id, "x\n"), finish());

export const planFile = (steps: object[], check = "test -f b") => ({
  "plan.yaml": JSON.stringify({ goal: "Do it all", criteria: [{ text: "It is done", check }], steps }),
});

export const RENEW = { id: "each", for_each: "src/*", goal: "Renew {file}", check: "grep -q new {file}" };
export const OLD_FILES = { "src/a": "old\n", "src/b": "old\n", "src/c": "old\n" };
export const renewed = (path: string) => calls(patch(path, "old", "new"), finish());

export const proposal = (steps: object[], check = "test -f b") =>
  call("update_plan", { criteria: [{ text: "It is done", check }], steps });
