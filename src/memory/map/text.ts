/** A map as plain text, for the terminal and for the model, and as a Mermaid diagram. */
import { count, someOf } from "../../task/describe.ts";
import type { CodeMap, Link, Module } from "./modules.ts";

/** What is written down about a file or a folder. */
export interface Note {
  path?: string;
  text: string;
  stale: boolean;
}

const MOST_CIRCLES = 5;
const FILES_OF_A_CIRCLE = 6;

/** A folder ends in a slash. */
export const labelOf = ({ path, isFile }: Module): string => (isFile ? path : `${path}/`);

export const sizeOf = ({ isFile, files, lines }: Pick<Module, "isFile" | "files" | "lines">): string =>
  `${isFile ? "" : `${count(files, "file")}, `}${count(lines, "line")}`;

/** A note with no path is about the whole project. */
export const notesOn = <T extends Note>(path: string, notes: T[]): T[] =>
  notes.filter((note) => (note.path ?? ".") === path);

/** `most` is how many names a list may have. */
function written(map: CodeMap, notes: Note[], most: number): string[] {
  const noted = (path: string) =>
    notesOn(path, notes).map(({ text, stale }) => `${text}${stale ? " (may be out of date)" : ""}`);
  const listed = (verb: string, links: Link[]) =>
    links.length > 0
      ? [
          `${verb} ${someOf(
            links.map(({ path }) => path),
            most,
          )}`,
        ]
      : [];
  const inside = new Set(map.modules.map(({ path }) => path));
  const modules = map.modules.flatMap((module) => {
    // A user inside the map says so in its own row.
    const users = module.usedBy.filter(({ path }) => !inside.has(path));
    const details = [...noted(module.path), ...listed("uses", module.uses), ...listed("used by", users)];
    return [`${labelOf(module)} (${sizeOf(module)})`, ...details.map((line) => `  ${line}`)];
  });
  const circles = (title: string, all: string[][], names: number) => [
    ...all.slice(0, MOST_CIRCLES).map((circle) => `${title}: ${someOf(circle, names)}`),
    ...(all.length > MOST_CIRCLES ? [`… and ${count(all.length - MOST_CIRCLES, "smaller circle")}`] : []),
  ];
  return [
    ...(inside.has(map.path) ? [] : noted(map.path)),
    ...modules,
    ...circles("Circle", map.circles, most),
    ...circles("Circle of files", map.fileCircles, Math.min(most, FILES_OF_A_CIRCLE)),
    ...(map.isPartial ? ["Some files are not indexed yet, and are missing here."] : []),
  ];
}

/** The most detailed text that fits. Lists are shortened first, and then the last rows are left out. */
export function mapAsText(map: CodeMap, notes: Note[] = [], maxChars = Infinity): string {
  let text = "";
  for (const most of [Infinity, 30, 12, 6, 3]) {
    text = written(map, notes, most).join("\n");
    if (text.length <= maxChars) return text;
  }
  return `${text.slice(0, Math.max(0, text.lastIndexOf("\n", maxChars - 2)))}\n…`;
}

/** A circle of files is most often one of dozens, whose first few names tell a model nothing. */
export const mapForModel = (map: CodeMap, maxChars: number): string =>
  mapAsText({ ...map, fileCircles: [] }, [], maxChars);

/** What the modules use outside the map, and what uses them from there, is drawn with round corners. */
export function mapAsMermaid({ modules }: CodeMap): string {
  // Mermaid reads quotes and markup in a label, so all but plain characters are given by number.
  const escaped = (text: string) =>
    text.replace(/[^\p{L}\p{N} _./,-]/gu, (character) => `#${character.codePointAt(0)};`);
  const shapes = new Map(
    modules.map((module) => [module.path, `["${escaped(labelOf(module))}<br>${sizeOf(module)}"]`]),
  );
  const arrows = modules.flatMap(({ path, uses, usedBy }) => [
    ...uses.map((used) => ({ from: path, to: used.path, imports: used.imports })),
    ...usedBy
      .filter((user) => !shapes.has(user.path))
      .map((user) => ({ from: user.path, to: path, imports: user.imports })),
  ]);
  for (const path of arrows.flatMap(({ from, to }) => [from, to])) shapes.getOrInsert(path, `("${escaped(path)}")`);
  const ids = new Map(shapes.keys().map((path, index) => [path, `m${index}`]));
  return [
    "flowchart TD",
    ...Array.from(shapes, ([path, shape]) => `  ${ids.get(path)}${shape}`),
    ...arrows.map(({ from, to, imports }) => `  ${ids.get(from)} -->|${imports}| ${ids.get(to)}`),
  ].join("\n");
}
