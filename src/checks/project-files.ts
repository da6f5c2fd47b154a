/** Reads a project's scripts and settings, any of which may be missing or broken. */
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { orNothing } from "../base/user-error.ts";
import { readSmallFile } from "../config/files.ts";
import { isRecord, parseJson } from "../config/kinds.ts";

/** The scripts of the package.json in a folder; none if it is missing or broken. */
export function packageScripts(folder: string): Record<string, string | undefined> {
  const manifest = parseJson(textOrEmpty(join(folder, "package.json")));
  const scripts = isRecord(manifest) && isRecord(manifest.scripts) ? manifest.scripts : {};
  return Object.fromEntries(Object.entries(scripts).map(([name, script]) => [name, String(script)]));
}

/** The text of a script or a settings file. Empty for what is missing, unreadable, huge or no regular file. */
export const textOrEmpty = (path: string): string => orNothing(() => readSmallFile(path)) ?? "";

export const namesIn = (folder: string): string[] => orNothing(() => readdirSync(folder)) ?? [];
