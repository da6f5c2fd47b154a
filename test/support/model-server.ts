/**
 * A scripted model behind real HTTP, as strict as the strictest chat template.
 *
 *   using model = serveScript([call("read_file", { path: "a.ts" }), say("Two exports.")]);
 *   // ...run Loa against model.url...
 *
 * A list of replies must be used up by the end of the test, unless `mayLeaveReplies` is set.
 */
import type { ChatBody, Message } from "../../src/model/types.ts";

export interface ScriptedReply {
  text?: string;
  reasoning?: string;
  reasoningField?: "reasoning" | "reasoning_content";
  /** Arguments given as a string are sent as they are, broken or not. */
  calls?: { name: string; arguments: object | string; id?: string }[];
  /** The finish reason, if not the natural one. With null, none is sent. */
  finish?: string | null;
  /** Silence before the first token, and between chunks. */
  delayMs?: number;
  chunkDelayMs?: number;
  /** Characters in a chunk; 64 unless set. */
  chunkSize?: number;
  /** Replaces the computed usage. With null, none is sent. */
  usage?: { prompt?: number; cached?: number; completion?: number } | null;
  /** An HTTP error. `error` is its message, or its whole body. */
  status?: number;
  error?: string | object;
  headers?: Record<string, string>;
  /** Sent in place of the chunks made from `text`, `reasoning` and `calls`. */
  chunks?: object[];
  /** After the content: close the stream with no ending, or stay silent until the client leaves. */
  breaks?: "close" | "hang";
}

export type Responder = (body: ChatBody, index: number) => ScriptedReply | Promise<ScriptedReply>;
export type Script = (ScriptedReply | Responder)[] | Responder;

export interface ServerOptions {
  /** 32,768 unless set. A longer prompt gets a 400 and uses up no reply. */
  window?: number;
  /** With false, the window is enforced but not listed. */
  tellsWindow?: boolean;
  models?: string[];
  /** With false, the model's template has no tools, as llama-server reports it. */
  tools?: boolean;
  apiKey?: string;
  strict?: boolean;
  keepRequests?: boolean;
  mayLeaveReplies?: boolean;
  port?: number;
  tls?: { cert: string; key: string };
  /** Answers any request before the script does; undefined passes it on. */
  intercept?(request: Request): Response | undefined | Promise<Response | undefined>;
}

export const say = (text: string): ScriptedReply => ({ text });

export const call = (name: string, args: object | string = {}): ScriptedReply => ({
  calls: [{ name, arguments: args }],
});

/** Merges replies into one, as in `calls(say("Fixing."), call("patch_file", …), call("finish", …))`. */
export const calls = (...replies: ScriptedReply[]): ScriptedReply => ({
  ...Object.assign({}, ...replies),
  calls: replies.flatMap((reply) => reply.calls ?? []),
});

export type ModelServer = ReturnType<typeof serveScript>;

export function serveScript(script: Script, options: ServerOptions = {}) {
  const { window = 32_768, models = ["scripted"], strict = true, keepRequests = true } = options;
  const requests: ChatBody[] = [];
  const headers: Headers[] = [];
  const faults: string[] = [];
  const totals = { calls: 0, prompt: 0, cached: 0, completion: 0, overflows: 0, open: 0, mostOpen: 0 };
  const cachedBytes = prefixCache();
  let next = 0;

  /** Answers 400, which no client retries, and remembers why for `assertFinished`. */
  function reject(fault: string): Response {
    faults.push(fault);
    return failure(400, fault);
  }

  async function chat(request: Request): Promise<Response> {
    const body = (await request.json()) as ChatBody;
    if (keepRequests) {
      requests.push(body);
      headers.push(request.headers);
    }
    const broken = strict && templateFault(body);
    if (broken) return reject(`The template refuses this request: ${broken}.`);

    const rendered = Buffer.from(JSON.stringify([body.tools ?? [], ...body.messages]));
    const prompt = tokens(rendered.length);
    if (prompt >= window) {
      totals.overflows++;
      const message = `request (${prompt} tokens) exceeds the available context size (${window} tokens)`;
      return failure(400, {
        error: { message, type: "exceed_context_size_error", n_prompt_tokens: prompt, n_ctx: window },
      });
    }

    const index = next++;
    const item = typeof script === "function" ? script : script[index];
    if (!item)
      return reject(`Request ${index + 1} is past the script's end: ${body.messages.at(-1)?.content.slice(-500)}`);
    let reply: ScriptedReply;
    try {
      reply = typeof item === "function" ? await item(body, index) : item;
    } catch (error) {
      return reject(`The script failed at request ${index + 1}: ${error}`);
    }
    if (reply.status || reply.error) return failure(reply.status ?? 500, reply.error ?? "Failed", reply.headers);

    const written = (reply.text ?? "") + (reply.reasoning ?? "") + (reply.calls ? JSON.stringify(reply.calls) : "");
    const cached = Math.floor(cachedBytes(rendered) / 4);
    const usage = { prompt, cached, completion: tokens(Buffer.byteLength(written)), ...reply.usage };
    totals.calls++;
    for (const key of ["prompt", "cached", "completion"] as const) totals[key] += usage[key];
    return new Response(stream(reply, index, usage, request.signal), {
      headers: { "content-type": "text/event-stream", ...reply.headers },
    });
  }

  async function* stream(reply: ScriptedReply, index: number, usage: Record<string, number>, left: AbortSignal) {
    const event = (data: object) => `data: ${JSON.stringify(data)}\n\n`;
    totals.mostOpen = Math.max(totals.mostOpen, ++totals.open);
    try {
      if (reply.delayMs) await pause(reply.delayMs, left);
      for (const chunk of reply.chunks ?? chunksOf(reply, index)) {
        if (left.aborted) return;
        yield event(chunk);
        if (reply.chunkDelayMs) await pause(reply.chunkDelayMs, left);
      }
      if (reply.breaks === "hang") await pause(600_000, left);
      if (reply.breaks) return;
      const natural = reply.calls?.length ? "tool_calls" : "stop";
      yield event({
        choices: [{ index: 0, delta: {}, finish_reason: reply.finish === undefined ? natural : reply.finish }],
      });
      if (reply.usage !== null) {
        const details = { cached_tokens: usage.cached };
        const counts = { prompt_tokens: usage.prompt, completion_tokens: usage.completion };
        yield event({ choices: [], usage: { ...counts, prompt_tokens_details: details } });
      }
      yield "data: [DONE]\n\n";
    } finally {
      totals.open--;
    }
  }

  const server = Bun.serve({
    hostname: "127.0.0.1",
    port: options.port ?? 0,
    idleTimeout: 0,
    tls: options.tls,
    async fetch(request) {
      const intercepted = await options.intercept?.(request);
      if (intercepted) return intercepted;
      if (options.apiKey && request.headers.get("authorization") !== `Bearer ${options.apiKey}`) {
        return failure(401, "Invalid API Key");
      }
      const path = new URL(request.url).pathname;
      if (path === "/v1/chat/completions") return chat(request);
      if (path === "/v1/models") {
        const owned_by = options.tools === false ? "llamacpp" : "script";
        const max_model_len = options.tellsWindow === false ? undefined : window;
        return Response.json({ object: "list", data: models.map((id) => ({ id, owned_by, max_model_len })) });
      }
      if (path === "/props" && options.tools === false) {
        return Response.json({ chat_template_caps: { supports_tools: false, supports_tool_calls: false } });
      }
      return failure(404, "Not Found");
    },
  });

  function assertUsedUp(): void {
    if (Array.isArray(script) && next < script.length)
      throw new Error(`Only ${next} of the script's ${script.length} replies were asked for.`);
  }

  const stop = () => void server.stop(true);
  return {
    url: `${server.url.origin}/v1`,
    port: Number(server.url.port),
    /** Every chat request's body, refused ones included, and its headers at the same index. */
    requests,
    headers,
    totals,
    /** Fails on a refused request, a request past the end, or an unused reply. */
    assertFinished(): void {
      if (faults.length > 0) throw new Error(faults.join("\n"));
      assertUsedUp();
    },
    stop,
    [Symbol.dispose](): void {
      stop();
      if (!options.mayLeaveReplies) assertUsedUp();
    },
  };
}

const tokens = (bytes: number) => Math.ceil(bytes / 4);

const failure = (status: number, error: string | object, headers?: Record<string, string>) =>
  Response.json(typeof error === "string" ? { error: { message: error } } : error, { status, headers });

const pause = (ms: number, signal: AbortSignal) =>
  new Promise<void>((resume) => {
    const timer = setTimeout(resume, ms);
    signal.addEventListener("abort", () => resume(clearTimeout(timer)), { once: true });
  });

function* chunksOf(reply: ScriptedReply, turn: number): Generator<object> {
  const chunk = (delta: object) => ({ choices: [{ index: 0, delta, finish_reason: null }] });
  const pieces = (text = "") => text.match(new RegExp(`.{1,${reply.chunkSize ?? 64}}`, "gsu")) ?? [];
  yield chunk({ role: "assistant", content: null });
  for (const piece of pieces(reply.reasoning)) yield chunk({ [reply.reasoningField ?? "reasoning_content"]: piece });
  for (const content of pieces(reply.text)) yield chunk({ content });
  for (const [index, { name, arguments: args, id }] of (reply.calls ?? []).entries()) {
    const opening = { index, id: id ?? `call_${turn}_${index}`, type: "function", function: { name, arguments: "" } };
    yield chunk({ tool_calls: [opening] });
    for (const piece of pieces(typeof args === "string" ? args : JSON.stringify(args))) {
      yield chunk({ tool_calls: [{ index, function: { arguments: piece } }] });
    }
  }
}

/** Remembers the last few prompts, and says how many bytes of a new one the best of them already holds. */
function prefixCache(): (prompt: Buffer) => number {
  let recent: Buffer[] = [];
  return (prompt) => {
    const best = Math.max(0, ...recent.map((earlier) => commonPrefix(earlier, prompt)));
    recent = [prompt, ...recent.slice(0, 7)];
    return best;
  };
}

function commonPrefix(a: Buffer, b: Buffer): number {
  let low = 0;
  let high = Math.min(a.length, b.length);
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if (a.compare(b, low, middle, low, middle) === 0) low = middle;
    else high = middle - 1;
  }
  return low;
}

function templateFault({ messages, tools, response_format, max_tokens = 1 }: ChatBody): string | undefined {
  if (tools && response_format) return "response_format comes with tools";
  if (tools?.length === 0) return "tools is empty";
  if (!(max_tokens > 0)) return "max_tokens is not positive";
  let unanswered: string[] = [];
  for (const [index, message] of messages.entries()) {
    const fault = messageFault(message, messages[index - 1]?.role, unanswered);
    if (fault) return `message ${index} ${fault}`;
    if (message.role === "assistant") unanswered = (message.tool_calls ?? []).map(({ id }) => id);
    if (message.role === "tool") unanswered = unanswered.filter((id) => id !== message.tool_call_id);
  }
  if (unanswered.length > 0) return `call ${unanswered[0]} has no result`;
  if (!["user", "tool"].includes(messages.at(-1)?.role ?? "")) return "it does not end on a user or tool message";
  return undefined;
}

function messageFault(message: Message, previous: string | undefined, unanswered: string[]): string | undefined {
  if (typeof message.content !== "string") return "has content that is not a string";
  if (message.role === "tool") return unanswered.includes(message.tool_call_id) ? undefined : "answers no open call";
  if (unanswered.length > 0) return `comes before the result of call ${unanswered[0]}`;
  const follows: Record<string, unknown[]> = {
    system: [undefined],
    user: [undefined, "system", "assistant"],
    assistant: ["user", "tool"],
  };
  if (!follows[message.role]?.includes(previous)) return `is ${message.role} after ${previous ?? "nothing"}`;
  const toolCalls = message.role === "assistant" ? (message.tool_calls ?? []) : [];
  if (new Set(toolCalls.map(({ id }) => id)).size < toolCalls.length) return "repeats a call's id";
  return toolCalls.every((made) => isJsonObject(made.function.arguments)) ? undefined : "has broken arguments";
}

function isJsonObject(text: string): boolean {
  try {
    return JSON.parse(text).constructor === Object;
  } catch {
    return false;
  }
}
