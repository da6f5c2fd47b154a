/** Lets the model edit a line that has a secret in it, by typing the mark that it was shown in the secret's place. */
import { decode, splitLines } from "../../files/text.ts";
import { MASK } from "../../secrets/mask.ts";
import { projectPath, readProjectText } from "../../tools/files/open.ts";
import { editedPaths } from "../../tools/patch-file.ts";
import { unlessRefused } from "../../tools/tool.ts";
import type { Run } from "../run.ts";

/**
 * The file's own secret takes the place of each mark in the arguments that follows the same text as it does there.
 * A mark that fits no secret, or two, stays, and the edit is then refused if it would erase one.
 */
export function unmasked(run: Run, input: Record<string, unknown>): Record<string, unknown> {
  const [path, another] = unlessRefused(() => editedPaths(input, run.project.root)) ?? [];
  // A secret is never carried from one file to another.
  const hidden = path && !another ? hiddenIn(run, path) : [];
  const restored = (line: string) =>
    line.replaceAll(MASK, (mark, at: number) => {
      const lead = line.slice(0, at).trimStart();
      const [secret, other] = new Set(hidden.flatMap((one) => (lead && one.lead.endsWith(lead) ? one.secret : [])));
      return secret && !other ? secret : mark;
    });
  const entries = Object.entries(input).map(([name, value]) => [
    name,
    typeof value === "string" ? value.split("\n").map(restored).join("\n") : value,
  ]);
  return Object.fromEntries(entries);
}

/** Each secret of a file, with what the model was shown before it on its line. */
function hiddenIn({ project: { root }, mask }: Run, path: string): { lead: string; secret: string }[] {
  // If the path is refused, the tool says what is wrong with it.
  const text = decode(unlessRefused(() => readProjectText(root, projectPath(root, path, "write"))) ?? new Uint8Array());
  const lines = splitLines(text);
  return splitLines(mask(text)).flatMap((shown, index) => {
    if (!shown.includes(MASK)) return [];
    const parts = shown.split(MASK);
    const pattern = new RegExp(`^${parts.map((part) => RegExp.escape(part)).join("(.+?)")}$`, "s");
    const [, ...secrets] = pattern.exec(lines[index] ?? "") ?? [];
    return secrets.map((secret, at) => ({ lead: parts.slice(0, at + 1).join(MASK), secret }));
  });
}
