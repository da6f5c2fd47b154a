/** An editor as a front end of the engine: it is sent what happens, and asked for approvals. */
import type * as Acp from "@agentclientprotocol/sdk";
import { messageOf } from "../base/user-error.ts";
import { answer, halt } from "../engine/actions.ts";
import type { Project } from "../engine/project.ts";
import { fenced, plain } from "../engine/record/markdown.ts";
import { type FrontEnd, Halt } from "../engine/run-context.ts";
import type { TaskLog } from "../engine/task-log.ts";
import { describeQuestion, describeRetry, headline } from "../task/describe.ts";
import type { Question } from "../task/events.ts";
import { planToYaml } from "../task/plan-file.ts";
import { causeOfReplan } from "../task/proposal.ts";
import { type Asked, openAttempt, type Task } from "../task/state.ts";
import { callInHand, message, paragraph, textContent, thought, updatesOf } from "./updates.ts";

export type AskEditor = (
  request: Omit<Acp.RequestPermissionRequest, "sessionId">,
  withdrawn: AbortSignal,
) => Promise<Acp.RequestPermissionResponse>;

export function editorFrontEnd(
  project: Project,
  log: TaskLog,
  send: (update: Acp.SessionUpdate) => void,
  ask: AskEditor,
): FrontEnd {
  const { task } = log;
  const updatesFor = updatesOf(project, task);
  /** The step whose reply is streamed. Parallel steps would mix their words, and the evaluator speaks JSON. */
  let streamedStep: string | undefined;
  log.listeners.add((event) => {
    if (event.type === "request" && event.role !== "evaluating") streamedStep ??= event.step;
    if (event.type === "reply" && event.step === streamedStep) streamedStep = undefined;
    // The request of a step that was removed or reworded gets no reply.
    if (streamedStep && !openAttempt(task.steps.get(streamedStep))) streamedStep = undefined;
    updatesFor(event).forEach(send);
  });

  async function approve(asked: Asked, settled: AbortSignal): Promise<void> {
    const { id, step, question } = asked;
    const call = step && callInHand(task, step);
    const toolCallId = call || `${task.id} ${id}`;
    const title = question.kind === "command" ? question.command : describeQuestion(question);
    const toolCall = { toolCallId, title, content: [textContent(causeOf(task, asked) + detailOf(question))] };
    // A check is no call of the model's, so the editor has no row for it yet.
    if (!call) {
      send({ sessionUpdate: "tool_call", ...toolCall, kind: "execute", status: "pending" });
      settled.addEventListener("abort", () =>
        send({ sessionUpdate: "tool_call_update", toolCallId, status: asked.answer?.allow ? "completed" : "failed" }),
      );
    }
    const options = optionsFor(question);
    const response = await ask({ toolCall, options }, settled).catch(() => undefined);
    if (settled.aborted) return;
    const chosen = response?.outcome.outcome === "selected" ? response.outcome.optionId : undefined;
    const kind = options.find(({ optionId }) => optionId === chosen)?.kind;
    // With no choice made, the question stays open. So does a plan that is not approved: the next prompt says why.
    if (!kind) halt(project, log, "stop");
    else if (question.kind === "plan" && kind === "reject_once") halt(project, log, "pause");
    else answer(project, log, id, { allow: kind !== "reject_once", always: kind === "allow_always" });
  }

  return {
    person: "present",
    onQueued: (holder) => send(message(`Waiting for ${holder} to end.\n\n`)),
    onProgress(progress, step) {
      if (progress.kind === "retry") send(paragraph(plain(describeRetry(progress))));
      if (step === undefined || step !== streamedStep) return;
      if (progress.kind === "text") send(message(progress.text));
      if (progress.kind === "reasoning") send(thought(progress.text));
    },
    onQuestion(asked, settled) {
      // A written answer can come only as the next prompt, so this turn must end.
      if (asked.question.kind === "question") throw new Halt("waiting", "Waiting for a person.");
      approve(asked, settled).catch((error) => send(message(plain(messageOf(error)))));
    },
  };
}

/** For a plan that is made anew: what failed, and why. */
function causeOf(task: Task, asked: Asked): string {
  const cause = asked.question.kind === "plan" && causeOfReplan(task, asked);
  return cause ? `${plain(`Step ${cause.step.spec.id} failed: ${headline(cause.why, 400)}`)}\n\n` : "";
}

function detailOf(question: Question): string {
  if (question.kind === "plan") return fenced(planToYaml(question.plan), "yaml");
  if (question.kind === "call") return fenced(question.detail, "diff");
  if (question.kind === "question") return plain(question.text);
  const { command, why = "", warning = "" } = question;
  return [plain(why), fenced(command, "sh"), plain(warning)].filter(Boolean).join("\n\n");
}

function optionsFor(question: Question): Acp.PermissionOption[] {
  const rules = question.kind === "command" ? question.rules : [];
  const isPlan = question.kind === "plan";
  return [
    { optionId: "yes", kind: "allow_once", name: isPlan ? "Approve" : "Allow" },
    ...(rules.length > 0
      ? [{ optionId: "always", kind: "allow_always", name: `Always allow ${rules.join(", ")}` } as const]
      : []),
    { optionId: "no", kind: "reject_once", name: isPlan ? "Say what to change" : "Refuse" },
  ];
}
