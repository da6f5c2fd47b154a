/** The HTTP server and its routes: assets, the event stream, downloads, screens and actions. */

import { type Context, Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import { compress } from "hono/compress";
import { raw } from "hono/html";
import { MAX_UPLOAD_MIB } from "../../views/composer.tsx";
import { documentOf } from "../../views/frame.tsx";
import { link } from "../../views/links.ts";
import { Refused } from "../../views/refusals.tsx";
import { messageOf, UserError } from "../base/user-error.ts";
import { claimStore } from "../config/trust.ts";
import { requireToken, tokenFor } from "./access.tsx";
import { ASSETS } from "./assets.ts";
import { downloads } from "./downloads.ts";
import { Form } from "./form.ts";
import { live } from "./live.ts";
import { viewOf } from "./query.ts";
import { partial } from "./regions.ts";
import { MEMORY_ACTIONS, prepareMemory } from "./screens/memory.tsx";
import { PLAN_ACTIONS } from "./screens/plan.tsx";
import { render, SCREENS } from "./screens/screens.tsx";
import { SESSION_ACTIONS } from "./screens/session.tsx";
import { SETTINGS_ACTIONS } from "./screens/settings.tsx";
import { ServerState } from "./server-state.ts";
import { TASK_ACTIONS } from "./task-actions.ts";

/** Serves a project's page until it is closed. */
export function serve(root: string, overrides: Record<string, string>, hostname: string, port: number) {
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
    // An event stream may be quiet for long. Bodies are limited by a route, which can say why it refuses one.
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

const ACTIONS = new Map(
  Object.entries({ ...TASK_ACTIONS, ...PLAN_ACTIONS, ...MEMORY_ACTIONS, ...SETTINGS_ACTIONS, ...SESSION_ACTIONS }),
);
/** These actions leave `.loa/` alone, so they work before it is trusted. */
const WITHOUT_STORE = ["trust", "put-off-trust", "verify", "test-endpoint", "find-servers", "setup", "settings"];

const HEADERS = {
  "content-security-policy":
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
  "x-content-type-options": "nosniff",
  "referrer-policy": "same-origin",
  "cross-origin-resource-policy": "same-origin",
  "cache-control": "no-store",
};

function createApp(serverState: ServerState, token: string): Hono {
  const app = new Hono();
  app.use(async (c, next) => {
    await next();
    for (const [name, value] of Object.entries(HEADERS)) if (!c.res.headers.has(name)) c.header(name, value);
  });
  app.use(compress());
  // These are the same for everyone, and the page that asks for the token needs them.
  for (const { name, text, type } of ASSETS.files) {
    const headers = { "content-type": `${type}; charset=utf-8`, "cache-control": "max-age=31536000, immutable" };
    app.get(`/${name}`, (c) => c.body(text, 200, headers));
  }
  app.use(requireToken(token));
  app.get("/live", (c) => live(c, serverState));
  app.route("/", downloads(serverState));
  app.get("*", (c) => show(c, serverState));
  const onError = (c: Context) => refuse(c, 413, `That is over ${MAX_UPLOAD_MIB} MiB in all. Attach less.`);
  app.post("/:name", bodyLimit({ maxSize: MAX_UPLOAD_MIB * 2 ** 20, onError }), (c) => act(c, serverState));
  app.onError((error, c) => {
    if (error instanceof UserError) return refuse(c, 400, error.message);
    console.error(error);
    return refuse(c, 500, `Loa ran into a fault: ${messageOf(error)}. Its terminal shows more.`);
  });
  return app;
}

async function show(c: Context, serverState: ServerState): Promise<Response> {
  const name = c.req.path.slice(1);
  if (name === "memory") await prepareMemory(serverState, c.req.query());
  const { screen, found, html, version } = render(serverState, name, c.req.query());
  const data = { "data-version": version, "data-address": screen.address, "data-project": Bun.hash(serverState.root) };
  return c.html(documentOf(ASSETS, screen.title, screen.shape ?? "ring", raw(html), data), found ? 200 : 404);
}

async function act(c: Context, serverState: ServerState): Promise<Response> {
  const name = c.req.param("name") ?? "";
  const action = ACTIONS.get(name);
  if (!action) return refuse(c, 404, "There is no such action. Reload the page.");
  const form = await Form.of(c.req.raw);
  const query = c.req.query();
  try {
    if (serverState.project.readonly && !WITHOUT_STORE.includes(name)) {
      claimStore(serverState.root);
      serverState.reload();
    }
    const result = await action(serverState, query, form, c.req.raw.signal);
    if (typeof result === "object") return c.html(partial(result.id, "outerHTML", String(result.part)));
    return c.redirect(result ?? referringPage(c), 303);
  } catch (error) {
    if (error instanceof UserError) return refuse(c, 400, error.message, form.typed());
    throw error;
  } finally {
    serverState.waker.notify();
  }
}

/** The page that a form was sent from. */
function referringPage(c: Context): string {
  const referer = c.req.header("referer");
  const { name, query } = referer ? viewOf(referer) : { name: "", query: { task: c.req.query("task") } };
  return link(name && SCREENS.has(name) ? name : "./", { ...query, token: undefined });
}

const refuse = (c: Context, status: 400 | 404 | 413 | 500, message: string, typed: string[] = []) =>
  c.html(documentOf(ASSETS, "Refused", "cross", <Refused message={message} typed={typed} />), status);
