/** A plan as a person gives it: in a file, or through their editor. */

import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { advise } from "../base/advice.ts";
import { UserError } from "../base/user-error.ts";
import { globFaults } from "../engine/planning.ts";
import { decode } from "../files/text.ts";
import type { Plan } from "../task/plan.ts";
import { parsePlan, planToYaml } from "../task/plan-file.ts";
import { editorCommand, editorFailed } from "./editor.ts";
import { readGiven } from "./input.ts";

const MAX_PLAN_BYTES = 2 ** 20;
const HEADER = "# Saving a change also approves this plan. Leave without saving to go back.\n";

/** `old` is the plan that this one replaces, whose globs need not match any more. */
export const readPlanFile = async (root: string, path: string, old?: Plan): Promise<Plan> =>
  parsePlan(decode(await readGiven(path, "plan", MAX_PLAN_BYTES)), path, (plan) => globFaults(root, plan, old));

/** A plan's text in the person's editor. If it is refused, the next `edit` opens the same text. */
export class PlanDraft {
  readonly #original: string;
  #text: string;

  /** `reopen` says how the person gets a refused text back, if not from its file. */
  constructor(
    plan: Plan,
    private readonly reopen?: string,
  ) {
    this.#original = HEADER + planToYaml(plan);
    this.#text = this.#original;
  }

  /** Hands the edited plan to `use`. Leaving the editor with nothing changed is no edit, and no approval. */
  edit(use: (edited: Plan) => void): void {
    using cleanup = new DisposableStack();
    const folder = mkdtempSync(join(tmpdir(), "loa-plan-"));
    cleanup.defer(() => rmSync(folder, { recursive: true }));
    const file = join(folder, "plan.yaml");
    writeFileSync(file, this.#text);
    const { exitCode } = Bun.spawnSync(editorCommand(file), { stdio: ["inherit", "inherit", "inherit"] });
    this.#text = decode(readFileSync(file));
    if (this.#text === this.#original && exitCode === 0)
      throw new UserError("Nothing was changed in the editor, so the plan is as it was.");
    try {
      if (exitCode !== 0) throw editorFailed("plan");
      use(parsePlan(this.#text, "plan.yaml"));
    } catch (error) {
      if (!(error instanceof UserError) || this.#text === this.#original) throw error;
      if (this.reopen) throw new UserError(`${error.message}\nYour text is kept. ${this.reopen}`);
      // The folder is kept, so that the person's text is not lost.
      cleanup.move();
      throw new UserError(`${error.message}\nYour text is kept, for ${advise(`plan edit --file ${file}`)}`);
    }
  }
}
