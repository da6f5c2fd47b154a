/** What may stand between a browser and Loa. */

import { type AddressInfo, connect, createServer, type Socket } from "node:net";
import { EventSourceParserStream } from "eventsource-parser/stream";

/** A tunnel on another port, which can fall silent without closing. What was open then never speaks again. */
export async function tunnelTo(origin: string) {
  const sockets: Socket[] = [];
  let isSilent = false;
  const server = createServer((near) => {
    sockets.push(near.on("error", () => {}));
    if (isSilent) return;
    const far = connect(Number(new URL(origin).port), "127.0.0.1").on("error", () => {});
    sockets.push(far);
    near.pipe(far).pipe(near);
  });
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  return {
    port: (server.address() as AddressInfo).port,
    silence(silent: boolean) {
      isSilent = silent;
      if (silent) for (const socket of sockets) socket.unpipe();
    },
    [Symbol.dispose]() {
      for (const socket of sockets) socket.destroy();
      server.close();
    },
  };
}

/** A proxy that serves Loa under a prefix, and passes a response on only once it is complete. */
export function bufferingProxy(origin: string, prefix: string) {
  const server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    idleTimeout: 0,
    async fetch(request) {
      const { pathname, search } = new URL(request.url);
      if (!pathname.startsWith(prefix)) return new Response("Not Loa's", { status: 404 });
      const { method, headers, signal } = request;
      const body = method === "POST" ? await request.bytes() : undefined;
      const init = { method, headers, body, signal, redirect: "manual", decompress: false } as const;
      return fetch(`${origin}/${pathname.slice(prefix.length)}${search}`, init)
        .then(async (response) => new Response(await response.bytes(), response))
        .catch(() => new Response("Gone", { status: 502 }));
    },
  });
  return { url: `${server.url.origin}${prefix}`, [Symbol.dispose]: () => void server.stop(true) };
}

/** Stands before a model server, and passes on each chunk of a reply once `onChunk` is done with it. */
export function relayTo(address: string, onChunk: (chunk: object) => Promise<void>) {
  const target = new URL(address);
  const server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    idleTimeout: 0,
    async fetch(request) {
      const { pathname, search } = new URL(request.url);
      const { method, headers } = request;
      headers.delete("host");
      const body = method === "POST" ? await request.bytes() : undefined;
      const response = await fetch(new URL(pathname + search, target), { method, headers, body });
      const init = { status: response.status, headers: { "content-type": response.headers.get("content-type") ?? "" } };
      if (!response.body || !init.headers["content-type"].includes("event-stream")) {
        return new Response(await response.bytes(), init);
      }
      const events = response.body.pipeThrough(new TextDecoderStream()).pipeThrough(new EventSourceParserStream());
      async function* chunks() {
        for await (const { data } of events) {
          if (data !== "[DONE]") await onChunk(JSON.parse(data));
          yield `data: ${data}\n\n`;
        }
      }
      return new Response(chunks(), init);
    },
  });
  return { url: server.url.origin + target.pathname, [Symbol.dispose]: () => void server.stop(true) };
}
