import { isSecretPath } from "../../config/secrets.ts";
import type { Desk } from "../desk.ts";

const PATHS_OFFERED = 8;

/** What the composer offers after an `@`: first the paths in which a name begins with the text, and the shortest. */
export async function pathsLike(desk: Desk, text = ""): Promise<string[]> {
  if (desk.project.readonly) return [];
  const { memory } = desk.project;
  const paths = await memory.withIndex(async ({ files }) => files.map(({ path }) => path));
  if (memory.progress().phase !== "idle") desk.index();
  const typed = text.toLowerCase();
  const beginsName = (path: string) => Number(`/${path.toLowerCase()}`.includes(`/${typed}`));
  return paths
    .filter((path) => path.toLowerCase().includes(typed) && !isSecretPath(path))
    .sort((a, b) => beginsName(b) - beginsName(a) || a.length - b.length)
    .slice(0, PATHS_OFFERED);
}
