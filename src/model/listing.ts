/** Finds out which models a server has, and what each can take. */

import { didYouMean } from "../base/nearest.ts";
import type { Settings } from "../config/keys.ts";
import { parseJson } from "../config/kinds.ts";
import { EndpointError, isLoading, notAnApi, serverDown, Transient } from "./errors.ts";
import { type Access, send } from "./http.ts";
import { asCount, asList, asText, at } from "./json.ts";
import { type Probe, SERVERS, serverNamed, UNKNOWN_SERVER, WINDOW_FIELDS } from "./servers.ts";
import type { ModelInfo } from "./types.ts";

export interface ModelList {
  /** The API's root, with /v1 added if it only answers there. */
  url: string;
  server: string;
  models: { name: string; window?: number }[];
}

/** Fetches a small JSON answer. Anything that is not JSON comes back as undefined. */
async function getJson(url: string, access: Access, timeoutMs: number, signal?: AbortSignal, post?: object) {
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

/** An error about the choice of model, which goes on to name those that the server has. */
function modelError(listing: ModelList, cause: string): EndpointError {
  const names = chatModels(listing);
  const more = names.length > 20 ? ` and ${names.length - 20} more` : "";
  const served = `It serves ${names.slice(0, 20).join(", ")}${more}.`;
  const offer = names.length > 0 ? served : "It lists no chat model: load or pull one.";
  return new EndpointError("model", `${cause} ${offer} Set model, or pass --model.`);
}

export const findListed = ({ models }: ModelList, name: string) =>
  models.find((model) => model.name === name || model.name === `${name}:latest`);

export const unknownModel = (listing: ModelList, name: string): EndpointError =>
  modelError(listing, `${listing.url} has no model "${name}".${didYouMean(name, chatModels(listing))}`);

/** The fault, if the settings name a model that the server lacks. A server that answers to any name lacks none. */
export function missingModel(listing: ModelList, server: string, settings: Settings): EndpointError | undefined {
  if (listing.models.length <= (serverNamed(server)?.ignoresName ? 1 : 0)) return undefined;
  const { model, model_executing, model_planning, model_evaluating, model_crawling, model_escalating } = settings;
  const names = [model_executing ?? model, model_planning, model_evaluating, model_crawling, model_escalating];
  const missing = names.find((name) => name && !findListed(listing, name));
  return missing ? unknownModel(listing, missing) : undefined;
}

function onlyModel(listing: ModelList): string {
  const [name, ...others] = chatModels(listing);
  if (name && others.length === 0) return name;
  throw modelError(listing, `No model is chosen at ${listing.url}.`);
}

/** For a server that tells nothing. If it is too much, the first overflow gives the real figure. */
const GUESSED_WINDOW = 16_384;
const PROBE_TIMEOUT_MS = 5000;
const LOADING_TIMEOUT_MS = 600_000;

export async function describeModel(
  listing: ModelList,
  wanted: string | undefined,
  settings: Settings,
  signal?: AbortSignal,
): Promise<ModelInfo> {
  const name = wanted ?? onlyModel(listing);
  const listed = findListed(listing, name);
  if (!listed && serverNamed(listing.server)?.listsEveryName) throw unknownModel(listing, name);

  const root = listing.url.replace(/\/v1$/, "");
  const modelTimeoutMs = settings.model_timeout_seconds * 1000;
  const fetchFrom = (path: string, ms: number, post?: object) => getJson(root + path, settings, ms, signal, post);
  const probe: Probe = {
    name,
    get: (path) => fetchFrom(path, PROBE_TIMEOUT_MS).catch(() => undefined),
    waitFor: (path) =>
      fetchFrom(path, Math.min(LOADING_TIMEOUT_MS, modelTimeoutMs)).catch((error) => {
        if (isLoading(error)) throw error;
      }),
    insist: (path, post) => fetchFrom(path, modelTimeoutMs, post),
  };
  const listedWindow = (listed ?? (listing.models.length === 1 ? listing.models[0] : undefined))?.window;
  const facts = await askServer(listing.server, listedWindow, probe).catch((error) => {
    throw error instanceof EndpointError && error.kind === "model" ? unknownModel(listing, name) : error;
  });
  signal?.throwIfAborted();

  const limits = [facts?.window || listedWindow, settings.context_window].flatMap((limit) => limit ?? []);
  const { temperature, top_p } = settings;
  const sampling = Object.entries({ temperature, top_p }).filter(([, value]) => value !== undefined);
  return {
    name,
    server: facts?.server ?? listing.server,
    window: limits.length > 0 ? Math.min(...limits) : GUESSED_WINDOW,
    windowKnown: limits.length > 0,
    tools: facts?.tools ?? "native",
    sees: facts?.sees,
    params: {
      stream: true,
      stream_options: { include_usage: true },
      ...facts?.params,
      ...Object.fromEntries(sampling),
    },
  };
}

/** A server that gave neither its name nor the window is asked in every way that one might answer. */
async function askServer(server: string, listedWindow: number | undefined, probe: Probe) {
  const kinds = SERVERS.filter(({ name }) => name === server || (server === UNKNOWN_SERVER && !listedWindow));
  const answers = kinds.map(async (kind) => {
    const facts = await kind.ask?.(probe);
    return facts && { ...facts, server: kind.name };
  });
  return (await Promise.all(answers)).find(Boolean);
}
