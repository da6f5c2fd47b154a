/** The map on the memory screen. It takes time to make, so it is made when the screen is asked for, and drawn from what is ready. */
import { layOutMap } from "../../views/map/layout.ts";
import { type MapProps, MapView, type OpenFile } from "../../views/map/map.tsx";
import type { Project } from "../engine/project.ts";
import { splitLines } from "../files/text.ts";
import { isMinor } from "../memory/index/cards.ts";
import { redactor } from "../secrets/mask.ts";
import { LruMap } from "./lru-map.ts";
import { numberIn, type UrlQuery } from "./query.ts";
import type { ServerState } from "./server-state.ts";

type Prepared = Pick<MapProps, "map" | "layout" | "file">;

const MAPS_KEPT = 8;
const PATIENCE_MS = 1000;

/** By the path that was asked for. The overview has none. */
const prepared = new WeakMap<ServerState, LruMap<Prepared>>();

/** A task's tab and a search show other things. Nothing of an untrusted store is opened for writing, as the index would be. */
const showsMap = ({ project }: ServerState, { task, find }: UrlQuery) =>
  !project.readonly && task === undefined && !find;

/** A map of a project that is still being indexed is shown as far as it goes, and completed in the background. */
export async function prepareMap(serverState: ServerState, query: UrlQuery, patienceMs = PATIENCE_MS): Promise<void> {
  if (!showsMap(serverState, query)) return;
  const { project, waker } = serverState;
  const map = await project.memory.codeMap(query.map || undefined, patienceMs);
  const ready = { map, layout: layOutMap(map.modules), file: await openFile(project, map.path) };
  prepared.getOrInsertComputed(serverState, () => new LruMap(MAPS_KEPT)).set(query.map ?? "", ready);
  if (!map.isPartial) return;
  prepareMap(serverState, query, 2 * patienceMs).then(
    () => waker.notify(),
    // The rail tells why indexing has stopped.
    () => {},
  );
}

/** Only a file of the index can be opened, which keeps out secrets, ignored files and whatever lies outside the project. */
function openFile({ memory, root, settings }: Project, path: string): Promise<OpenFile | undefined> {
  return memory.withIndex(async (index) => {
    if (!index.paths.includes(path)) return undefined;
    const { text, definitions } = await index.read(path);
    const lines = splitLines(redactor(root, settings)(text));
    return { lines, definitions: definitions.filter((each) => each.depth <= 1 && !isMinor(each)) };
  });
}

export function codeMapOf(serverState: ServerState, query: UrlQuery) {
  const ready = showsMap(serverState, query) ? prepared.get(serverState)?.get(query.map ?? "") : undefined;
  if (!ready || (!query.map && ready.map.modules.length === 0 && !ready.map.isPartial)) return undefined;
  const notes = serverState.frames.filter(({ path, source }) => path || source === "narration");
  return <MapView {...ready} notes={notes} from={numberIn(query.from) || undefined} />;
}
