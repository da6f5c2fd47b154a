/** Reads the edits that a model writes as text: SEARCH/REPLACE blocks, diffs, and code in fences. */
import { withoutMargin } from "../../edit/indent.ts";
import { joinLines, splitLines } from "../../files/text.ts";

/** `path` is set if the text names the file. */
export type WrittenEdit =
  | { kind: "replacement"; path?: string; old: string; new: string }
  | { kind: "code"; path?: string; language?: string; code: string }
  | { kind: "unclear" };

const FENCE = /^(\s*)(`{3,}|~{3,})\s*([\w+#-]*(?![\w./]))?[\s:]*(.*)$/;
const DIVIDER = /^\s*={5,9}\s*$/;
const DIFF_HEADER = /^(?:\+\+\+ (?:b\/)?|\*\*\* (?:Update|Add) File: )(.+?)(?:\t.*)?$/;
const LABEL = /^[\s#/*`'"-]*(?:(?:file|path|filename|title)\s*[:=]\s*)?[*`'"]*([^\s*`'":]+\.\w+)[\s*`'":/]*$/i;

/** The file that a line names, if the line says nothing else. */
const labelIn = (line = ""): string | undefined => (line.length < 300 ? LABEL.exec(line)?.[1] : undefined);

export function parseWrittenEdits(text: string): WrittenEdit[] {
  const lines = splitLines(text);
  const edits: WrittenEdit[] = [];
  let outside: string[] = [];
  for (let at = 0; at < lines.length; at++) {
    const [, margin = "", fence, language, title] = FENCE.exec(lines[at] ?? "") ?? [];
    const isInReplacement = outside.findLastIndex(isSearch) > outside.findLastIndex(isReplace);
    if (!fence || isInReplacement) {
      outside.push(lines[at] ?? "");
      continue;
    }
    const closing = lines.findIndex((line, index) => index > at && line.trim() === fence);
    // A block that never closes was cut off.
    if (closing < 0) return [...edits, ...parsePatch(joinLines(outside)), { kind: "unclear" }];
    const body = withoutMargin(lines.slice(at + 1, closing), margin);
    const path = labelIn(title) ?? labelIn(outside.findLast((line) => line.trim()));
    edits.push(...parsePatch(joinLines(outside)), ...parseBlock(body, language, path));
    [outside, at] = [[], closing];
  }
  return [...edits, ...parsePatch(joinLines(outside))];
}

function parseBlock(lines: string[], language: string | undefined, path: string | undefined): WrittenEdit[] {
  const patch = parsePatch(joinLines(lines), path, language === "diff");
  if (patch.length > 0) return patch;
  const inComment = /^\s*(#|\/\/|\/\*)/.test(lines[0] ?? "") ? labelIn(lines[0]) : undefined;
  const code = lines.slice(inComment ? 1 : 0);
  return [{ kind: "code", path: inComment ?? path, language, code: joinLines(code) }];
}

const isSearch = (line: string) => /^\s*[<-]{5,9} SEARCH\b/.test(line);
const isReplace = (line: string) => /^\s*[>+]{5,9} REPLACE\b/.test(line);

/** The edits of a text that is SEARCH/REPLACE blocks or a diff. None if it is neither. */
export function parsePatch(text: string, path?: string, isDiff = false): WrittenEdit[] {
  const lines = splitLines(text);
  if (lines.some(isSearch)) return parseReplacements(lines, path);
  const hasHunks = lines.some((line) => DIFF_HEADER.test(line) || /^@@ -\d+(,\d+)? \+\d/.test(line));
  return isDiff || hasHunks ? parseDiff(lines, path, isDiff) : [];
}

function parseReplacements(lines: string[], given: string | undefined): WrittenEdit[] {
  const edits: WrittenEdit[] = [];
  let path = given;
  for (let at = 0; at < lines.length; at++) {
    path = labelIn(lines[at]) ?? path;
    if (!isSearch(lines[at] ?? "")) continue;
    const end = lines.findIndex((line, index) => index > at && isReplace(line));
    const body = end < 0 ? [] : lines.slice(at + 1, end);
    const [divider, second] = body.keys().filter((index) => DIVIDER.test(body[index] ?? ""));
    if (divider === undefined || second !== undefined) return [...edits, { kind: "unclear" }];
    const [old, fresh] = [body.slice(0, divider), body.slice(divider + 1)];
    edits.push({ kind: "replacement", path, old: joinLines(old), new: joinLines(fresh) });
    at = end;
  }
  return edits;
}

/** A model's hunk numbers are seldom right, so a hunk is placed by its text alone. */
function parseDiff(lines: string[], given: string | undefined, startsInHunk: boolean): WrittenEdit[] {
  const hunks: { path?: string; lines: string[] }[] = [];
  let [path, isInHunk] = [given, startsInHunk];
  const open = () => hunks.push({ path, lines: [] });
  open();
  for (const [at, line] of lines.entries()) {
    const named = DIFF_HEADER.exec(line)?.[1];
    if (named === "/dev/null" || /^\*\*\* (Delete File|Move to):/.test(line)) return [{ kind: "unclear" }];
    if (named || line.startsWith("@@")) {
      [path, isInHunk] = [named ?? path, true];
      open();
    } else if (line.startsWith("--- ") && DIFF_HEADER.test(lines[at + 1] ?? "")) isInHunk = false;
    else if (isInHunk && /^([-+ ]|$)/.test(line)) hunks.at(-1)?.lines.push(line);
    // In a fence, a line that lacks its leading space is context. Outside one, it is prose.
    else if (isInHunk && startsInHunk && !/^(diff |index |\\ |\*\*\* )/.test(line))
      hunks.at(-1)?.lines.push(` ${line}`);
    else if (!line.startsWith("\\")) isInHunk = false;
  }
  return hunks
    .filter((hunk) => hunk.lines.some((line) => /^[-+]/.test(line)))
    .map(({ path, lines }) => {
      const used = lines.slice(0, lines.findLastIndex(Boolean) + 1);
      const side = (other: string) => joinLines(used.filter((line) => line[0] !== other).map((line) => line.slice(1)));
      return { kind: "replacement", path, old: side("+"), new: side("-") };
    });
}
