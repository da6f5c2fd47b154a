import type { ChatOptions } from "./reply.ts";
import type { Reply, SentBody, Usage } from "./types.ts";

/** The server restores a prompt of which a quarter of the tokens are shared. Characters are counted here, with a margin. */
const RESTORED_FROM = 1 / 3;
/** Fewer characters than this are read about as quickly as a prompt is restored. */
const WORTH_RECALLING = 2000;

/**
 * llama-server parks a prompt in memory when an unrelated one comes, such as the evaluator's, and restores it only for
 * a prompt that shares a quarter of it. After a long step, the next would have the rules and the tools read again.
 * So the parked prompt is first sent once more, for one token, which restores it.
 */
export class ParkedPrompt {
  private last?: SentBody;
  private parked?: SentBody;
  /** The server has once failed to restore a prompt, so it may have no memory to park them in. */
  private isFutile = false;

  /** To be called before each request. Returns what it used, if it sent anything. A failure is left for that request to meet. */
  async recallFor(
    next: SentBody,
    signal: AbortSignal,
    send: (body: SentBody, options: ChatOptions) => Promise<Reply>,
  ): Promise<Usage | undefined> {
    const { last, parked } = this;
    this.last = next;
    if (!last || Bun.deepEquals(last.messages[0], next.messages[0])) return undefined;
    this.parked = last;
    if (this.isFutile || parked?.model !== next.model || last.model !== next.model || !needsRecall(parked, next))
      return undefined;

    // If it is gone, reading it all again would cost more than it saves.
    const gone = new AbortController();
    const reply = await send(
      { ...parked, max_tokens: 1 },
      {
        signal: AbortSignal.any([signal, gone.signal]),
        offered: [],
        onProgress: (progress) => progress.kind === "prefill" && progress.cached < progress.total / 2 && gone.abort(),
      },
    ).catch(() => undefined);
    signal.throwIfAborted();
    this.isFutile = (reply?.usage.cached ?? 0) <= (reply?.usage.prompt ?? 0) / 2;
    return reply?.usage ?? { prompt: null, cached: null, completion: null };
  }
}

function needsRecall(parked: SentBody, next: SentBody): boolean {
  const [old = "", fresh = ""] = [parked, next].map(({ tools, messages }) => JSON.stringify([tools, messages]));
  let shared = 0;
  while (shared < old.length && old[shared] === fresh[shared]) shared++;
  return shared >= WORTH_RECALLING && shared < old.length * RESTORED_FROM;
}
