/** The executable is three programs: Loa, the process for its embedding model, and the thread that helps its scans. */
import { EMBEDDING_ARGUMENT } from "../../src/memory/vectors/local-embedder.ts";

/** The executable starts with its JIT held back. Commands that compute need it at once, and others if they last. */
const COMPUTING = [EMBEDDING_ARGUMENT, "index", "search"];
const WARM_MS = 700;

if (!Bun.isMainThread || process.argv.some((word) => COMPUTING.includes(word))) Bun.unsafe.setJITPolicy(1);
else setTimeout(() => Bun.unsafe.setJITPolicy(1), WARM_MS).unref();

if (!Bun.isMainThread) await import("../../src/workspace/second-look-worker.ts");
else if (process.argv[2] === EMBEDDING_ARGUMENT) await import("../../src/memory/vectors/embedding-process.ts");
else await import("../../src/cli/main.ts");
