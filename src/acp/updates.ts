/** A task's events as the updates that an editor draws: the plan, calls and their diffs. */

import { join } from "node:path";
import type * as Acp from "@agentclientprotocol/sdk";
import { fileDiffs } from "../engine/changes/file-diffs.ts";
import type { Project } from "../engine/project.ts";
import { fenced, plain } from "../engine/record/markdown.ts";
import type { Change } from "../files/types.ts";
import { redactor } from "../secrets/mask.ts";
import { describeEvent, headline } from "../task/describe.ts";
import type { TaskEntry } from "../task/events.ts";
import { type CallState, childrenOf, isFinished, planSteps, type StepState, type Task } from "../task/state.ts";
import { presentationOf } from "../tools/presentation.ts";

/** One call can rewrite a thousand files, and each diff carries its file twice. */
const MOST_DIFFS = 50;
const MOST_DIFF_CHARS = 1_000_000;

const SHOWN_AS_MESSAGE: TaskEntry["type"][] = ["warned", "step_failed", "reverting"];

const text = (text: string) => ({ type: "text" as const, text });
export const message = (words: string): Acp.SessionUpdate => ({
  sessionUpdate: "agent_message_chunk",
  content: text(words),
});
/** A message that stands apart from the streamed words around it. */
export const paragraph = (markdown: string): Acp.SessionUpdate => message(`\n\n${markdown}\n\n`);
export const thought = (words: string): Acp.SessionUpdate => ({
  sessionUpdate: "agent_thought_chunk",
  content: text(words),
});
export const textContent = (words: string): Acp.ToolCallContent => ({ type: "content", content: text(words) });

/** The calls of a step's latest reply. Models reuse their ids, so an editor gets the request's number with each. */
function callsOf(task: Task, step = ""): (CallState & { toolCallId: string; kind: Acp.ToolKind })[] {
  const turn = task.steps.get(step)?.attempts.at(-1)?.turns.at(-1);
  return (turn?.calls ?? []).flatMap((call, index) => {
    const { kind } = presentationOf(call.name);
    return kind === "message" ? [] : { ...call, kind, toolCallId: `${task.id}.${turn?.request}.${index}` };
  });
}

export const callInHand = (task: Task, step: string): string | undefined =>
  callsOf(task, step).find(({ result }) => !result)?.toolCallId;

/** Returns a function to call with each event, once it is folded into `task`. */
export function updatesOf(project: Project, task: Task): (event: TaskEntry) => Acp.SessionUpdate[] {
  const mask = redactor(project.root, project.settings);
  let lastPlan: Acp.PlanEntry[] = [];

  const announce = (step: string | undefined): Acp.SessionUpdate[] =>
    callsOf(task, step)
      .filter(({ result }) => !result)
      .map(({ toolCallId, name, kind, arguments: json }) => {
        const rawInput = JSON.parse(json);
        const { command, query, path, server, tool } = rawInput;
        const title = headline([name, command ?? query ?? path ?? server, tool].filter(Boolean).join(" "));
        return { sessionUpdate: "tool_call", toolCallId, title, kind, status: "pending", rawInput };
      });

  const diffsOf = (changes: Change[]): Acp.ToolCallContent[] =>
    fileDiffs(project, changes.slice(0, MOST_DIFFS))
      .filter(({ binary, before, after }) => !binary && (before?.length ?? 0) + (after?.length ?? 0) < MOST_DIFF_CHARS)
      .map(({ path, before, after }) => ({
        type: "diff",
        path: join(project.root, path),
        oldText: before && mask(before),
        newText: mask(after ?? ""),
      }));

  function callUpdates(event: TaskEntry): Acp.SessionUpdate[] {
    switch (event.type) {
      case "run_started":
        return [...task.steps.values()].flatMap(({ spec, status }) => (status === "running" ? announce(spec.id) : []));
      case "reply":
        return event.role === "evaluating" || event.discarded ? [] : announce(event.step);
      case "command_started": {
        const toolCallId = event.call && callInHand(task, event.step ?? "");
        if (toolCallId) return [{ sessionUpdate: "tool_call_update", toolCallId, status: "in_progress" }];
        const check = { toolCallId: `${task.id} output ${task.commands}`, title: describeEvent(event) };
        return [{ sessionUpdate: "tool_call", ...check, kind: "execute", status: "in_progress" }];
      }
      case "command_ended": {
        const { call, output, exit, digest } = event.result;
        if (call) return [];
        const check = { toolCallId: `${task.id} output ${output}`, title: describeEvent(event) };
        const content = digest ? [textContent(fenced(digest))] : [];
        return [{ sessionUpdate: "tool_call_update", ...check, status: exit === 0 ? "completed" : "failed", content }];
      }
      case "call_finished": {
        const call = callsOf(task, event.step).findLast(({ id, result }) => id === event.call && result);
        if (!call) return [];
        const { toolCallId, changes = [] } = call;
        const { ok, brief, text, views = [] } = event.result;
        const places = (changes.length > 0 ? changes : views).slice(0, MOST_DIFFS);
        return [
          {
            sessionUpdate: "tool_call_update",
            toolCallId,
            title: brief,
            status: ok ? "completed" : "failed",
            content: [...diffsOf(changes), ...(ok && call.kind === "edit" ? [] : [textContent(fenced(text))])],
            locations: [...new Set(places.map(({ path }) => join(project.root, path)))].map((path) => ({ path })),
          },
        ];
      }
      default:
        return SHOWN_AS_MESSAGE.includes(event.type) ? [paragraph(plain(describeEvent(event)))] : [];
    }
  }

  return (event) => {
    const entries = task.planned ? planSteps(task).map((step) => entryOf(task, step)) : [];
    const plan: Acp.SessionUpdate[] = Bun.deepEquals(entries, lastPlan) ? [] : [{ sessionUpdate: "plan", entries }];
    lastPlan = entries;
    return [...callUpdates(event), ...plan];
  };
}

/** The protocol has no status for a failed step, so its text says it. */
function entryOf(task: Task, step: StepState): Acp.PlanEntry {
  const children = childrenOf(task, step);
  const progress = children.length > 0 ? ` (${children.filter(isFinished).length} of ${children.length})` : "";
  return {
    content: `${headline(step.spec.goal, 200)}${progress}${step.status === "failed" ? " (failed)" : ""}`,
    priority: "medium",
    status: isFinished(step) ? "completed" : step.status === "running" ? "in_progress" : "pending",
  };
}
