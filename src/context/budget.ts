import type { Settings } from "../config/keys.ts";
import type { ModelFacts } from "../task/state.ts";

/** How a model's window is shared out. Prompts are measured in bytes, at the rate that the server last reported. */
export interface Budget {
  window: number;
  /** Tokens kept free for the reply. */
  reserve: number;
  tokensPerByte: number;
  /** The most that a prompt may take. */
  bytes: number;
}

/** Until a server has reported its own count, the estimate errs towards more tokens. */
const FIRST_GUESS = 1 / 3.4;
const LEAST_RATE = 1 / 4.5;
const MARGIN = 0.04;

/** A fifth of the window; in a small one a quarter, so that one edit still fits a reply. */
const defaultReserve = (window: number) => Math.floor(Math.min(8192, Math.max(window / 5, Math.min(2048, window / 4))));

export function budgetFor(served: number, facts: ModelFacts | undefined, settings: Settings): Budget {
  const window = Math.min(served, facts?.window ?? served, settings.context_budget ?? served);
  const reserve = Math.min(settings.output_reserve ?? defaultReserve(window), Math.floor(window / 2));
  const tokensPerByte = Math.min(1, Math.max(LEAST_RATE, facts?.tokensPerByte ?? FIRST_GUESS));
  return { window, reserve, tokensPerByte, bytes: Math.floor((window * (1 - MARGIN) - reserve) / tokensPerByte) };
}

/** `max_tokens` for a prompt: the reserve, and up to as much again while the window has room. */
export function replyAllowance({ window, reserve, tokensPerByte }: Budget, bytes: number, settings: Settings): number {
  const room = Math.floor(window * (1 - MARGIN) - bytes * tokensPerByte * 1.1);
  return settings.output_reserve ? reserve : Math.max(reserve, Math.min(room, 2 * reserve));
}

/** `text` in at most `maxBytes`, keeping its beginning and its end. */
export function clip(text: string, maxBytes: number): string {
  const bytes = Buffer.byteLength(text);
  if (bytes <= maxBytes) return text;
  const gap = "\n[…]\n";
  let kept = Math.floor((text.length * (maxBytes - 8)) / bytes);
  for (; kept > 1; kept = Math.floor(kept * 0.9)) {
    const head = Math.ceil(kept * 0.6);
    const clipped = (text.slice(0, head) + gap + text.slice(text.length - (kept - head))).toWellFormed();
    if (Buffer.byteLength(clipped) <= maxBytes) return clipped;
  }
  return "";
}

/** What each part of a prompt may take: a share of the window less the reserve, and perhaps at most so many bytes. */
const SHARES = {
  instructions: [0.2],
  skills: [0.08],
  projectMap: [0.03, 600],
  earlierTasks: [0.1],
  // These three are shares of what the rules and the instructions leave.
  lastAnswers: [0.3],
  lastChange: [0.15, 6000],
  ownCommands: [0.1, 3000],
  images: [0.3],
  planOutline: [0.08],
  stepGoal: [0.15],
  fixGoal: [0.2],
  stepResults: [0.15],
  lesson: [0.1],
  earlierWork: [0.05],
  baselineFailures: [0.12],
  narrowFailure: [0.1, 800],
  frames: [0.05],
  folderRules: [0.1],
  // A step is sure to need its own files, so they get more room than a guess does.
  ownCode: [0.36, 16_000],
  likelyCode: [0.25, 7000],
  oneResult: [0.3, 16_000],
  allResults: [0.55],
} satisfies Record<string, [share: number, most?: number]>;

/** These sizes follow the window alone: a rate that shifts between requests would break the prefix. */
export function shareOf({ window, reserve }: Budget, part: keyof typeof SHARES): number {
  const [share, most = Infinity] = SHARES[part];
  return Math.min(most, Math.floor((window - reserve) * 3.4 * share));
}
