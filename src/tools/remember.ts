import * as z from "zod/mini";
import { UserError } from "../base/user-error.ts";
import type { Frames, NewFrame } from "../memory/frames/frames.ts";
import { similarTo } from "../memory/frames/similar.ts";
import { hashOfFact } from "../task/notes.ts";
import { defineTool, refusalText } from "./tool.ts";

const optionalText = z.optional(z.string());

export const remember = defineTool({
  name: "remember",
  description: "Save a lasting fact about this project.",
  input: z.object({ fact: z.string(), path: optionalText, symbol: optionalText, replaces: optionalText }),
  effect: "none",
  async run({ fact, path, symbol, replaces }, { memory: { frames } }) {
    const frame = { text: fact, source: "model" as const, replaces: replaceable(frames, replaces) };
    // A place that cannot be an anchor is not worth another turn, so the fact moves outwards and names the place itself.
    const naming = (...place: (string | undefined)[]) => {
      const lead = place.filter((part = "") => /[\p{L}\p{N}]/u.test(part)).join(" ");
      return lead && fact.trim() ? `${lead}: ${fact}` : fact;
    };
    const instead = (other: Partial<NewFrame>) => (error: unknown) => {
      refusalText(error);
      return frames.add({ ...frame, ...other });
    };
    const id = await frames
      .add({ ...frame, path, symbol })
      .catch(instead({ path, text: naming(symbol) }))
      .catch(instead({ text: naming(path, symbol) }));
    const saved = frames.get(id);
    const similar = similarTo(saved, frames.facts()).filter(({ source }) => source !== "rule");
    const advice = similar.length > 0 ? " If it replaces a note below, call again with replaces: its id." : "";
    return {
      ok: true,
      text: `Remembered as ${id}${frame.replaces ? `, in place of ${frame.replaces}` : ""}.${advice}`,
      // The line that outlasts this result must not hold the text, which a person may yet change.
      brief: `remembered ${id}${frame.replaces ? ` in place of ${frame.replaces}` : ""}`,
      subject: fact.slice(0, 80),
      notes: [{ id, noted: hashOfFact(saved.text) }, ...similar.map(({ id }) => ({ id, isPassing: true }))],
    };
  },
});

/** The id of the frame that the model means to replace, if there is such a one. A standing rule is the person's to change. */
export function replaceable(frames: Frames, given = ""): string | undefined {
  const old = frames.now().kept.get(given.replace(/[[\]\s]/g, ""));
  if (old?.source !== "rule") return old?.id;
  throw new UserError(`Not saved: ${old.id} is a standing rule, which only the user can change.`);
}
