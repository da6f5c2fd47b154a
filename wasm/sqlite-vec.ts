import type { Database } from "bun:sqlite";
import { libraryPath } from "./memory-file.ts";
import { nativeFiles } from "./native-files.ts";

export function loadSqliteVec(db: Database): void {
  db.loadExtension(libraryPath(nativeFiles().sqliteVec), "sqlite3_vec_init");
}
