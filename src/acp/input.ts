/** What an editor sends, in the engine's terms. */
import { basename, relative } from "node:path";
import { unescape as unescapePath } from "node:querystring";
import type * as Acp from "@agentclientprotocol/sdk";
import { UserError } from "../base/user-error.ts";
import { isSecretPath } from "../config/secrets.ts";
import type { Settings } from "../config/settings.ts";
import type { NewTask } from "../engine/tasks.ts";
import { isInside } from "../files/paths.ts";

export type EditorPrompt = Required<Pick<NewTask, "request" | "attachments">>;

/** A selection up to this long stands in the request. Anything longer is read on demand, to spare a small window. */
const INLINE_CHARS = 2000;

export function readPrompt(root: string, blocks: Acp.ContentBlock[], mask: (text: string) => string): EditorPrompt {
  const attachments: EditorPrompt["attachments"] = [];
  const quoted: string[] = [];
  const attach = (wanted: string, bytes: Uint8Array) => {
    const safe = basename(wanted).replace(/[^\w.-]+/g, "_");
    const name = `${crypto.randomUUID().slice(0, 4)}-${safe.slice(-80)}`;
    attachments.push({ name, bytes });
    return `artifact:${name}`;
  };

  function wordsFor(block: Acp.ContentBlock): string {
    if (block.type === "text") return block.text;
    if (block.type === "resource_link") return placeOf(root, block.uri);
    if (block.type === "image") return attach(block.mimeType.replace("/", "."), Buffer.from(block.data, "base64"));
    if (block.type !== "resource") throw new UserError(`Loa cannot take ${block.type}. Put it in words.`);
    const { resource } = block;
    const place = placeOf(root, resource.uri);
    if (isSecretPath(pathOf(resource.uri))) return `${place} (withheld, since it may hold secrets)`;
    if ("blob" in resource) return attach(place, Buffer.from(resource.blob, "base64"));
    if (resource.text.length > INLINE_CHARS) return `${place} (${attach(place, Buffer.from(resource.text))})`;
    quoted.push(`${place}:\n${mask(resource.text)}`);
    return place;
  }

  const words = blocks
    .map(wordsFor)
    .reduce((text, next) => text + (/\s$/.test(text) || /^\s/.test(next) ? "" : " ") + next, "");
  return { request: [words.trim(), ...quoted].join("\n\n"), attachments };
}

/** The path in a URI of any scheme, without its query or its lines. */
const pathOf = (uri: string): string => unescapePath(URL.parse(uri)?.pathname ?? uri);

/** A file as the model names it, with any lines, as in "src/cart.py#L10:20". */
function placeOf(root: string, uri: string): string {
  const url = URL.parse(uri);
  if (url?.protocol !== "file:" || url.host) return uri;
  const path = pathOf(uri);
  return (isInside(root, path) ? relative(root, path) : path) + url.hash;
}

/** The editor's MCP servers. They come from the user's own settings there, so they need no further trust. */
export function serversOf(servers: Acp.McpServer[]): Settings["mcpServers"] {
  const record = (pairs: { name: string; value: string }[]) =>
    Object.fromEntries(pairs.map(({ name, value }) => [name, value]));
  return Object.fromEntries(
    servers.map((server) => [
      server.name,
      "url" in server
        ? { url: server.url, headers: record(server.headers), type: server.type }
        : { command: server.command, args: server.args, env: record(server.env) },
    ]),
  );
}
