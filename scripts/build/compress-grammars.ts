import type { BunPlugin } from "bun";

/** Grammars are mostly tables, and shrink to a tenth. `src/syntax/parser.ts` unpacks each when it is first used. */
export const compressGrammars: BunPlugin = {
  name: "compress-grammars",
  setup(build) {
    build.onLoad({ filter: /\/tree-sitter-\w+\.wasm$/ }, async ({ path }) => ({
      contents: await Bun.zstdCompress(await Bun.file(path).bytes(), { level: 9 }),
      loader: "file",
    }));
  },
};
