import type { Flag, NarrowQuestion, Question, RequestSent, TaskEvent } from "./events.ts";
import { headlineOf } from "./older-records.ts";

/** The first line of a text, cut to a length that suits a list: between words, unless the last is very long. */
export function headline(text: string, most = 100): string {
  const line = text.trim().split("\n", 1)[0] ?? "";
  if (line.length <= most) return line === text.trim() ? line : `${line.toWellFormed()}…`;
  const gap = line.lastIndexOf(" ", most);
  return `${line.slice(0, gap > most * 0.7 ? gap : most).toWellFormed()}…`;
}

export const count = (number: number, noun: string, plural = `${noun}s`): string =>
  `${String(number).replace(/\B(?=(\d{3})+$)/g, ",")} ${number === 1 ? noun : plural}`;

/** "a, b and 7 more" */
export const someOf = (items: string[], most: number): string =>
  items.slice(0, most).join(", ") + (items.length > most ? ` and ${items.length - most} more` : "");

/** The file or the command that a flag is about. */
export const flagged = ({ path, command }: Flag): string | undefined => path ?? command;

export function duration(ms: number): string {
  const [seconds, minutes] = [Math.round(ms / 1000), Math.floor(ms / 60_000)];
  if (seconds < 60) return `${ms < 9950 ? (ms / 1000).toFixed(1) : seconds} s`;
  return minutes < 60
    ? `${Math.floor(seconds / 60)} min ${seconds % 60} s`
    : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

export function describeQuestion(question: Question): string {
  if (question.kind === "command") return `run ${headline(question.command)}`;
  if (question.kind === "call") return `use ${question.tool}`;
  return question.kind === "plan"
    ? `approve a plan of ${count(question.plan.steps.length, "step")}`
    : headline(question.text);
}

export function describeNarrow(question: NarrowQuestion): string {
  if (question.form === "line") return `asked for line ${question.line} of ${question.path}`;
  if (question.form === "file") return `asked for ${question.path}`;
  return `asked for ${{ fix: "the mended function", write: "the code", replacement: "the text to replace" }[question.form]}`;
}

export const describeRequest = ({ params, role }: RequestSent, number?: number): string =>
  `Request ${number ? `${number} ` : ""}to ${params.model} (${role})`;

/** The step that an event belongs to, if any. */
export function stepOf(event: TaskEvent): string | undefined {
  if (event.type === "command_ended") return event.result.step;
  if (event.type === "step_added") return event.spec.id;
  return "step" in event ? event.step : undefined;
}

/** Whether an event tells of something that went wrong. */
export function isFailure(event: TaskEvent): boolean {
  if (event.type === "call_finished") return !event.result.ok;
  if (event.type === "command_ended") return event.result.exit !== 0;
  if (event.type === "evaluated") return event.verdicts.some(({ status }) => status === "unmet");
  if (event.type === "run_ended") return event.status === "not_done" || event.status === "error";
  if (event.type === "step_ended") return event.status === "failed";
  return event.type === "step_failed" || event.type === "warned";
}

const WHAT_FOLLOWS = {
  repair: "The model is told.",
  rollback: "The step starts afresh.",
  retry: "Loa tries again.",
  widen: "The model goes on with tools.",
  escalate: "The stronger model takes over.",
  clarify: "Loa asks you.",
  replan: "The rest is planned anew.",
  fail: "The step has failed.",
};
const PURPOSES = { call: "command", baseline: "baseline", check: "check", red: "check on the old code" };

/** One line for an event, as the log and a replay show it. */
export function describeEvent(event: TaskEvent): string {
  switch (event.type) {
    case "task_started":
      return `Task (${event.mode}): ${headline(event.request)}`;
    case "run_started":
      return "Started";
    case "run_ended":
      return `Ended: ${event.status.replace("_", " ")}${event.reason ? `. ${headline(event.reason)}` : ""}`;
    case "halt_asked":
      return `Asked to ${event.how}`;
    case "retried":
      return `Trying again: ${headline(event.steps.join(", "))}`;
    case "steered":
      return `You said: ${headline(event.text)}`;
    case "memory_edited":
      return event.text
        ? `You reworded a memory: ${headline(event.text)}`
        : `You had Loa forget: ${headline(event.old)}`;
    case "warned":
      return `Warning: ${event.text}`;
    case "asked":
      return `Asked: ${describeQuestion(event.question)}`;
    case "answered": {
      const { allow, always, text, by } = event.answer;
      if (allow && text) return `You answered: ${headline(text)}`;
      return `${allow ? `Allowed${always ? " always" : ""}` : "Refused"} by ${by === "person" ? "you" : by}${text ? `: ${headline(text)}` : ""}`;
    }
    case "artifact_saved":
      return `${event.step ? "Saved" : "Attached"} ${event.name} (${count(event.bytes, "byte")})`;
    case "tests_chosen": {
      const reused = event.reused?.map(({ command }) => command).join("; ");
      return `Project tests: ${event.commands.join("; ") || "none"}${reused ? `. Passed earlier on these files: ${reused}` : ""}`;
    }
    case "plan_changed":
      return `Plan by ${event.by === "person" ? "you" : "the model"}: ${headline(event.plan.steps.map(({ id }) => id).join(", "))}`;
    case "step_added":
      return `Added step ${event.spec.id}`;
    case "step_expanded":
      return `Fanned out over ${count(event.files.length, "file")}`;
    case "attempt_started":
      if (event.narrow) return `Narrow try: ${describeNarrow(event.narrow)}`;
      return `Attempt began${event.code.length > 0 ? ` with ${headline([...new Set(event.code.map(({ path }) => path))].join(", "))}` : ""}`;
    case "compacted":
      return `Dropped the first ${count(event.keepFrom, "turn")} from the context`;
    case "model_learned":
      return event.textTools
        ? "The model takes tools as text"
        : `The request was too large${event.window ? `; the window is now ${event.window}` : ""}`;
    case "request":
      return describeRequest(event);
    case "reply": {
      const { text, calls, usage, ms, recalled } = event.reply;
      const said = [headline(text, 80), calls.map(({ name }) => name).join(", ")].filter(Boolean).join(" · ");
      const after = recalled ? ", after an earlier request was sent again for the cache" : "";
      return `Reply: ${said || "empty"} (${usage.prompt ?? "?"} in, ${usage.completion ?? "?"} out, ${duration(ms)}${after})`;
    }
    case "call_finished":
      return event.result.brief;
    case "noted":
      return `Told the model: ${headline(event.text)}`;
    case "command_started":
      return `Running ${PURPOSES[event.purpose]}: ${headline(event.command)}`;
    case "command_ended": {
      const { purpose, command, ended, exit, ms } = event.result;
      const files = event.changes.length > 0 ? `, ${count(event.changes.length, "file")} changed` : "";
      return `${PURPOSES[purpose]} ${headline(command, 70)}: ${ended === "exited" ? `exit ${exit}` : ended} (${duration(ms)}${files})`;
    }
    case "job_stop_asked":
      return `Asked to stop ${event.job}`;
    case "job_ended":
      return `${event.job} has ended`;
    case "changed_meanwhile":
      return `Changed while a background job ran: ${headline(event.paths.join(", "))}`;
    case "editing":
      if (event.restores) return `Putting back try ${event.restores}, the best so far`;
      return `Writing ${headline(event.changes.map(({ path }) => path).join(", "))}`;
    case "reverting": {
      const paths = event.changes.map(({ path }) => path);
      const what = `${event.by === "undo" ? "Undoing" : "Rolling back"} ${count(paths.length, "file")}`;
      return paths.length > 0 ? `${what}: ${paths.join(", ")}` : what;
    }
    case "redoing":
      return `Redoing ${count(event.changes.length, "file")}`;
    case "applied":
      return event.skipped.length > 0 ? `Written, except for ${event.skipped.join(", ")}` : "Written";
    case "evaluated":
      return `${event.audit ? "Final audit" : "Evaluated"}: ${event.verdicts.map(({ status }) => status).join(", ")}`;
    case "step_failed": {
      const lead = headlineOf(event.failure);
      return `${headline(lead === event.failure.findings ? lead : `${lead}.`, 200)} ${WHAT_FOLLOWS[event.route]}`;
    }
    case "attempt_dropped":
      return "Starting afresh";
    case "step_ended":
      return `Step ${event.status}: ${headline(event.result.summary.replace(/\s+/g, " "), 200)}`;
  }
}

/** "2027-01-02 14:05:09", in this machine's time zone. */
export function localTime(ms: number): string {
  const shifted = new Date(ms - new Date(ms).getTimezoneOffset() * 60_000);
  return shifted.toISOString().slice(0, 19).replace("T", " ");
}

export const describeRetry = ({ reason, waitMs }: { reason: string; waitMs: number }): string =>
  `The model server: ${reason.replace(/\.$/, "")}. Trying again in ${duration(waitMs)}.`;
