import type { TaskEntry } from "./events.ts";
import { foldChanges } from "./fold-changes.ts";
import { foldChecks } from "./fold-checks.ts";
import { foldStoppedJobs } from "./fold-jobs.ts";
import { foldNotes } from "./fold-notes.ts";
import { foldPlan } from "./fold-plan.ts";
import { foldQuestions } from "./fold-questions.ts";
import { foldSession } from "./fold-session.ts";
import { foldTurns } from "./fold-turns.ts";
import { foldMemos } from "./memos.ts";
import { Task } from "./state.ts";

/** Moves `task` on by one event, in place, so that the cost of an event does not grow with the task. */
export function fold(task: Task, event: TaskEntry): Task {
  task.seq = event.seq;
  task.updatedAt = event.time;
  foldRuns(task, event);
  foldTurns(task, event);
  foldNotes(task, event);
  foldPlan(task, event);
  foldQuestions(task, event);
  foldStoppedJobs(task, event);
  foldChanges(task, event);
  foldChecks(task, event);
  foldMemos(task, event);
  foldSession(task, event);
  return task;
}

export function foldAll(id: string, events: Iterable<TaskEntry>): Task {
  const task = new Task(id);
  for (const event of events) fold(task, event);
  return task;
}

/** Folds what concerns the task as a whole: its runs, the person's messages and answers, and the model's usage. */
function foldRuns(task: Task, event: TaskEntry): void {
  switch (event.type) {
    case "task_started": {
      const { request, mode, session, readOnly, checks, attended = false, outputsBefore = 0 } = event;
      Object.assign(task, { request, mode, session, readOnly, checks, attended, outputsBefore });
      Object.assign(task, { commands: outputsBefore, startedAt: event.time });
      break;
    }
    case "run_started":
      Object.assign(task, { status: "running", reason: undefined, instructions: event.instructions, map: event.map });
      Object.assign(task, { skills: event.skills, mcp: event.mcp });
      // Anything may have happened to the files since an earlier run's audit.
      for (const holder of [task, ...task.reverts]) holder.audit = undefined;
      // The server may have been restarted with another window.
      for (const facts of task.models.values()) facts.window = undefined;
      break;
    case "run_ended":
      Object.assign(task, { status: event.status, reason: event.reason, halt: undefined });
      if (event.status === "done" || event.status === "not_done") {
        for (const [id, { answer }] of task.asked) if (!answer) task.asked.delete(id);
      }
      break;
    case "halt_asked":
      task.halt = event.how;
      break;
    case "steered":
      task.userMessages.push(event.text);
      break;
    case "warned":
      task.warnings.push(event.text);
      break;
    case "asked": {
      // A question is asked again when a person amends a proposed plan. Whoever waits on it must see the change.
      const { id, step, time, question } = event;
      task.asked.set(id, Object.assign(task.asked.get(id) ?? {}, { id, step, time, question }));
      break;
    }
    case "answered": {
      const asked = task.asked.get(event.id);
      if (!asked || asked.answer) break;
      asked.answer = event.answer;
      const { text, by } = event.answer;
      if (by !== "person" || !text) break;
      if (asked.question.kind === "question")
        task.userMessages.push(`${text}\n(asked: ${asked.question.text.slice(0, 200)})`);
      if (asked.question.kind === "plan") task.userMessages.push(text);
      break;
    }
    case "artifact_saved":
      task.artifacts.set(event.name, { step: event.step, bytes: event.bytes });
      break;
    case "model_learned": {
      const { window, tokensPerByte, textTools } = { ...task.models.get(event.model), ...event };
      task.models.set(event.model, { window, tokensPerByte, textTools });
      break;
    }
    case "request": {
      const { seq, time, step, role, bytes, window } = event;
      task.requests.push({ seq, time, step, role, bytes, window, model: String(event.params.model) });
      break;
    }
    case "reply":
      countUsage(task, event);
      break;
  }
}

function countUsage(task: Task, event: TaskEntry & { type: "reply" }): void {
  const { request: seq, reply, discarded, estimatedCached } = event;
  const { usage } = reply;
  task.usage.calls += 1;
  task.usage.prompt_tokens += usage.prompt ?? 0;
  task.usage.cached_tokens += usage.cached ?? estimatedCached ?? 0;
  task.usage.completion_tokens += usage.completion ?? 0;
  const request = task.requests.findLast((request) => request.seq === seq);
  if (!request) return;
  Object.assign(request, { usage, estimatedCached, ms: reply.ms });
  // A count above one token a byte is nonsense, and would leave no room for any later request.
  if (!usage.prompt || usage.prompt > request.bytes || discarded || request.role === "evaluating") return;
  task.models.set(request.model, { ...task.models.get(request.model), tokensPerByte: usage.prompt / request.bytes });
}
