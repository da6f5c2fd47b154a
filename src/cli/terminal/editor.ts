import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { UserError } from "../../config/user-error.ts";
import type { Plan } from "../../task/plan.ts";
import { parsePlan, planToYaml } from "../../task/plan-file.ts";
import { decode } from "../../workspace/text.ts";

/** A plan's text in the person's editor. If it is refused, the next `edit` opens the same text. */
export class PlanDraft {
  readonly #file = join(mkdtempSync(join(tmpdir(), "loa-plan-")), "plan.yaml");
  readonly #original: string;

  constructor(plan: Plan) {
    this.#original = planToYaml(plan);
    writeFileSync(this.#file, this.#original);
  }

  /** Hands the edited plan to `use`. Leaving the editor with nothing changed is no edit, and no approval. */
  edit(use: (edited: Plan) => void): void {
    const editor = process.env.VISUAL || process.env.EDITOR || "vi";
    const { exitCode } = Bun.spawnSync(["sh", "-c", `${editor} "$1"`, "sh", this.#file], {
      stdio: ["inherit", "inherit", "inherit"],
    });
    if (exitCode !== 0) throw new UserError(`The editor (${editor}) failed, so the plan is unchanged. Check EDITOR.`);
    const text = decode(readFileSync(this.#file));
    if (text === this.#original) throw new UserError("Nothing was changed in the editor, so the plan is as it was.");
    try {
      use(parsePlan(text, "plan.yaml"));
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      throw new UserError(`${error.message}\nYour text is kept, for: loa plan edit --file ${this.#file}`);
    }
    rmSync(dirname(this.#file), { recursive: true });
  }
}
