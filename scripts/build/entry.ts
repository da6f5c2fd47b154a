/** The executable is three programs: Loa, the process for its embedding model, and the thread that helps its scans. */
import { EMBEDDING_ARGUMENT } from "../../src/memory/vectors/local-embedder.ts";
import { letJitIn, tuneCompilersFor } from "./compilers.ts";

if (!Bun.isMainThread) {
  letJitIn();
  await import("../../src/workspace/second-look-worker.ts");
} else if (process.argv[2] === EMBEDDING_ARGUMENT) {
  letJitIn();
  await import("../../src/memory/vectors/embedding-process.ts");
} else {
  tuneCompilersFor(process.argv.slice(2));
  await import("../../src/cli/main.ts");
}
