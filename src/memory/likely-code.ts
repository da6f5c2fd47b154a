/** Chooses the code for a step's first prompt, so that the model's first reply can be the edit. */
import { readText } from "./files.ts";
import type { WordIndex } from "./index/word-index.ts";
import { parseQuery } from "./search/query.ts";
import { rank } from "./search/rank.ts";
import type { Meaning } from "./vectors/meaning.ts";

export interface CodeRequest {
  query: string;
  /** The digest of a failing check. */
  failure?: string;
  /** Paths or globs that the step works on. */
  scope?: string[];
  maxChars: number;
}

export interface Excerpt {
  path: string;
  start: number;
  end: number;
  reason: string;
}

export async function likelyCode(
  index: WordIndex,
  meaning: Meaning,
  request: CodeRequest,
  topK: number,
): Promise<Excerpt[]> {
  const query = parseQuery(`${request.query}\n${request.failure ?? ""}`);
  const { files } = await rank(index, query, {
    count: topK,
    nearness: meaning.isWorthLoading ? meaning.ask(query) : undefined,
  });
  let room = request.maxChars;
  return files.flatMap(({ path, lines, chunks: [chunk] }) => {
    if (!chunk || chunk.score < 0.6 || !readText(index.root, path)) return [];
    room -= lines.slice(chunk.start - 1, chunk.end).join("\n00000|").length;
    return room < 0 ? [] : [{ path, start: chunk.start, end: chunk.end, reason: "matches the request" }];
  });
}
