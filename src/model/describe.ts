/** Finds out what a model can take. */

import { didYouMean } from "../base/nearest.ts";
import type { Settings } from "../config/keys.ts";
import { EndpointError, Transient } from "./errors.ts";
import { chatModels, getJson, type ModelList, offer } from "./listing.ts";
import { type Probe, SERVERS, serverNamed, UNKNOWN_SERVER } from "./servers.ts";
import type { ModelInfo } from "./types.ts";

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
  const probe: Probe = {
    name,
    get: (path) => getJson(root + path, settings, PROBE_TIMEOUT_MS, signal).catch(() => undefined),
    waitFor: (path) =>
      getJson(root + path, settings, Math.min(LOADING_TIMEOUT_MS, settings.model_timeout_seconds * 1000), signal).catch(
        (error) => {
          if (error instanceof Transient && /loading/i.test(error.message)) throw error;
        },
      ),
    insist: (path, post) => getJson(root + path, settings, settings.model_timeout_seconds * 1000, signal, post),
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

export const findListed = ({ models }: ModelList, name: string) =>
  models.find((model) => model.name === name || model.name === `${name}:latest`);

export function unknownModel(listing: ModelList, name: string): EndpointError {
  const hint = didYouMean(name, chatModels(listing));
  return new EndpointError(
    "model",
    `${listing.url} has no model "${name}".${hint} ${offer(listing)} Set model, or pass --model.`,
  );
}

function onlyModel(listing: ModelList): string {
  const [name, ...others] = chatModels(listing);
  if (name && others.length === 0) return name;
  throw new EndpointError(
    "model",
    `No model is chosen at ${listing.url}. ${offer(listing)} Set model, or pass --model.`,
  );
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
