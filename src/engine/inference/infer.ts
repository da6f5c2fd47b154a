/** One inference, on the record: the request as blocks, and the reply. */

import { UserError } from "../../base/user-error.ts";
import { type Block, bodyOf, bytesOf, textOf } from "../../context/blocks.ts";
import { budgetFor, replyAllowance } from "../../context/budget.ts";
import { sha256 } from "../../journal/journal.ts";
import type { Endpoint } from "../../model/endpoint.ts";
import { EndpointError, FieldRefused, Overflow, ToolsUnsupported } from "../../model/errors.ts";
import { type ReplyOptions, thinkingBound } from "../../model/params.ts";
import { serverNamed } from "../../model/servers.ts";
import type { Progress, Reply } from "../../model/types.ts";
import type { WasteLimits } from "../../model/waste.ts";
import type { RequestSent, Role, Understanding } from "../../task/events.ts";
import type { ModelFacts, StepState, Task } from "../../task/state.ts";
import { toolSpecsOf } from "../../tools/tools.ts";
import { Halt, type RunContext } from "../run-context.ts";
import { Images } from "../step/images.ts";
import { factsFromOverflow, type Model, tokensSeenIfCut } from "./model.ts";
import { SlipRecord } from "./slips.ts";

interface ModelRequest extends Partial<Omit<ReplyOptions, "thinkingTokens">> {
  step?: string;
  blocks: Block[];
  /** How many of the person's messages the blocks hold. */
  heard?: number;
  offersTools?: boolean;
  limits?: WasteLimits;
  /** Reads the reply before it is recorded. */
  understand?(reply: Reply): Promise<Understanding & { reply: Reply }>;
}

/** Well above the average, so that a server which bounds the thinking itself does so first. */
const CHARS_A_THOUGHT_TOKEN = 6;
const MAX_OVERFLOW_RETRIES = 8;

/** Owns what a run learns of its models, and its last requests. */
export class Inference {
  readonly images: Images;
  readonly #usageAtStart: Task["usage"];
  /** The same for all tasks of a session, so that a server which routes by it finds their cache. */
  readonly #conversation: string;
  /** By model. */
  readonly #slips = new Map<string, SlipRecord>();
  /** Each step's last request, which the next one extends. */
  readonly #lastRequests = new Map<string | undefined, { seq: number; blocks: string[] }>();
  /** The blocks of each model's latest request, as a server is likely to have them cached. */
  readonly #lastPrompts = new Map<string, string[]>();
  /** Requests in a row that the server could not take as they were. */
  #overflowRetries = 0;

  constructor(
    private readonly run: RunContext,
    private readonly endpoint: Endpoint,
  ) {
    this.images = new Images(run);
    this.#usageAtStart = { ...run.task.usage };
    const { session, startedAt } = run.task;
    this.#conversation = sha256(`${run.project.journal.at(session, 1)?.time ?? startedAt} ${session}`).slice(0, 32);
  }

  /** Once `model_escalating` has taken a `step` over, it also judges it and plans after it, unless those roles have a model. */
  async modelFor(role: Role, step?: StepState): Promise<Model> {
    const { settings, signal, frontEnd, task } = this.run;
    const onProgress = (progress: Progress) => frontEnd.onProgress?.(progress, undefined);
    const failed = step?.kind === "planning" ? task.steps.get(step.spec.needs[0] ?? "") : undefined;
    const isInherited = (step?.isEscalated || failed?.isEscalated) && !settings[`model_${role}`];
    const isEscalated = isInherited || (step?.isEscalated && role !== "evaluating");
    const key = isEscalated && settings.model_escalating ? "escalating" : role;
    const info = await this.endpoint.describe(settings[`model_${key}`] ?? settings.model, { signal, onProgress });
    const facts = task.models.get(info.name);
    return {
      info,
      role,
      budget: budgetFor(info.window, facts, settings),
      textTools: facts?.textTools ?? info.tools === "text",
      reasoning: settings[`reasoning_${key}`] ?? settings.reasoning,
      slips: this.#slips.getOrInsertComputed(info.name, () => new SlipRecord(settings, info.name)),
    };
  }

  modelOf(step: StepState): Promise<Model> {
    return this.modelFor(step.kind === "planning" ? "planning" : "executing", step);
  }

  /** Asks the model. Undefined if the request did not suit the server: the caller then builds it anew. */
  async ask(model: Model, asked: ModelRequest): Promise<Reply | undefined> {
    this.#refuseOverLimit();
    const { step, blocks, heard, format, temperature, reasoning = model.reasoning } = asked;
    const { info, role, budget } = model;
    const bytes = bytesOf(blocks);
    const allowance = replyAllowance(budget, bytes, this.run.settings);
    const thinkingTokens = thinkingBound(reasoning, allowance);
    // A model that was told not to think may be unable to stop, and then gets the usual bound.
    const mostThought = thinkingTokens || thinkingBound(undefined, allowance);
    const thinkingChars = CHARS_A_THOUGHT_TOKEN * mostThought;
    const roomToThink = hasOverthought(this.run, step) ? mostThought : thinkingTokens;
    const maxTokens = Math.min(allowance, (asked.maxTokens ?? Infinity) + roomToThink);
    const params = this.endpoint.params(info, { maxTokens, reasoning, thinkingTokens, format, temperature });
    const limits = { ...asked.limits, thinkingChars };
    // Text that may be a thought gets a thought's room, and a code block in it is not the answer.
    if (serverNamed(info.server)?.mayMixThought) {
      limits.proseChars &&= limits.proseChars + thinkingChars;
      limits.endsWithBlock = false;
    }
    const body = bodyOf(blocks, params);
    const sent = { step, role, params, bytes, heard, window: budget.window, body: sha256(JSON.stringify(body)) };
    const request = this.#recordRequest(blocks, sent);
    try {
      const reply = await this.endpoint.ask(body, {
        signal: this.run.moves.signal,
        offered: asked.offersTools ? toolSpecsOf(this.run.task) : [],
        limits,
        conversation: this.#conversation,
        onProgress: (progress) => {
          this.run.frontEnd.onProgress?.(progress, step);
          // No reply is in hand, so a pause has nothing to wait for.
          if (progress.kind === "retry" && this.run.task.halt === "pause") this.run.stop("Paused.", "paused");
        },
      });
      const seen = tokensSeenIfCut(reply, blocks);
      const understood = seen ? { discarded: true } : await asked.understand?.(reply);
      const estimatedCached = this.#estimateCached(model, blocks, reply);
      this.run.log.record({ type: "reply", step, role, request, reply, estimatedCached, ...understood });
      if (seen) {
        const text = `The server cut the prompt to ${seen} tokens without saying so. Loa now keeps within that; raise the server's window (OLLAMA_CONTEXT_LENGTH, or the context length in LM Studio).`;
        this.run.log.record({ type: "warned", text });
        return this.#learn(model, { window: Math.min(seen, Math.floor(budget.window * 0.9)) }, text);
      }
      this.#overflowRetries = 0;
      return reply;
    } catch (error) {
      if (error instanceof FieldRefused)
        return void this.run.warnOnce(`The server refuses ${error.field}, so Loa asks without it.`);
      if (error instanceof ToolsUnsupported) return this.#learn(model, { textTools: true }, error.message);
      if (error instanceof Overflow)
        return this.#learn(model, factsFromOverflow(error, budget, bytes, maxTokens), error.message);
      // Servers word their refusal of images in many ways. If the fault is another, the next request shows it.
      if (error instanceof EndpointError && error.kind === "request" && blocks.some((block) => "image" in block)) {
        return void this.images.refusedBy(info.name, error.message);
      }
      throw error;
    }
  }

  /** Lets go of the last request of a step that has ended. */
  forget(step: string): void {
    this.#lastRequests.delete(step);
  }

  #learn({ info }: Model, facts: ModelFacts, cause: string): undefined {
    this.run.log.record({ type: "model_learned", model: info.name, ...facts });
    if (++this.#overflowRetries < MAX_OVERFLOW_RETRIES) return undefined;
    throw new UserError(
      `The server refuses every request (${cause}). Set context_window to its real window, or run \`loa doctor\`.`,
    );
  }

  /** Where a server reports no cached tokens, it is taken to have kept the model's last prompt. */
  #estimateCached({ info }: Model, blocks: Block[], { usage }: Reply): number | undefined {
    if (usage.cached !== null || !usage.prompt) return undefined;
    const [last = [], texts] = [this.#lastPrompts.get(info.name), blocks.map(textOf)];
    this.#lastPrompts.set(info.name, texts);
    const firstNew = texts.findIndex((text, index) => text !== last[index]);
    return Math.floor((usage.prompt * bytesOf(firstNew < 0 ? blocks : blocks.slice(0, firstNew))) / bytesOf(blocks));
  }

  #refuseOverLimit(): void {
    const { task, settings } = this.run;
    const { max_calls, max_tokens } = settings;
    const spent = (usage: typeof task.usage) => usage.prompt_tokens - usage.cached_tokens + usage.completion_tokens;
    if (max_calls && task.usage.calls - this.#usageAtStart.calls >= max_calls) {
      throw new Halt("stopped", `Stopped at the limit of ${max_calls} model calls (max_calls).`);
    }
    if (max_tokens && spent(task.usage) - spent(this.#usageAtStart) >= max_tokens) {
      throw new Halt("stopped", `Stopped at the limit of ${max_tokens} tokens (max_tokens).`);
    }
  }

  /** Stores only the blocks that the step's last request lacked, so the journal grows with what is new. */
  #recordRequest(blocks: Block[], sent: Omit<RequestSent, "type" | "blocks">): number {
    const texts = blocks.map((block) => JSON.stringify(block));
    const last = this.#lastRequests.get(sent.step);
    const base = last?.blocks.every((text, index) => text === texts[index]) ? last : undefined;
    this.run.log.decide(() => {
      const added = texts.slice(base?.blocks.length).map((text) => this.run.project.journal.putBlock(text));
      return [{ type: "request", ...sent, extends: base?.seq, blocks: added }];
    });
    const seq = this.run.task.requests.at(-1)?.seq ?? 0;
    if (sent.role !== "evaluating") this.#lastRequests.set(sent.step, { seq, blocks: texts });
    return seq;
  }
}

/** Whether a reply of the step has been spent on thinking alone. */
const hasOverthought = ({ task }: RunContext, step = ""): boolean =>
  task.steps.get(step)?.attempts.some(({ turns }) => turns.some(({ end }) => end === "thinking")) ?? false;
