import type { ChatBody, Message, ToolSpec } from "../model/types.ts";

export type Layer = "fixed" | "project" | "task" | "step" | "turns";

/**
 * One piece of a request, as the journal stores it. A block that `joins` adds its text to the message before it,
 * after a blank line. Old journals are rebuilt by this rule, so it cannot change.
 */
export type Block = { layer: Layer; title: string; reason?: string } & (
  | { tools: ToolSpec[] }
  | { message: Message }
  | { joins: string }
);

export function bodyOf(blocks: Block[], params: Record<string, unknown>): ChatBody {
  const messages: Message[] = [];
  let tools: ToolSpec[] | undefined;
  for (const block of blocks) {
    const last = messages.at(-1);
    if ("tools" in block) tools = block.tools;
    else if ("message" in block) messages.push({ ...block.message });
    else if (last) last.content += `\n\n${block.joins}`;
  }
  return { ...params, ...(tools && { tools }), messages } as ChatBody;
}

/** A block as the model reads it, but for the chat template's markup. */
export function textOf(block: Block): string {
  if ("tools" in block) return block.tools.map((tool) => JSON.stringify(tool)).join("\n");
  if ("joins" in block) return block.joins;
  if (block.message.role !== "assistant") return block.message.content;
  const { reasoning, reasoning_content, content, tool_calls = [] } = block.message;
  const calls = tool_calls.map((call) => `${call.function.name} ${call.function.arguments}`);
  return [reasoning ?? reasoning_content, content, ...calls].filter(Boolean).join("\n");
}

/** About what a template adds around a message and its calls. */
const MARKUP_BYTES = 40;

export const bytesOf = (blocks: Block[]): number =>
  blocks.reduce((sum, block) => sum + Buffer.byteLength(textOf(block)) + ("message" in block ? MARKUP_BYTES : 2), 0);

export interface Section {
  layer: Layer;
  title: string;
  reason?: string;
  text: string;
}

/** One message made of the sections that have text. */
export const messageBlocks = (role: "system" | "user", sections: Section[]): Block[] =>
  sections
    .filter(({ text }) => text)
    .map(({ text, ...label }, index) => ({
      ...label,
      ...(index === 0 ? { message: { role, content: text } } : { joins: text }),
    }));
