/** One line on standard error that is drawn over and over. Without a terminal it prints nothing. */
import type { Memory } from "../../memory/memory.ts";
import { harmless, isTerminal, write } from "./output.ts";

export interface Bar {
  label: string;
  done: number;
  total: number;
}

const WIDTH = 24;
const CLEAR = "\r\x1b[K";

/** Draws what `read` returns until it is disposed of. Work that ends quickly shows no bar. */
export function progressBar(read: () => Bar | undefined): Disposable {
  let drawn = false;
  const timer = setInterval(() => {
    const bar = read();
    if (!bar?.total || !isTerminal(2)) return;
    const filled = "#".repeat(Math.floor((WIDTH * bar.done) / bar.total)).padEnd(WIDTH, "-");
    write(2, `${CLEAR}${harmless(bar.label)} [${filled}] ${bar.done}/${bar.total}`);
    drawn = true;
  }, 200);
  return {
    [Symbol.dispose]() {
      clearInterval(timer);
      if (drawn) write(2, CLEAR);
    },
  };
}

export const indexingBar = (memory: Memory): Disposable =>
  progressBar(() => {
    const { phase, done, total } = memory.progress();
    return { label: phase === "words" ? "Indexing files" : "Embedding", done, total };
  });
