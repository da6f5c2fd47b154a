/** What the engine lends a tool for one call. */

import { UserError } from "../../config/user-error.ts";
import { ANSWERED, DECIDE_ALONE } from "../../context/prompts.ts";
import { headline } from "../../task/describe.ts";
import type { CommandResult } from "../../task/events.ts";
import { Seen } from "../../tools/files/seen.ts";
import type { ToolContext } from "../../tools/tool.ts";
import { confinementFault } from "../../workspace/confine.ts";
import { permitCommand } from "../approvals.ts";
import { startBaselines } from "../baseline.ts";
import { execute } from "../effects.ts";
import { mcpFor } from "../mcp.ts";
import { ask } from "../person.ts";
import { assessCommand } from "../risk/assess.ts";
import { skippingSecrets } from "../risk/search.ts";
import type { Run } from "../run.ts";
import { type CallSite, questionKey, refuseIfOvertaken } from "./call-site.ts";
import { refuseUnfit } from "./edits.ts";
import { updatePlan } from "./update-plan.ts";

const COMMAND_CHARS = 8000;

export type Room = Pick<ToolContext, "maxChars" | "replyChars">;

export function toolContext(run: Run, site: CallSite, { maxChars, replyChars }: Room): ToolContext {
  const { project, task, jobs } = run;
  const step = site.step.spec.id;
  return {
    root: project.root,
    memory: project.memory,
    checkpoints: project.checkpoints,
    jobs,
    confined: run.settings.sandbox || isReadOnly(run, site),
    skills: run.skills,
    mcp: mcpFor(run, site, Math.min(maxChars, COMMAND_CHARS)),
    maxChars,
    replyChars,
    refuseUnfit: (write) => refuseUnfit(run, site.step, write),
    seen: (path) => new Seen(path, site.step, site.attempt, project.checkpoints),
    artifactFile: (name) => project.artifactFile(task.id, name),
    outputFile: (output) => project.outputFile(task.id, output),
    saveArtifact(name, content) {
      if (task.artifacts.has(name) && !task.artifacts.get(name)?.step) {
        throw new UserError(`artifact:${name} is the user's attachment. Choose another name.`);
      }
      project.writeArtifact(task.id, name, content);
      run.log.record({ type: "artifact_saved", step, name, bytes: Buffer.byteLength(content) });
    },
    runCommand: (command, timeout) => runForModel(run, site, command, timeout, Math.min(maxChars, COMMAND_CHARS)),
    changePlan: (edit) => updatePlan(run, site, edit),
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
  const command = await skippingSecrets(given, run.project.root);
  const readOnly = isReadOnly(run, site);
  const onlyReads = readOnly && (await assessCommand(command, run.project.root)).readOnly;
  if (readOnly && !onlyReads && (await confinementFault())) {
    throw new UserError("Nothing may change now, so only plain reading commands can run, such as grep, ls or git log.");
  }
  if (!onlyReads)
    await permitCommand(run, step.spec.id, questionKey(site), command, headline(turn.text, 120) || undefined);
  if (!readOnly) await startBaselines(run, step, { mayAsk: true });
  return execute(
    run,
    { step: step.spec.id, call: call.id, command, purpose: "call" },
    {
      maxChars,
      onTurn: () => refuseIfOvertaken(run, site),
      timeoutSeconds: timeout && timeout > 0 ? timeout : undefined,
      confine: readOnly && !onlyReads ? "read-only" : undefined,
    },
  );
}
