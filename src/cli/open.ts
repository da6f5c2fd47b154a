import { closeSync, existsSync, openSync, readSync } from "node:fs";
import { join } from "node:path";
import { claimStore } from "../config/trust.ts";
import { messageOf, UserError } from "../config/user-error.ts";
import { Project } from "../engine/project.ts";
import { NO_TASKS } from "../engine/tasks.ts";
import { foldersAbove } from "../workspace/paths.ts";
import type { Invocation } from "./command.ts";

const MAX_INPUT_BYTES = 4 * 2 ** 20;

type Place = Pick<Invocation, "root" | "settings">;

/** A project that has tasks, to read. */
export function projectToShow({ root, settings }: Place): Project {
  const project = Project.view(root, settings);
  if (project) return project;
  throw new UserError(noTasksIn(root));
}

export function noTasksIn(root: string): string {
  const above = foldersAbove(root).findLast((folder) => folder && existsSync(join(folder, ".loa", "journal.db")));
  return above
    ? `There are no tasks in this folder, but there are in ${above}. Go there, or add: -C ${above}`
    : NO_TASKS;
}

/** A project that has tasks, to act on. Its `.loa/` must be trusted. */
export function projectToChange(place: Place): Project {
  const project = projectToShow(place);
  if (project.readonly) claimStore(place.root);
  return project;
}

/** A file that a person named on the command line. */
export function readGiven(path: string, what: string, maxBytes: number): Uint8Array {
  try {
    // A pipe or a device tells no size, so the limit is kept while reading.
    const fd = openSync(path, "r");
    using _closed = { [Symbol.dispose]: () => closeSync(fd) };
    const bytes = Buffer.allocUnsafe(maxBytes + 1);
    for (let length = 0; length <= maxBytes; ) {
      const more = readSync(fd, bytes, length, bytes.length - length, null);
      if (more === 0) return bytes.subarray(0, length);
      length += more;
    }
    throw new Error(`it is over ${Math.round(maxBytes / 2 ** 20)} MiB`);
  } catch (error) {
    const cause = { ENOENT: "there is no such file", EISDIR: "it is a folder" }[
      String((error as NodeJS.ErrnoException).code)
    ];
    throw new UserError(`Cannot read the ${what} ${path}: ${cause ?? messageOf(error)}. Name another file.`);
  }
}

/** Standard input, to its end. */
export async function readInput(): Promise<Uint8Array> {
  const chunks: Uint8Array[] = [];
  let length = 0;
  for await (const chunk of Bun.stdin.stream()) {
    chunks.push(chunk);
    length += chunk.length;
    if (length > MAX_INPUT_BYTES) throw new UserError("Standard input is over 4 MiB. Give a part of it.");
  }
  return Buffer.concat(chunks);
}

/** How to call Loa on another folder, ready to paste. */
export const loaIn = ({ path }: { path: string }): string =>
  `loa -C ${/^[\w./-]+$/.test(path) ? path : `'${path.replaceAll("'", "'\\''")}'`}`;
