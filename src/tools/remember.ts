import * as z from "zod/mini";
import { defineTool } from "./tool.ts";

export const remember = defineTool({
  name: "remember",
  description: "Save a lasting fact about this project for later tasks.",
  input: z.object({ fact: z.string(), path: z.optional(z.string()) }),
  effect: "none",
  async run({ fact, path }, { memory }) {
    const { replaced } = await memory.frames.add({ text: fact, path, source: "model" });
    const text = replaced.length > 0 ? `Remembered, in place of: ${replaced.join(" ")}` : "Remembered.";
    return { ok: true, text, brief: `remember ${JSON.stringify(fact.slice(0, 80))}`, fact };
  },
});
