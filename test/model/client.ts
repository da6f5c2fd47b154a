import { KEYS, type Settings } from "../../src/config/settings.ts";
import { Endpoint } from "../../src/model/endpoint.ts";
import type { ChatBody, Progress, ToolSpec } from "../../src/model/types.ts";
import { type ScriptedReply, serveScript } from "../support/model-server.ts";

const tool = (name: string, types: Record<string, string>): ToolSpec => {
  const properties = Object.fromEntries(Object.entries(types).map(([key, type]) => [key, { type }]));
  return { type: "function", function: { name, description: name, parameters: { type: "object", properties } } };
};

export const offered = [
  tool("read_file", { path: "string", start: "integer" }),
  tool("write_file", { path: "string", content: "string" }),
];

export const body: ChatBody = {
  model: "scripted",
  messages: [{ role: "user", content: "Go." }],
  max_tokens: 50_000,
  stream: true,
};

export function settingsFor(base_url: string, more: Partial<Settings> = {}): Settings {
  const defaults = Object.entries(KEYS).flatMap(([name, key]) => ("default" in key ? [[name, key.default]] : []));
  return { ...Object.fromEntries(defaults), base_url, ...more };
}

/** An endpoint, with a record of the progress that it reports. */
export function clientOf(url: string, more: Partial<Settings> = {}) {
  const endpoint = new Endpoint(settingsFor(url, more));
  const progress: Progress[] = [];
  const onProgress = (event: Progress) => void progress.push(event);
  return {
    endpoint,
    progress,
    onProgress,
    ask: (changes: Partial<ChatBody> = {}, signal = new AbortController().signal, conversation = "one") =>
      endpoint.ask({ ...body, ...changes }, { signal, offered, conversation, onProgress }),
    count: (kind: Progress["kind"]) => progress.filter((event) => event.kind === kind).length,
    streamed: (kind: "text" | "reasoning") => progress.map((event) => (event.kind === kind ? event.text : "")).join(""),
  };
}

/** What the client makes of one scripted reply. */
export async function replyTo(scripted: ScriptedReply, changes: Partial<ChatBody> = {}) {
  using model = serveScript([scripted]);
  const client = clientOf(model.url);
  const reply = await client.ask(changes);
  const made = reply.calls.map((call) => (call.fault ? [call.name, "fault"] : [call.name, JSON.parse(call.arguments)]));
  return { ...reply, made, shown: client.streamed("text"), thought: client.streamed("reasoning") };
}

export const failureOf = (promise: Promise<unknown>) =>
  promise.then(
    () => Promise.reject(new Error("It did not fail.")),
    (error) => error,
  );
