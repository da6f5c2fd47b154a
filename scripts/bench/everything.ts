/**
 * Times every command, tool and page on one project: `bun scripts/bench/everything.ts FOLDER|FILE_COUNT [TASKS]`.
 * A count makes a project of that many small Python files. TASKS fills the journal first. Figures are medians, in ms.
 */
import { cpSync } from "node:fs";
import { loadSettings } from "../../src/config/settings.ts";
import { Project } from "../../src/engine/project.ts";
import { openTask } from "../../src/engine/tasks.ts";
import { call, calls, serveScript } from "../../test/support/model-server.ts";
import { servePage } from "../../test/support/page-server.ts";
import { makeProject } from "../../test/support/project.ts";
import { create, finish, patch, shell } from "../../test/support/replies.ts";

const [source = "50", tasks = "1"] = process.argv.slice(2);
const PASSES = 3;
const figures = new Map<string, number[]>();
const note = (name: string, ms: number) => figures.getOrInsert(name, []).push(ms);

async function time(name: string, work: () => unknown): Promise<void> {
  const start = performance.now();
  await work();
  note(name, performance.now() - start);
}

using shop = makeProject();
if (!/^\d+$/.test(source)) cpSync(source, shop.root, { recursive: true, filter: (path) => !path.endsWith("/.loa") });
for (let i = 0; i < Number(source); i++) {
  shop.write(
    `app/p${i % 40}/m${Math.floor(i / 4000)}/part_${i}.py`,
    `def handle_${i}(order):\n    """Price order kind ${i}."""\n    return order.total * ${i}\n`,
  );
}
const probe = Array.from(
  { length: 300 },
  (_, i) => `def probe_${i}(value):\n    return probe_scale(value, ${i})\n`,
).join("\n\n");
shop.write("probe.py", probe);
shop.sh("git init -q . && git add -A && git -c user.name=bench -c user.email=bench@localhost commit -qm start");

async function loa(...args: string[]) {
  const { exit, stderr, events } = await shop.loa(args, { model });
  if (exit !== 0) throw new Error(`loa ${args.join(" ")} exited with ${exit}: ${stderr.slice(-400)}`);
  return events;
}

const TOOLS = {
  "read_file, outline": call("read_file", { path: "probe.py" }),
  "read_file, symbol": call("read_file", { path: "probe.py", symbol: "probe_7" }),
  "search, a name": call("search", { query: "probe_12" }),
  "search, words": call("search", { query: "where is the total price of an order computed" }),
  "search, regex": call("search", { query: "probe_2\\d\\b", regex: true }),
  patch_file: patch("probe.py", "(value, 7)", "(value, 70)"),
  write_file: create("made.py", "x = 1\n"),
  rewrite_code: call("rewrite_code", { pattern: "probe_scale($A, 9)", replacement: "probe_scale(9, $A)" }),
  execute_shell: shell("touch made.txt"),
  read_output: call("read_output", { id: "1" }),
};
const script = [...Object.entries(TOOLS), ["finish", calls(finish())] as const];
let last: { name: string; at: number } | undefined;
using model = serveScript(
  (body) => {
    if (last) note(last.name, performance.now() - last.at);
    const [name, reply] = script[body.messages.filter(({ role }) => role === "tool").length] ?? [];
    last = name === "finish" ? undefined : { name: `tool ${name}`, at: performance.now() };
    return reply ?? finish();
  },
  { keepRequests: false, window: 131_072 },
);
const runTask = () => {
  last = { name: "run, to the first request", at: performance.now() };
  return loa("run", "Change probe_7", "--yes", "--json", "--check", "test -f made.txt");
};

await loa("index");
await runTask();
await loa("undo");
figures.clear();
fillJournal();

/** Copies the first task's events into further tasks. */
function fillJournal(): void {
  Object.assign(process.env, { HOME: shop.home, XDG_STATE_HOME: `${shop.home}/.local/state` });
  using project = Project.open(shop.root, loadSettings(shop.root).settings);
  const events = [...project.journal.read<{ type: string }>(openTask(project).task.id)].slice(0, -2);
  project.journal.transaction(() => {
    for (let id = 2; id <= Number(tasks); id++)
      for (const { seq, time, ...event } of events) project.journal.append(`${id}`, event);
  });
}

const COMMANDS = [
  "--version",
  "tasks",
  "log",
  "log --context 5",
  "replay",
  "export",
  "export --format html",
  "plan",
  "diff",
  "memory",
  "config",
  "index",
  "search probe_12",
  "undo --dry-run",
  "undo",
  "redo",
];
for (let pass = 0; pass < PASSES; pass++) {
  await runTask();
  for (const command of COMMANDS) await time(`loa ${command}`, () => loa(...command.split(" ")));
  await time("loa search, words", () => loa("search", "where is the total price of an order computed"));
  await time("git status (baseline)", () => shop.sh("git status --porcelain"));
  if (pass < PASSES - 1) await loa("undo");
}

{
  await using server = await servePage(shop, { model });
  const task = `task=${Number(tasks) + PASSES}`;
  const tabs = ["plan", "report", "context", "memory", "log"].map((tab) => `${tab}?${task}`);
  for (const page of Array(PASSES)
    .fill(["new", "settings", "memory", ...tabs])
    .flat()) {
    await time(`page ${page.replace(task, "task")}`, async () => {
      const response = await server.request(page);
      if (!response.ok) throw new Error(`${page} answered ${response.status}`);
      await response.text();
    });
  }
}

for (const [name, times] of figures) {
  console.log(`${String(Math.round(times.toSorted((a, b) => a - b)[times.length >> 1] ?? 0)).padStart(6)}  ${name}`);
}
