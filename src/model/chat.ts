/** One attempt at one chat request: send it, read the stream, and time the waits for the first token and between tokens. */

import { createParser } from "eventsource-parser";
import type { Settings } from "../config/keys.ts";
import { parseJson } from "../config/kinds.ts";
import { EndpointError, notAnApi, serverFailure, Transient, UnparsedCall } from "./errors.ts";
import { at } from "./json.ts";
import { type ChatOptions, ReplyBuilder } from "./reply.ts";
import type { Reply, SentBody } from "./types.ts";

/** After the finish reason only the counts are due, and a whole reply is not worth losing for them. */
const USAGE_WAIT_SECONDS = 5;
const DONE = "[DONE]";

/** The endpoint, and the way to post a body to it. */
type Server = { url: string; settings: Settings; post(body: SentBody, signal: AbortSignal): Promise<Response> };

export async function chat({ url, settings, post }: Server, body: SentBody, options: ChatOptions): Promise<Reply> {
  const { model_timeout_seconds: firstLimit, model_idle_timeout_seconds: betweenTokens } = settings;
  // A server that sends a call only when it is whole is silent for as long as the model writes it.
  const idleLimit = options.sendsWholeCalls && body.tools ? Math.max(firstLimit, betweenTokens) : betweenTokens;
  const connection = new AbortController();
  const signal = AbortSignal.any([options.signal, connection.signal]);
  let timer: Timer | undefined;
  /** Closes the connection unless this is called again within so many seconds. */
  const allow = (seconds: number) => {
    clearTimeout(timer);
    timer = setTimeout(() => connection.abort(), seconds * 1000);
  };
  const reply = new ReplyBuilder(body, options);
  let closedProperly = false;
  let hasTimedOut: boolean;
  try {
    allow(firstLimit);
    options.onProgress?.({ kind: "sent" });
    const response = await post(body, signal);
    if (typeOf(response).includes("html")) throw notAnApi(url, "it answers with a web page");
    for await (const data of eventsOf(response)) {
      closedProperly = data.startsWith(DONE);
      if (closedProperly) break;
      const chunk = parseJson(data);
      if (chunk === undefined) throw new Transient("broken", "the reply is not valid JSON");
      if (at(chunk, "error") || at(chunk, "object") === "error") throw serverFailure(url, data);
      if (reply.add(chunk)) allow(idleLimit);
      if (reply.finished) allow(Math.min(idleLimit, USAGE_WAIT_SECONDS));
      if (reply.wasteful) break;
    }
  } catch (error) {
    if (error instanceof UnparsedCall) return await reply.build("unparsed");
    if (!signal.aborted && !(reply.finished && error instanceof Transient)) throw error;
  } finally {
    clearTimeout(timer);
    hasTimedOut = connection.signal.aborted;
    if (!closedProperly) connection.abort();
  }
  // An aborted stream just ends, so the reasons for that are looked at here.
  options.signal.throwIfAborted();
  if (!hasTimedOut || reply.finished) return reply.build(reply.ending(closedProperly));
  if (reply.started) throw new Transient("broken", `no token for ${idleLimit} s, the model_idle_timeout_seconds`);
  const advice = "If it is only slow, raise model_timeout_seconds.";
  throw new EndpointError("timeout", `${url} sent no token in ${firstLimit} s. ${advice}`);
}

const typeOf = (response: Response) => response.headers.get("content-type") ?? "";

/** The data of each event. The client's own reader does not tell a stream that was ended from one that broke off. */
async function* eventsOf(response: Response): AsyncGenerator<string> {
  const events: string[] = [];
  const parser = createParser({ onEvent: ({ data }) => data.trim() && events.push(data) });
  const decoder = new TextDecoder();
  try {
    // Some servers ignore `stream`, and answer all at once.
    if (typeOf(response).startsWith("application/json"))
      return yield* [await response.text(), DONE].filter((data) => data.trim());
    for await (const bytes of response.body ?? []) {
      parser.feed(decoder.decode(bytes, { stream: true }));
      yield* events.splice(0);
    }
  } catch {
    throw new Transient("broken", "the connection broke during the reply");
  }
  // The last event counts even if no blank line follows it.
  parser.feed("\n\n");
  yield* events;
}
