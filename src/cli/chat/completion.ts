/** The menu under the input: commands after `/`, their arguments, and the project's paths after `@` or on Tab. */
import { type AutocompleteItem, type AutocompleteProvider, fuzzyFilter } from "@earendil-works/pi-tui";
import { scanFiles } from "../../files/scan.ts";
import { outcomeOf } from "../../task/report.ts";
import { shellWord } from "../open.ts";
import { harmless } from "../terminal/output.ts";
import type { Chat } from "./chat.ts";
import { CHAT_COMMANDS, commandIn } from "./commands.ts";

const PATHS_OFFERED = 50;

const isOneLine = (text: string) => harmless(text) === text && !/[\n\t]/.test(text);

const inMessage = (path: string, mark: string) => (path.includes(" ") ? `\`${path}\`` : mark + path);

/** The project is scanned once for each word that is completed, and not at each of its keys. */
export function completionsFor(chat: Chat): AutocompleteProvider {
  let paths: string[] = [];
  /** The menu closes when nothing matches, though the word goes on. */
  let unmatched: string | undefined;
  const pathItems = (word: string, mark: string, isCommand: boolean): AutocompleteItem[] => {
    const goesOn = unmatched !== undefined && word.length > unmatched.length && word.startsWith(unmatched);
    if (!chat.terminal.input.hasMenu && !goesOn)
      paths = Array.from(scanFiles(chat.project.root), ({ path }) => path)
        .filter(isOneLine)
        .sort((a, b) => a.length - b.length);
    // Of the files whose names hold the word, those that the session has worked on come first.
    const task = chat.last?.task;
    const changed = new Set(task ? [...task.earlier, outcomeOf(task)].flatMap(({ changed }) => changed) : []);
    const starting = mark ? [] : paths.filter((path) => path.startsWith(word));
    const matching = starting.length > 0 ? starting : fuzzyFilter(paths, word, (path) => path);
    unmatched = matching.length === 0 ? word : undefined;
    return matching
      .toSorted((a, b) => Number(changed.has(b) && b.includes(word)) - Number(changed.has(a) && a.includes(word)))
      .slice(0, PATHS_OFFERED)
      .map((path) => ({ label: path, value: isCommand ? shellWord(path) : inMessage(path, mark) }));
  };

  async function suggest(
    before: string,
    isCommand: boolean,
    isTab = false,
  ): Promise<{ prefix: string; items: AutocompleteItem[] }> {
    const [, name, argument] = before.match(/^\/(\w*)(?: ([^\s@]*))?$/) ?? [];
    if (name !== undefined && argument === undefined) {
      const commands = [...CHAT_COMMANDS].filter(([known]) => known.startsWith(name));
      const items = commands.map(([known, { summary }]) => ({
        value: `/${known}`,
        label: `/${known}`,
        description: summary,
      }));
      return { prefix: before, items };
    }
    const choices = CHAT_COMMANDS.get(name ?? "")?.choices;
    if (choices && argument !== undefined) {
      const all = (await choices(chat)).filter(({ value }) => isOneLine(value) && value.includes(argument));
      const width = Math.max(...all.map(({ value }) => value.length));
      const items = all.map(({ value, description = "" }) => ({
        value,
        label: `${value.padEnd(width)}  ${harmless(description).replaceAll("\t", " ")}`,
      }));
      return { prefix: argument, items };
    }
    const [prefix = "", mark = "", word = ""] = before.match(/(?<=^|[\s!(])(@?)([^\s!(]*)$/) ?? [];
    return { prefix, items: mark || isTab ? pathItems(word, mark, isCommand) : [] };
  }

  return {
    async getSuggestions(lines, row, column, { force }) {
      const line = lines[row]?.slice(0, column) ?? "";
      const isCommand = lines[0]?.startsWith("!") || commandIn(lines[0] ?? "") !== undefined;
      // The library has no way to show a fault, and one here only means that there is nothing to offer.
      return suggest(row === 0 ? line : ` ${line}`, isCommand, force).catch(() => null);
    },
    applyCompletion(lines, cursorLine, column, { value }, prefix) {
      const line = lines[cursorLine] ?? "";
      const start = `${line.slice(0, column - prefix.length)}${value} `;
      return { lines: lines.with(cursorLine, start + line.slice(column)), cursorLine, cursorCol: start.length };
    },
  };
}
