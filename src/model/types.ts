interface ToolCall {
  id: string;
  type: "function";
  function: { name: string; arguments: string };
}

export type Message =
  | { role: "system" | "user"; content: string }
  | { role: "assistant"; content: string; tool_calls?: ToolCall[]; reasoning_content?: string; reasoning?: string }
  | { role: "tool"; tool_call_id: string; content: string };

export interface ToolSpec {
  type: "function";
  function: { name: string; description: string; parameters: Record<string, unknown> };
}

export interface RequestParams {
  model: string;
  max_tokens?: number;
  max_completion_tokens?: number;
  response_format?: unknown;
  [param: string]: unknown;
}

export interface ChatBody<Item = Message> extends RequestParams {
  messages: Item[];
  tools?: ToolSpec[];
}

export type ContentPart = { type: "text"; text: string } | { type: "image_url"; image_url: { url: string } };

/** A body that may show images. */
export type SentBody = ChatBody<Message | { role: "user"; content: ContentPart[] }>;

export interface Call {
  id: string;
  name: string;
  /** Always the text of a JSON object: as received, when that was valid. */
  arguments: string;
  /** A sentence for the model, when the call is broken or cut off. Then `arguments` is "{}" and it must not run. */
  fault?: string;
}

/** A count that the server did not report is null, which is not zero. */
export interface Usage {
  prompt: number | null;
  cached: number | null;
  completion: number | null;
}

export interface Reply {
  text: string;
  /** Servers read reasoning back only from the field that it arrived in. */
  reasoning?: { field: "reasoning" | "reasoning_content"; text: string };
  calls: Call[];
  /**
   * `cut`: it reached the output limit. `unparsed`: the server could not read its call. `thinking`: it thought past its
   * bound. Loa closes a reply that is `copying` its prompt, `talking` on without acting, writing a `malformed`
   * call, or in `repetition`.
   */
  end: "complete" | "cut" | "unparsed" | "thinking" | "copying" | "talking" | "malformed" | "repetition";
  usage: Usage;
  ms: number;
  firstTokenMs: number;
  /** The text as received, when calls were recovered from it or a repetition was cut. */
  raw?: string;
  /** Set if an earlier request was first sent again, for one token, to bring it back into the server's cache. */
  recalled?: Usage;
}

export interface ModelInfo {
  name: string;
  server: string;
  window: number;
  /** False when `window` is only a cautious guess. */
  windowKnown: boolean;
  /** "text" when the model's template has no tools, so that they must be described in the system message. */
  tools: "native" | "text";
  /** Whether it sees images, if the server tells. */
  sees?: boolean;
  /** Fields that belong in every request's body. */
  params: Record<string, unknown>;
}

export type Progress =
  | { kind: "queued" }
  | { kind: "sent" }
  | { kind: "prefill"; done: number; total: number; cached: number }
  | { kind: "text" | "reasoning"; text: string }
  /** `json` is the call's arguments so far, if the server sends them apart from the text. */
  | { kind: "call"; name: string; chars: number; json?: string }
  | { kind: "retry"; attempt: number; waitMs: number; reason: string };

/** How a caller follows a request, and stops it. */
export interface RequestObserver {
  signal?: AbortSignal;
  onProgress?(progress: Progress): void;
}
