import { Database } from "bun:sqlite";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { messageOf, UserError } from "../base/user-error.ts";
import { codeOf } from "./paths.ts";

// The locks are SQLite's on two empty files. The kernel drops them with the process, no child inherits them,
// and SQLite makes them hold between two connections of one process as well.
const LEASE = "lease.lock";
/** Held for an instant around each attempt to take the lease or to name its holder, so that a process which only asks is never taken for the holder. */
const GATE = "lease.gate";
const HOLDER = "lease.holder";
const GATE_WAIT_MS = 10_000;

/** Keeps the garbage collector from ending a lease. */
const held = new Set<Database>();

type Refusal = { heldBy: string };

export const isRefused = (lease: Disposable | Refusal): lease is Refusal => "heldBy" in lease;

/**
 * Takes the right to change the project, or says who has it. It never waits for the holder.
 *
 *     const lease = tryLease(storeFolder, "task 7");
 *     if (isRefused(lease)) return `Waiting for ${lease.heldBy}.`;
 */
export function tryLease(storeFolder: string, holder: string): Disposable | Refusal {
  return explained(storeFolder, () => {
    mkdirSync(storeFolder, { recursive: true, mode: 0o700 });
    using gate = lock(join(storeFolder, GATE), "exclusive", GATE_WAIT_MS);
    const lease = gate && lock(join(storeFolder, LEASE), "exclusive");
    if (!lease) return { heldBy: nameOfHolder(storeFolder) };
    using untilTaken = new DisposableStack();
    untilTaken.use(lease);
    writeFileSync(join(storeFolder, HOLDER), holder);
    const taken = untilTaken.move();
    held.add(lease);
    taken.defer(() => held.delete(lease));
    return taken;
  });
}

/** Who holds the lease now, if anyone does. It writes nothing. */
export function leaseHolder(storeFolder: string): string | undefined {
  if (![GATE, LEASE].every((name) => existsSync(join(storeFolder, name)))) return undefined;
  return explained(storeFolder, () => {
    using gate = lock(join(storeFolder, GATE), "shared", GATE_WAIT_MS);
    using probe = gate && lock(join(storeFolder, LEASE), "shared");
    return probe ? undefined : nameOfHolder(storeFolder);
  });
}

function nameOfHolder(storeFolder: string): string {
  const file = join(storeFolder, HOLDER);
  return existsSync(file) ? readFileSync(file, "utf8") : "another Loa";
}

/** A connection that holds the lock until it is closed, or undefined if another one stands in the way. */
function lock(file: string, kind: "exclusive" | "shared", waitMs = 0): Database | undefined {
  const db = new Database(file, kind === "shared" ? { readonly: true } : { create: true });
  try {
    db.run(`pragma busy_timeout = ${waitMs}`);
    const steps =
      kind === "shared" ? ["begin", "pragma schema_version"] : ["pragma journal_mode = memory", "begin exclusive"];
    for (const step of steps) db.run(step);
    return db;
  } catch (error) {
    db.close();
    if (codeOf(error) === "SQLITE_BUSY") return undefined;
    throw error;
  }
}

function explained<T>(storeFolder: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw new UserError(
      `Cannot lock ${storeFolder}: ${messageOf(error)}. Check that it can be written, or delete its lease.* files.`,
    );
  }
}
