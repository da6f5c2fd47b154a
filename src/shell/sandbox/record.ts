/**
 * Remembers what the sandbox has protected. A command cannot move such a place, but it can move or disguise a folder
 * above it, and the next survey would then pass it by.
 */
import { isUtf8 } from "node:buffer";
import { existsSync, readdirSync, realpathSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import { orNothing } from "../../base/user-error.ts";
import { readSmallFile, stateRecord, writePrivateFile } from "../../config/files.ts";
import { isInside } from "../../files/paths.ts";
import { tryStat } from "../../files/stamps.ts";
import { type Place, survey } from "./survey.ts";

/** A place keeps its name and its inode wherever its folder goes. */
interface Protected extends Place {
  inode: number | undefined;
}

const PROTECTED_KINDS: Place["kind"][] = ["secret", "git", "store"];

/** The projects in which this process has confined a command. */
const projects = new Set<string>();

/** The survey's places, and those of earlier surveys that it no longer finds. */
export function placesToProtect(root: string): Place[] {
  projects.add(root);
  const file = stateRecord("protected", root);
  const saved = readSmallFile(file) ?? "[]";
  const earlier: Protected[] = JSON.parse(saved);
  const found = survey(root);

  const lost = earlier.filter((place) => tryStat(place.path)?.ino !== place.inode || !isReal(place.path));
  const moved = lost.length > 0 ? search(root, lost) : [];
  // An editor may have put a new file in a secret file's place.
  const stayed = earlier.filter(({ kind, path }) => isReal(path) && (kind !== "secret" || tryStat(path)?.isFile()));
  const places = [...new Map([...stayed, ...moved, ...found].map((place) => [place.path, place])).values()];

  const record = places
    .filter(({ kind }) => PROTECTED_KINDS.includes(kind))
    .map(({ kind, path }): Protected => ({ kind, path, inode: tryStat(path)?.ino }));
  // What may lie in a closed folder is looked for again once that is open.
  const text = JSON.stringify(moved.some(({ kind }) => kind === "closed") ? [...record, ...lost] : record);
  if (text !== saved) writePrivateFile(file, text);
  return places;
}

/** A scratch copy has its project's secret files at the same paths, and can reach the project itself. */
export function placesOfCopy(copy: string): Place[] {
  const inherited = [...projects]
    .filter((root) => basename(root) === basename(copy) && existsSync(root))
    .flatMap((root) =>
      placesToProtect(root).flatMap(({ kind, path }): Place[] => {
        const twin = join(copy, relative(root, path));
        const isCopied = kind === "secret" && isInside(copy, twin) && isReal(twin) && tryStat(twin)?.isFile();
        const paths = isCopied ? [path, twin] : [path];
        return ["secret", "store", "closed"].includes(kind) ? paths.map((path) => ({ kind, path })) : [];
      }),
    );
  return [...survey(copy), ...inherited];
}

const isReal = (path: string) => orNothing(() => realpathSync(path)) === path;

/** Looks for `lost` in every folder of the project. Names are read as bytes, since a new one need not be UTF-8. */
function search(root: string, lost: Protected[]): Place[] {
  const bytesOf = (path: string) => Buffer.from(path, "latin1");
  const asBytes = (path: string) => Buffer.from(path).toString("latin1");
  const byName = Map.groupBy(lost, ({ path }) => asBytes(basename(path)));
  const places: Place[] = [];
  /** What cannot be named to bubblewrap is hidden with the nearest folder that can. */
  const add = (kind: Place["kind"], path: string): void => {
    if (isUtf8(bytesOf(path)) && tryStat(bytesOf(path))) places.push({ kind, path: bytesOf(path).toString() });
    else if (path !== dirname(path)) add("closed", dirname(path));
  };
  const folders = [asBytes(root)];
  for (const folder of folders) {
    const entries = orNothing(() => readdirSync(bytesOf(`${folder}/.`), { withFileTypes: true, encoding: "latin1" }));
    // A command can neither close nor open another user's folder.
    const owner = entries ? undefined : tryStat(bytesOf(folder))?.uid;
    if (!entries && (owner === undefined || owner === process.getuid?.())) add("closed", folder);
    for (const entry of entries ?? []) {
      const path = `${folder}/${entry.name}`;
      const place = byName.get(entry.name)?.find(({ inode }) => inode === (tryStat(bytesOf(path))?.ino ?? inode));
      if (place) add(place.kind, path);
      else if (entry.isDirectory()) folders.push(path);
    }
  }
  return places;
}
