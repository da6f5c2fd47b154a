/** The names in a folder. Reading them costs four times a `stat`, so a listing is kept while the folder is surely the same. */
import { readdirSync, type Stats, statfsSync } from "node:fs";
import { isFresh, sameStats } from "./stamps.ts";

export interface FolderListing {
  /** Whether each file, symlink and folder is a folder. */
  names: Map<string, boolean>;
  isEmpty: boolean;
  /** The folder just before it was read, if any change since then must show in it. */
  stats: Stats | undefined;
}

/**
 * ext4, XFS, Btrfs, ZFS, F2FS, bcachefs, tmpfs and overlayfs stamp a folder, by this machine's clock, whenever a name
 * in it comes or goes. Network filesystems, FUSE and FAT may not.
 */
const STAMPING = [0xef53, 0x58465342, 0x9123683e, 0x2fc12fc1, 0xf2f52010, 0xca451a4e, 0x01021994, 0x794c7630];
/** The kernel stamps files by a clock that is up to one tick behind. */
const TICK_MS = 20;

const stampingDevices = new Map<number, boolean>();

/** Whether any name that comes or goes in a folder from now on must change these `stats`. */
export function showsEveryChange(folder: string, stats: Stats): boolean {
  const isStamping = stampingDevices.getOrInsertComputed(stats.dev, () => STAMPING.includes(statfsSync(folder).type));
  return isStamping && !isFresh(stats, Date.now() - TICK_MS);
}

/** Lists a folder whose `stats` were taken just now, or gives `last` again. */
export function list(folder: string, stats: Stats, last?: FolderListing): FolderListing {
  if (last && sameStats(last.stats, stats)) return last;
  const isSettled = showsEveryChange(folder, stats);
  // The "/." makes a folder that can be listed but not entered fail here, and not at each of its files.
  const entries = readdirSync(`${folder}/.`, { withFileTypes: true });
  const names = new Map<string, boolean>();
  for (const entry of entries) {
    const isFolder = entry.isDirectory();
    if (isFolder || entry.isFile() || entry.isSymbolicLink()) names.set(entry.name, isFolder);
  }
  return { names, isEmpty: entries.length === 0, stats: isSettled ? stats : undefined };
}
