import * as z from "zod/mini";
import { isGlob } from "../files/glob.ts";
import { renderResult } from "../memory/search/results.ts";
import { count } from "../task/describe.ts";
import { existsIn, noSuchFile, projectPath } from "./files/open.ts";
import { briefly, defineTool } from "./tool.ts";

export const search = defineTool({
  name: "search",
  description:
    "A name or exact text gives every matching line; a path, its imports and users; a description, the likeliest code. path: folder, file or glob.",
  input: z.object({ query: z.string(), path: z.optional(z.string()), regex: z.optional(z.boolean()) }),
  effect: "read",
  async run({ query, path, regex }, { root, memory, checkpoints, seen, maxChars }) {
    const result = await memory.search(query, { path, regex });
    const files = result.total?.files ?? result.files.length;
    const found = files === 0 && result.map ? "its map" : count(files, "file");
    const about = briefly("search", `${JSON.stringify(query.slice(0, 80))}: ${found}`);
    if (path && files === 0 && !result.map && !isGlob(path) && !existsIn(root, path)) {
      const { message } = noSuchFile(root, projectPath(root, path, "read"), "Search without it.");
      return { ok: true, ...about, text: message };
    }
    const { text, shown } = renderResult(result, maxChars);
    // A hit's heading gives the ends of the definition around it, whose numbers may differ from those of a listing.
    const mentions = result.files.flatMap(({ path, hits }) => {
      const hash = seen(path).isAny && checkpoints.stateOf(path)?.hash;
      const ends = new Set(hits.flatMap(({ symbol, start, end }) => (symbol ? [start, end] : [])));
      return hash ? [...ends].map((line) => ({ path, hash, start: line, end: line })) : [];
    });
    return { ok: true, ...about, text, shown, mentions };
  },
});
