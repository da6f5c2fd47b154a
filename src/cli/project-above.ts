/** Each folder has a record of its own. A person in a subfolder of their project seldom means to begin another. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { foldersAbove } from "../files/paths.ts";
import { warn } from "./terminal/output.ts";

/** The commands that begin a record where there is none. The others say that there are no tasks. */
const BEGINNERS = ["run", "chat", "serve", "index", "search", "map", "memory"];

const hasRecord = (folder: string) => existsSync(join(folder, ".loa", "journal.db"));

/** The nearest folder above `root` in which Loa has worked. */
export const projectAbove = (root: string): string | undefined =>
  foldersAbove(root).findLast((folder) => folder && hasRecord(folder));

/** A repository of its own is a project of its own, wherever it lies. */
export function warnOfProjectAbove(command: string, root: string): void {
  if (!BEGINNERS.includes(command) || hasRecord(root) || existsSync(join(root, ".git"))) return;
  const above = projectAbove(root);
  if (above)
    warn(
      `This begins a new project, without the tasks, rules and other files of ${above}. For that one, add: -C ${above}`,
    );
}
