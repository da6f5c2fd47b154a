/** The one way out of the machine: every request to a model server passes through here. */
import { readSmallFile } from "../config/files.ts";
import type { Settings } from "../config/keys.ts";
import { connectionFailure, EndpointError, serverFailure } from "./errors.ts";

export type Access = Partial<Pick<Settings, "api_key" | "headers" | "ca_file">>;

interface Outgoing {
  /** JSON text. With a body the request is a POST. */
  body?: string;
  headers?: Record<string, string>;
  signal?: AbortSignal;
}

const LOOPBACK = /^((.+\.)?localhost|127(\.\d+){3}|0\.0\.0\.0|\[::1?\])$/;
const MAX_REDIRECTS = 3;

/** Returns a successful response, or throws what `errors.ts` makes of any other outcome. */
export async function send(url: string, access: Access, outgoing: Outgoing = {}): Promise<Response> {
  const init = requestInit(new URL(url), access, outgoing);
  let target = url;
  for (let redirects = 0; ; redirects++) {
    const response = await fetch(target, init).catch((error) => {
      outgoing.signal?.throwIfAborted();
      throw connectionFailure(url, error);
    });
    if (response.ok) return response;
    const content = await response.text().catch(() => "");
    const location = URL.parse(response.headers.get("location") ?? "", target);
    // Prompts and keys go only where the user pointed them.
    const follow = [307, 308].includes(response.status) && location?.origin === new URL(url).origin;
    if (!follow || redirects === MAX_REDIRECTS) {
      // Some servers quote the key that they refuse.
      const key = access.api_key ?? "";
      throw serverFailure(url, key.length >= 8 ? content.replaceAll(key, "[redacted]") : content, response);
    }
    target = location.href;
  }
}

function requestInit(url: URL, access: Access, { body, headers: extra, signal }: Outgoing): BunFetchRequestInit {
  const headers = new Headers({ "user-agent": "loa", "content-type": "application/json" });
  if (access.api_key) headers.set("authorization", `Bearer ${access.api_key}`);
  for (const [name, value] of Object.entries({ ...access.headers, ...extra })) headers.set(name, value);
  return {
    method: body === undefined ? "GET" : "POST",
    body,
    headers,
    signal,
    redirect: "manual",
    // Bun would give up after five minutes of silence, and a cold prefill can take longer.
    timeout: false,
    // Bun honours NO_PROXY, but would send even loopback requests to HTTP_PROXY.
    proxy: LOOPBACK.test(url.hostname) ? false : undefined,
    tls: access.ca_file && url.protocol === "https:" ? { ca: readAuthority(access.ca_file) } : undefined,
  };
}

function readAuthority(path: string): string {
  const pem = readSmallFile(path);
  if (pem?.includes("-----BEGIN CERTIFICATE-----")) return pem;
  const problem = pem === undefined ? "does not exist" : "holds no PEM certificate";
  throw new EndpointError(
    "certificate",
    `${path} ${problem}. Set ca_file to the authority's certificate, in PEM form.`,
  );
}
