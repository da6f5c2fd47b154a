import type { ContentPart, Message, SentBody, ToolSpec } from "../model/types.ts";

export type Layer = "fixed" | "project" | "task" | "step" | "turns";

/** An image as a data URL. `bytes` is how much text would fill as much of the window. */
export interface Picture {
  url: string;
  width: number;
  height: number;
  bytes: number;
}

/**
 * One piece of a request, as the journal stores it. A block that `joins` adds its text to the message before it,
 * after a blank line; an `image` makes that message a list of parts. Old journals are rebuilt by this rule, so it cannot change.
 */
export type Block = { layer: Layer; title: string; reason?: string } & (
  | { tools: ToolSpec[] }
  | { message: Message }
  | { joins: string }
  | { image: Picture }
);

export function bodyOf(blocks: Block[], params: Record<string, unknown>): SentBody {
  const messages: SentBody["messages"] = [];
  let tools: ToolSpec[] | undefined;
  for (const block of blocks) {
    const last = messages.at(-1);
    if ("tools" in block) tools = block.tools;
    else if ("message" in block) messages.push({ ...block.message });
    else if (last) last.content = extended(last.content, block);
  }
  return { ...params, ...(tools && { tools }), messages } as SentBody;
}

function extended(content: string | ContentPart[], block: { joins: string } | { image: Picture }) {
  if (typeof content === "string" && "joins" in block) return `${content}\n\n${block.joins}`;
  const parts: ContentPart[] = typeof content === "string" ? [{ type: "text", text: content }] : [...content];
  const last = parts.at(-1);
  if ("image" in block) parts.push({ type: "image_url", image_url: { url: block.image.url } });
  else if (last?.type === "text") last.text += `\n\n${block.joins}`;
  else parts.push({ type: "text", text: `\n\n${block.joins}` });
  return parts;
}

/** A block as the model reads it, but for the chat template's markup. */
export function textOf(block: Block): string {
  if ("tools" in block) return block.tools.map((tool) => JSON.stringify(tool)).join("\n");
  if ("joins" in block) return block.joins;
  if ("image" in block) return `[an image of ${block.image.width}×${block.image.height} pixels]`;
  if (block.message.role !== "assistant") return block.message.content;
  const { reasoning, reasoning_content, content, tool_calls = [] } = block.message;
  const calls = tool_calls.map((call) => `${call.function.name} ${call.function.arguments}`);
  return [reasoning ?? reasoning_content, content, ...calls].filter(Boolean).join("\n");
}

/** About what a template adds around a message and its calls. */
const MARKUP_BYTES = 40;

export const bytesOf = (blocks: Block[]): number =>
  blocks.reduce((sum, block) => sum + Buffer.byteLength(textOf(block)) + bytesBeside(block), 0);

const bytesBeside = (block: Block) => ("image" in block ? block.image.bytes : "message" in block ? MARKUP_BYTES : 2);

export interface Section {
  layer: Layer;
  title: string;
  reason?: string;
  text: string;
  /** Shown after the text. */
  image?: Picture;
}

/** One message made of the sections that have text. */
export const messageBlocks = (role: "system" | "user", sections: Section[]): Block[] =>
  sections
    .filter(({ text }) => text)
    .flatMap(({ text, image, ...label }, index): Block[] => [
      { ...label, ...(index === 0 ? { message: { role, content: text } } : { joins: text }) },
      ...(image ? [{ ...label, image }] : []),
    ]);

export const titled = (title: string, text: string): string => text && `# ${title}\n${text}`;
