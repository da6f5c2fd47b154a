/** The text of `patch_file`'s `edits`. A header costs the model a few tokens, where a call of its own costs over twenty. */
import { UserError } from "../../base/user-error.ts";
import { splitLines } from "../../files/text.ts";
import { insideFence, unescaped } from "../wrappers/unwrap.ts";

export interface Edit {
  /** The line that began it, as written. */
  header: string;
  path: string;
  /** Whether its own header named the file. */
  isNamed: boolean;
  /** Lines such as `12-14`, a symbol, or `end`. */
  place: string;
  /** Whether the lines go in after the place, instead of replacing it. */
  inserts: boolean;
  lines: string[];
}

/** An edit that is yet to be written as a script. */
export type PlainEdit = Omit<Edit, "header" | "isNamed">;

/** Without its space, `@@` may begin a line of Ruby, unless that ends as only a header does. */
const IS_HEADER = /^@@( |$)|^@@(\S+[ :])?(after )?(\d+(-\d+)?|end) *$/;
const HEADER =
  /^@@ *(?:(?<path>.+?)[ :] *)??(?<after>after +)?(?<place>\d+ *[-–] *\d+|[^\s:/@+-](?:[^\s:/]|::)*?)(?: *@@)? *$/;

const ESCAPED_HEADER = /^@@ [^\n\\]+\\n/;

export const looksLikeHeader = (line: string): boolean => line.length < 1000 && IS_HEADER.test(line);

/** The start of a call, as JSON, whose `edits` is no script, nor a diff or SEARCH/REPLACE blocks. */
export const MALFORMED_OPENING = /["']edits["']: ?["'](?!\[|.{0,80}(@@|---|\*\*\*|<<<<|diff --git))(\\.|[^"\\]){90}/;

const malformed = (cause: string) =>
  new UserError(
    `Nothing changed: ${cause}. Start each edit with a line such as "@@ src/a.py 12-14" or "@@ src/a.py after 30", then give only the new lines.`,
  );

const placeless = (line: string) =>
  malformed(`"${line.slice(0, 80)}" names no place. If it is a line of the file, use old and new`);

/**
 * A header with no path goes on in the file before it, or at first in `path`. One with only a path turns to that file.
 *
 *     parseEdits("@@ a.py 3-4\nx = 1\n@@ after end\nprint(x)", undefined, existsSync)
 */
export function parseEdits(script: string, path: string | undefined, isFile: (name: string) => boolean): Edit[] {
  const edits: Edit[] = [];
  let [file, open] = [path, undefined as Edit | undefined];
  /** A header with only a path, until an edit follows it. */
  let turn: string | undefined;
  const plain = insideFence(script) ?? (ESCAPED_HEADER.test(script) ? unescaped(script) : undefined) ?? script;
  for (const line of splitLines(plain)) {
    const isHeader = looksLikeHeader(line);
    if (!isHeader && (open || !line.trim())) open?.lines.push(line);
    else if (isHeader && isFile(line.slice(2).trim())) {
      if (turn) throw placeless(turn);
      [file, open, turn] = [line.slice(2).trim(), undefined, line];
    } else {
      const header = isHeader && !/^@@ -\d/.test(line) ? HEADER.exec(line)?.groups : undefined;
      file = header?.path ?? file;
      if (!header?.place || !file) throw malformed(`"${line.slice(0, 80)}" names no file and place`);
      if (turn && header.path !== undefined && header.path !== turn.slice(2).trim()) throw placeless(turn);
      turn = undefined;
      const inserts = Boolean(header.after) || header.place === "end";
      open = { header: line, path: file, isNamed: header.path !== undefined, place: header.place, inserts, lines: [] };
      edits.push(open);
    }
  }
  if (turn) throw placeless(turn);
  if (edits.length === 0) throw malformed("no edit was given");
  return edits;
}

export const headerOf = ({ path, place, inserts }: PlainEdit): string =>
  `@@ ${path} ${inserts ? "after " : ""}${place}`;
