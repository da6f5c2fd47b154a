import type { Command } from "./command.ts";

interface CommandEntry {
  summary: string;
  load(): Promise<{ command: Command }>;
}

export const commandNamed = (name = ""): CommandEntry | undefined =>
  Object.hasOwn(COMMANDS, name) ? COMMANDS[name] : undefined;

/** Every command. Each is loaded only when it is used, which keeps start-up short. */
export const COMMANDS: Record<string, CommandEntry> = {
  serve: { summary: "Serve the page, as `loa [DIR]` does", load: () => import("./commands/serve.ts") },
  run: { summary: "Carry out a request or a plan file", load: () => import("./commands/run.ts") },
  resume: { summary: "Go on with a task, or try its failed steps again", load: () => import("./commands/resume.ts") },
  steer: { summary: "Tell a running task something", load: () => import("./commands/steer.ts") },
  answer: { summary: "Show or answer what a task waits for", load: () => import("./commands/answer.ts") },
  pause: {
    summary: "Pause a task after its present turn",
    load: () => import("./commands/halt.ts").then((m) => m.pause),
  },
  stop: { summary: "Stop a task at once", load: () => import("./commands/halt.ts").then((m) => m.stop) },
  jobs: { summary: "List, read or stop a task's background jobs", load: () => import("./commands/jobs.ts") },
  plan: { summary: "Print or edit a task's plan", load: () => import("./commands/plan.ts") },
  tasks: { summary: "List the tasks", load: () => import("./commands/tasks.ts") },
  log: { summary: "Show a task's events, or one of its requests", load: () => import("./commands/log.ts") },
  replay: { summary: "Verify a task's record and walk through it", load: () => import("./commands/replay.ts") },
  export: { summary: "Write a task's record or report", load: () => import("./commands/export.ts") },
  undo: { summary: "Take back a task's or a step's changes", load: () => import("./commands/undo.ts") },
  redo: { summary: "Take back the last undo", load: () => import("./commands/redo.ts") },
  diff: { summary: "Print a task's changes as a patch", load: () => import("./commands/diff.ts") },
  commit: { summary: "Commit a task's changes, and nothing else", load: () => import("./commands/commit.ts") },
  delete: { summary: "Delete old tasks, and free their space", load: () => import("./commands/delete.ts") },
  search: { summary: "Find code by name, text or description", load: () => import("./commands/search.ts") },
  index: { summary: "Index and embed the project, or narrate it", load: () => import("./commands/index.ts") },
  memory: { summary: "List or change what Loa remembers", load: () => import("./commands/memory.ts") },
  acp: { summary: "Let an editor drive Loa", load: () => import("./commands/acp.ts") },
  mcp: { summary: "Serve search and memory to other agents", load: () => import("./commands/mcp.ts") },
  config: { summary: "Show each setting and its origin, or set one", load: () => import("./commands/config.ts") },
  schema: { summary: "Print the JSON Schema of the settings or of a plan", load: () => import("./commands/schema.ts") },
  completions: { summary: "Print completions for a shell", load: () => import("./commands/completions.ts") },
  doctor: { summary: "Test the model server, and try a tiny task", load: () => import("./commands/doctor.ts") },
  trust: { summary: "Trust this project's .loa.json and .loa/", load: () => import("./commands/trust.ts") },
};
