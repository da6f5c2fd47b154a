/** Cuts a file into the pieces that are ranked and shown: its definitions, and what lies between them. */
import type { Lines } from "../../syntax/folds.ts";
import { isMinor } from "../index/cards.ts";
import type { IndexedDefinition } from "../index/database.ts";

export interface Chunk extends Lines {
  /** The innermost definition that holds these lines. */
  owner: IndexedDefinition | undefined;
}

export type ScoredChunk = Chunk & { score: number };

const MAX_LINES = 60;
const isShort = ({ start }: Chunk, line: number) => line - start < MAX_LINES;
const COMMENT = /^\s*(\/\/|\/\*|\*|#|--)/;

/** The innermost definition of each line, by line number. The comments above a definition count as its own. */
export function ownersOf(lines: string[], definitions: IndexedDefinition[]): (IndexedDefinition | undefined)[] {
  const owners = new Array<IndexedDefinition | undefined>(lines.length + 1).fill(undefined);
  for (const definition of definitions) {
    if (isMinor(definition) && definition.end - definition.start < 4) continue;
    let first = definition.start;
    while (first > 1 && owners[first - 1] === owners[first] && COMMENT.test(lines[first - 2] ?? "")) first--;
    owners.fill(definition, first, definition.end + 1);
  }
  return owners;
}

/** Every line that is not blank lies in exactly one chunk. `hasRoom` says whether a chunk may take one more line. */
export function chunksOf(lines: string[], definitions: IndexedDefinition[], hasRoom = isShort): Chunk[] {
  const owners = ownersOf(lines, definitions);
  const chunks: Chunk[] = [];
  lines.forEach((text, index) => {
    if (!/\S/.test(text)) return;
    const line = index + 1;
    const last = chunks.at(-1);
    if (last && last.owner === owners[line] && hasRoom(last, line)) last.end = line;
    else chunks.push({ start: line, end: line, owner: owners[line] });
  });
  return chunks;
}
