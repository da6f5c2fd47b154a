import * as z from "zod/mini";
import { oneLine } from "../memory/frames/frames.ts";
import { defineTool } from "./tool.ts";

export const finish = defineTool({
  name: "finish",
  description:
    "End your work and have it checked. summary: the answer, or one sentence; Loa lists the changes itself. tests: a test command to add. rule: quote a lasting rule, if the user gave one.",
  input: z.object({ summary: z.string(), tests: z.optional(z.string()), rule: z.optional(z.string()) }),
  effect: "none",
  run: ({ summary, tests, rule = "" }) => ({
    ok: true,
    text: "",
    brief: "asked to finish",
    finish: { summary, tests: tests?.trim() || undefined },
    rule: oneLine(rule) || undefined,
  }),
});
