/** Numbers as the page and the terminal write them. */
import { count } from "../../src/task/describe.ts";
import type { Task } from "../../src/task/state.ts";

export const figure = (number: number): string => count(Math.round(number), "", "").trim();

export const percent = (part: number, whole: number): string => `${Math.round((100 * part) / (whole || 1))}%`;

export const size = (bytes: number): string =>
  bytes < 1000 ? `${bytes} B` : bytes < 1e6 ? `${Math.round(bytes / 1000)} KB` : `${(bytes / 1e6).toFixed(1)} MB`;

export const joined = (...parts: (string | false | undefined)[]): string => parts.filter(Boolean).join(" · ");

/** The share of the prompts that came from the cache, as the model's server tells it or as Loa estimates it. */
export function cacheShare({ usage, requests }: Task): string | undefined {
  const share = percent(usage.cached_tokens, usage.prompt_tokens);
  if (requests.some(({ estimatedCached }) => estimatedCached)) return `about ${share}`;
  return requests.some((request) => typeof request.usage?.cached === "number") ? share : undefined;
}
