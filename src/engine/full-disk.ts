/** A little room is held back during a run, so that the pause for a full disk can still be recorded. */
import { existsSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Project } from "./project.ts";

const RESERVE_BYTES = 256 * 1024;

const reserveOf = ({ store }: Project) => join(store, "reserve");

export function holdReserve(project: Project): void {
  if (!existsSync(reserveOf(project))) writeFileSync(reserveOf(project), new Uint8Array(RESERVE_BYTES));
}

export const releaseReserve = (project: Project): void => rmSync(reserveOf(project), { force: true });
