/** Reasoning that arrives in the answer's text, from a server with no reasoning parser. */

export const THINK_TAGS = [
  { open: "<think>", close: "</think>" },
  { open: "[THINK]", close: "[/THINK]" },
];

export function splitThinking(content: string): { thinking: string; text: string } {
  const trimmed = content.trimStart();
  const tags = THINK_TAGS.find(({ open }) => trimmed.startsWith(open));
  if (tags) {
    const [thinking = "", ...rest] = trimmed.slice(tags.open.length).split(tags.close);
    return { thinking: thinking.trim(), text: rest.join(tags.close).trimStart() };
  }
  // Some templates write the opening tag themselves, so the reply holds only the closing one.
  const close = content.search(/<\/think>\n/);
  const before = content.slice(0, Math.max(close, 0));
  const isQuoted = before.includes("<think>") || before.split("```").length % 2 === 0;
  if (close < 0 || isQuoted) return { thinking: "", text: content };
  return { thinking: before.trim(), text: content.slice(close + "</think>".length).trimStart() };
}
