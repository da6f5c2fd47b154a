/** One line on standard error that is drawn over and over. Without a terminal it prints nothing. */
import type { Memory } from "../../memory/memory.ts";
import { harmless, isTerminal, write } from "./output.ts";

interface BarState {
  label: string;
  done: number;
  total: number;
}

const WIDTH = 24;
const CLEAR = "\r\x1b[K";

/** Draws what `read` returns until `work` has ended. Work that ends quickly shows no bar. */
export function withBar<T>(work: Promise<T>, read: () => BarState | undefined): Promise<T> {
  let drawn = false;
  const timer = setInterval(() => {
    const bar = read();
    if (!bar?.total || !isTerminal(2)) return;
    const filled = "#".repeat(Math.floor((WIDTH * bar.done) / bar.total)).padEnd(WIDTH, "-");
    write(2, `${CLEAR}${harmless(bar.label)} [${filled}] ${bar.done}/${bar.total}`);
    drawn = true;
  }, 200);
  return work.finally(() => {
    clearInterval(timer);
    if (drawn) write(2, CLEAR);
  });
}

export const withIndexingBar = <T>(memory: Memory, work: Promise<T>): Promise<T> =>
  withBar(work, () => {
    const { phase, done, total } = memory.progress();
    return { label: phase === "words" ? "Indexing files" : "Embedding", done, total };
  });
