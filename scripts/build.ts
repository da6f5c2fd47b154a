/** Builds the executable: `bun scripts/build.ts [OUTFILE]`. */
import { renameSync } from "node:fs";
import { join } from "node:path";
import { embedNatives } from "./build/embed-natives.ts";
import { fetchModel } from "./build/fetch-model.ts";

const checkout = join(import.meta.dir, "..");
const outfile = process.argv[2] ?? "dist/loa";
const draft = `${outfile}.${process.pid}`;

await fetchModel(checkout).catch((error) => {
  console.error(error.message);
  process.exit(1);
});
await Bun.build({
  entrypoints: [join(import.meta.dir, "build/entry.ts")],
  plugins: [embedNatives(process.arch)],
  minify: true,
  bytecode: true,
  format: "esm",
  compile: {
    outfile: draft,
    // Without these three, a cloned repository could run code through .env, bunfig.toml or BUN_OPTIONS.
    autoloadDotenv: false,
    autoloadBunfig: false,
    execArgv: ["--disallow-code-generation-from-strings=strict"],
  },
});
renameSync(draft, outfile);
