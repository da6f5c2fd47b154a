import { UserError } from "../../base/user-error.ts";
import { Project } from "../../engine/project.ts";
import { openTask, taskIds } from "../../engine/tasks.ts";
import { decode } from "../../files/text.ts";
import { inProject, readText } from "../../memory/files.ts";
import type { Frame } from "../../memory/frames/frames.ts";
import { structuralFrame } from "../../memory/frames/structure.ts";
import { redactor } from "../../secrets/mask.ts";
import { headline } from "../../task/describe.ts";
import { outcomeOf } from "../../task/report.ts";
import type { Task } from "../../task/state.ts";
import { defineCommand, EXIT } from "../command.ts";
import { readGiven, readInput } from "../input.ts";
import { indent, print, printJson, warn } from "../terminal/output.ts";

/** The arguments that each action takes. */
const FORMS: Record<string, string[]> = {
  list: [],
  show: ["PATH"],
  add: ["TEXT"],
  edit: ["ID", "TEXT"],
  confirm: ["ID"],
  forget: ["ID"],
  export: [],
  import: ["FILE"],
};

export const memoryCommand = defineCommand({
  usage: "memory [ACTION]",
  args: { most: 3, verbs: Object.keys(FORMS).filter((action) => action !== "list") },
  flags: {
    path: { value: "PATH", description: "With add: the file or folder that the fact is about" },
    symbol: { value: "NAME", description: "With add: the definition in that file" },
    json: { description: "Print the list as JSON" },
  },
  help: `Actions:
  loa memory                  list project, session and working memory
  loa memory show PATH        what Loa knows of a file or folder
  loa memory add TEXT         remember a fact; it replaces an older one that it makes obsolete
  loa memory edit ID TEXT     reword a frame
  loa memory confirm ID       say that a stale frame is still true
  loa memory forget ID
  loa memory export           print project memory as YAML
  loa memory import FILE      add the frames of such a file, or of - for standard input

Examples:
  loa memory add "Amounts are whole cents" --path src/cart.py
  loa memory show src/cart.py
  loa memory export > notes.yaml`,
  async run({ root, settings, args: [action = "list", ...words], flags }) {
    const form = Object.hasOwn(FORMS, action) && FORMS[action];
    if (!form)
      throw new UserError(`"${action}" is not one of ${Object.keys(FORMS).join(", ")}. See \`loa memory --help\`.`);
    if (words.length !== form.length)
      throw new UserError(`The form is: loa memory ${[action, ...form].join(" ")}. Put quotes around text.`);
    if (action !== "add" && (flags.path ?? flags.symbol))
      throw new UserError("--path and --symbol go with `loa memory add` only.");
    const [first = "", second = ""] = words;
    using project = Project.open(root, settings);
    const { frames } = project.memory;
    switch (action) {
      case "show":
        return print(await show(project, inProject(root, first)));
      case "add": {
        const { path, symbol } = flags;
        const { id, replaced } = await frames.add({ text: first, source: "person", path, symbol });
        return print([`Remembered as ${id}.`, ...replaced.map((text) => `It replaces: ${text}`)].join("\n"));
      }
      case "edit":
        await frames.edit(first, second);
        return print(`Reworded ${first}.`);
      case "confirm":
        await frames.confirm(first);
        return print(`${first} is fresh again.`);
      case "forget":
        frames.forget(first);
        return print(`Forgot ${first}.`);
      case "export": {
        const { exportFrames } = await import("../../memory/frames/exchange.ts");
        return print((await exportFrames(frames, redactor(root, settings))).trimEnd());
      }
      case "import":
        return await importFrom(project, first);
      default:
        return await list(project, flags.json);
    }
  },
});

function frameLine({ id, text, source, path, symbol, stale }: Frame): string {
  const marks = [[path, symbol].filter(Boolean).join(" "), source, stale && "stale"].filter(Boolean);
  return `${id.padEnd(5)} ${text}  (${marks.join(", ")})`;
}

/** What the person said and how earlier tasks ended, as the next task of the session is told. */
const sessionLines = (task: Task): string[] => [
  ...task.earlier.flatMap((each) => [
    `Task ${each.task}, ${each.status}: ${headline(each.request, 80)} → ${each.summary}`,
    ...each.words,
  ]),
  `Task ${task.id}: ${headline(task.request, 80)}`,
  ...outcomeOf(task).words,
];

const workingLines = ({ steps }: Task): string[] =>
  [...steps].flatMap(([id, { facts, result }]) =>
    [...facts, ...(result ? [result.summary] : [])].map((text) => `${id}: ${text}`),
  );

async function list(project: Project, json = false): Promise<undefined> {
  const frames = await project.memory.frames.list();
  const log = taskIds(project).length > 0 ? openTask(project) : undefined;
  log?.syncSession();
  const task = log?.task;
  const [session, working] = task ? [sessionLines(task), workingLines(task)] : [[], []];
  if (json) return printJson({ project: frames, session, working });
  const section = (title: string, lines: string[], empty = "Nothing yet.") =>
    `${title}\n${indent(lines.join("\n") || empty)}`;
  print(section("Project memory", frames.map(frameLine), 'Nothing yet. Add a fact with: loa memory add "Use pnpm"'));
  if (!task) return;
  print(`\n${section(`Session memory (session ${task.session})`, session)}`);
  print(`\n${section(`Working memory (task ${task.id})`, working)}`);
}

async function show({ memory, root }: Project, path: string): Promise<string> {
  const frames = (await memory.frames.list()).filter((frame) => (frame.path ?? "") === path);
  // Only a path that can be an anchor is read, which keeps secrets and ignored files out.
  const text = (await memory.frames.hashAt(path)) && readText(root, path);
  const lines = [...(text ? [await structuralFrame(path, text)] : []), ...frames.map(frameLine)];
  return lines.join("\n") || `Loa knows nothing of ${path || "this project"}.`;
}

async function importFrom({ memory }: Project, file: string): Promise<number> {
  const { importFrames } = await import("../../memory/frames/exchange.ts");
  const yaml = file === "-" ? await readInput() : decode(await readGiven(file, "export"));
  const { imported, skipped, replaced } = await importFrames(memory.frames, yaml);
  skipped.forEach(warn);
  print(`Imported ${imported} of ${imported + skipped.length} frames.`);
  for (const text of replaced) print(`Replaced: ${text}`);
  return skipped.length > 0 ? EXIT.notDone : EXIT.done;
}
