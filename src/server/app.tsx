/** The routes: assets, the event stream, downloads, screens and actions. */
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
import { requireToken } from "./access.tsx";
import { ACTIONS, WITHOUT_STORE } from "./actions/actions.ts";
import { Form } from "./actions/form.ts";
import { assets } from "./assets.ts";
import { pathsLike } from "./data/paths.ts";
import { downloads } from "./downloads.ts";
import { live } from "./live.ts";
import { viewOf } from "./query.ts";
import { partial } from "./regions.ts";
import { render } from "./render.tsx";
import { SCREENS } from "./screens/screens.tsx";
import type { ServerState } from "./server-state.ts";

const HEADERS = {
  "content-security-policy":
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
  "x-content-type-options": "nosniff",
  "referrer-policy": "same-origin",
  "cross-origin-resource-policy": "same-origin",
  "cache-control": "no-store",
};

export function createApp(serverState: ServerState, token: string): Hono {
  const app = new Hono();
  app.use(async (c, next) => {
    await next();
    for (const [name, value] of Object.entries(HEADERS)) if (!c.res.headers.has(name)) c.header(name, value);
  });
  app.use(compress());
  // These are the same for everyone, and the page that asks for the token needs them.
  for (const [name, { text, type }] of assets().files) {
    const headers = { "content-type": `${type}; charset=utf-8`, "cache-control": "max-age=31536000, immutable" };
    app.get(`/${name}`, (c) => c.body(text, 200, headers));
  }
  app.use(requireToken(token));
  app.get("/live", (c) => live(c, serverState));
  app.get("/paths", async (c) => c.json(await pathsLike(serverState, c.req.query("like"))));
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
  if (name === "memory") await serverState.checkFrames();
  const { screen, found, html, version } = render(serverState, name, c.req.query());
  const data = { "data-version": version, "data-address": screen.address, "data-project": Bun.hash(serverState.root) };
  return c.html(documentOf(assets(), screen.title, screen.shape ?? "ring", raw(html), data), found ? 200 : 404);
}

async function act(c: Context, serverState: ServerState): Promise<Response> {
  const name = c.req.param("name") ?? "";
  const action = ACTIONS.get(name);
  if (!action) return refuse(c, 404, "There is no such action. Reload the page.");
  const form = await Form.of(c.req.raw);
  const query = c.req.query();
  try {
    if (serverState.project.readonly && !WITHOUT_STORE.has(name)) {
      claimStore(serverState.root);
      serverState.reload();
    }
    const outcome = await action(serverState, query, form, c.req.raw.signal);
    if (typeof outcome === "object") return c.html(partial(outcome.id, "outerHTML", String(outcome.part)));
    return c.redirect(outcome ?? whence(c), 303);
  } catch (error) {
    if (error instanceof UserError) return refuse(c, 400, error.message, form.typed());
    throw error;
  } finally {
    serverState.waker.notify();
  }
}

/** The view that a form was sent from. */
function whence(c: Context): string {
  const referer = c.req.header("referer");
  const { name, query } = referer ? viewOf(referer) : { name: "", query: { task: c.req.query("task") } };
  return link(name && SCREENS.has(name) ? name : "./", { ...query, token: undefined });
}

const refuse = (c: Context, status: 400 | 404 | 413 | 500, message: string, typed: string[] = []) =>
  c.html(documentOf(assets(), "Refused", "cross", <Refused message={message} typed={typed} />), status);
