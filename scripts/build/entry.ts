/** The executable is two programs: Loa, and the process for its embedding model. */
import { EMBEDDING_ARGUMENT } from "../../src/memory/vectors/local-embedder.ts";

if (process.argv[2] === EMBEDDING_ARGUMENT) await import("../../src/memory/vectors/embedding-process.ts");
else await import("../../src/cli/main.ts");
