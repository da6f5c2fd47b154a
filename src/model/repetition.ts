/** Notices a model that has begun to say the same thing without end. */

const CHECK_EVERY = 200;
const PROBE = 48;
const LONGEST_PERIOD = 2000;
const LEAST_REPEATS = 5;
/** No one writes the same sentence for long, but an array of zeros or a blank table may fairly run on. */
const LEAST_PROSE = 1500;
const LEAST_DATA = 12_000;
const LOOKBACK = LEAST_DATA + LONGEST_PERIOD;

/** Text that grows as it streams in. */
export class GrowingText {
  text = "";
  private tail = "";
  private unchecked = 0;

  /** A call's arguments are never `prose`: a file may say one thing many times. */
  constructor(private readonly prose: boolean) {}

  /** Returns true once the text is going round in circles. */
  add(piece: string): boolean {
    this.text += piece;
    this.tail += piece;
    this.unchecked += piece.length;
    if (this.unchecked < CHECK_EVERY) return false;
    this.unchecked = 0;
    this.tail = this.tail.slice(-LOOKBACK);
    const loop = loopAtEnd(this.tail);
    if (!loop) return false;
    return loop.length >= LEAST_DATA || (this.prose && isProse(this.tail.slice(-loop.period)) && !inFence(this.text));
  }
}

/** Keeps a looping text up to the end of its first round. */
export function withoutLoop(text: string): string {
  const loop = loopAtEnd(text);
  return loop ? text.slice(0, text.length - loop.length + loop.period).toWellFormed() : text;
}

function loopAtEnd(text: string): { period: number; length: number } | undefined {
  if (text.length < LEAST_PROSE) return undefined;
  const probe = text.slice(-PROBE);
  const last = text.length - PROBE;
  let earlier = last;
  // The ending may also recur within one round, so several distances are tried.
  for (let tries = 0; tries < 16 && earlier > 0; tries++) {
    earlier = text.lastIndexOf(probe, earlier - 1);
    const period = last - earlier;
    if (earlier < 0 || period > LONGEST_PERIOD) return undefined;
    let start = earlier;
    while (start > 0 && text[start - 1] === text[start - 1 + period]) start--;
    const length = text.length - start;
    if (length >= Math.max(LEAST_PROSE, period * LEAST_REPEATS)) return { period, length };
  }
  return undefined;
}

const share = (text: string, pattern: RegExp) => (text.match(pattern)?.length ?? 0) / text.length;
const isProse = (round: string) => share(round, /\p{L}/gu) > 0.5 && share(round, /[|{}[\];=<>]/g) < 0.02;
const inFence = (text: string) => (text.match(/^ *```/gm)?.length ?? 0) % 2 === 1;
