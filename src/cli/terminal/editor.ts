import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { UserError } from "../../config/user-error.ts";
import type { Plan } from "../../task/plan.ts";
import { parsePlan, planToYaml } from "../../task/plan-file.ts";
import { decode } from "../../workspace/text.ts";

/** Opens a plan in the person's editor and hands the result to `use`. If that is refused, their text is kept. */
export function editInEditor(plan: Plan, use: (edited: Plan) => void): void {
  const folder = mkdtempSync(join(tmpdir(), "loa-plan-"));
  const file = join(folder, "plan.yaml");
  writeFileSync(file, planToYaml(plan));
  const editor = process.env.VISUAL || process.env.EDITOR || "vi";
  const { exitCode } = Bun.spawnSync(["sh", "-c", `${editor} "$1"`, "sh", file], {
    stdio: ["inherit", "inherit", "inherit"],
  });
  try {
    if (exitCode !== 0) throw new UserError(`The editor (${editor}) failed, so the plan is unchanged. Check EDITOR.`);
    use(parsePlan(decode(readFileSync(file)), "plan.yaml"));
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    throw new UserError(
      `${error.message}\nYour text is kept in ${file}. Mend it, then run: loa plan edit --file ${file}`,
    );
  }
  rmSync(folder, { recursive: true });
}
