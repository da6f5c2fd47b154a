import { UserError } from "../../base/user-error.ts";
import { answer, changePlan, planAtHand, proposedPlan, stepIn } from "../../engine/actions.ts";
import type { Project } from "../../engine/project.ts";
import type { TaskLog } from "../../engine/task-log.ts";
import type { Plan } from "../../task/plan.ts";
import { editTowards, mergeEdit, type PlanEdit, type StepEdit, splitEdit } from "../../task/plan-edit.ts";
import { planToYaml } from "../../task/plan-file.ts";
import { defineCommand } from "../command.ts";
import { projectToChange, projectToShow, TASK_FLAG, taskAtHand, whatFollows } from "../open.ts";
import { PlanDraft, readPlanFile } from "../plan-input.ts";
import { print } from "../terminal/output.ts";

type Fields = Omit<StepEdit, "id">;
type Verb = { leastArgs: number; edit(words: string[], fields: Fields, plan: Plan): PlanEdit };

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
  split: { leastArgs: 3, edit: ([id, ...goals], _, plan) => splitEdit(stepIn(plan, id), goals) },
  merge: {
    leastArgs: 2,
    edit(ids, fields, plan) {
      const steps = ids.map((id) => stepIn(plan, id));
      return mergeEdit(steps, fields);
    },
  },
  reorder: { leastArgs: 2, edit: (ids, _, plan) => ({ steps: ids.map((id) => ({ id: stepIn(plan, id).id })) }) },
};

export const planCommand = defineCommand({
  usage: "plan [TASK] | plan VERB …",
  args: { most: Infinity, verbs: ["edit", ...Object.keys(VERBS)], isTask: true },
  flags: {
    ...TASK_FLAG,
    file: { value: "FILE", description: "With edit: take the plan from this file" },
    needs: { value: "ID", multiple: true, description: "A step whose result it gets" },
    check: { value: "CMD", description: "The step's check" },
    scope: { value: "PATH", multiple: true, description: "A path or glob that it may edit" },
    "for-each": { value: "GLOB", description: "Run it once for each file" },
  },
  help: `Examples:
  loa plan > plan.yaml          write the plan as a file for \`loa run --plan\`
  loa plan edit                 edit it in $EDITOR; this approves a proposed plan
  loa plan add ID GOAL          loa plan change ID [GOAL]
  loa plan remove ID…           loa plan rewire ID [NEED…]
  loa plan split ID GOAL GOAL…  loa plan merge ID ID…
  loa plan reorder ID ID…`,
  async run(invocation) {
    const { args, flags, root } = invocation;
    const [name, ...words] = args;
    const isShowing = name === undefined || /^\d+$/.test(name);
    using project = isShowing ? projectToShow(invocation) : projectToChange(invocation);
    const log = taskAtHand(project, isShowing ? (name ?? flags.task) : flags.task);
    const plan = planAtHand(log.task);
    if (isShowing) return print(planToYaml(plan).trimEnd());

    const verb = Object.hasOwn(VERBS, name) && VERBS[name];
    const { needs, check, scope, "for-each": for_each } = flags;
    const fields = Object.fromEntries(
      Object.entries({ needs, check, scope, for_each }).filter(([, value]) => value !== undefined),
    );
    if (name === "edit" && flags.file) replacePlan(project, log, plan, await readPlanFile(root, flags.file, plan));
    else if (name === "edit") new PlanDraft(plan).edit((edited) => replacePlan(project, log, plan, edited));
    else if (verb && words.length >= verb.leastArgs) changePlan(project, log, (now) => verb.edit(words, fields, now));
    else throw new UserError(`"${args.join(" ")}" is no edit of a plan. See \`loa plan --help\`.`);
    return print(
      `The plan is changed. ${proposedPlan(log.task) ? "`loa answer yes` approves it." : whatFollows(project, log)}`,
    );
  },
});

function replacePlan(project: Project, log: TaskLog, old: Plan, plan: Plan): void {
  log.sync();
  const proposed = proposedPlan(log.task);
  if (proposed) answer(project, log, proposed.id, { allow: true, plan });
  else changePlan(project, log, editTowards(old, plan));
}
