import * as z from "zod/mini";
import { defineTool } from "./tool.ts";

const text = z.optional(z.string());
const list = z.optional(z.array(z.string()));

export const updatePlan = defineTool({
  name: "update_plan",
  description:
    'Split a task too big for one context into steps, or change steps by id (default: 1, 2, …). They run in order, each afresh with the whole task, the files that its goal names, and earlier results. So [{"goal":"src/a.py src/b.py:1-90"},{"goal":"README.md: usage"}] is enough. check: a command that passes once it is done. for_each: globs; use {file}. replaces: ids to split or merge. skip: why your for_each file stays as is.',
  input: z.object({
    criteria: z.optional(z.array(z.object({ text: z.string(), check: text }))),
    steps: z.optional(
      z.array(
        z.object({
          id: text,
          goal: text,
          hypothesis: text,
          needs: list,
          scope: list,
          check: text,
          for_each: list,
          replaces: list,
        }),
      ),
    ),
    remove: list,
    skip: text,
  }),
  effect: "none",
  async run(edit, { changePlan }) {
    const text = await changePlan(edit);
    return { ok: true, text, brief: edit.skip && !edit.steps?.length ? "skipped the file" : "changed the plan" };
  },
});
