/** Tells from a `stat` whether a file may have changed. */
import { dlopen } from "bun:ffi";
import { lstatSync, type Stats, statfsSync } from "node:fs";
import { orNothing } from "../base/user-error.ts";

/** `lstat`, or undefined if it fails for any reason. */
export const tryStat = (file: string | Buffer): Stats | undefined =>
  orNothing(() => lstatSync(file, { throwIfNoEntry: false }));

/**
 * Whether a file changed so lately that another change could get the same time, and so go unseen.
 * Some filesystems count time in steps of two seconds.
 */
export const isFresh = ({ ctimeMs }: Stats, now: number): boolean => ctimeMs >= now - (ctimeMs % 1000 === 0 ? 2000 : 0);

export const sameStats = (a: Stats | undefined, b: Stats | undefined): boolean =>
  (["ctimeMs", "mtimeMs", "size", "ino", "dev", "mode"] as const).every((field) => a?.[field] === b?.[field]);

/**
 * ext4, XFS, Btrfs, ZFS, F2FS, bcachefs, tmpfs and overlayfs stamp a folder, by this machine's clock, whenever a name
 * in it comes or goes. Network filesystems, FUSE and FAT may not.
 */
const STAMPING = [0xef53, 0x58465342, 0x9123683e, 0x2fc12fc1, 0xf2f52010, 0xca451a4e, 0x01021994, 0x794c7630];
const CLOCK_REALTIME_COARSE = 5;

const stampingDevices = new Map<number, boolean>();
let getTime: ((clock: number, time: BigInt64Array) => number) | undefined;

/** The time with which the kernel would stamp a file now. It is some milliseconds behind `Date.now()`. */
function stampTime(): number {
  getTime ??= dlopen("libc.so.6", { clock_gettime: { args: ["i32", "ptr"], returns: "i32" } }).symbols.clock_gettime;
  const time = new BigInt64Array(2);
  getTime(CLOCK_REALTIME_COARSE, time);
  const [seconds = 0n, nanoseconds = 0n] = time;
  return Number(seconds * 1000n + nanoseconds / 1_000_000n);
}

/** Whether any later change at `path` must show in its `stats`, which must also be `minAgeMs` old. */
export function showsEveryChange(path: string, stats: Stats, minAgeMs = 0): boolean {
  const isStamping = stampingDevices.getOrInsertComputed(stats.dev, () => STAMPING.includes(statfsSync(path).type));
  return isStamping && !isFresh(stats, stampTime() - minAgeMs);
}
