/** Telling from a `stat` whether a file may have changed. */
import { lstatSync, type Stats } from "node:fs";

export function tryStat(file: string | Buffer): Stats | undefined {
  try {
    return lstatSync(file);
  } catch {
    return undefined; // It is gone since the listing.
  }
}

/** A change within the same tick of the clock leaves a stamp as it is. Some filesystems tick in two seconds. */
export const isFresh = ({ ctimeMs }: Stats, now: number): boolean => ctimeMs >= now - (ctimeMs % 1000 === 0 ? 2000 : 0);

export const sameStats = (a: Stats | undefined, b: Stats | undefined): boolean =>
  a?.ctimeMs === b?.ctimeMs &&
  a?.mtimeMs === b?.mtimeMs &&
  a?.size === b?.size &&
  a?.ino === b?.ino &&
  a?.dev === b?.dev &&
  a?.mode === b?.mode;

export function hashOfStats(all: Stats[], seed?: number | bigint): bigint {
  const numbers = new Float64Array(5 * all.length);
  let at = 0;
  for (const stats of all) {
    numbers[at++] = stats.size;
    numbers[at++] = stats.mtimeMs;
    numbers[at++] = stats.ctimeMs;
    numbers[at++] = stats.ino;
    numbers[at++] = stats.mode;
  }
  return BigInt(Bun.hash(numbers, seed));
}
