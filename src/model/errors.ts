/** The errors of a model server, and how each server's way of failing is turned into one of them. */
import { messageOf, UserError } from "../base/user-error.ts";
import { parseJson } from "../config/kinds.ts";
import { asCount, asText, at } from "./json.ts";

/** The endpoint cannot be used until a person mends something. */
export class EndpointError extends UserError {
  constructor(
    readonly kind: "url" | "certificate" | "key" | "model" | "down" | "timeout" | "request",
    message: string,
  ) {
    super(message);
  }
}

/** The request does not fit the window. Sending it again is pointless: the caller must make it smaller. */
export class Overflow extends Error {
  constructor(
    message: string,
    readonly window?: number,
    readonly promptTokens?: number,
  ) {
    super(message);
  }
}

/** The server refuses `tools` for this model, so they must be described in text. */
export class ToolsUnsupported extends Error {}

/** The server refuses an optional field by name. The endpoint leaves it out of the params from now on. */
export class FieldRefused extends Error {
  constructor(readonly field: string) {
    super(`The server refuses ${field}.`);
  }
}

/** The server could not parse the call that the model wrote. It does not leave this folder. */
export class UnparsedCall extends Error {}

/**
 * A failure that may pass. It does not leave this folder. The server turned the request away ("busy"),
 * took no connection ("absent"), closed it without a word ("dropped"), or failed while working on it ("broken").
 */
export class Transient extends Error {
  constructor(
    readonly kind: "busy" | "absent" | "dropped" | "broken",
    message: string,
    readonly retryAfterMs = 0,
  ) {
    super(message);
  }
}

/** Whether the server turned a request away because it is still loading a model. */
export const isLoading = (error: unknown): boolean => error instanceof Transient && /loading/i.test(error.message);

const OVERFLOW =
  /exceed_context_size|context_length_exceeded|ContextWindowExceeded|maximum (context|allowed|model) length|context (size|length|window)\b.{0,40}\b(exceeded|only)|(exceeds?|longer than|greater than|overflows?)\b.{0,50}\b(context|max_model_len)|n_keep|(prompt|input) (is )?too long|max_new_tokens` must be <=|'max_(completion_)?tokens' is too large|max_tokens must be at least 1, got -/i;
const WINDOW_SIZE =
  /(?:n_ctx\W{1,4}|max_model_len\W{1,4}|(?:context|allowed|model) (?:size|length|window)(?: is| of)?(?: only)? \(?|must be <= |tokens > )(\d[\d,]*)/i;
const PROMPT_SIZE = [
  /(?:n_prompt_tokens|n_keep)\W{1,4}(\d+)/,
  /(\d+) (?:input tokens|(?:tokens )?(?:in the messages|from the input)|`inputs` tokens)/,
  /(?:resulted in|too long:|(?:request|input|input length|prompt) \((?:length )?) ?(\d+)/i,
];
const NO_TOOLS =
  /does not support (tools|function)|enable-auto-tool-choice|tool-call-parser|tools param requires --jinja|(tools?|tool use|(tool|function) calling) (is|are) not supported|support tool use/i;
const UNPARSED_CALL =
  /Failed to parse (input|JSON|tool call)|does not match the expected \S+ format|(error|failed) parsing tool call|tool call parsing failed|XML syntax error|expected element type|invalid character '.{1,8}' (after|in|looking)|tool_use_failed/i;
const NO_IMAGES = /image input|image_url|support images|multimodal|mmproj|failed to (load|process) image/i;
const NO_MODEL =
  /model\b.{0,200}(not found|does not exist)|model_not_found|(invalid|unknown|no such) model|no models? loaded/i;

/** One line of what the server said, with nothing in it that a terminal would obey. */
function lineOf(body: unknown): string {
  const places = [at(body, "error", "message"), at(body, "message"), at(body, "error"), at(body, "detail"), body];
  const text = places.map(asText).find(Boolean) ?? JSON.stringify(body ?? "");
  return Bun.stripANSI(text.slice(0, 2000))
    .replace(/<\/?(!doctype|html|head|title|body|center|h1|hr|p)\b[^>]*>/gi, " ")
    .replace(/[\s\p{Cc}]+/gu, " ")
    .trim()
    .slice(0, 400);
}

function numberIn(text: string, ...patterns: RegExp[]): number | undefined {
  const digits = patterns.map((pattern) => pattern.exec(text)?.[1]).find(Boolean);
  return asCount(Number(digits?.replaceAll(",", "")));
}

/** For an error status, or with no `response` for an error event in a stream. */
export function serverFailure(url: string, content: string, response?: Response): Error {
  const status = response?.status ?? 500;
  const message = lineOf(parseJson(content) ?? content);
  const said = response ? `${status} ${message}`.trim() : message;
  const all = content.slice(0, 4000);

  if (status < 400) {
    const target = lineOf(response?.headers.get("location"));
    return new EndpointError("url", `${url} redirects to ${target}. If you trust that address, set base_url to it.`);
  }
  if (status === 401 || status === 403) {
    return new EndpointError(
      "key",
      `${url} refused the key (${said}). Set api_key, or LOA_API_KEY, to one that it accepts.`,
    );
  }
  // This comes first, since such an error quotes the model's text, which may say anything.
  if (UNPARSED_CALL.test(all) && (status >= 500 || all.includes("tool_use_failed"))) return new UnparsedCall(message);
  if (status !== 429 && OVERFLOW.test(all)) {
    return new Overflow(message, numberIn(all, WINDOW_SIZE), numberIn(all, ...PROMPT_SIZE));
  }
  if (NO_TOOLS.test(all)) return new ToolsUnsupported(message);
  if (NO_MODEL.test(all) && status !== 503) {
    return new EndpointError("model", `${url} does not have that model (${said}). Set model to one that it serves.`);
  }
  if (status === 404 || status === 405) return notAnApi(url, said);
  if ([429, 502, 503, 529].includes(status) && !all.includes("insufficient_quota")) {
    return new Transient("busy", said, Number(response?.headers.get("retry-after")) * 1000 || 0);
  }
  // llama.cpp refuses images with a 500, which no second try would mend.
  if ((status >= 500 && !NO_IMAGES.test(all)) || status === 408) return new Transient("broken", said);
  return new EndpointError("request", `${url} refused the request (${said}). Run \`loa doctor\` to test this model.`);
}

export const notAnApi = (url: string, evidence: string) =>
  new EndpointError(
    "url",
    `${url} is not an OpenAI-compatible API (${evidence}). Check base_url: its port, and its path, which mostly ends in /v1.`,
  );

/** For a request that got no answer at all. */
export function connectionFailure(url: string, error: unknown): Error {
  const code = asText(at(error, "code"));
  if (/CERT|UNABLE_TO_(VERIFY|GET_ISSUER)|SELF_SIGNED/.test(code) && !code.startsWith("UNKNOWN")) {
    const remedy = /ALTNAME/.test(code)
      ? "Use the host name that it was issued for in base_url."
      : /EXPIRED|NOT_YET/.test(code)
        ? "Renew it, or check this machine's clock."
        : "If a private authority issued it, set ca_file to that authority's PEM file.";
    return new EndpointError("certificate", `The certificate of ${url} cannot be verified (${code}). ${remedy}`);
  }
  if (/SSL|TLS|EPROTO|UNKNOWN_CERT|Malformed_HTTP/i.test(code)) {
    return new EndpointError(
      "url",
      `${url} does not speak that protocol (${code}). Check http or https, and the port, in base_url.`,
    );
  }
  if (/ENOTFOUND|EAI_|DNS/i.test(code)) {
    return new EndpointError("url", `The host of ${url} is unknown. Check the spelling of base_url, and your network.`);
  }
  if (/Refused|FailedToOpenSocket|UNREACH/i.test(code)) return new Transient("absent", "no connection");
  return new Transient("dropped", `the connection broke: ${code || messageOf(error)}`);
}

export const serverDown = (url: string, evidence: string) =>
  new EndpointError("down", `Nothing answers at ${url} (${evidence}). Start the model server, or correct base_url.`);
