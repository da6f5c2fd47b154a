import * as z from "zod/mini";
import { briefly, defineTool } from "./tool.ts";

export const askUser = defineTool({
  name: "ask_user",
  description: "Ask what only the user can decide.",
  input: z.object({ question: z.string() }),
  effect: "none",
  run: async ({ question }, { askPerson }) => ({
    ok: true,
    text: await askPerson(question),
    ...briefly("asked:", question.slice(0, 100)),
  }),
});
