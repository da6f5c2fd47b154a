/** The event stream: each message takes a browser from the version that it shows to the present one. */
import type { Context } from "hono";
import { streamSSE } from "hono/streaming";
import { viewOf } from "./query.ts";
import { patch } from "./regions.ts";
import { render, versions } from "./screens/screens.tsx";
import type { ServerState } from "./server-state.ts";

/** A browser takes two missed heartbeats for a lost connection. */
const HEARTBEAT_MS = 10_000;
const TICK_MS = 1000;
/** After a rendering, the stream pauses this many times as long as it took, so that tasks are not slowed. */
const PAUSE_FACTOR = 3;

/**
 * `until=change` ends the stream at its first message, for a proxy that holds a response back until it is complete.
 * `until=now` does not even wait, for a tab that should not occupy one of the browser's few connections.
 */
export function live(c: Context, serverState: ServerState): Response {
  const { view = "", until } = c.req.query();
  const { name, query } = viewOf(view);
  let version = c.req.query("version") ?? "";
  let shown = versions.get(version);
  c.header("x-accel-buffering", "no");
  return streamSSE(c, async (stream) => {
    let due = until === "change" ? Date.now() + HEARTBEAT_MS : 0;
    while (!stream.aborted && !c.req.raw.signal.aborted) {
      const [seen, began] = [serverState.waker.count, performance.now()];
      const page = render(serverState, name, query);
      const took = performance.now() - began;
      if (page.version !== version || Date.now() >= due) {
        const html = page.version === version ? "" : patch(shown, page.regions);
        await stream.writeSSE({ id: page.version, data: html || "-" });
        if (until) return;
        [version, due] = [page.version, Date.now() + HEARTBEAT_MS];
      }
      shown = page.regions;
      await Bun.sleep(Math.min(TICK_MS, took * PAUSE_FACTOR));
      await serverState.waker.after(seen, serverState.isBusy ? TICK_MS : Math.max(1, due - Date.now()));
    }
  });
}
