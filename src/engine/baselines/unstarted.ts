/** A check that the shell cannot start is most often mistyped. Only a person can mend that, so they hear of it first. */

import { basename } from "node:path";
import { sha256 } from "../../journal/journal.ts";
import { NOT_STARTED } from "../../task/commands.ts";
import { headline } from "../../task/describe.ts";
import type { CommandResult } from "../../task/events.ts";
import type { StepState, Task } from "../../task/state.ts";
import { permitCheck } from "../approvals.ts";
import { ask } from "../person.ts";
import { Halt, type RunContext } from "../run-context.ts";
import { checkAsWritten } from "./baseline.ts";

/**
 * Asks about the first such check, and returns whether it did. Its baseline must then be taken again. With nobody to
 * ask, the run goes on after a warning, since the task may yet install what is missing.
 */
export async function askAboutUnstarted(run: RunContext, step: StepState): Promise<boolean> {
  const { task, settings, frontEnd } = run;
  const given = [...task.plan.criteria.flatMap(({ check }) => check ?? []), ...settings.checks];
  const baselines = new Map(given.map((check) => [check, task.baselines.get(check)]));
  if (step.baseline) baselines.set(checkAsWritten(task, step), step.baseline);

  for (const [command, baseline] of baselines) {
    const id = `unstarted ${sha256(command).slice(0, 12)}`;
    if (!baseline || !NOT_STARTED.includes(baseline.exit ?? 0) || task.asked.get(id)?.answer) continue;
    if (isToBeMade(task, baseline)) continue;
    const why = headline(baseline.digest.split("\n").at(-1) ?? "", 200) || `exit ${baseline.exit}`;
    if (frontEnd.person !== "present" && !task.asked.has(id)) {
      run.warnOnce(
        `The check \`${command}\` cannot start (${why}). Unless the task provides that, it will end as not done.`,
      );
      continue;
    }
    const warning = `This check cannot start (${why}). It may be mistyped, unless the task is to provide what it lacks.`;
    const { allow, text, by } = await ask(run, id, { kind: "command", command, rules: [], warning, isUnstarted: true });
    if (allow || by !== "person") return true;
    const typed = text?.trim();
    if (!typed) throw new Halt("stopped", `The check \`${command}\` cannot start. Provide what it lacks, then resume.`);
    // What was typed may be a remark and no command, so it is approved as any other command is.
    await permitCheck(run, typed);
    return true;
  }
  return false;
}

/** Whether the request or the plan names the word of the check that the shell complains of. */
function isToBeMade({ request, plan }: Task, { command, digest }: CommandResult): boolean {
  const words = (text: string): string[] => text.match(/[\p{L}\p{N}_./-]*[\p{L}\p{N}_]/gu) ?? [];
  const work = [request, ...plan.steps.flatMap(({ goal, scope = [] }) => [goal, ...scope])].join("\n");
  return words(command)
    .filter((word) => digest.includes(`: ${word}: `))
    .some((missing) => {
      // To quote a check is to ask for its script, but not for a program on the PATH.
      const named = words(/[./]/.test(missing) ? work : work.replaceAll(command, ""));
      return named.some((word) => basename(word) === basename(missing));
    });
}
