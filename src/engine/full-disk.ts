/** A little room is held back during a run, so that the pause for a full disk can still be recorded, and a task deleted. */
import { rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const RESERVE_BYTES = 256 * 1024;

const reserveOf = (root: string) => join(root, ".loa", "reserve");

export function holdReserve(root: string): void {
  const held = statSync(reserveOf(root), { throwIfNoEntry: false })?.size;
  if (held !== RESERVE_BYTES) writeFileSync(reserveOf(root), new Uint8Array(RESERVE_BYTES));
}

export const releaseReserve = (root: string): void => rmSync(reserveOf(root), { force: true });
