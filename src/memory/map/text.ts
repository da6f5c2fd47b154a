/** A map as plain text, for the terminal and for the model, and as a Mermaid diagram. */
import { count, someOf } from "../../task/describe.ts";
import type { CodeMap, Link, Module } from "./modules.ts";

/** What is written down about a file or a folder. */
export interface Note {
  path?: string;
  text: string;
  stale: boolean;
}

/** A folder ends in a slash. */
export const labelOf = ({ path, isFile }: Module): string => (isFile ? path : `${path}/`);

export const sizeOf = ({ isFile, files, lines }: Module): string =>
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
  const circles = (title: string, all: string[][]) =>
    all.slice(0, most).map((circle) => `${title}: ${someOf(circle, most)}`);
  return [
    ...(inside.has(map.path) ? [] : noted(map.path)),
    ...modules,
    ...circles("Circle", map.circles),
    ...circles("Circle of files", map.fileCircles),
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

export function mapAsMermaid({ modules }: CodeMap): string {
  const ids = new Map(modules.map(({ path }, index) => [path, `m${index}`]));
  // Mermaid reads quotes and markup in a label, so all but plain characters are given by number.
  const escaped = (text: string) =>
    text.replace(/[^\p{L}\p{N} _./,-]/gu, (character) => `#${character.codePointAt(0)};`);
  const nodes = modules.map((module) => `${ids.get(module.path)}["${escaped(labelOf(module))}<br>${sizeOf(module)}"]`);
  const arrows = modules.flatMap(({ path, uses }) =>
    uses
      .filter((used) => ids.has(used.path))
      .map((used) => `${ids.get(path)} -->|${used.imports}| ${ids.get(used.path)}`),
  );
  return ["flowchart TD", ...[...nodes, ...arrows].map((line) => `  ${line}`)].join("\n");
}
