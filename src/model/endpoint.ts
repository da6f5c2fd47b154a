import { EventEmitter, once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import type { ChatCompletionCreateParams } from "openai/resources/chat/completions";
import type { Settings } from "../config/keys.ts";
import { chat } from "./chat.ts";
import { EndpointError, FieldRefused, serverDown, Transient } from "./errors.ts";
import { send } from "./http.ts";
import { describeModel, isWrongUrl, listModels, type ModelList, unknownModel } from "./listing.ts";
import { fieldNamedIn, paramsFor, type ReplyOptions } from "./params.ts";
import { ParkedPrompt } from "./parked-prompt.ts";
import type { ChatOptions } from "./reply.ts";
import { serverNamed, UNKNOWN_SERVER } from "./servers.ts";
import type { ModelInfo, Reply, RequestObserver, RequestParams, SentBody } from "./types.ts";

const LISTING_TIMEOUT_MS = 10_000;
/** Issued by the llm-d router, to be echoed and never made up. */
const SESSION_TOKEN = "x-session-token";
const FIRST_WAIT_MS = 250;
const LONGEST_WAIT_MS = 5000;
/**
 * The waits grow to five seconds, so a busy server gets ten minutes to load a model, and an absent one about
 * thirteen seconds to restart. Each try at a broken one may repeat a whole prefill, so those are few.
 */
const MAX_RETRIES = { busy: 124, absent: 6, dropped: 3, broken: 3 };

/** The model server that the user chose. Make one and share it: the `concurrency` limit is kept here. */
export class Endpoint {
  private readonly described = new Map<string | undefined, ModelInfo>();
  private readonly sessionTokens = new Map<string, string>();
  private readonly parked = new ParkedPrompt();
  /** By model, the fields that the server has refused. */
  private readonly refused = new Map<string, Set<string>>();
  private listing?: ModelList;
  private inFlight = 0;
  private readonly requests = new EventEmitter().setMaxListeners(0);

  constructor(private readonly settings: Settings) {}

  /** The models on offer. A dead endpoint fails at once, and a loading one is waited for. */
  async list(observer: RequestObserver = {}): Promise<ModelList> {
    this.listing ??= await this.retrying(observer, () =>
      listModels(this.url, this.settings, LISTING_TIMEOUT_MS, observer.signal),
    );
    return this.listing;
  }

  /** With no name, describes the server's only model. */
  async describe(model: string | undefined, observer: RequestObserver = {}): Promise<ModelInfo> {
    const known = this.described.get(model);
    if (known) return known;
    const listing = await this.list(observer).catch((error) => {
      // Some gateways list nothing and still chat. If this is not one, the first request says so.
      if (model && isWrongUrl(error)) return { url: this.url, server: UNKNOWN_SERVER, models: [] };
      throw error;
    });
    const info = await this.retrying(observer, () => describeModel(listing, model, this.settings, observer.signal));
    this.described.set(model, info).set(info.name, info);
    return info;
  }

  params(info: ModelInfo, options: ReplyOptions): RequestParams {
    return paramsFor(info, options, this.settings, this.refused.get(info.name) ?? new Set());
  }

  /**
   * Sends `body` exactly as given. Once `signal` aborts, it closes the connection and throws the signal's reason.
   * After a `FieldRefused`, the caller asks again with fresh `params`. All requests that share a prefix have the same
   * `conversation`, so that a router can send them to the same cache.
   */
  async ask(body: SentBody, options: ChatOptions & { conversation: string }): Promise<Reply> {
    const post = this.post.bind(this, options.conversation);
    const { sendsWholeCalls } = serverNamed(this.described.get(body.model)?.server) ?? {};
    const attempt = (sent: SentBody, how: ChatOptions) =>
      chat({ url: this.url, settings: this.settings, post }, sent, { ...how, sendsWholeCalls });
    try {
      return await this.whenFree(options, async () => {
        const recalled = this.parksPrompts && (await this.parked.recallFor(body, options.signal, attempt));
        return { ...(await this.retrying(options, () => attempt(body, options))), ...(recalled && { recalled }) };
      });
    } catch (error) {
      if (!(error instanceof EndpointError)) throw error;
      if (error.kind === "model" && this.listing) throw unknownModel(this.listing, body.model);
      const field = error.kind === "request" && fieldNamedIn(error.message, body, this.settings);
      if (!field) throw error;
      this.refused.getOrInsert(body.model, new Set()).add(field);
      throw new FieldRefused(field);
    }
  }

  /** Lets `concurrency` requests run at once. The rest wait in order. */
  private async whenFree<T>({ signal, onProgress }: ChatOptions, request: () => Promise<T>): Promise<T> {
    const isFull = () => this.inFlight >= this.settings.concurrency;
    signal.throwIfAborted();
    if (isFull()) onProgress?.({ kind: "queued" });
    while (isFull()) await once(this.requests, "ended", { signal }).catch(() => signal.throwIfAborted());
    this.inFlight++;
    return request().finally(() => {
      this.inFlight--;
      this.requests.emit("ended");
    });
  }

  private get url(): string {
    const url = this.listing?.url ?? this.settings.base_url;
    if (url) return url;
    throw new EndpointError(
      "url",
      "No model server is set. Set base_url, as in LOA_BASE_URL=http://127.0.0.1:8080/v1.",
    );
  }

  /** With several requests at once, there is no telling which prompt the server set aside. */
  private get parksPrompts(): boolean {
    const [info] = this.described.values();
    return this.settings.concurrency === 1 && serverNamed(info?.server)?.parksPrompts === true;
  }

  /** Repeats `attempt` after a failure that may pass, announcing each wait. All waits fit in `model_timeout_seconds`. */
  private async retrying<T>(observer: RequestObserver, attempt: () => Promise<T>): Promise<T> {
    const failures = { busy: 0, absent: 0, dropped: 0, broken: 0 };
    let waitedMs = 0;
    for (let tries = 1; ; tries++) {
      try {
        return await attempt();
      } catch (error) {
        observer.signal?.throwIfAborted();
        if (!(error instanceof Transient)) throw error;
        const backoffMs = Math.min(FIRST_WAIT_MS * 2 ** failures[error.kind], LONGEST_WAIT_MS);
        const waitMs = Math.max(backoffMs, error.retryAfterMs);
        waitedMs += waitMs;
        if (++failures[error.kind] > MAX_RETRIES[error.kind] || waitedMs > this.settings.model_timeout_seconds * 1000) {
          if (error.kind === "absent") throw serverDown(this.url, error.message);
          const count = tries === 1 ? "" : ` ${tries} times`;
          const move = error.kind === "dropped" ? "and check http or https in base_url" : "then try again";
          throw new EndpointError(
            "down",
            `${this.url} failed${count} (${error.message}). See the server's log, ${move}.`,
          );
        }
        observer.onProgress?.({ kind: "retry", attempt: tries, waitMs, reason: error.message });
        await sleep(waitMs, undefined, { signal: observer.signal }).catch(() => observer.signal?.throwIfAborted());
      }
    }
  }

  private async post(conversation: string, body: SentBody, signal: AbortSignal): Promise<Response> {
    const headers: Record<string, string> = {};
    const token = this.sessionTokens.get(conversation);
    if (token) headers[SESSION_TOKEN] = token;
    if (this.settings.affinity_header) headers[this.settings.affinity_header] ??= encodeURIComponent(conversation);
    const { OpenAI } = await import("openai/client");
    let sending: Promise<Response> | undefined;
    const client = new OpenAI({
      baseURL: this.url,
      apiKey: "unused",
      maxRetries: 0,
      timeout: 2 ** 31 - 1,
      logLevel: "off",
      // The client's headers are left behind: it fills them from OPENAI_* variables, which are meant for another host.
      fetch: (url, init) => (sending = send(String(url), this.settings, { body: String(init?.body), headers, signal })),
    });
    const request = client.chat.completions.create(body as unknown as ChatCompletionCreateParams);
    // The client wraps what `send` throws, and it is that error which tells the cause.
    const response = await request.asResponse().catch((wrapped) => sending ?? Promise.reject(wrapped));
    const issued = response.headers.get(SESSION_TOKEN);
    if (issued) this.sessionTokens.set(conversation, issued);
    return response;
  }
}
