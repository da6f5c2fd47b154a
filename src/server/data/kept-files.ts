/** Artifacts and command output, which `.loa/` keeps as files. */
import { existsSync, readFileSync, realpathSync, statSync } from "node:fs";
import { UserError } from "../../base/user-error.ts";
import type { Project } from "../../engine/project.ts";
import { decode, isBinary } from "../../files/text.ts";

const MAX_SHOWN_BYTES = 200_000;

/** A store that came with a repository may hold links to any file of the user's, so only a real file counts. */
const isKept = (file: string) => existsSync(file) && realpathSync(file) === file && statSync(file).isFile();

export function keptFile(file: string): Bun.BunFile {
  if (isKept(file)) return Bun.file(file);
  throw new UserError("That file is no longer in .loa/. Go back to the task.");
}

/** Undefined if it is gone, binary or too large to show. */
export function artifactText(project: Project, task: string, name: string): string | undefined {
  const file = project.artifactFile(task, name);
  const bytes = isKept(file) && statSync(file).size <= MAX_SHOWN_BYTES && readFileSync(file);
  return bytes && !isBinary(bytes) ? decode(bytes) : undefined;
}
