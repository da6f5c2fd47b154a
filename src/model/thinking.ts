/** Reasoning that arrives in the answer's text, from a server with no reasoning parser. */

export const THINK_TAGS = [
  { open: "<think>", close: "</think>" },
  { open: "<thinking>", close: "</thinking>" },
  { open: "<thought>", close: "</thought>" },
  { open: "<seed:think>", close: "</seed:think>" },
  { open: "[THINK]", close: "[/THINK]" },
  { open: "◁think▷", close: "◁/think▷" },
  { open: "<|START_THINKING|>", close: "<|END_THINKING|>" },
  { open: "<|channel>thought", close: "<channel|>" },
  { open: "<|channel|>analysis<|message|>", close: "<|end|>" },
];

/** What gpt-oss writes between its reasoning and its answer. */
export const ANSWER_OPENING = "<|start|>assistant<|channel|>final<|message|>";

/** `calls` are the places of the calls in `content`. A tag inside a call is part of an argument. */
export function splitThinking(
  content: string,
  calls: { start: number; end: number }[],
): { thinking: string; text: string } {
  const opened = THINK_TAGS.find(({ open }) => content.trimStart().startsWith(open));
  // Some templates write the opening tag themselves, so the reply holds only the closing one.
  const close = opened?.close ?? "</think>";
  const start = opened ? content.indexOf(opened.open) + opened.open.length : 0;
  const end = content
    .matchAll(new RegExp(RegExp.escape(close), "g"))
    .find(({ index }) => !calls.some((call) => call.start <= index && index < call.end))?.index;
  if (!opened && (end === undefined || isQuoted(content.slice(0, end)))) return { thinking: "", text: content };
  const answer = end === undefined ? "" : content.slice(end + close.length).trimStart();
  return { thinking: content.slice(start, end).trim(), text: answer.replace(ANSWER_OPENING, "") };
}

/** Whether a closing tag that follows this text is being talked about. */
const isQuoted = (before: string): boolean =>
  before.includes("<think>") || before.split("```").length % 2 === 0 || /(\w |[`"'])$/.test(before);
