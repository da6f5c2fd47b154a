/** Replies that scripted models give again and again, and ways to read what they were sent. */
import type { ChatBody } from "../../src/model/types.ts";
import { call, say } from "./model-server.ts";

export const finish = (summary = "Done.") => call("finish", { summary });
export const patch = (path: string, old: string, text: string) => call("patch_file", { path, old, new: text });
export const edits = (...lines: string[]) => call("patch_file", { edits: lines.join("\n") });
export const create = (path: string, content: string) => call("write_file", { path, content });
export const shell = (command: string) => call("execute_shell", { command });
export const met = (reason = "It is there.") => say(JSON.stringify({ reason, verdict: "met" }));
export const unmet = (reason: string) => say(JSON.stringify({ reason, verdict: "unmet" }));

export const promptOf = (body?: ChatBody) => body?.messages.map(({ content }) => content).join("\n") ?? "";
export const lastOf = (body?: ChatBody) => body?.messages.at(-1)?.content ?? "";
/** The step that a request is for, if it is for a step of a plan. */
export const stepIn = (body: ChatBody) => promptOf(body).match(/^# Your step: (.*)$/m)?.[1];
