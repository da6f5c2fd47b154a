/** The connection test: one finding for each thing that can be wrong, in the order that they depend on each other. */

import { asUserError, messageOf, type UserError } from "../base/user-error.ts";
import type { Settings } from "../config/keys.ts";
import type { Reasoning } from "../config/kinds.ts";
import { Endpoint } from "./endpoint.ts";
import { EndpointError, FieldRefused, Overflow, ToolsUnsupported } from "./errors.ts";
import { missingModel } from "./listing.ts";
import { serverNamed } from "./servers.ts";
import type { Message, ModelInfo, RequestObserver, ToolSpec } from "./types.ts";

export interface Finding {
  check: "url" | "certificate" | "key" | "model" | "window" | "tools";
  ok: boolean;
  detail: string;
}

/** Below this, Loa's rules, one file and a reply do not fit together. */
const LEAST_WINDOW = 4096;
const ROOMY_WINDOW = 16_384;

/** The next move for a window that is too small, in the server's own terms. */
const howToWiden = (server: string): string =>
  serverNamed(server)?.howToWiden ?? "Raise the context length at the server, and context_window if you set it.";

const NO_CALL =
  "Asked to read a file, the model made no usable call. Tasks that need more than a small edit need a model that is trained to use tools.";
const CALLS_AS_TEXT = "Calls arrive as text, which Loa reads. A tool-call parser at the server is surer.";

const PROBE_TOOL: ToolSpec = {
  type: "function",
  function: {
    name: "read_file",
    description: "Read a file.",
    parameters: { type: "object", properties: { path: { type: "string" } }, required: ["path"] },
  },
};

/** Stops at the first fault that leaves nothing more to test. The last check costs one short model call. */
export async function* diagnose(settings: Settings, observer: RequestObserver = {}): AsyncGenerator<Finding> {
  const endpoint = new Endpoint(settings);
  const wanted = settings.model_executing ?? settings.model;
  const https = settings.base_url?.startsWith("https:");
  const reached: Finding[] = [
    { check: "url", ok: true, detail: `${settings.base_url} answers.` },
    { check: "certificate", ok: true, detail: https ? "Verified." : "Not needed: the URL is plain http." },
    { check: "key", ok: true, detail: settings.api_key ? "Accepted." : "None is asked for." },
  ];
  try {
    const info = await endpoint.describe(wanted, observer);
    const listing = await endpoint.list(observer).catch(() => undefined);
    // A server may list its models to anyone and check the key and the name only in a chat, so that comes first.
    const tools = await tryTools(endpoint, info, observer, settings.reasoning_executing ?? settings.reasoning);
    yield* reached.splice(0);
    const missing = listing && missingModel(listing, info.server, settings);
    yield missing
      ? { check: "model", ok: false, detail: missing.message }
      : { check: "model", ok: true, detail: `${info.name}, on ${info.server}.` };
    yield windowFinding(info);
    yield tools;
  } catch (error) {
    const check = checkAtFault(asUserError(error));
    const passed = reached.findIndex((finding) => finding.check === check);
    yield* passed < 0 ? reached : reached.slice(0, passed);
    yield { check, ok: false, detail: messageOf(error) };
  }
}

function checkAtFault(error: UserError): Finding["check"] {
  const kind = error instanceof EndpointError ? error.kind : "certificate";
  if (kind === "down") return "url";
  return kind === "timeout" || kind === "request" ? "model" : kind;
}

function windowFinding({ window, windowKnown, server }: ModelInfo): Finding {
  const tokens = `${window.toLocaleString("en")} tokens`;
  const finding = (ok: boolean, detail: string): Finding => ({ check: "window", ok, detail });
  if (!windowKnown)
    return finding(true, `The server does not tell, so Loa assumes ${tokens}. Set context_window to the real size.`);
  if (window < LEAST_WINDOW) return finding(false, `${tokens} is too small to work in. ${howToWiden(server)}`);
  return finding(true, window < ROOMY_WINDOW ? `${tokens}, which is tight. ${howToWiden(server)}` : `${tokens}.`);
}

async function tryTools(
  endpoint: Endpoint,
  info: ModelInfo,
  observer: RequestObserver,
  reasoning?: Reasoning,
): Promise<Finding> {
  const finding = (ok: boolean, detail: string): Finding => ({ check: "tools", ok, detail });
  const native = info.tools === "native";
  const format = 'To read a file, reply: <tool_call>{"name":"read_file","arguments":{"path":"FILE"}}</tool_call>';
  const messages: Message[] = [
    { role: "system", content: native ? "Use the tools." : format },
    { role: "user", content: "Read the file notes.txt." },
  ];
  const maxTokens = Math.min(1024, Math.ceil(info.window / 4));
  const params = endpoint.params(info, { maxTokens, reasoning, thinkingTokens: Math.floor(maxTokens / 4) });
  const body = { ...params, messages, ...(native && { tools: [PROBE_TOOL] }) };
  try {
    const signal = observer.signal ?? new AbortController().signal;
    const reply = await endpoint.ask(body, { ...observer, signal, offered: [PROBE_TOOL], conversation: "doctor" });
    if (reply.end === "thinking") {
      if (reasoning !== "off") return await tryTools(endpoint, info, observer, "off");
      const cause = `The model thought for ${maxTokens} tokens without acting, and the server does not turn that off.`;
      return finding(false, `${cause} Turn it off at the server or with extra_body, or raise output_reserve.`);
    }
    const hasCalled = reply.calls.some((call) => call.name === PROBE_TOOL.function.name && !call.fault);
    if (!hasCalled) return finding(false, NO_CALL);
    if (!native)
      return finding(true, "The server offers this model no tools, so Loa describes them in text. That works.");
    return finding(true, reply.raw ? CALLS_AS_TEXT : "Native calls work.");
  } catch (error) {
    if (error instanceof FieldRefused) return tryTools(endpoint, info, observer, reasoning);
    if (error instanceof ToolsUnsupported && native)
      return tryTools(endpoint, { ...info, tools: "text" }, observer, reasoning);
    if (error instanceof Overflow)
      return finding(false, `Even a tiny request does not fit. ${howToWiden(info.server)}`);
    throw error;
  }
}
