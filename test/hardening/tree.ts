import * as fs from "node:fs";
import { join } from "node:path";

/** Every folder, link and file under `root`, with its mode and bytes. Only the project's `.loa/` is left out. */
export function exactTree(root: string, folder = ""): Record<string, string> {
  const tree: Record<string, string> = {};
  for (const name of fs.readdirSync(join(root, folder))) {
    const path = join(folder, name);
    if (path === ".loa") continue;
    const stats = fs.lstatSync(join(root, path));
    if (stats.isDirectory()) Object.assign(tree, { [path]: stats.mode.toString(8) }, exactTree(root, path));
    else if (stats.isSymbolicLink()) tree[path] = `link to ${fs.readlinkSync(join(root, path))}`;
    else tree[path] = `${stats.mode.toString(8)} ${fs.readFileSync(join(root, path), "latin1")}`;
  }
  return tree;
}

/** The bytes of all files under a folder. */
export const bytesIn = (folder: string): number =>
  fs
    .readdirSync(folder, { recursive: true, withFileTypes: true })
    .reduce((sum, entry) => sum + (entry.isFile() ? fs.statSync(join(entry.parentPath, entry.name)).size : 0), 0);
