/** Frames as YAML, for a team to review and commit. It has no ids or times, so its diffs show only what was learned. */
import { parse, stringify } from "yaml";
import * as z from "zod/mini";
import { messageOf, UserError } from "../../base/user-error.ts";
import { SOURCES } from "./facts.ts";
import type { Frames } from "./frames.ts";

const optionalText = z.optional(z.string());
const FILE = z.object({
  frames: z.array(
    z.strictObject({
      text: z.string(),
      path: optionalText,
      symbol: optionalText,
      source: z._default(z.enum(SOURCES), "person"),
      hash: optionalText,
    }),
  ),
});

/** Oldest first, so that a new frame is a new last entry. */
export async function exportFrames(frames: Frames, redact: (text: string) => string): Promise<string> {
  const rows = (await frames.list())
    .reverse()
    .map(({ text, path, symbol, source, hash }) => ({ text: redact(text), path, symbol, source, hash }));
  return stringify({ frames: rows }, { lineWidth: 0 });
}

/** Adds what it can, and says why it could not add the others. Importing twice adds nothing more. */
export async function importFrames(frames: Frames, yaml: string) {
  const rows = rowsOf(yaml);
  const skipped: string[] = [];
  await frames.withIndex(async (index) => {
    for (const [i, row] of rows.entries()) {
      await frames.add(row, index).catch((error) => {
        if (!(error instanceof UserError)) throw error;
        skipped.push(`Frame ${i + 1} was skipped: ${error.message}`);
      });
    }
  });
  return { imported: rows.length - skipped.length, skipped };
}

function rowsOf(yaml: string): z.output<typeof FILE>["frames"] {
  let problem: string;
  try {
    // Every value is text, even a hash that looks like a number.
    const { data, error } = FILE.safeParse(parse(yaml, { schema: "failsafe", logLevel: "error" }));
    if (data) return data.frames;
    const [, row, key] = error.issues[0]?.path ?? [];
    problem =
      row === undefined
        ? "it has no list called frames"
        : `frame ${Number(row) + 1} has ${key ? `a missing or wrong ${String(key)}` : "an unknown key, or is not a mapping"}`;
    if (key === "source") problem += " (it is person, model, narration or rule, or is left out)";
  } catch (error) {
    problem = messageOf(error).replace(/:?\n.*/s, "");
  }
  throw new UserError(`Nothing was imported: ${problem}. \`loa memory export\` shows the form.`);
}
