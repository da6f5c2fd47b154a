import { mkdtempDisposableSync, realpathSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { asUserError } from "../base/user-error.ts";
import type { Settings } from "../config/keys.ts";
import { Endpoint } from "../model/endpoint.ts";
import type { Progress } from "../model/types.ts";
import { count, duration, headline } from "../task/describe.ts";
import { headlineOf } from "../task/older-records.ts";
import { lastFailure, type Task } from "../task/state.ts";
import { answer } from "./actions.ts";
import { SlipRecord, type ToolUse } from "./inference/slips.ts";
import { Project } from "./project.ts";
import { runTask } from "./run-task.ts";
import { createTask } from "./tasks.ts";

const CALLS = 8;

const WAYS: Record<ToolUse, string> = {
  reliable: "Loa will ask it with tools.",
  unknown: "Loa will ask it with tools. If such faults go on, it will ask narrowly: one question and no tools.",
  slipping: "Where a check fails, Loa will ask it narrowly: one question and no tools. Give each task a check.",
};

interface Trial {
  ok: boolean;
  detail: string;
  /** How the model handled tools, and how Loa will ask it. */
  way?: string;
}

/**
 * Whether the model can drive Loa: it must mend one line in a scratch folder, where its commands are refused.
 * What Loa had learned of the model is forgotten first, since another model may now have its name.
 */
export async function tryTinyTask(given: Settings, onProgress: (progress: Progress) => void): Promise<Trial> {
  using folder = mkdtempDisposableSync(join(tmpdir(), "loa-doctor-"));
  const root = realpathSync(folder.path);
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
    const endpoint = new Endpoint(settings);
    const { name } = await endpoint.describe(settings.model_executing ?? settings.model);
    new SlipRecord(settings, name).forget();
    await runTask(project, log, endpoint, {
      person: "present",
      onProgress,
      onQuestion: ({ id }) => answer(project, log, id, { allow: false, text: "Edit the file and finish." }),
    });
    const work = `${count(log.task.usage.calls, "call")}, ${duration(Date.now() - start)}`;
    const way = `${describeSlips(log.task)} ${WAYS[new SlipRecord(settings, name).toolUse]}`;
    if (log.task.status === "done")
      return { ok: true, detail: `The model mended a one-line fault (${work}). It can drive Loa.`, way };
    const [failure] = log.task.steps.values().map(lastFailure);
    const reason = log.task.status === "not_done" && failure ? headlineOf(failure) : (log.task.reason ?? "");
    const why = log.task.status === "stopped" ? "" : ` ${headline(reason, 200).replace(/[^.…]$/, "$&.")}`;
    return {
      ok: false,
      detail: `The model did not mend a one-line fault (${work}).${why} Try a larger model that is trained to call tools.`,
      way,
    };
  } catch (error) {
    return { ok: false, detail: asUserError(error).message };
  }
}

function describeSlips({ steps }: Task): string {
  const attempts = [...steps.values()].flatMap(({ attempts }) => attempts).filter(({ narrow }) => !narrow);
  const turns = attempts.flatMap(({ turns }) => turns);
  const slipped = turns.filter(({ slips, calls }) => slips || calls.some(({ result }) => result?.ok === false));
  return `The model made a faulty tool call in ${slipped.length} of ${count(turns.length, "reply", "replies")}.`;
}
