/** The executable is two programs: Loa, and the process that it starts for the embedding model. */
import { EMBEDDING_ARGUMENT } from "../../src/memory/vectors/local-embedder.ts";

/** The executable starts with its JIT held back. Commands that compute need it at once, and others if they last. */
const COMPUTING = [EMBEDDING_ARGUMENT, "index", "search"];
const WARM_MS = 700;

if (process.argv.some((word) => COMPUTING.includes(word))) Bun.unsafe.setJITPolicy(1);
else setTimeout(() => Bun.unsafe.setJITPolicy(1), WARM_MS).unref();

if (process.argv[2] === EMBEDDING_ARGUMENT) await import("../../src/memory/vectors/embedding-process.ts");
else await import("../../src/cli/main.ts");
