/**
 * Times every command, tool and page on one project: `bun scripts/bench/everything.ts FOLDER|FILE_COUNT [TASKS]`.
 * A count makes a project of that many small Python files. TASKS fills the journal first.
 * It fails if Loa has a command, a tool or a screen that it did not time.
 */
import { COMMANDS } from "../../src/cli/commands.ts";
import { SCREENS } from "../../src/server/screens/screens.tsx";
import { toolsOf } from "../../src/tools/tools.ts";
import { Bench } from "./everything/bench.ts";
import { timeCommands, timeServers } from "./everything/commands.ts";
import { timePages } from "./everything/pages.ts";
import { runSteeredTask, runToolTask } from "./everything/tasks.ts";

const [source = "50", tasks = "1"] = process.argv.slice(2);
const PASSES = 5;

using bench = new Bench(source);
await bench.loa("index");
await runToolTask(bench);
await bench.loa("undo");
bench.copyTask(Number(tasks));
bench.figures.clear();

for (let pass = 0; pass < PASSES; pass++) {
  const task = await runToolTask(bench);
  await timePages(bench, task);
  await timeCommands(bench);
  await timeServers(bench);
  await runSteeredTask(bench);
}

console.log("median  least  (ms)");
for (const [name, times] of [...bench.figures].sort(([a], [b]) => a.localeCompare(b))) {
  const sorted = times.map(Math.round).sort((a, b) => a - b);
  console.log(`${String(sorted[sorted.length >> 1]).padStart(6)} ${String(sorted[0]).padStart(6)}  ${name}`);
}

const timed = new Set(bench.figures.keys().map((name) => name.split(/[ ,?]/, 2).join(" ")));
const untimed = [
  ...COMMANDS.keys().map((name) => `loa ${name}`),
  ...toolsOf({ mcp: "configured" }).map(({ name }) => `tool ${name}`),
  ...SCREENS.keys().map((name) => `page /${name}`),
].filter((name) => !timed.has(name));
if (untimed.length > 0) throw new Error(`Not timed: ${untimed.join(", ")}`);
