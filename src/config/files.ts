/** Where the user's own files are, and how small private files are read and written. */

import { mkdirSync, readFileSync, renameSync, statSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, isAbsolute, join } from "node:path";
import { wideEncodingOf } from "../base/encoding.ts";
import { messageOf, UserError } from "../base/user-error.ts";

const MAX_BYTES = 1024 * 1024;

/** A relative XDG path would point into whichever project is open, so it is ignored, as the standard says. */
function xdgFolder(variable: string, fallback: string): string {
  const folder = process.env[variable] ?? "";
  return join(isAbsolute(folder) ? folder : join(homedir(), fallback), "loa");
}

export const userSettingsPath = () => join(xdgFolder("XDG_CONFIG_HOME", ".config"), "config.json");
export const stateFolder = () => xdgFolder("XDG_STATE_HOME", ".local/state");

/** Where the state folder keeps one kind of record about `key`, such as a project's path. */
export const stateRecord = (kind: string, key: string): string =>
  join(stateFolder(), kind, Bun.CryptoHasher.hash("sha256", key, "hex"));

/** Returns undefined if there is no such file. */
export function readSmallFile(path: string): string | undefined {
  const bytes = readSmallBytes(path);
  return bytes && new TextDecoder().decode(bytes);
}

/** The same for a file of settings, which Windows PowerShell and Notepad may have saved as UTF-16. */
export function readSettingsFile(path: string): string | undefined {
  const bytes = readSmallBytes(path);
  const encoding = bytes && wideEncodingOf(bytes);
  if (encoding) throw new UserError(`${path} is ${encoding.slice(0, 6)} text. Save it as UTF-8.`);
  return bytes && new TextDecoder().decode(bytes);
}

function readSmallBytes(path: string): Uint8Array | undefined {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    if (!stats) return undefined;
    if (!stats.isFile() || stats.size > MAX_BYTES) throw new Error("it is not a plain file of at most 1 MiB");
    return readFileSync(path);
  } catch (error) {
    throw new UserError(`Cannot read ${path}: ${messageOf(error)}. Mend or remove it.`);
  }
}

/** Replaces the file in one step, readable by this user alone. */
export function writePrivateFile(path: string, content: string): void {
  const draft = `${path}.${process.pid}`;
  try {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    writeFileSync(draft, content, { mode: 0o600 });
    renameSync(draft, path);
  } catch (error) {
    throw new UserError(`Cannot write ${path}: ${messageOf(error)}. Make that folder writable.`);
  }
}
