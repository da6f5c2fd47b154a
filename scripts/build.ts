/** Builds the executable: `bun scripts/build.ts [OUTFILE]`. */
import { renameSync } from "node:fs";

const outfile = process.argv[2] ?? "dist/loa";
const draft = `${outfile}.${process.pid}`;

await Bun.build({
  entrypoints: ["src/cli/main.ts"],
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
