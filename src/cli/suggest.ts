/** What a shell offers at the end of a command line. It derives from the commands themselves, so it is never stale. */
import { resolve } from "node:path";
import { KEY_NAMES, KEYS, keyNamed, type Settings } from "../config/settings.ts";
import { Project } from "../engine/project.ts";
import { listTasks } from "../engine/tasks.ts";
import { headline } from "../task/describe.ts";
import { firstWord, PAGE_FLAGS, SHARED_FLAGS } from "./arguments.ts";
import type { Flag } from "./command.ts";
import { COMMANDS, commandNamed } from "./commands.ts";

type Suggestion = [word: string, description?: string];

/** `words` are those after `loa`, and the last is being typed. With no suggestion, the shell offers files. */
export async function suggest(words: string[], root: string, settings: Settings): Promise<Suggestion[]> {
  const typed = words.at(-1) ?? "";
  const [, flag] = typed.match(/^(--[^=]+)=/) ?? [];
  const before = [...words.slice(0, -1), ...(flag ? [flag] : [])];
  const folder = before.findLast((_, index) => /^(-C|--directory)$/.test(before[index - 1] ?? ""));
  const tasks = (): Suggestion[] => {
    using project = Project.view(resolve(root, folder ?? "."), settings);
    return project ? listTasks(project).map(({ id, request }) => [id, headline(request, 60)]) : [];
  };
  return (await candidates(before, !flag && typed.startsWith("-"), tasks))
    .map(([word, description]): Suggestion => [flag ? `${flag}=${word}` : word, description])
    .filter(([word]) => word.startsWith(typed));
}

async function candidates(before: string[], wantsFlag: boolean, tasks: () => Suggestion[]): Promise<Suggestion[]> {
  const at = firstWord(before, SHARED_FLAGS);
  const name = before[at ?? -1] ?? "help";
  const command = (await commandNamed(name)?.load())?.command;
  const flags: Record<string, Flag> = { ...(command?.flags ?? PAGE_FLAGS), ...SHARED_FLAGS };

  const last = before.at(-1);
  const [open, flag] =
    Object.entries(flags).find(([name, { short }]) => last === `--${name}` || last === `-${short}`) ?? [];
  if (flag?.value) return flag.value === "TASK" ? tasks() : (flag.choices?.map((word) => [word]) ?? valuesOf(open));
  if (wantsFlag) return Object.entries(flags).map(([name, { description }]) => [`--${name}`, description]);
  if (name === "help") return Object.entries(COMMANDS).map(([name, { summary }]) => [name, summary]);
  if (!command) return [];

  const rest = before.slice((at ?? 0) + 1);
  const [verb, key] = rest.slice(firstWord(rest, flags) ?? rest.length);
  if (name === "config" && verb) return key ? valuesOf(key) : KEY_NAMES.map((key) => [key, KEYS[key].description]);
  if (verb) return [];
  const verbs = (command.verbs ?? []).map((word): Suggestion => [word]);
  return [...verbs, ...(command.usage.includes("[TASK]") ? tasks() : [])];
}

function valuesOf(setting = ""): Suggestion[] {
  const key = keyNamed(setting);
  const schema = key && KEYS[key].kind.schema;
  const choices = schema?.type === "boolean" ? [true, false] : schema?.enum;
  return Array.isArray(choices) ? choices.map((choice) => [String(choice)]) : [];
}
