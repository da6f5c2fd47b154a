/** Options that make a scripted model's server answer as a particular kind does. */
import type { ServerOptions } from "../support/model-server.ts";

/** Each path is answered with fixed JSON, or with what a function gives. */
export function serverWith(owner: string, routes: Record<string, object | (() => Promise<Response>)> = {}) {
  const all: typeof routes = { "/v1/models": { data: [{ id: "scripted", owned_by: owner }] }, ...routes };
  return {
    intercept(request) {
      const answer = all[new URL(request.url).pathname];
      return typeof answer === "function" ? answer() : answer && Response.json(answer);
    },
  } satisfies ServerOptions;
}

export const llamaCpp = (props: object = {}) =>
  serverWith("llamacpp", { "/props": { default_generation_settings: { n_ctx: 32_768 }, ...props } });

export const OLLAMA = serverWith("library", {
  "/api/ps": { models: [{ name: "scripted", context_length: 32_768 }] },
  "/api/show": { capabilities: ["tools"] },
});
