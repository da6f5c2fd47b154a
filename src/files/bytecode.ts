import { readdirSync, rmSync } from "node:fs";
import { dirname, join, parse } from "node:path";
import { statInProject } from "./file-state.ts";

/**
 * Removes Python's cached bytecode for files that have changed. Python knows a source by its size and the second of
 * its last change, so after two quick edits of like size a check would run the code as it was.
 */
export function dropBytecode(root: string, paths: string[]): void {
  const sources = paths.filter((path) => path.endsWith(".py"));
  for (const [cache, own] of Map.groupBy(sources, (path) => join(dirname(path), "__pycache__"))) {
    const modules = new Set(own.map((path) => parse(path).name));
    try {
      if (!statInProject(root, cache)?.isDirectory()) continue;
      const stale = readdirSync(join(root, cache)).filter((name) => modules.has(name.split(".", 1)[0] ?? ""));
      for (const name of stale) if (name.endsWith(".pyc")) rmSync(join(root, cache, name));
    } catch {
      // A cache that Loa cannot write is not being refreshed by its commands either.
    }
  }
}
