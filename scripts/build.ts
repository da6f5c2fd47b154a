/**
 * Builds the executable: `bun scripts/build.ts [OUTFILE]`.
 * For another architecture, add `--arch x64|arm64 --runtime ITS_BUN`. `--metafile FILE` lists what went in.
 */
import { renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { compressGrammars } from "./build/compress-grammars.ts";
import { embedNatives } from "./build/embed-natives.ts";
import { fetchModel } from "./build/fetch-model.ts";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    arch: { type: "string", default: process.arch },
    runtime: { type: "string", default: process.execPath },
    metafile: { type: "string" },
  },
});
const checkout = join(import.meta.dir, "..");
const outfile = positionals[0] ?? "dist/loa";
const draft = `${outfile}.${process.pid}`;
process.on("exit", () => rmSync(draft, { force: true }));

await fetchModel(checkout).catch((error) => {
  console.error(error.message);
  process.exit(1);
});
const compile = {
  outfile: draft,
  target: values.arch === "arm64" ? "bun-linux-arm64" : "bun-linux-x64",
  executablePath: values.runtime,
  // Leaves out the parts of Bun that no code names, which is nearly half of it.
  trim: true,
  // Without these three, a cloned repository could run code through .env, bunfig.toml or BUN_OPTIONS.
  autoloadDotenv: false,
  autoloadBunfig: false,
  execArgv: ["--disallow-code-generation-from-strings=strict"],
} satisfies Bun.CompileBuildOptions & { trim: true };
const { metafile } = await Bun.build({
  entrypoints: [join(import.meta.dir, "build/entry.ts")],
  plugins: [embedNatives(values.arch), compressGrammars],
  minify: true,
  bytecode: true,
  // What is imported on demand is then not even loaded until it is needed.
  splitting: true,
  format: "esm",
  metafile: true,
  compile,
});
if (values.metafile) await Bun.write(values.metafile, JSON.stringify(metafile));
renameSync(draft, outfile);
