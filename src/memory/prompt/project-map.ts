/** A small picture of the project. It is made of paths alone, so that edits leave it, and the prefix cache, as they are. */
import { basename, dirname } from "node:path";
import { kindOf, kindOrderOf } from "../files.ts";

const ROOT_FILES = 14;
const CROWD = 100;

/** A folder's source files, or its other files. */
interface Group {
  parts: string[];
  isSource: boolean;
  paths: string[];
}

/** In the order of their first paths. */
function groupsOf(paths: string[]): Group[] {
  const keyOf = (path: string) => `${kindOf(path) === "source"} ${dirname(path)}`;
  return Array.from(Map.groupBy(paths, keyOf).values(), (own) => {
    const [first = ""] = own;
    return { parts: dirname(first).split("/"), isSource: kindOf(first) === "source", paths: own };
  });
}

/** One line a folder, cut at `depth`. Folders with no source file of their own to list share the last line. */
function draw(groups: Group[], depth: number, filesEach: number): string {
  const folderOf = ({ parts, isSource }: Group) => parts.slice(0, isSource ? depth : 1).join("/");
  const listed: string[] = [];
  const bare: string[] = [];
  for (const [folder, members] of Map.groupBy(groups, folderOf)) {
    const isRoot = folder === ".";
    const own = members.flatMap(({ parts, isSource, paths }) =>
      isRoot || (isSource && parts.length <= depth) ? paths : [],
    );
    const most = isRoot ? ROOT_FILES : filesEach;
    own.sort((a, b) => kindOrderOf(a) - kindOrderOf(b));
    // A few names out of hundreds tell nothing.
    const names = own.slice(0, own.length > CROWD && !isRoot ? 0 : most).map((path) => basename(path));
    if (names.length === 0) bare.push(`${folder}/`);
    else listed.push(`${folder}/: ${names.join(" ")}${own.length > most ? " …" : ""}`);
  }
  const others = bare.filter((folder) => !listed.some((line) => line.startsWith(folder)));
  return [...listed, others.join(" ")].filter(Boolean).join("\n");
}

/** The most detailed picture that fits. */
export function projectMap(allPaths: string[], maxChars: number): string {
  const paths = allPaths
    .filter((path) => !/(^|\/)(\.|__init__\.py$)|[\n\r]/.test(path) && kindOf(path) !== "generated")
    .sort();
  if (paths.join(" ").length <= maxChars) {
    const folders = [...Map.groupBy(paths, (path) => dirname(path))];
    const whole = folders
      .map(([folder, files]) => `${folder}/: ${files.map((path) => basename(path)).join(" ")}`)
      .join("\n");
    if (whole.length <= maxChars) return whole;
  }
  const groups = groupsOf(paths);
  let map = "";
  for (const [depth, filesEach] of [
    [9, 60],
    [9, 20],
    [3, 12],
    [2, 12],
    [4, 0],
    [3, 0],
    [2, 0],
    [1, 0],
  ] as const) {
    map = draw(groups, depth, filesEach);
    if (map.length <= maxChars) return map;
  }
  return map.slice(0, Math.max(0, map.lastIndexOf(" ", maxChars)));
}
