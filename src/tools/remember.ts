import * as z from "zod/mini";
import { defineTool } from "./tool.ts";

export const remember = defineTool({
  name: "remember",
  description: "Save a lasting fact about this project for later tasks.",
  input: z.object({ fact: z.string(), path: z.optional(z.string()) }),
  effect: "none",
  async run({ fact, path }, { memory }) {
    const add = (text: string, anchor?: string) => memory.frames.add({ text, path: anchor, source: "model" });
    // A path that cannot be an anchor is not worth another turn.
    const { replaced } = await add(fact, path).catch(() => add(path && fact.trim() ? `${path}: ${fact}` : fact));
    const text = replaced.length > 0 ? `Remembered, in place of: ${replaced.join(" ")}` : "Remembered.";
    const subject = fact.slice(0, 80);
    return { ok: true, text, brief: `remember ${JSON.stringify(subject)}`, subject, fact };
  },
});
