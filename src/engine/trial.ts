import { mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Settings } from "../config/keys.ts";
import { UserError } from "../config/user-error.ts";
import { Endpoint } from "../model/endpoint.ts";
import { count, duration, headline } from "../task/describe.ts";
import { answer } from "./actions.ts";
import { Project } from "./project.ts";
import { runTask } from "./run-task.ts";
import { createTask } from "./tasks.ts";

const CALLS = 6;

/** Whether the model can drive Loa: it must mend one line in a scratch folder, where its commands are refused. */
export async function tryTinyTask(given: Settings): Promise<{ ok: boolean; detail: string }> {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "loa-doctor-")));
  const permissions = { mode: "ask_selected" as const, ask_for: ["execute_shell"] };
  const settings = {
    ...given,
    permissions,
    checks: [],
    project_instructions: undefined,
    embedding_model: "none",
    max_calls: CALLS,
  };
  const start = Date.now();
  try {
    writeFileSync(join(root, "prices.py"), "def total(price, tax):\n    return price - tax\n");
    using project = Project.open(root, settings);
    const request = "total() in prices.py subtracts the tax. It should add it.";
    const log = createTask(project, {
      request,
      mode: "fast",
      checks: ["grep -Eq 'price ?[+] ?tax|tax ?[+] ?price' prices.py"],
    });
    await runTask(project, log, new Endpoint(settings), {
      person: "present",
      onQuestion: ({ id }) => answer(project, log, id, { allow: false, text: "Edit the file and finish." }),
    });
    const work = `${count(log.task.usage.calls, "call")}, ${duration(Date.now() - start)}`;
    if (log.task.status === "done")
      return { ok: true, detail: `The model mended a one-line fault (${work}). It can drive Loa.` };
    const why =
      log.task.status === "stopped"
        ? ""
        : ` ${headline(log.task.reason?.split(":\n", 1)[0] ?? "", 200).replace(/[^.…]$/, "$&.")}`;
    return {
      ok: false,
      detail: `The model did not mend a one-line fault (${work}).${why} Try a larger model that is trained to call tools.`,
    };
  } catch (error) {
    if (error instanceof UserError) return { ok: false, detail: error.message };
    throw error;
  } finally {
    rmSync(root, { recursive: true, force: true });
  }
}
