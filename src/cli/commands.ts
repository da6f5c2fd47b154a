/** Every command. Its file is loaded only when it is used, which keeps start-up short. */
import type { CliCommand, CommandTable } from "./command.ts";

/** A row of the table. The file of the command `undo` exports it as `undoCommand`. */
function row<Name extends string>(
  name: Name,
  summary: string,
  loadFile: () => Promise<NoInfer<Record<`${Name}Command`, CliCommand>>>,
) {
  return [name, { summary, load: async (): Promise<CliCommand> => (await loadFile())[`${name}Command`] }] as const;
}

export const COMMANDS: CommandTable = new Map([
  row("serve", "Serve the page, as `loa [DIR]` does", () => import("./commands/serve.ts")),
  row("chat", "Work with Loa in the terminal, turn by turn", () => import("./commands/chat.ts")),
  row("run", "Carry out a request or a plan file", () => import("./commands/run.ts")),
  row("resume", "Go on with a task, or try its failed steps again", () => import("./commands/run.ts")),
  row("steer", "Tell a running task something", () => import("./commands/control.ts")),
  row("answer", "Show or answer what a task waits for", () => import("./commands/control.ts")),
  row("pause", "Pause a task after its present turn", () => import("./commands/control.ts")),
  row("stop", "Stop a task at once", () => import("./commands/control.ts")),
  row("jobs", "List, read or stop a task's background jobs", () => import("./commands/control.ts")),
  row("plan", "Print or edit a task's plan", () => import("./commands/plan.ts")),
  row("tasks", "List the tasks", () => import("./commands/tasks.ts")),
  row("log", "Show a task's events, or one of its requests", () => import("./commands/log.ts")),
  row("replay", "Verify a task's record and walk through it", () => import("./commands/log.ts")),
  row("export", "Write a task's record or report", () => import("./commands/export.ts")),
  row("undo", "Take back a task's or a step's changes", () => import("./commands/undo.ts")),
  row("redo", "Take back the last undo", () => import("./commands/undo.ts")),
  row("diff", "Print a task's changes as a patch", () => import("./commands/git.ts")),
  row("commit", "Commit a task's changes, and nothing else", () => import("./commands/git.ts")),
  row("delete", "Delete old tasks, and free their space", () => import("./commands/delete.ts")),
  row("search", "Find code by name, text or description", () => import("./commands/search.ts")),
  row("index", "Index and embed the project, or narrate it", () => import("./commands/search.ts")),
  row("map", "Show the modules, and what each uses", () => import("./commands/map.ts")),
  row("memory", "List or change what Loa remembers", () => import("./commands/memory.ts")),
  row("acp", "Let an editor drive Loa", () => import("./commands/acp.ts")),
  row("mcp", "Serve search and memory to other agents", () => import("./commands/mcp.ts")),
  row("config", "Show each setting and its origin, or set one", () => import("./commands/config.ts")),
  row("schema", "Print the JSON Schema of the settings or of a plan", () => import("./commands/schema.ts")),
  row("completions", "Print completions for a shell", () => import("./commands/completions.ts")),
  row("doctor", "Test the model server, and try a tiny task", () => import("./commands/doctor.ts")),
  row("trust", "Trust this project's .loa.json and .loa/", () => import("./commands/config.ts")),
]);
