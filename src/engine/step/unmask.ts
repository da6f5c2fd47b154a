/** Lets the model edit a line that has a secret in it, by typing the mark that it was shown. */
import { isRecord } from "../../config/kinds.ts";
import { projectPath, readProjectText } from "../../tools/files/open.ts";
import { isRefusal } from "../../tools/tool.ts";
import { MASK } from "../../workspace/mask.ts";
import { decode, splitLines } from "../../workspace/text.ts";
import type { Run } from "../run.ts";

export const UNCOPYABLE = `${MASK} stands for a secret, which you cannot copy. Leave its line where it is.`;

/** A secret of a file, and what the model was shown before it on its line. */
interface Hidden {
  lead: string;
  secret: string;
}

/**
 * An edit's arguments, with the file's own secret in place of each mark that follows the same text as it does there.
 * A mark that fits no secret, or two, stays, and the edit is then refused if it would erase one.
 */
export function unmasked<Input>(run: Run, input: Input): Input {
  if (!isRecord(input) || !JSON.stringify(input).includes(MASK)) return input;
  const headers = Array.from(String(input.edits).matchAll(/^@@ (\S*[./]\S*)/gm), ([, path]) => path);
  const [path, another] = new Set([input.path, ...headers].filter((path) => typeof path === "string"));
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

function hiddenIn({ project: { root }, mask }: Run, path: string): Hidden[] {
  const text = textOf(root, path);
  const lines = splitLines(text);
  return splitLines(mask(text)).flatMap((shown, index) => {
    if (!shown.includes(MASK)) return [];
    const parts = shown.split(MASK);
    const pattern = new RegExp(`^${parts.map((part) => RegExp.escape(part)).join("(.+?)")}$`, "s");
    const [, ...secrets] = pattern.exec(lines[index] ?? "") ?? [];
    return secrets.map((secret, at) => ({ lead: parts.slice(0, at + 1).join(MASK), secret }));
  });
}

function textOf(root: string, path: string): string {
  try {
    return decode(readProjectText(root, projectPath(root, path, "write")) ?? new Uint8Array());
  } catch (error) {
    if (isRefusal(error)) return ""; // The tool says what is wrong with the path.
    throw error;
  }
}
