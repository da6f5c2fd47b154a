/** The text of `patch_file`'s `edits`. A header costs the model a few tokens, where a call of its own costs over twenty. */
import { UserError } from "../../config/user-error.ts";
import { splitLines } from "../../workspace/text.ts";

export interface Edit {
  path: string;
  /** Lines such as `12-14`, a symbol, or `end`. */
  place: string;
  /** Whether the lines go in after the place, instead of replacing it. */
  inserts: boolean;
  lines: string[];
}

const HEADER =
  /^@@ *(?:(?<path>.+?)[ :] *)??(?<after>after +)?(?<place>\d+ *[-–] *\d+|[^\s:/@+-](?:[^\s:/]|::)*?)(?: *@@)? *$/;
const FORM =
  'Start each edit with a line such as "@@ src/a.py 12-14" or "@@ src/a.py after 30", then give only the new lines';

/**
 * A header with no path goes on in the file before it, or at first in `path`.
 *
 *     parseEdits("@@ a.py 3-4\nx = 1\n@@ after end\nprint(x)")
 */
export function parseEdits(script: string, path?: string): Edit[] {
  const edits: Edit[] = [];
  for (const line of splitLines(script.trimStart())) {
    const last = edits.at(-1);
    if (last && !/^@@( |$)/.test(line)) {
      last.lines.push(line);
      continue;
    }
    const header = line.length < 1000 && !/^@@ -\d/.test(line) ? HEADER.exec(line)?.groups : undefined;
    const file = header?.path ?? last?.path ?? path;
    if (!header?.place || !file)
      throw new UserError(`Nothing changed: "${line.slice(0, 80)}" names no file and place. ${FORM}.`);
    edits.push({
      path: file,
      place: header.place,
      inserts: Boolean(header.after) || header.place === "end",
      lines: [],
    });
  }
  if (edits.length === 0) throw new UserError(`Nothing changed. ${FORM}.`);
  return edits;
}

export const headerOf = ({ path, place, inserts }: Edit): string => `@@ ${path} ${inserts ? "after " : ""}${place}`;
