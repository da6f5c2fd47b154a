import type { Desk } from "../desk.ts";

const PATHS_OFFERED = 8;

/** What the composer offers after an `@`: first the paths in which a name begins with the text, and the shortest. */
export async function pathsLike(desk: Desk, text = ""): Promise<string[]> {
  if (desk.project.readonly) return [];
  const { memory } = desk.project;
  const paths = await memory.recentPaths();
  if (memory.progress().phase !== "idle") desk.index();
  const typed = text.toLowerCase();
  const { first = [], rest = [] } = Object.groupBy(
    paths.filter((path) => path.toLowerCase().includes(typed)),
    (path) => (`/${path.toLowerCase()}`.includes(`/${typed}`) ? "first" : "rest"),
  );
  return [first, rest].flatMap((some) => some.sort((a, b) => a.length - b.length)).slice(0, PATHS_OFFERED);
}
