import { globFaults } from "../engine/planning.ts";
import { decode } from "../files/text.ts";
import type { Plan } from "../task/plan.ts";
import { parsePlan } from "../task/plan-file.ts";
import { readGiven } from "./input.ts";

const MAX_PLAN_BYTES = 2 ** 20;

/** `old` is the plan that this one replaces, whose globs need not match any more. */
export const readPlanFile = async (root: string, path: string, old?: Plan): Promise<Plan> =>
  parsePlan(decode(await readGiven(path, "plan", MAX_PLAN_BYTES)), path, (plan) => globFaults(root, plan, old));
