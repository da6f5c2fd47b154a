/** The commands that need no task under way. */
import type { Bench } from "./bench.ts";
import { DESCRIPTION } from "./tasks.ts";

const LINES = [
  "--version",
  "--help",
  "tasks",
  "log",
  "replay",
  "export",
  "export --format html",
  "plan",
  "diff",
  "memory",
  "memory show probe.py",
  'memory add "Probe 7 is special" --path probe.py --symbol probe_7',
  "config",
  "schema plan",
  "completions bash",
  "trust",
  "index",
  "search probe_12",
  `search "${DESCRIPTION}"`,
  "search --regex probe_2\\d\\b",
  "search --regex [a-z]{5}[_-]\\d{3}[(]",
  "undo --dry-run",
  "undo",
  "redo",
  "commit",
];

/** Starts from a task that is done, and leaves the project as it was before that task. */
export async function timeCommands(bench: Bench): Promise<void> {
  for (const line of LINES) await bench.timeLoa(line);
  await bench.loa("undo");
  bench.shop.sh("git reset -q HEAD~");
  // This model calls no tool, so the doctor is not satisfied.
  await bench.timeLoa("doctor", { exit: 1 });
}

/** From the start of a protocol server, through its greeting, to its exit. */
export async function timeServers(bench: Bench): Promise<void> {
  const clientInfo = { name: "bench", version: "1" };
  for (const [command, protocolVersion] of Object.entries({ acp: 1, mcp: "2025-06-18" })) {
    const params = { protocolVersion, capabilities: {}, clientInfo };
    const stdin = `${JSON.stringify({ jsonrpc: "2.0", id: 1, method: "initialize", params })}\n`;
    await bench.timeLoa(command, { stdin });
  }
}
