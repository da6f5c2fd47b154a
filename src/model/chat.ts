/** One attempt at one chat request: send it, read the stream, and keep both clocks. */
import type { ChatCompletionCreateParams } from "openai/resources/chat/completions";
import type { Settings } from "../config/keys.ts";
import { parseJson } from "../config/kinds.ts";
import { EndpointError, Transient, UnparsedCall } from "./errors.ts";
import { notAnApi, serverFailure } from "./failures.ts";
import { at } from "./json.ts";
import { ReplyBuilder, type ReplyRules } from "./reply.ts";
import type { Reply, SentBody } from "./types.ts";

export interface ChatOptions extends ReplyRules {
  signal: AbortSignal;
}

/** Posts JSON text to a URL, with the endpoint's own headers and rules. */
export type Post = (url: string, body: string, signal: AbortSignal) => Promise<Response>;

/** After the finish reason only the counts are due, and a whole reply is not worth losing for them. */
const USAGE_WAIT_SECONDS = 5;

export async function chat(
  url: string,
  settings: Settings,
  post: Post,
  body: SentBody,
  options: ChatOptions,
): Promise<Reply> {
  const { model_timeout_seconds: firstLimit, model_idle_timeout_seconds: betweenTokens } = settings;
  // A server that sends a call only when it is whole is silent for as long as the model writes it.
  const idleLimit = options.sendsWholeCalls && body.tools ? Math.max(firstLimit, betweenTokens) : betweenTokens;
  const connection = new AbortController();
  const signal = AbortSignal.any([options.signal, connection.signal]);
  let timer: Timer | undefined;
  let stalled: Error | undefined;
  const allow = (seconds: number, failure: () => Error) => {
    clearTimeout(timer);
    timer = setTimeout(() => {
      stalled = failure();
      connection.abort();
    }, seconds * 1000);
  };
  const neverStarted = () =>
    new EndpointError(
      "timeout",
      `${url} sent no token in ${firstLimit} s. If it is only slow, raise model_timeout_seconds.`,
    );
  const fellSilent = () => new Transient("broken", `no token for ${idleLimit} s, the model_idle_timeout_seconds`);

  const reply = new ReplyBuilder(body, options);
  let closedProperly = false;
  try {
    allow(firstLimit, neverStarted);
    options.onProgress?.({ kind: "sent" });
    const response = await request(url, post, body, signal);
    for await (const chunk of chunksOf(url, response, () => (closedProperly = true))) {
      if (reply.add(chunk)) allow(idleLimit, fellSilent);
      if (reply.finished) allow(Math.min(idleLimit, USAGE_WAIT_SECONDS), fellSilent);
      if (reply.wasteful) break;
    }
  } catch (error) {
    if (error instanceof UnparsedCall) return await reply.build("unparsed");
    if (!signal.aborted && !(reply.finished && error instanceof Transient)) throw error;
  } finally {
    clearTimeout(timer);
    if (!closedProperly) connection.abort();
  }
  // An aborted stream just ends, so the reasons for that are looked at here.
  options.signal.throwIfAborted();
  if (stalled && !reply.finished) throw stalled;
  return reply.build(reply.ending(closedProperly));
}

async function request(url: string, post: Post, body: SentBody, signal: AbortSignal): Promise<Response> {
  const { OpenAI } = await import("openai/client");
  let failure: unknown;
  const client = new OpenAI({
    baseURL: url,
    apiKey: "unused",
    maxRetries: 0,
    timeout: 2 ** 31 - 1,
    logLevel: "off",
    // The client's headers are left behind: it fills them from OPENAI_* variables, which are meant for another host.
    fetch: (target, init) =>
      post(String(target), String(init?.body), signal).catch((error) => {
        failure = error;
        throw error;
      }),
  });
  return client.chat.completions
    .create(body as unknown as ChatCompletionCreateParams)
    .asResponse()
    .catch((wrapped) => Promise.reject(failure ?? wrapped));
}

async function* chunksOf(url: string, response: Response, onProperEnd: () => void): AsyncGenerator<unknown> {
  const type = response.headers.get("content-type") ?? "";
  if (type.includes("html")) throw notAnApi(url, "it answers with a web page");
  const { _iterSSEMessages: eventsOf } = await import("openai/core/streaming");
  const events = type.startsWith("application/json")
    ? wholeAnswer(response)
    : eventsOf(response, new AbortController());

  for await (const { data } of orBroken(events)) {
    if (data.startsWith("[DONE]")) return onProperEnd();
    if (!data.trim()) continue;
    const chunk = parseJson(data);
    if (chunk === undefined) throw new Transient("broken", "the reply is not valid JSON");
    if (at(chunk, "error") || at(chunk, "object") === "error") throw serverFailure(url, data);
    yield chunk;
  }
}

/** For a server that ignores `stream`. */
async function* wholeAnswer(response: Response) {
  yield { data: await response.text() };
  yield { data: "[DONE]" };
}

async function* orBroken<T>(events: AsyncIterable<T>): AsyncGenerator<T> {
  try {
    yield* events;
  } catch {
    throw new Transient("broken", "the connection broke during the reply");
  }
}
