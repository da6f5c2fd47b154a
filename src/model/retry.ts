import { setTimeout as sleep } from "node:timers/promises";
import { EndpointError, Transient } from "./errors.ts";
import { serverDown } from "./failures.ts";
import type { Progress } from "./types.ts";

export interface Watch {
  signal?: AbortSignal;
  onProgress?(progress: Progress): void;
}

const FIRST_WAIT_MS = 250;
const LONGEST_WAIT_MS = 5000;
/**
 * The waits grow to five seconds, so a busy server gets ten minutes to load a model, and an absent one about
 * thirteen seconds to restart. Each try at a broken one may repeat a whole prefill, so those are few.
 */
const MAX_RETRIES = { busy: 124, absent: 6, dropped: 3, broken: 3 };

/** Repeats `attempt` after a failure that may pass, announcing each wait. No retry starts past `patienceMs` of waiting. */
export async function withRetries<T>(
  url: string,
  patienceMs: number,
  watch: Watch,
  attempt: () => Promise<T>,
): Promise<T> {
  const failures = { busy: 0, absent: 0, dropped: 0, broken: 0 };
  let waitedMs = 0;
  for (let tries = 1; ; tries++) {
    try {
      return await attempt();
    } catch (error) {
      watch.signal?.throwIfAborted();
      if (!(error instanceof Transient)) throw error;
      const backoffMs = Math.min(FIRST_WAIT_MS * 2 ** failures[error.kind], LONGEST_WAIT_MS);
      const waitMs = Math.max(backoffMs, error.retryAfterMs);
      waitedMs += waitMs;
      if (++failures[error.kind] > MAX_RETRIES[error.kind] || waitedMs > patienceMs) {
        if (error.kind === "absent") throw serverDown(url, error.message);
        const count = tries === 1 ? "" : ` ${tries} times`;
        const move = error.kind === "dropped" ? "and check http or https in base_url" : "then try again";
        throw new EndpointError("down", `${url} failed${count} (${error.message}). See the server's log, ${move}.`);
      }
      watch.onProgress?.({ kind: "retry", attempt: tries, waitMs, reason: error.message });
      await sleep(waitMs, undefined, { signal: watch.signal }).catch(() => watch.signal?.throwIfAborted());
    }
  }
}
