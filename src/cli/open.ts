import { readFileSync, statSync } from "node:fs";
import { claimStore } from "../config/trust.ts";
import { messageOf, UserError } from "../config/user-error.ts";
import { Project } from "../engine/project.ts";
import { NO_TASKS } from "../engine/tasks.ts";
import type { Invocation } from "./command.ts";

type Place = Pick<Invocation, "root" | "settings">;

/** A project that has tasks, to read. */
export function projectToShow({ root, settings }: Place): Project {
  const project = Project.view(root, settings);
  if (project) return project;
  throw new UserError(NO_TASKS);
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
    if (statSync(path).size > maxBytes) throw new Error(`it is over ${Math.round(maxBytes / 2 ** 20)} MiB`);
    return readFileSync(path);
  } catch (error) {
    const cause = { ENOENT: "there is no such file", EISDIR: "it is a folder" }[
      String((error as NodeJS.ErrnoException).code)
    ];
    throw new UserError(`Cannot read the ${what} ${path}: ${cause ?? messageOf(error)}. Name another file.`);
  }
}
