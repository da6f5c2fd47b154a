import type { Database } from "bun:sqlite";
import { memoryFile } from "./memory-file.ts";
import { nativeFiles } from "./native-files.ts";

let library: string | undefined;

export function loadSqliteVec(db: Database): void {
  library ??= memoryFile(nativeFiles().sqliteVec).path;
  db.loadExtension(library, "sqlite3_vec_init");
}
