/** Runs one of the model's calls, and records its result. */
import { messageOf, UserError } from "../config/user-error.ts";
import { clip } from "../context/budget.ts";
import { shareOf } from "../context/head.ts";
import { ANSWERED, DECIDE_ALONE, NO_ROOM, NOT_FINISHED } from "../context/prompts.ts";
import type { CallResult, CommandResult } from "../task/events.ts";
import { type Attempt, type CallState, type StepState, type Turn, viewsInPrompt } from "../task/state.ts";
import { parseArguments } from "../tools/arguments.ts";
import type { ToolContext, ToolResult } from "../tools/tool.ts";
import { TOOLS } from "../tools/tools.ts";
import { confinementFault } from "../workspace/confine.ts";
import { asksFor, permitCall, permitCommand } from "./approvals.ts";
import { viewsOf } from "./attempt.ts";
import { startBaselines } from "./baseline.ts";
import { assessCommand } from "./command-risk.ts";
import { applyEdit } from "./edits.ts";
import { execute } from "./effects.ts";
import { ask } from "./person.ts";
import { changePlan } from "./planning.ts";
import type { Run } from "./run.ts";
import { modelOf } from "./think.ts";

const RESULT_CHARS = 16_000;
const COMMAND_CHARS = 8000;
const LEAST_CHARS = 600;

/** Where a call stands in the task. */
export interface CallSite {
  step: StepState;
  attempt: Attempt;
  turn: Turn;
  call: CallState;
}

export async function runCall(run: Run, site: CallSite): Promise<void> {
  const maxChars = await roomFor(run, site);
  const { shown = [], writes, ...outcome } = await outcomeOf(run, site, maxChars);
  const text = clip(run.mask(outcome.text), 4 * maxChars + LEAST_CHARS);
  const result: CallResult = { ...outcome, text, brief: run.mask(outcome.brief).toWellFormed() };
  if (shown.length > 0) result.views = viewsOf(run.project, shown);
  if (result.finish && site.turn.calls.some((call) => call.result?.ok === false)) result.text = NOT_FINISHED;
  run.log.record({ type: "call_finished", step: site.step.spec.id, call: site.call.id, result });
}

/** A result's size: a part of the window, and less once the reply's earlier results have filled half of it. */
async function roomFor(run: Run, { step, turn }: CallSite): Promise<number> {
  const { budget } = await modelOf(run, step);
  const used = turn.calls.reduce((sum, call) => sum + (call.result?.text.length ?? 0), 0);
  return Math.max(LEAST_CHARS, Math.min(RESULT_CHARS, shareOf(budget, 0.3), shareOf(budget, 0.55) - used));
}

async function outcomeOf(run: Run, site: CallSite, maxChars: number): Promise<ToolResult> {
  const { step, call } = site;
  if (call.landed) return { ok: true, text: "Done.", brief: `${call.name} done` };
  try {
    const tool = TOOLS.find(({ name }) => name === call.name);
    if (!tool)
      throw new UserError(`There is no such tool. The tools are: ${TOOLS.map(({ name }) => name).join(", ")}.`);
    if (call.fault) throw new UserError(call.fault);
    const input = parseArguments(tool, call.arguments);
    if (tool.effect === "read" && maxChars === LEAST_CHARS) throw new UserError(NO_ROOM);
    if (tool.effect === "read" && asksFor(run, tool))
      await permitCall(run, step.spec.id, call.id, tool.name, call.arguments);
    const result = await tool.run(input, toolContext(run, site, maxChars));
    if (result.writes) await applyEdit(run, step, call.id, tool, result.writes);
    return result;
  } catch (error) {
    // A file that cannot be read is the model's to work around. A write that is left in doubt is not.
    const isFileFault = error instanceof Error && "syscall" in error;
    if (!(error instanceof UserError || isFileFault) || run.ended || (call.landed && run.task.inDoubt)) throw error;
    const text = messageOf(error);
    return { ok: false, text, brief: `${call.name} failed: ${text.split("\n", 1)[0]?.slice(0, 120)}` };
  }
}

function toolContext(run: Run, site: CallSite, maxChars: number): ToolContext {
  const { project, task, jobs } = run;
  const step = site.step.spec.id;
  return {
    root: project.root,
    memory: project.memory,
    checkpoints: project.checkpoints,
    jobs,
    task: task.id,
    maxChars,
    views: (path) => site.attempt.views.get(path) ?? [],
    inPrompt: (path) => viewsInPrompt(site.attempt).filter((view) => view.path === path),
    hasEdited: (path) => site.attempt.edited.has(path),
    artifactFile: (name) => project.artifactFile(task.id, name),
    outputFile: (output) => project.outputFile(task.id, output),
    saveArtifact(name, content) {
      if (task.artifacts.has(name) && !task.artifacts.get(name)?.step) {
        throw new UserError(`artifact:${name} is the user's attachment. Choose another name.`);
      }
      project.writeArtifact(task.id, name, content);
      run.log.record({ type: "artifact_saved", step, name, bytes: Buffer.byteLength(content) });
    },
    runCommand: (command, timeout) => runCommand(run, site, command, timeout, Math.min(maxChars, COMMAND_CHARS)),
    changePlan: (edit) => changePlan(run, site.step, site.call.id, edit),
    async askPerson(text) {
      const answer = await ask(run, site.call.id, { kind: "question", text }, step);
      return answer.text ? ANSWERED : DECIDE_ALONE;
    },
  };
}

async function runCommand(
  run: Run,
  site: CallSite,
  command: string,
  timeout: number | undefined,
  maxChars: number,
): Promise<CommandResult> {
  const { step, turn, call } = site;
  if (call.command) return call.command;
  const readOnly = run.task.readOnly || step.kind === "planning";
  const onlyReads = readOnly && (await assessCommand(command, run.project.root)).readOnly;
  if (readOnly && !onlyReads && (await confinementFault())) {
    throw new UserError("Nothing may change now, so only plain reading commands can run, such as grep, ls or git log.");
  }
  if (!onlyReads) await permitCommand(run, step.spec.id, call.id, command, turn.text.trim().slice(0, 300) || undefined);
  if (!readOnly) await startBaselines(run, step, { mayAsk: true });
  return execute(
    run,
    { step: step.spec.id, call: call.id, command, purpose: "call" },
    {
      maxChars,
      timeoutSeconds: timeout && timeout > 0 ? timeout : undefined,
      confine: readOnly && !onlyReads ? "read-only" : undefined,
    },
  );
}
