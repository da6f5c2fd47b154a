const MIB = 2 ** 20;
const FLOOR = 90 * MIB;
const GROWTH = 12 * MIB;

let limit = FLOOR;

/** Collects garbage once the process has grown. Left to itself on a large machine, the collector lets a long run double. */
export function collectIfGrown(): void {
  if (process.memoryUsage.rss() < limit) return;
  Bun.gc(true);
  limit = Math.max(FLOOR, process.memoryUsage.rss() + GROWTH);
}
