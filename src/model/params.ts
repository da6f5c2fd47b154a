/** The fields of a request beside its messages and tools, as this server takes them. */
import type { Settings } from "../config/keys.ts";
import { isRecord, type Reasoning } from "../config/kinds.ts";
import { serverNamed, standardReasoning } from "./servers.ts";
import type { ModelInfo, RequestParams } from "./types.ts";

/** What a caller asks of a reply, in no server's terms. */
export interface ReplyOptions {
  maxTokens: number;
  /** Unset leaves it to the server whether the model thinks. */
  reasoning?: Reasoning;
  /** The most that a model may think, for a server that can hold it to that. */
  thinkingTokens: number;
  /** A `response_format`. */
  format?: unknown;
  /** A `temperature` in the settings wins over this one. */
  temperature?: number;
}

/** Fields that a request can do without, each with the other names by which a server may refuse it. */
const OPTIONAL_FIELDS: Record<string, string[]> = {
  max_tokens: [],
  max_completion_tokens: [],
  response_format: ["json_schema"],
  stream_options: ["include_usage"],
  return_progress: [],
  temperature: [],
  top_p: [],
  chat_template_kwargs: ["enable_thinking"],
  reasoning_effort: ["does not support thinking"],
  reasoning_budget_tokens: [],
  thinking_token_budget: [],
};

/** The optional field of a request that a server's refusal names. What the user put in `extra_body` is not optional. */
export function fieldNamedIn(refusal: string, params: RequestParams, settings: Settings): string | undefined {
  const own = settings.extra_body ?? {};
  const sent = Object.entries(OPTIONAL_FIELDS).filter(([field]) => field in params && !(field in own));
  return sent.find(([field, names]) => [field, ...names].some((name) => refusal.includes(name)))?.[0];
}

export function paramsFor(
  info: ModelInfo,
  options: ReplyOptions,
  settings: Settings,
  refused: Set<string>,
): RequestParams {
  const { maxTokens, reasoning, thinkingTokens, format, temperature } = options;
  const reasoningFields = serverNamed(info.server)?.reasoningFields ?? standardReasoning;
  const fields = merged(info.params, reasoningFields(reasoning, thinkingTokens), {
    [refused.has("max_tokens") ? "max_completion_tokens" : "max_tokens"]: maxTokens,
    response_format: format,
    temperature: settings.temperature ?? temperature,
  });
  for (const field of refused) delete fields[field];
  return { model: info.name, ...merged(fields, settings.extra_body ?? {}) };
}

/** Later fields win. Objects such as `chat_template_kwargs` are merged key by key. */
function merged(...layers: Record<string, unknown>[]): Record<string, unknown> {
  const all: Record<string, unknown> = {};
  for (const [name, value] of layers.flatMap(Object.entries)) {
    const earlier = all[name];
    if (value !== undefined) all[name] = isRecord(earlier) && isRecord(value) ? { ...earlier, ...value } : value;
  }
  return all;
}

/** How many of a reply's tokens may be thought. The rest is kept for acting. */
export function thinkingBound(reasoning: Reasoning | undefined, replyTokens: number): number {
  if (reasoning === "off") return 0;
  const asked = typeof reasoning === "number" ? reasoning : Infinity;
  return Math.min(asked, Math.floor(replyTokens * (reasoning === undefined ? 0.4 : 0.75)));
}

export const replyLimitOf = ({ max_tokens, max_completion_tokens }: RequestParams): number =>
  max_tokens ?? max_completion_tokens ?? Infinity;
