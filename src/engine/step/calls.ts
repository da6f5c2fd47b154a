/** Runs one of the model's calls, and records its result. */

import { messageOf, UserError } from "../../base/user-error.ts";
import { clip, shareOf } from "../../context/budget.ts";
import { ANSWERED, DECIDE_ALONE, folderRulesText, NO_ROOM, NOT_FINISHED, RULES_UNREAD } from "../../context/prompts.ts";
import { unifiedDiff } from "../../files/diff.ts";
import { pathsFilter } from "../../files/glob.ts";
import { decode } from "../../files/text.ts";
import { assessCommand } from "../../risk/assess.ts";
import { skippingSecrets } from "../../risk/search.ts";
import { MASK } from "../../secrets/mask.ts";
import { confinementFault } from "../../shell/sandbox/confine.ts";
import { headline } from "../../task/describe.ts";
import type { CallResult, CommandResult, View } from "../../task/events.ts";
import type { StepState, Turn } from "../../task/state.ts";
import { unchanged } from "../../tools/files/edited.ts";
import { versionOf } from "../../tools/files/open.ts";
import { Seen } from "../../tools/files/seen.ts";
import {
  failure,
  isRefusal,
  pathsOf,
  type Tool,
  type ToolContext,
  type ToolResult,
  type Write,
} from "../../tools/tool.ts";
import { parseCall } from "../../tools/tools.ts";
import { asksFor, permitCall, permitCommand } from "../approvals.ts";
import { applyWrites } from "../effects.ts";
import { whyLeftAlone } from "../for-each.ts";
import { folderRules } from "../instructions.ts";
import { mcpFor } from "../mcp.ts";
import { ask } from "../person.ts";
import type { Run } from "../run.ts";
import { artifactInSession, isAttachedInSession, outputInSession } from "../session.ts";
import { type CallSite, questionKey, refuseIfOvertaken } from "./call-site.ts";
import { addNotes, holdCommandUntilHeard, holdUntilHeard } from "./notes.ts";
import { ruleToOffer } from "./proposed-rule.ts";
import { scopeOf } from "./scope.ts";
import { unmasked } from "./unmask.ts";
import { applyProposal } from "./update-plan.ts";

const REPLY_CHARS = 48_000;
const LEAST_CHARS = 600;
const COMMAND_CHARS = 8000;
const UNCOPYABLE = `${MASK} stands for a secret, which you cannot copy. Leave its line where it is.`;

type Room = Pick<ToolContext, "maxChars" | "replyChars">;

export async function runCall(run: Run, site: CallSite): Promise<void> {
  const room = await roomFor(run, site);
  const { shown = [], writes, ...outcome } = await carryOutCall(run, site, room);
  const text = clip(run.mask(outcome.text), 4 * room.maxChars + LEAST_CHARS);
  const result: CallResult = { ...outcome, text, brief: run.mask(outcome.brief).toWellFormed() };
  if (shown.length > 0) result.views = viewsOf(run, shown);
  if (result.finish) Object.assign(result, whyNotFinished(site.turn));
  result.rule &&= ruleToOffer(run, site, result);
  result.subject = run.mask(outcome.subject ?? result.brief).toWellFormed();
  await addFolderRules(run, site, result);
  await addNotes(run, site, result);
  run.log.record({ type: "call_finished", step: site.step.spec.id, call: site.call.id, result });
}

/** Ties the lines that a result shows to the present version of their files. */
function viewsOf({ project }: Run, shown: Omit<View, "hash" | "of">[]): View[] {
  return [...Map.groupBy(shown, ({ path }) => path)].flatMap(([path, ranges]) => {
    const version = versionOf(project.checkpoints, path);
    return version ? ranges.map((range) => ({ ...range, hash: version.hash, of: version.lines.length })) : [];
  });
}

/** A finish does not count beside a result that the model has yet to read, and would have acted on. */
function whyNotFinished({ calls, objection }: Turn): Partial<CallResult> {
  if (objection) return { text: "Not finished." };
  if (calls.some(({ result }) => result?.ok === false)) return { text: NOT_FINISHED };
  const hasRules = calls.some(({ result }) => result?.rules);
  return hasRules ? { ok: false, text: RULES_UNREAD, brief: "finish waits for a folder's instructions" } : {};
}

/** Adds a folder's instructions to the first result that reads or changes a file in it, so the cached prompt stays valid. */
async function addFolderRules(run: Run, { step, attempt, call }: CallSite, result: CallResult): Promise<void> {
  const paths = [...(result.views ?? []), ...(call.changes ?? [])].map(({ path }) => path);
  const known = [
    ...(attempt.rules ?? []).map(({ path }) => path),
    ...attempt.turns.slice(attempt.keepFrom).flatMap(({ calls }) => calls.flatMap(({ result }) => result?.rules ?? [])),
  ];
  const rules = folderRules(run, paths, known, shareOf((await run.inference.modelOf(step)).budget, "folderRules"));
  if (rules.length === 0) return;
  result.text = [result.text, ...rules.map(folderRulesText)].join("\n\n");
  result.rules = rules.map(({ path }) => path);
}

/** A result's size: a part of the window, and less once the reply's earlier results have filled half of it. */
async function roomFor(run: Run, { step, turn }: CallSite): Promise<Room> {
  const { budget } = await run.inference.modelOf(step);
  const used = turn.calls.reduce((sum, call) => sum + (call.result?.text.length ?? 0), 0);
  const replyChars = Math.max(LEAST_CHARS, Math.min(REPLY_CHARS, shareOf(budget, "allResults") - used));
  return { replyChars, maxChars: Math.max(LEAST_CHARS, Math.min(shareOf(budget, "oneResult"), replyChars)) };
}

async function carryOutCall(run: Run, site: CallSite, room: Room): Promise<ToolResult> {
  const { step, call } = site;
  if (call.landed) {
    const skipped = [...(step.changeSets.findLast(({ changes }) => changes === call.changes)?.reverted ?? [])];
    const fault =
      skipped.length > 0 ? `Not written, since someone else changed it first: ${skipped.join(", ")}` : call.unfinished;
    return { ok: !fault, text: fault ?? "Done.", brief: `${call.name}: ${headline(fault ?? "Done.")}` };
  }
  try {
    const { tool, input } = parseCall(run.task, call);
    if (run.secrets.copiedMarks(String(input.command)) > 0) throw new UserError(`Not run: ${UNCOPYABLE}`);
    if (tool.effect === "read" && room.maxChars === LEAST_CHARS) throw new UserError(NO_ROOM);
    if (tool.effect === "read" && asksFor(run, tool))
      await permitCall(run, step.spec.id, questionKey(site), tool.name, call.arguments);
    const edit = tool.effect === "edit" ? JSON.stringify(input) : undefined;
    // A fault in such an edit would only have the model try it again.
    if (edit && !edit.includes("artifact:")) refuseIfReadOnly(run, step);
    const hasMask = edit?.includes(MASK);
    const result = await tool.run(hasMask ? unmasked(run, input) : input, toolContext(run, site, room));
    if (result.writes) await writeForModel(run, site, tool, result);
    return result;
  } catch (error) {
    // A write that is left in doubt is not the model's to work around.
    if (!isRefusal(error) || run.hasEnded || (call.landed && run.task.inDoubt)) throw error;
    return failure(call.name, messageOf(error));
  }
}

function refuseIfReadOnly({ task }: Run, step: StepState): void {
  if (step.kind === "planning") throw new UserError("Nothing can change while you plan. Make it a step of the plan.");
  if (task.readOnly)
    throw new UserError('This task is read-only. Put what you found in finish, or in "artifact:NAME".');
}

/** Approves and makes the writes that an edit tool proposes. A refusal is thrown for the model to read. */
async function writeForModel(run: Run, site: CallSite, tool: Tool, { ok, text, writes = [] }: ToolResult) {
  const { step, call } = site;
  refuseIfReadOnly(run, step);
  for (const write of writes) refuseIfForbidden(run, step, write);
  await holdUntilHeard(run, site, pathsOf(writes));
  if (asksFor(run, tool)) {
    const diff = writes.map(({ path, before, after }) => unifiedDiff(path, before && decode(before), decode(after)));
    await permitCall(run, step.spec.id, questionKey(site), tool.name, run.mask(diff.join("")));
  }
  await run.checks.startBaselines(step, { mayAsk: true });
  const intent = { step: step.spec.id, call: call.id, ...(!ok && { unfinished: run.mask(text) }) };
  const skipped = await run.effects.exclusively(() => {
    refuseIfOvertaken(run, site);
    return applyWrites(run.project, run.log, intent, writes);
  });
  if (skipped.length === 0) return;
  const others = writes.length > skipped.length ? `\nThe other files were changed: ${text}` : "";
  throw new UserError(
    `${skipped.join(", ")} could not be written: it is not permitted, or something is in the way.${others}`,
  );
}

/** Refuses a write that lies outside the step's files, or that would put the mark of a secret in place of the secret. */
function refuseIfForbidden(run: Run, { spec: { scope }, parent, file }: StepState, { path, before, after }: Write) {
  if (scope && !(scope.length > 0 && pathsFilter(run.project.root, scope)(path))) {
    const advice = "If it must change, add a step with update_plan.";
    throw unchanged(path, `it is outside this step's scope (${scope.join(", ")}). ${advice}`);
  }
  const owner = parent !== undefined && path !== file && run.task.steps.get(`${parent}:${path}`);
  if (owner) throw unchanged(path, `${whyLeftAlone(owner)}. Yours is ${file}.`);
  const [old, text] = [before ? decode(before) : "", decode(after)];
  if (text.split(MASK).length > old.split(MASK).length && run.mask(old) !== old)
    throw unchanged(path, `${MASK} stands for a secret, which this would erase. Edit around it.`);
  if (run.secrets.copiedMarks(text) > run.secrets.copiedMarks(old)) throw unchanged(path, UNCOPYABLE);
}

/** What the engine lends a tool for one call. */
function toolContext(run: Run, site: CallSite, { maxChars, replyChars }: Room): ToolContext {
  const { project, task } = run;
  const step = site.step.spec.id;
  return {
    root: project.root,
    memory: project.memory,
    checkpoints: project.checkpoints,
    jobs: run.effects.jobs,
    confined: run.settings.sandbox || isReadOnly(run, site),
    skills: run.findSkills().skills,
    mcp: mcpFor(run, site, Math.min(maxChars, COMMAND_CHARS)),
    maxChars,
    replyChars,
    isInScope: scopeOf(run, site.step),
    refuseIfForbidden: (write) => refuseIfForbidden(run, site.step, write),
    seen: (path) => new Seen(path, site.step, site.attempt, project.checkpoints),
    artifactFile: (name) => artifactInSession(run, name),
    outputFile: (output) => outputInSession(run, output),
    saveArtifact(name, content) {
      if (isAttachedInSession(run, name)) {
        throw new UserError(`artifact:${name} is the user's attachment. Choose another name.`);
      }
      project.writeArtifact(task.id, name, content);
      run.log.record({ type: "artifact_saved", step, name, bytes: Buffer.byteLength(content) });
    },
    runCommand: (command, timeout) => runForModel(run, site, command, timeout, Math.min(maxChars, COMMAND_CHARS)),
    changePlan: (edit) => applyProposal(run, site, edit),
    async askPerson(text) {
      const answer = await ask(run, questionKey(site), { kind: "question", text }, step);
      return answer.text ? ANSWERED : DECIDE_ALONE;
    },
  };
}

const isReadOnly = ({ task }: Run, { step }: CallSite) => task.readOnly || step.kind === "planning";

async function runForModel(
  run: Run,
  site: CallSite,
  given: string,
  timeout: number | undefined,
  maxChars: number,
): Promise<CommandResult> {
  const { step, turn, call } = site;
  if (call.command) return call.command;
  const command = skippingSecrets(given, run.project.root);
  const readOnly = isReadOnly(run, site);
  const onlyReads = readOnly && assessCommand(command, run.project.root).readOnly;
  if (readOnly && !onlyReads && (await confinementFault())) {
    throw new UserError("Nothing may change now, so only plain reading commands can run, such as grep, ls or git log.");
  }
  if (!readOnly) await holdCommandUntilHeard(run, site, command);
  if (!onlyReads)
    await permitCommand(run, step.spec.id, questionKey(site), command, headline(turn.text, 120) || undefined);
  if (!readOnly) await run.checks.startBaselines(step, { mayAsk: true });
  return run.effects.execute(
    { step: step.spec.id, call: call.id, command, purpose: "call" },
    {
      maxChars,
      onTurn: () => refuseIfOvertaken(run, site),
      timeoutSeconds: timeout && timeout > 0 ? timeout : undefined,
      confine: readOnly && !onlyReads ? "read-only" : undefined,
    },
  );
}
