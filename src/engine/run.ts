import type { Endpoint } from "../model/endpoint.ts";
import { findSkills } from "../tools/files/skills.ts";
import { Checks } from "./baselines/baseline.ts";
import { Effects } from "./effects.ts";
import { Inference } from "./inference/infer.ts";
import type { Project } from "./project.ts";
import { type FrontEnd, Halt, RunContext } from "./run-context.ts";
import type { TaskLog } from "./task-log.ts";

const MAX_PLAN_EDITS = 40;

/** One stretch of work on a task, in one process. Nothing here outlives it: what must is in the journal. */
export class Run extends RunContext {
  readonly inference: Inference;
  readonly effects = new Effects(this);
  readonly checks = new Checks(this, this.effects);
  #skills?: ReturnType<typeof findSkills>;
  #planEdits = 0;

  constructor(project: Project, log: TaskLog, endpoint: Endpoint, frontEnd: FrontEnd) {
    super(project, log, frontEnd);
    this.inference = new Inference(this, endpoint);
  }

  /** They are read once, so that the model can open just those that its prompt lists. */
  findSkills() {
    this.#skills ??= findSkills(this.project.root);
    return this.#skills;
  }

  countPlanEdit(): void {
    if (++this.#planEdits > MAX_PLAN_EDITS)
      throw new Halt("not_done", `The model changed the plan ${MAX_PLAN_EDITS} times without finishing.`);
  }
}
