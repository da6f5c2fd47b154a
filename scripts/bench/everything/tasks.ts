/** Two tasks that between them call every tool, and need every command that acts on a task under way. */
import { call } from "../../../test/support/model-server.ts";
import { LOA } from "../../../test/support/project.ts";
import { create, finish, patch, shell } from "../../../test/support/replies.ts";
import type { Bench, Turn } from "./bench.ts";
import { timeScreens } from "./pages.ts";

export const DESCRIPTION = "where is the total price of an order computed";

/** Returns the task's number. */
export async function runToolTask(bench: Bench): Promise<string> {
  // Side by side, so that both meet the same load.
  const besideGit = (command: string) => async () => {
    await bench.time("git status, as a baseline", () => bench.shop.sh("git status --porcelain"));
    return shell(command);
  };
  const turns: Turn[] = [
    ["tool read_file, an outline", call("read_file", { path: "probe.py" })],
    ["tool read_file, a symbol", call("read_file", { path: "probe.py:probe_7" })],
    ["tool search, a name", call("search", { query: "probe_12" })],
    ["tool search, a name that is nowhere", call("search", { query: "probe_rescaled" })],
    ["tool search, words", call("search", { query: DESCRIPTION })],
    ["tool search, a regex", call("search", { query: "probe_2\\d\\b", regex: true })],
    ["tool search, a regex with no plain text", call("search", { query: "[a-z]{5}[_-]\\d{3}[(]", regex: true })],
    ["tool patch_file", patch("probe.py", "(value, 7)", "(value, 70)")],
    ["tool write_file", create("made.py", "x = 1\n")],
    ["tool rewrite_code", call("rewrite_code", { pattern: "probe_scale($A, 9)", replacement: "probe_scale(9, $A)" })],
    ...["a", "b", "made"].map((name): Turn => ["tool execute_shell", besideGit(`touch ${name}.txt`)]),
    ["tool read_output", call("read_output", { id: "1" })],
    ["tool remember", call("remember", { fact: "Probes scale their value.", path: "probe.py" })],
    ["tool finish, with a check, to the exit", finish()],
  ];
  const line = 'run "Change probe_7" --yes --json --check "test -f made.txt"';
  return (await bench.play("loa run, with a check, to its first request", line, turns)).result.task;
}

export async function runSteeredTask(bench: Bench): Promise<void> {
  const env = { LOA_MCP_SERVERS: JSON.stringify({ own: { command: LOA, args: ["mcp"] } }) };
  const question: Turn = ["tool ask_user, to the exit", call("ask_user", { question: "Which order?" })];
  const line = `run "${DESCRIPTION}" --json`;
  const { result } = await bench.play("loa run, with no check, to its first request", line, [question], {
    exit: 3,
    env,
  });
  for (const command of ['steer "Leave the rest alone"', 'answer "The first"']) await bench.timeLoa(command);
  const whileRunning = async () => {
    await timeScreens(bench, result.task, ["edit-plan?", "edit-step?step=second&"]);
    for (const command of ["jobs", 'plan add third "Change probe_10"', "pause", "stop"]) await bench.timeLoa(command);
    return { breaks: "hang" } as const;
  };
  const steps = ["first", "second"].map((id) => ({ id, goal: "Change probe_8" }));
  const turns: Turn[] = [
    ["tool mcp, with its server's start", call("mcp", { server: "own" })],
    ["tool update_plan, to the first step's request", call("update_plan", { steps })],
    ["", whileRunning],
  ];
  // With --yes and no checks, Loa would run the project's own tests.
  const options = { exit: 1, env: { ...env, LOA_CHECKS: "true" } };
  await bench.play("loa resume, to its first request", "resume --yes --json", turns, options);
  await bench.time("loa delete", () => bench.loa(`delete ${result.task}`));
}
