import type { Message } from "../model/types.ts";
import type { Turn } from "../task/state.ts";
import { type Block, messageBlocks } from "./blocks.ts";
import { callAsText, resultAsText, userSays } from "./prompts.ts";

const THOUGHT_CHARS = 600;

/**
 * A reply as it was received, then its results. Loa's notes and the person's new `words` ride on the last result:
 * strict templates refuse a user message there, and others drop all reasoning before one.
 */
export function turnBlocks(turn: Turn, words: string[], textTools: boolean): Block[] {
  const reply: Block = { layer: "turns", title: "Reply", message: replyMessage(turn, textTools) };
  const notes = [...turn.notes, ...words.map(userSays)];
  const results = turn.calls.map((call, index) => {
    const isLast = index === turn.calls.length - 1;
    const text = [call.result?.text, ...(isLast ? notes : [])].filter(Boolean).join("\n\n") || "(nothing)";
    return { layer: "turns" as const, title: call.result?.brief ?? call.name, text, id: call.id };
  });
  if (results.length === 0) {
    return [reply, ...messageBlocks("user", [{ layer: "turns", title: "Note", text: notes.join("\n\n") || "Go on." }])];
  }
  if (textTools) {
    return [
      reply,
      ...messageBlocks(
        "user",
        results.map(({ id, text, ...label }) => ({ ...label, text: resultAsText(text) })),
      ),
    ];
  }
  return [
    reply,
    ...results.map(
      ({ id, text, ...label }): Block => ({ ...label, message: { role: "tool", tool_call_id: id, content: text } }),
    ),
  ];
}

function replyMessage({ text, reasoning, calls, end }: Turn, textTools: boolean): Message {
  // Of a thought that was cut, the end is the nearest to a conclusion. A copy or a broken call would invite another.
  if (end === "thinking")
    return { role: "assistant", content: `…${reasoning?.text.slice(-THOUGHT_CHARS).toWellFormed()}` };
  if (end === "copying" || end === "malformed") return { role: "assistant", content: "(nothing)" };
  const thought = reasoning && { [reasoning.field]: reasoning.text };
  if (textTools || calls.length === 0) {
    const content = [text, ...calls.map((call) => callAsText(call.name, call.arguments))].filter(Boolean).join("\n");
    return { role: "assistant", content: content || "(nothing)", ...thought };
  }
  const tool_calls = calls.map(({ id, name, arguments: args }) => ({
    id,
    type: "function" as const,
    function: { name, arguments: args },
  }));
  return { role: "assistant", content: text, ...thought, tool_calls };
}
