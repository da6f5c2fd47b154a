import { relative, resolve } from "node:path";
import { UserError } from "../../base/user-error.ts";
import { type ListedFile, listFiles } from "../../engine/for-each.ts";
import { changePlan, idsInUse, planAtHand, savePlan, skipFiles, stepIn } from "../../engine/plan-actions.ts";
import { headline } from "../../task/describe.ts";
import type { Plan } from "../../task/plan.ts";
import { mergeEdit, type PlanEdit, type StepEdit, splitEdit } from "../../task/plan-edit.ts";
import { planToYaml } from "../../task/plan-file.ts";
import { proposedPlan } from "../../task/proposal.ts";
import { defineCommand } from "../command.ts";
import { projectToChange, projectToShow, TASK_FLAG, taskAtHand, whatFollows } from "../open.ts";
import { PlanDraft, readPlanFile } from "../plan-input.ts";
import { print } from "../terminal/output.ts";

type Fields = Omit<StepEdit, "id">;
type Verb = { leastArgs: number; edit(words: string[], fields: Fields, plan: Plan, taken: string[]): PlanEdit };

const VERBS: Record<string, Verb> = {
  add: {
    leastArgs: 2,
    edit([id = "", goal], fields, plan) {
      if (plan.steps.some((step) => step.id === id))
        throw new UserError(`There is a step "${id}" already. Choose another id.`);
      return { steps: [{ id, goal, ...fields }] };
    },
  },
  change: {
    leastArgs: 1,
    edit: ([id, goal], fields, plan) => ({ steps: [{ id: stepIn(plan, id).id, ...(goal && { goal }), ...fields }] }),
  },
  remove: { leastArgs: 1, edit: (remove) => ({ remove }) },
  rewire: { leastArgs: 1, edit: ([id, ...needs], _, plan) => ({ steps: [{ id: stepIn(plan, id).id, needs }] }) },
  split: { leastArgs: 3, edit: ([id, ...goals], _, plan, taken) => splitEdit(stepIn(plan, id), goals, taken) },
  merge: {
    leastArgs: 2,
    edit(ids, fields, plan, taken) {
      const steps = ids.map((id) => stepIn(plan, id));
      return mergeEdit(steps, taken, fields);
    },
  },
  reorder: { leastArgs: 2, edit: (ids, _, plan) => ({ steps: ids.map((id) => ({ id: stepIn(plan, id).id })) }) },
};

export const planCommand = defineCommand({
  usage: "plan [TASK] | plan VERB …",
  args: { most: Infinity, verbs: ["edit", "files", "skip", ...Object.keys(VERBS)], isTask: true },
  flags: {
    ...TASK_FLAG,
    file: { value: "FILE", description: "With edit: take the plan from this file" },
    needs: { value: "ID", multiple: true, description: "A step whose result it gets" },
    check: { value: "CMD", description: "The step's check" },
    scope: { value: "PATH", multiple: true, description: "A path or glob that it may edit" },
    "for-each": { value: "GLOB", multiple: true, description: "Run it once for each file; !GLOB excludes" },
  },
  help: `Examples:
  loa plan > plan.yaml          write the plan as a file for \`loa run --plan\`
  loa plan edit                 edit it in $EDITOR; this approves a proposed plan
  loa plan add ID GOAL          loa plan change ID [GOAL]
  loa plan remove ID…           loa plan rewire ID [NEED…]
  loa plan split ID GOAL GOAL…  loa plan merge ID ID…
  loa plan reorder ID ID…
  loa plan files ID             list the files of a for_each step
  loa plan skip ID FILE…        leave these files out`,
  async run(invocation) {
    const { args, flags, root } = invocation;
    const [name, ...words] = args;
    const isShowing = name === undefined || /^\d+$/.test(name);
    using project = isShowing || name === "files" ? projectToShow(invocation) : projectToChange(invocation);
    const log = taskAtHand(project, isShowing ? (name ?? flags.task) : flags.task);
    const plan = planAtHand(log.task);
    if (isShowing) return print(planToYaml(plan).trimEnd());
    if (name === "files") {
      const files = listFiles(root, log.task, stepIn(plan, words[0]));
      return print(files.map(showFile).join("\n") || "No file matches its for_each now.");
    }

    const verb = Object.hasOwn(VERBS, name) && VERBS[name];
    const { needs, check, scope, "for-each": for_each } = flags;
    const fields = Object.fromEntries(
      Object.entries({ needs, check, scope, for_each }).filter(([, value]) => value !== undefined),
    );
    const save = (mine: Plan) => savePlan(project, log, { base: plan, mine });
    const [id, ...files] = words;
    const fromRoot = (file: string) => relative(root, resolve(root, file));
    if (name === "edit" && flags.file) save(await readPlanFile(root, flags.file, plan));
    else if (name === "edit") new PlanDraft(plan).edit(save);
    else if (name === "skip" && files.length > 0) skipFiles(project, log, id, files.map(fromRoot));
    else if (verb && words.length >= verb.leastArgs)
      changePlan(project, log, (now) => verb.edit(words, fields, now, idsInUse(log.task)));
    else throw new UserError(`"${args.join(" ")}" is no edit of a plan. See \`loa plan --help\`.`);
    return print(
      `The plan is changed. ${proposedPlan(log.task) ? "`loa answer yes` approves it." : whatFollows(project, log)}`,
    );
  },
});

/** A file that has a step of its own comes with how that stands. */
function showFile({ path, own }: ListedFile): string {
  if (!own) return path;
  const why = own.status === "skipped" || own.status === "failed" ? `  ${headline(own.result?.summary ?? "")}` : "";
  return `${own.status.padEnd(7)}  ${path}${why}`;
}
