import type { Settings } from "../config/keys.ts";
import { type ChatOptions, chat, type Post } from "./chat.ts";
import { describeModel, unknownModel } from "./describe.ts";
import { EndpointError, FieldRefused } from "./errors.ts";
import { send } from "./http.ts";
import { isWrongUrl, listModels, type ModelList } from "./listing.ts";
import { fieldNamedIn, paramsFor, type ReplyOptions } from "./params.ts";
import { ParkedPrompt } from "./parked-prompt.ts";
import { type Watch, withRetries } from "./retry.ts";
import { serverNamed, UNKNOWN_SERVER } from "./servers.ts";
import { Slots } from "./slots.ts";
import type { ModelInfo, Params, Reply, SentBody } from "./types.ts";

export interface AskOptions extends ChatOptions {
  /** The same for all requests that share a prefix, so that a router can send them to the same cache. */
  conversation: string;
}

const LISTING_TIMEOUT_MS = 10_000;
/** Issued by the llm-d router, to be echoed and never made up. */
const SESSION_TOKEN = "x-session-token";

/** The model server that the user chose. Make one and share it: the `concurrency` limit is kept here. */
export class Endpoint {
  private readonly slots: Slots;
  private readonly described = new Map<string | undefined, ModelInfo>();
  private readonly sessionTokens = new Map<string, string>();
  private readonly parked = new ParkedPrompt();
  /** By model, the fields that the server has refused. */
  private readonly refused = new Map<string, Set<string>>();
  private listing?: ModelList;

  constructor(private readonly settings: Settings) {
    this.slots = new Slots(settings.concurrency);
  }

  /** The models on offer. A dead endpoint fails at once, and a loading one is waited for. */
  async list(watch: Watch = {}): Promise<ModelList> {
    this.listing ??= await this.retrying(watch, () =>
      listModels(this.url, this.settings, LISTING_TIMEOUT_MS, watch.signal),
    );
    return this.listing;
  }

  /** With no name, describes the server's only model. */
  async describe(model: string | undefined, watch: Watch = {}): Promise<ModelInfo> {
    const known = this.described.get(model);
    if (known) return known;
    const listing = await this.list(watch).catch((error) => {
      // Some gateways list nothing and still chat. If this is not one, the first request says so.
      if (model && isWrongUrl(error)) return { url: this.url, server: UNKNOWN_SERVER, models: [] };
      throw error;
    });
    const info = await this.retrying(watch, () => describeModel(listing, model, this.settings, watch.signal));
    this.described.set(model, info).set(info.name, info);
    return info;
  }

  params(info: ModelInfo, options: ReplyOptions): Params {
    return paramsFor(info, options, this.settings, this.refused.get(info.name) ?? new Set());
  }

  /**
   * Sends `body` exactly as given. Once `signal` aborts, it closes the connection and throws the signal's reason.
   * After a `FieldRefused`, the caller asks again with fresh `params`.
   */
  async ask(body: SentBody, options: AskOptions): Promise<Reply> {
    const post = this.postFor(options.conversation);
    const { sendsWholeCalls } = serverNamed(this.described.get(body.model)?.server) ?? {};
    const attempt = (sent: SentBody, how: ChatOptions) =>
      chat(this.url, this.settings, post, sent, { ...how, sendsWholeCalls });
    try {
      return await this.slots.run(options, async () => {
        const recalled = this.parksPrompts && (await this.parked.recallFor(body, options.signal, attempt));
        return { ...(await this.retrying(options, () => attempt(body, options))), ...(recalled && { recalled }) };
      });
    } catch (error) {
      if (!(error instanceof EndpointError)) throw error;
      if (error.kind === "model" && this.listing) throw unknownModel(this.listing, body.model);
      const field = error.kind === "request" && fieldNamedIn(error.message, body, this.settings);
      if (!field) throw error;
      this.refused.getOrInsert(body.model, new Set()).add(field);
      throw new FieldRefused(field, error.message);
    }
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

  private retrying<T>(watch: Watch, attempt: () => Promise<T>): Promise<T> {
    return withRetries(this.url, this.settings.model_timeout_seconds * 1000, watch, attempt);
  }

  private postFor(conversation: string): Post {
    return async (url, body, signal) => {
      const headers: Record<string, string> = {};
      const token = this.sessionTokens.get(conversation);
      if (token) headers[SESSION_TOKEN] = token;
      if (this.settings.affinity_header) headers[this.settings.affinity_header] ??= encodeURIComponent(conversation);
      const response = await send(url, this.settings, { body, headers, signal });
      const issued = response.headers.get(SESSION_TOKEN);
      if (issued) this.sessionTokens.set(conversation, issued);
      return response;
    };
  }
}
