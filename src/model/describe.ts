/** Finds out what a model can take. Each kind of server tells in its own place. */
import type { Settings } from "../config/keys.ts";
import { didYouMean } from "../config/nearest.ts";
import { EndpointError } from "./errors.ts";
import { asCount, asList, asText, at } from "./json.ts";
import { chatModels, getJson, type Listing, offer, UNKNOWN_SERVER } from "./listing.ts";
import type { ModelInfo } from "./types.ts";

/** For a server that tells nothing. If it is too much, the first overflow gives the real figure. */
const GUESSED_WINDOW = 16_384;
const PROBE_TIMEOUT_MS = 5000;

interface Probe {
  name: string;
  /** Asks the server's own API, beside /v1. A router may hide that, so a failure gives undefined. */
  get(path: string, post?: object): Promise<unknown>;
  /** The same, for a request that may take long and whose failure matters. */
  insist(path: string, post: object): Promise<unknown>;
}

type Facts = Pick<ModelInfo, "server"> & Partial<Pick<ModelInfo, "window" | "tools" | "sees" | "params">>;

export async function describeModel(
  listing: Listing,
  wanted: string | undefined,
  settings: Settings,
  signal?: AbortSignal,
): Promise<ModelInfo> {
  const name = wanted ?? onlyModel(listing);
  const listed = findListed(listing, name);
  // Other servers answer to names that they do not list.
  if (!listed && listing.server === "vLLM") throw unknownModel(listing, name);

  const root = listing.url.replace(/\/v1$/, "");
  const probe: Probe = {
    name,
    get: (path, post) => getJson(root + path, settings, PROBE_TIMEOUT_MS, signal, post).catch(() => undefined),
    insist: (path, post) => getJson(root + path, settings, settings.model_timeout_seconds * 1000, signal, post),
  };
  const listedWindow = (listed ?? (listing.models.length === 1 ? listing.models[0] : undefined))?.window;
  const answers = await Promise.all(probesFor(listing.server, listedWindow).map((ask) => ask(probe))).catch((error) => {
    throw error instanceof EndpointError && error.kind === "model" ? unknownModel(listing, name) : error;
  });
  signal?.throwIfAborted();
  const facts = answers.find(Boolean);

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

export const findListed = ({ models }: Listing, name: string) =>
  models.find((model) => model.name === name || model.name === `${name}:latest`);

export function unknownModel(listing: Listing, name: string): EndpointError {
  const hint = didYouMean(name, chatModels(listing));
  return new EndpointError(
    "model",
    `${listing.url} has no model "${name}".${hint} ${offer(listing)} Set model, or pass --model.`,
  );
}

function onlyModel(listing: Listing): string {
  const [name, ...others] = chatModels(listing);
  if (name && others.length === 0) return name;
  throw new EndpointError(
    "model",
    `No model is chosen at ${listing.url}. ${offer(listing)} Set model, or pass --model.`,
  );
}

const asFlag = (value: unknown) => (typeof value === "boolean" ? value : undefined);

function probesFor(server: string, listedWindow: number | undefined) {
  if (server === "llama.cpp") return [llamaCpp];
  if (server === "Ollama") return [ollama];
  if (server === "LM Studio") return [lmStudio];
  return server === UNKNOWN_SERVER && !listedWindow ? [ollama, llamaCpp, lmStudio, liteLlm] : [];
}

async function llamaCpp({ name, get }: Probe): Promise<Facts | undefined> {
  const props = await get(`/props?model=${encodeURIComponent(name)}`);
  const window = asCount(at(props, "default_generation_settings", "n_ctx"));
  const caps = at(props, "chat_template_caps");
  if (window === undefined && !caps) return undefined;
  // Such a template makes the server drop the tools and answer 200, so it has to be known beforehand.
  const lacksTools = at(caps, "supports_tools") === false || at(caps, "supports_tool_calls") === false;
  // Templates that drop old reasoning would rewrite the prefix at each user message, and lose the cache.
  const template = asText(at(props, "chat_template"));
  const kept = Object.entries({ preserve_thinking: true, clear_thinking: false }).filter(([key]) =>
    template.includes(key),
  );
  return {
    server: "llama.cpp",
    window,
    tools: lacksTools ? "text" : "native",
    sees: asFlag(at(props, "modalities", "vision")),
    params: { return_progress: true, ...(kept.length > 0 && { chat_template_kwargs: Object.fromEntries(kept) }) },
  };
}

async function ollama({ name, get, insist }: Probe): Promise<Facts | undefined> {
  const running = at(await get("/api/ps"), "models");
  if (!Array.isArray(running)) return undefined;
  const shown = await insist("/api/show", { model: name });
  const isNamed = (model: unknown) => [name, `${name}:latest`].includes(asText(at(model, "name")));
  const hasSameWeights = (model: unknown) =>
    ["family", "parameter_size", "quantization_level"].every(
      (key) => at(model, "details", key) === at(shown, "details", key),
    );
  let loaded = running.find(isNamed);
  if (!loaded) {
    // The window is chosen when the model loads, which a chat with no messages brings about.
    await insist("/api/chat", { model: name, messages: [] });
    const now = asList(at(await get("/api/ps"), "models"));
    // Two names for the same weights share one process, listed under the name that loaded it.
    loaded = now.find(isNamed) ?? now.find(hasSameWeights);
  }
  // Through /v1, Ollama sets both to 1.0 unless the request says otherwise. The fallbacks are its native defaults.
  const parameter = (key: string, fallback: number) =>
    Number(new RegExp(`^${key}\\s+([\\d.]+)`, "m").exec(asText(at(shown, "parameters")))?.[1] ?? fallback);
  const capabilities = at(shown, "capabilities");
  return {
    server: "Ollama",
    window: asCount(at(loaded, "context_length")),
    tools: Array.isArray(capabilities) && !capabilities.includes("tools") ? "text" : "native",
    sees: Array.isArray(capabilities) ? capabilities.includes("vision") : undefined,
    params: { temperature: parameter("temperature", 0.8), top_p: parameter("top_p", 0.9) },
  };
}

async function lmStudio({ name, get }: Probe): Promise<Facts | undefined> {
  const models = asList(at(await get("/api/v1/models"), "models"));
  if (!models.some((model) => at(model, "loaded_instances"))) return undefined;
  const instance = models
    .flatMap((model) => asList(at(model, "loaded_instances")).map((loaded) => ({ key: at(model, "key"), loaded })))
    .find(({ key, loaded }) => key === name || at(loaded, "id") === name);
  return { server: "LM Studio", window: asCount(at(instance?.loaded, "config", "context_length")) };
}

async function liteLlm({ name, get }: Probe): Promise<Facts | undefined> {
  const entry = asList(at(await get("/model/info"), "data")).find((model) => at(model, "model_name") === name);
  return entry ? { server: "LiteLLM", window: asCount(at(entry, "model_info", "max_input_tokens")) } : undefined;
}
