/**
 * The built executable on a pseudo-terminal, with an emulator that shows what a person would see.
 *
 *   using chat = inTerminal(shop, model, ["chat"]);
 *   await chat.when("/help", "Hello\r");
 */
import { Terminal } from "@xterm/headless";
import { LOA, type makeProject, until } from "./project.ts";

/** Longer than Loa waits before it takes a lone key for an answer. A slow machine only makes the pause count less. */
export const HESITATION_MS = 500;

export function inTerminal(
  shop: ReturnType<typeof makeProject>,
  model: { url: string },
  args: string[],
  { env = {}, cols = 100, rows = 30 } = {},
) {
  const emulator = new Terminal({ cols, rows, scrollback: 10_000, allowProposedApi: true });
  const decoder = new TextDecoder();
  let [raw, read] = ["", 0];
  const child = Bun.spawn([LOA, ...args], {
    cwd: shop.root,
    env: shop.environment({ model, env: { TERM: "xterm", ...env } }),
    terminal: {
      cols,
      rows,
      data(_, bytes) {
        const text = decoder.decode(bytes, { stream: true });
        emulator.write(text, () => (raw += text));
      },
    },
  });

  /** The scrollback and the screen, row by row. */
  function screen(): string {
    const { active } = emulator.buffer;
    const lines = Array.from({ length: active.length }, (_, row) => active.getLine(row)?.translateToString().trimEnd());
    return lines.join("\n").trimEnd();
  }

  function type(keys: string): void {
    read = raw.length;
    child.terminal?.write(keys);
  }

  const isMidFrame = () => raw.lastIndexOf("\x1b[?2026h") > raw.lastIndexOf("\x1b[?2026l");
  const waitFor = (condition: () => unknown, what: string) =>
    until(() => !isMidFrame() && condition(), what).catch((error) => {
      throw new Error(`${error.message}\n${screen()}`);
    });

  return {
    exited: child.exited,
    raw: () => raw,
    screen,
    type,
    /** How often a text is in the scrollback and on the screen. */
    count: (text: string) => screen().split(text).length - 1,
    /** Waits for a text to be written after the last keys, and then types, if there are keys. */
    async when(text: string, keys?: string): Promise<void> {
      await waitFor(() => Bun.stripANSI(raw.slice(read)).includes(text), text);
      if (keys) type(keys);
    },
    /** The same, but it also waits until a chat has nothing more to do. */
    async after(text: string, keys?: string): Promise<void> {
      const isIdle = () => /· \/help ─.*\n›$/.test(screen());
      await waitFor(() => Bun.stripANSI(raw.slice(read)).includes(text) && isIdle(), text);
      if (keys) type(keys);
    },
    resize(cols: number, rows: number): void {
      read = raw.length;
      emulator.resize(cols, rows);
      child.terminal?.resize(cols, rows);
    },
    [Symbol.dispose]() {
      child.kill("SIGKILL");
    },
  };
}

/** The escape sequences in a terminal's output that set a colour or a style. */
export const stylesIn = (raw: string): string[] => raw.split("\x1b[").filter((code) => /^[\d;]+m/.test(code));
