/** What a server says at `/models`. */
import { parseJson } from "../config/kinds.ts";
import { EndpointError, Transient } from "./errors.ts";
import { notAnApi, serverDown } from "./failures.ts";
import { type Access, send } from "./http.ts";
import { asCount, asList, asText, at } from "./json.ts";
import { SERVERS, UNKNOWN_SERVER, WINDOW_FIELDS } from "./servers.ts";

export interface ListedModel {
  name: string;
  window?: number;
}

export interface ModelList {
  /** The API's root, with /v1 added if it only answers there. */
  url: string;
  server: string;
  models: ListedModel[];
}

/** Fetches a small JSON answer. Anything that is not JSON comes back as undefined. */
export async function getJson(url: string, access: Access, timeoutMs: number, signal?: AbortSignal, post?: object) {
  const timeout = AbortSignal.timeout(timeoutMs);
  try {
    const either = signal ? AbortSignal.any([signal, timeout]) : timeout;
    const response = await send(url, access, { body: JSON.stringify(post), signal: either });
    return parseJson(await response.text().catch(() => ""));
  } catch (error) {
    throw timeout.aborted ? serverDown(url, `silent for ${timeoutMs / 1000} s`) : error;
  }
}

/** Unlike a loading server, one that takes no connection is not waited for: it has not been started. */
export async function listModels(
  url: string,
  access: Access,
  timeoutMs: number,
  signal?: AbortSignal,
): Promise<ModelList> {
  try {
    return listingOf(url, await getJson(`${url}/models`, access, timeoutMs, signal));
  } catch (error) {
    if (error instanceof Transient && error.kind === "absent") throw serverDown(url, error.message);
    if (!isWrongUrl(error) || url.endsWith("/v1")) throw error;
    return listModels(`${url.replace(/\/api$/, "")}/v1`, access, timeoutMs, signal).catch((second) => {
      throw isWrongUrl(second) ? error : second;
    });
  }
}

export const isWrongUrl = (error: unknown): error is EndpointError =>
  error instanceof EndpointError && error.kind === "url";

function listingOf(url: string, json: unknown): ModelList {
  const data = Array.isArray(json) ? json : at(json, "data");
  // Ollama lists null until it has a model.
  if (data !== null && !Array.isArray(data)) throw notAnApi(url, "it lists no models");
  const entries = asList(data);
  const models = entries.map((entry) => ({
    name: asText(at(entry, "id")).replace(/\p{Cc}/gu, ""),
    window: WINDOW_FIELDS.map((path) => asCount(at(entry, ...path))).find(Boolean),
  }));
  const server = SERVERS.find(({ owner }) => owner && entries.some((entry) => at(entry, "owned_by") === owner));
  return { url, server: server?.name ?? UNKNOWN_SERVER, models: models.filter(({ name }) => name) };
}

/** Embedding and reranking models are listed beside the others, but cannot hold a conversation. */
export const chatModels = ({ models }: ModelList): string[] =>
  models.map(({ name }) => name).filter((name) => !/embed|rerank|minilm|(^|\/)bge-/i.test(name));

export function offer(listing: ModelList): string {
  const names = chatModels(listing);
  if (names.length === 0) return "It lists no chat model: load or pull one.";
  const more = names.length > 20 ? ` and ${names.length - 20} more` : "";
  return `It serves ${names.slice(0, 20).join(", ")}${more}.`;
}
