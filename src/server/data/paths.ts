import type { ServerState } from "../server-state.ts";

const PATHS_OFFERED = 8;

/** What the composer offers after an `@`: first the paths in which a name begins with the text, and the shortest. */
export async function pathsLike(serverState: ServerState, text = ""): Promise<string[]> {
  if (serverState.project.readonly) return [];
  const { memory } = serverState.project;
  const paths = await memory.recentPaths();
  if (memory.progress().phase !== "idle") serverState.index();
  const typed = text.toLowerCase();
  const { first = [], rest = [] } = Object.groupBy(
    paths.filter((path) => path.toLowerCase().includes(typed)),
    (path) => (`/${path.toLowerCase()}`.includes(`/${typed}`) ? "first" : "rest"),
  );
  return [first, rest].flatMap((some) => some.sort((a, b) => a.length - b.length)).slice(0, PATHS_OFFERED);
}
