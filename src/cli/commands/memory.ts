import { UserError } from "../../base/user-error.ts";
import { forgetMemory, inPast, restoreMemory, rewordMemory, searchMemory } from "../../engine/past.ts";
import { Project } from "../../engine/project.ts";
import { describeFaults, faultsIn } from "../../engine/record/replay.ts";
import { allRuleOffers, answerOffer, rulesAbout } from "../../engine/rules.ts";
import { openTask, taskIds } from "../../engine/tasks.ts";
import { decode } from "../../files/text.ts";
import { inProject, readText } from "../../memory/files.ts";
import { structuralFrame } from "../../memory/frames/structure.ts";
import { saidAbout } from "../../memory/past/recall.ts";
import { redactor } from "../../secrets/mask.ts";
import { defineCommand, EXIT } from "../command.ts";
import { readGiven, readInput } from "../input.ts";
import {
  entryLine,
  forgottenPast,
  foundText,
  frameLine,
  joinSections,
  memoryText,
  section,
  sessionLines,
  similarText,
  withPassagesMoved,
  workingLines,
} from "../memory-text.ts";
import { print, printJson, warn } from "../terminal/output.ts";

/** The arguments that each action takes. */
const FORMS: Record<string, string[]> = {
  list: [],
  show: ["PATH"],
  search: ["QUERY"],
  add: ["TEXT"],
  edit: ["ID", "TEXT"],
  replace: ["OLD", "NEW"],
  confirm: ["ID"],
  forget: ["ID"],
  trash: [],
  restore: ["ID"],
  keep: ["ID"],
  dismiss: ["ID"],
  export: [],
  import: ["FILE"],
};

/** The action that each of these flags belongs to. */
const FLAG_OWNERS = { path: "add", symbol: "add", rule: "add", replaces: "add", instructions: "keep" };

export const memoryCommand = defineCommand({
  usage: "memory [ACTION]",
  args: { most: 3, verbs: Object.keys(FORMS).filter((action) => action !== "list") },
  flags: {
    path: { value: "PATH", description: "With add: the file or folder that the fact is about" },
    symbol: { value: "NAME", description: "With add: the definition in that file" },
    rule: { description: "With add: make it a standing rule, which every task gets" },
    replaces: { value: "ID", description: "With add: the fact whose place it takes" },
    instructions: { description: "With keep: add the rule to AGENTS.md instead" },
    json: { description: "Print the list as JSON" },
  },
  help: `Actions:
  loa memory                  list rules, facts, and session and working memory
  loa memory show PATH        what Loa knows of a file or folder
  loa memory search QUERY     find facts, and what was said and done in past tasks
  loa memory add TEXT         remember a fact, or with --rule a standing rule
  loa memory edit ID TEXT     reword a fact, a rule or a passage of past work
  loa memory replace OLD NEW  have one fact take the place of another
  loa memory confirm ID       say that a stale fact is still true
  loa memory forget ID        take it out of every later request
  loa memory trash            list what was forgotten or replaced
  loa memory restore ID       bring it back
  loa memory keep ID          keep a rule that the model proposed
  loa memory dismiss ID       drop such a proposal
  loa memory export           print project memory as YAML
  loa memory import FILE      add the frames of such a file, or of - for standard input

Examples:
  loa memory add "Amounts are whole cents" --path src/cart.py
  loa memory add "Never touch route.js" --rule
  loa memory search route.js
  loa memory export > notes.yaml`,
  async run({ root, settings, args: [action = "list", ...words], flags }) {
    const form = Object.hasOwn(FORMS, action) && FORMS[action];
    if (!form)
      throw new UserError(`"${action}" is not one of ${Object.keys(FORMS).join(", ")}. See \`loa memory --help\`.`);
    if (words.length !== form.length)
      throw new UserError(`The form is: loa memory ${[action, ...form].join(" ")}. Put quotes around text.`);
    for (const [flag, owner] of Object.entries(FLAG_OWNERS)) {
      if (flags[flag as keyof typeof FLAG_OWNERS] && action !== owner)
        throw new UserError(`--${flag} goes with \`loa memory ${owner}\` only.`);
    }
    const [first = "", second = ""] = words;
    using project = Project.open(root, settings);
    describeFaults(faultsIn(project.journal, "memory")).forEach(warn);
    const { frames } = project.memory;
    const change = async (id: string, work: () => Promise<string> | string) =>
      print(await withPassagesMoved(project, id, work));
    switch (action) {
      case "show":
        return print(await show(project, inProject(root, first)));
      case "search":
        if (!first.trim()) throw new UserError("The query is empty. Give some words or a file's name.");
        return flags.json
          ? printJson(searchMemory(project, first))
          : print(foundText(project, first) || "Nothing matches.");
      case "add": {
        const { path, symbol, replaces } = flags;
        const add = async () => {
          const id = await frames.add({ text: first, source: flags.rule ? "rule" : "person", path, symbol, replaces });
          const done = `Remembered as ${id}${replaces && replaces !== id ? `, in place of ${replaces}` : ""}.`;
          return joinSections(done, similarText(project, id));
        };
        return replaces ? await change(replaces, add) : print(await add());
      }
      case "edit":
        return await change(first, async () => {
          await rewordMemory(project, first, second);
          return `Reworded ${first}.`;
        });
      case "replace":
        return await change(first, () => {
          frames.replace(first, second);
          return `${second} replaces ${first}. \`loa memory restore ${first}\` brings that back.`;
        });
      case "confirm":
        await frames.confirm(first);
        return print(`${first} is fresh again.`);
      case "forget":
        return await change(first, () => {
          forgetMemory(project, first);
          return `Forgot ${first}. \`loa memory restore ${first}\` brings it back.`;
        });
      case "trash":
        return listForgotten(project, flags.json);
      case "restore":
        return await change(first, () => {
          restoreMemory(project, first);
          return `${first} is back.`;
        });
      case "keep":
        return print(await answerOffer(project, first, flags.instructions ? "instructions" : "keep"));
      case "dismiss":
        return print(await answerOffer(project, first, "dismiss"));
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

async function list(project: Project, json = false): Promise<undefined> {
  const log = taskIds(project).length > 0 ? openTask(project) : undefined;
  log?.syncSession();
  const task = log?.task;
  if (!json) return print(await memoryText(project, task));
  const [session, working] = task ? [sessionLines(task), workingLines(task)] : [[], []];
  return printJson({ project: await project.memory.frames.list(), session, working, offers: allRuleOffers(project) });
}

function listForgotten(project: Project, json = false): undefined {
  const [frames, past] = [project.memory.frames.forgotten(), forgottenPast(project)];
  if (json) return printJson({ frames, past });
  const lines = [...frames.map(frameLine), ...past.map(entryLine)];
  return print(section("Forgotten; `loa memory restore ID` brings one back", lines) || "Nothing is forgotten.");
}

async function show(project: Project, path: string): Promise<string> {
  const { memory, root } = project;
  const rules = new Set(rulesAbout(project, [path]).map(({ id }) => id));
  const frames = (await memory.frames.list()).filter((frame) => (frame.path ?? "") === path || rules.has(frame.id));
  // Only a path that can be an anchor is read, which keeps secrets and ignored files out.
  const text = (await memory.frames.hashAt(path)) && readText(root, path);
  const said = inPast(project, (tables) => saidAbout(tables, [path], () => true));
  const lines = [
    ...(text ? [await structuralFrame(path, text)] : []),
    ...frames.map(frameLine),
    ...said.map(entryLine),
  ];
  return lines.join("\n") || `Loa knows nothing of ${path || "this project"}.`;
}

async function importFrom({ memory }: Project, file: string): Promise<number> {
  const { importFrames } = await import("../../memory/frames/exchange.ts");
  const yaml = file === "-" ? await readInput() : decode(await readGiven(file, "export"));
  const { imported, skipped } = await importFrames(memory.frames, yaml);
  skipped.forEach(warn);
  print(`Imported ${imported} of ${imported + skipped.length} frames.`);
  return skipped.length > 0 ? EXIT.notDone : EXIT.done;
}
