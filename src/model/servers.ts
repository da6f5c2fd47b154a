/** All that Loa knows of particular servers. No other file asks which one it is talking to. */
import type { Reasoning } from "../config/kinds.ts";
import { asCount, asList, asText, at } from "./json.ts";
import type { ModelInfo } from "./types.ts";

interface ServerKind {
  name: string;
  /** The `owned_by` of the models that it lists. */
  owner?: string;
  /** Where it listens by default. */
  ports?: number[];
  /** How a person gives it a larger window. */
  howToWiden?: string;
  /** Asks its own API about a model. Undefined if the answers are not this server's. */
  ask?(probe: Probe): Promise<Facts | undefined>;
  /** Only a listed model can be asked for. Other servers answer to names that they do not list. */
  listsEveryName?: true;
  /** With one model, it answers to any name. */
  ignoresName?: true;
  /** It sets a prompt aside when an unrelated one comes. See `ParkedPrompt`. */
  parksPrompts?: true;
  /** It sends a call only once the model has written all of it. */
  sendsWholeCalls?: true;
  /** Unless it was started with a reasoning parser, a thought arrives as text, and only its end may be marked. */
  mayMixThought?: true;
  /** The fields that say whether and how long a model thinks, if not the standard `reasoning_effort`. */
  reasoningFields?(reasoning: Reasoning | undefined, mostTokens: number): Record<string, unknown>;
}

export interface Probe {
  name: string;
  /** Asks the server's own API, beside /v1. A router may hide that, so a failure gives undefined. */
  get(path: string): Promise<unknown>;
  /** The same, for a path at which a router first loads the model. */
  waitFor(path: string): Promise<unknown>;
  /** Posts to it, for a request that may take long and whose failure matters. */
  insist(path: string, post: object): Promise<unknown>;
}

type Facts = Partial<Pick<ModelInfo, "window" | "tools" | "sees" | "params">>;

export const UNKNOWN_SERVER = "OpenAI-compatible";

export const standardReasoning = (reasoning: Reasoning | undefined) => ({
  reasoning_effort: reasoning === "off" ? "none" : typeof reasoning === "string" ? reasoning : undefined,
});

/** For servers that hand the choice to the chat template. DeepSeek's and Kimi's templates call it `thinking`. */
function templateReasoning(reasoning: Reasoning | undefined) {
  if (reasoning === undefined) return {};
  const thinks = reasoning !== "off";
  return {
    chat_template_kwargs: { enable_thinking: thinks, thinking: thinks },
    ...(thinks && standardReasoning(reasoning)),
  };
}

export const SERVERS: ServerKind[] = [
  {
    name: "llama.cpp",
    owner: "llamacpp",
    ports: [8080, 9931],
    howToWiden: "Start llama-server with -c 32768, and a model that was trained on so long a window.",
    ask: askLlamaCpp,
    ignoresName: true,
    parksPrompts: true,
    reasoningFields: (reasoning, mostTokens) => ({
      ...templateReasoning(reasoning),
      reasoning_budget_tokens: mostTokens,
    }),
  },
  {
    name: "Ollama",
    owner: "library",
    ports: [11434],
    howToWiden: "Start Ollama with OLLAMA_CONTEXT_LENGTH=32768.",
    ask: askOllama,
    sendsWholeCalls: true,
  },
  {
    name: "LM Studio",
    owner: "organization_owner",
    ports: [1234],
    howToWiden: "Load the model with a context length of 32768.",
    ask: askLmStudio,
  },
  {
    name: "vLLM",
    owner: "vllm",
    ports: [8000],
    howToWiden: "Start vLLM with --max-model-len 32768.",
    listsEveryName: true,
    mayMixThought: true,
    // Without a reasoning parser it refuses a budget, so only one that the user set is sent.
    reasoningFields: (reasoning, mostTokens) => ({
      ...templateReasoning(reasoning),
      thinking_token_budget: typeof reasoning === "number" ? mostTokens : undefined,
    }),
  },
  {
    name: "SGLang",
    owner: "sglang",
    ports: [30000],
    howToWiden: "Start SGLang with --context-length 32768.",
    mayMixThought: true,
    reasoningFields: templateReasoning,
  },
  { name: "LiteLLM", ask: askLiteLlm },
];

export const serverNamed = (name: string | undefined) => SERVERS.find((server) => server.name === name);

/** Where a list of models gives the window that is served. None is the length that the model was trained for. */
export const WINDOW_FIELDS = [["max_model_len"], ["meta", "n_ctx"], ["context_length"], ["context_window"]];

async function askLlamaCpp({ name, waitFor }: Probe): Promise<Facts | undefined> {
  const props = await waitFor(`/props?model=${encodeURIComponent(name)}`);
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
  const vision = at(props, "modalities", "vision");
  return {
    window,
    tools: lacksTools ? "text" : "native",
    sees: typeof vision === "boolean" ? vision : undefined,
    params: { return_progress: true, ...(kept.length > 0 && { chat_template_kwargs: Object.fromEntries(kept) }) },
  };
}

async function askOllama({ name, get, insist }: Probe): Promise<Facts | undefined> {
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
    window: asCount(at(loaded, "context_length")),
    tools: Array.isArray(capabilities) && !capabilities.includes("tools") ? "text" : "native",
    sees: Array.isArray(capabilities) ? capabilities.includes("vision") : undefined,
    params: { temperature: parameter("temperature", 0.8), top_p: parameter("top_p", 0.9) },
  };
}

async function askLmStudio({ name, get }: Probe): Promise<Facts | undefined> {
  const models = asList(at(await get("/api/v1/models"), "models"));
  if (!models.some((model) => at(model, "loaded_instances"))) return undefined;
  const instance = models
    .flatMap((model) => asList(at(model, "loaded_instances")).map((loaded) => ({ key: at(model, "key"), loaded })))
    .find(({ key, loaded }) => key === name || at(loaded, "id") === name);
  return { window: asCount(at(instance?.loaded, "config", "context_length")) };
}

async function askLiteLlm({ name, get }: Probe): Promise<Facts | undefined> {
  const entry = asList(at(await get("/model/info"), "data")).find((model) => at(model, "model_name") === name);
  return entry ? { window: asCount(at(entry, "model_info", "max_input_tokens")) } : undefined;
}
