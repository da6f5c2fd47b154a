/** Who may use the page: whoever has the token, from the page's own origin. */
import { timingSafeEqual } from "node:crypto";
import { join } from "node:path";
import type { HonoRequest, MiddlewareHandler } from "hono";
import { getCookie } from "hono/cookie";
import { documentOf } from "../../views/frame.tsx";
import { SignIn } from "../../views/refusals.tsx";
import { readSmallFile, stateFolder, writePrivateFile } from "../config/files.ts";
import { sha256 } from "../journal/journal.ts";
import { ASSETS } from "./assets.ts";

const YEAR_SECONDS = 365 * 24 * 3600;

/** A project's token is kept outside it, so that a login outlasts a restart. */
export function tokenFor(root: string): string {
  const file = join(stateFolder(), "tokens", sha256(root));
  const kept = readSmallFile(file)?.trim();
  if (kept) return kept;
  const token = crypto.getRandomValues(new Uint8Array(24)).toHex();
  writePrivateFile(file, token);
  return token;
}

/**
 * Sec-Fetch-Site decides if it is there. Browsers leave it out over plain HTTP to a host name. Then the origin is
 * compared with the host that the request names, since a tunnel or a proxy may have any name and port.
 */
function isForeign(request: HonoRequest): boolean {
  const site = request.header("sec-fetch-site");
  const origin = request.header("origin");
  if (site === "same-origin") return false;
  // A link from elsewhere may open the page, since its author can neither read it nor act through it.
  const opensPage = request.method === "GET" && request.header("sec-fetch-dest") === "document";
  if (site && site !== "none" && !opensPage) return true;
  const hosts = [request.header("host"), request.header("x-forwarded-host")?.split(",")[0]];
  return origin !== undefined && !hosts.includes(URL.parse(origin)?.host ?? "");
}

export function requireToken(token: string): MiddlewareHandler {
  const digest = Buffer.from(sha256(token));
  const isToken = (given = "") => timingSafeEqual(Buffer.from(sha256(given.trim())), digest);
  // Cookies are shared between ports, so each token gets a name of its own. Otherwise two Loas would log each other out.
  const cookie = `loa-${sha256(token).slice(0, 8)}`;
  return async (c, next) => {
    if (isForeign(c.req)) return c.text("Refused: this request comes from a page of another origin.", 403);
    const logsIn = isToken(c.req.query("token"));
    if (!logsIn && !isToken(getCookie(c, cookie)) && !isToken(c.req.header("authorization")?.replace(/^Bearer/, ""))) {
      return c.html(documentOf(ASSETS, "Token", "ring", <SignIn />), 401);
    }
    await next();
    // With no Path, the cookie is for the folder of the address as the browser has it, a proxy's prefix included.
    if (logsIn) c.header("set-cookie", `${cookie}=${token}; Max-Age=${YEAR_SECONDS}; HttpOnly; SameSite=Lax`);
  };
}
