/** Turns each server's way of failing into one of Loa's errors. */

import { messageOf } from "../base/user-error.ts";
import { parseJson } from "../config/kinds.ts";
import { EndpointError, Overflow, ToolsUnsupported, Transient, UnparsedCall } from "./errors.ts";
import { asCount, asText, at } from "./json.ts";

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
function wordsOf(body: unknown): string {
  const places = [at(body, "error", "message"), at(body, "message"), at(body, "error"), at(body, "detail"), body];
  const words = places.map(asText).find(Boolean) ?? JSON.stringify(body ?? "");
  return Bun.stripANSI(words.slice(0, 2000))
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
  const words = wordsOf(parseJson(content) ?? content);
  const said = response ? `${status} ${words}`.trim() : words;
  const all = content.slice(0, 4000);

  if (status < 400) {
    const target = wordsOf(response?.headers.get("location"));
    return new EndpointError("url", `${url} redirects to ${target}. If you trust that address, set base_url to it.`);
  }
  if (status === 401 || status === 403) {
    return new EndpointError(
      "key",
      `${url} refused the key (${said}). Set api_key, or LOA_API_KEY, to one that it accepts.`,
    );
  }
  // This comes first, since such an error quotes the model's text, which may say anything.
  if (UNPARSED_CALL.test(all) && (status >= 500 || all.includes("tool_use_failed"))) return new UnparsedCall(words);
  if (status !== 429 && OVERFLOW.test(all)) {
    return new Overflow(words, numberIn(all, WINDOW_SIZE), numberIn(all, ...PROMPT_SIZE));
  }
  if (NO_TOOLS.test(all)) return new ToolsUnsupported(words);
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
