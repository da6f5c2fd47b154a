import { messageOf, UserError } from "../base/user-error.ts";
import { tokenFor } from "./access.tsx";
import { createApp } from "./app.tsx";
import { ServerState } from "./server-state.ts";

interface Options {
  root: string;
  overrides: Record<string, string>;
  hostname: string;
  port: number;
}

/** Serves a project's page until it is closed. */
export function serve({ root, overrides, hostname, port }: Options) {
  // The port is taken first, so that a start which fails leaves nothing in the project.
  const server = listen(hostname, port, (request) => app.fetch(request));
  const token = tokenFor(root);
  const serverState = new ServerState(root, overrides);
  const app = createApp(serverState, token);
  serverState.start();
  return {
    port: server.port,
    token,
    async close() {
      await server.stop(true);
      await serverState.close();
    },
  };
}

function listen(hostname: string, port: number, fetch: (request: Request) => Response | Promise<Response>) {
  try {
    // An event stream may be quiet for long, and the app has its own limit on a body, with a reason.
    return Bun.serve({ hostname, port, fetch, development: false, idleTimeout: 0, maxRequestBodySize: 2 ** 40 });
  } catch (error) {
    const isTaken = (error as NodeJS.ErrnoException).code === "EADDRINUSE";
    throw new UserError(
      isTaken
        ? `Port ${port} of ${hostname} is taken, perhaps by another Loa. Choose another, as in: loa --addr 127.0.0.1:${port + 1}`
        : `Cannot listen on ${hostname}:${port}: ${messageOf(error)}. Choose another address with --addr.`,
    );
  }
}
