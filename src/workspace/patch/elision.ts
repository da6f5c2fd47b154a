import { hunksOf } from "../diff.ts";
import { splitLines } from "../text.ts";

const COMMENT = /^(\/\/+|#+|--|;+|\{?\/\*+|\*|<!--)/;
const ELLIPSIS = /^(\.\.\.|…)|(\.\.\.|…)$/;
const STANDS_FOR_CODE =
  /\b(rest|remaining|remainder|existing|unchanged|same|omitted|previous|original|other|more|etc)\b/i;
const SAYS_SO = [
  /^(the )?(rest|remainder) of (the |your )?(\w+ )?(code|file|class|function|method|module|implementation|test)s?( (goes )?here)?$/i,
  /^(keep |all |the )*(rest|remainder|remaining|existing|other|previous|original|everything else)\b.*\b(unchanged|the same|as before|as is|omitted|goes here)$/i,
  /^(keep )?(existing|unchanged|previous|original) (code|implementation|methods|functions|imports)( here)?$/i,
  /^(unchanged|same as before)$|\b(omitted|truncated) for brevity$/i,
];

/** The new placeholder line, such as `// ... rest unchanged`, if code was dropped for it. */
export function elision(before: string, after: string): string | undefined {
  const known = new Set(splitLines(before).map((line) => line.trim()));
  for (const hunk of hunksOf(before, after, 2)) {
    const side = (mark: string) => hunk.lines.filter((line) => line[0] === mark).map((line) => line.slice(1).trim());
    const added = side("+");
    const dropped = side("-").filter(isCode).length;
    if (dropped === 0) continue;
    // Bare dots are also Python's empty body, so they count only where much is gone.
    const muchIsGone = dropped - added.filter(isCode).length >= 5;
    const found = added.find((line) => !known.has(line) && isPlaceholder(line, muchIsGone));
    if (found) return found;
  }
  return undefined;
}

function isCode(line: string): boolean {
  return line !== "" && !COMMENT.test(line);
}

function isPlaceholder(line: string, bareDotsCount: boolean): boolean {
  if (line.length > 160 || !(COMMENT.test(line) || /^(\[?(\.\.\.|…)( |$)|\[.* .*\]$)/.test(line))) return false;
  const body = line
    .replace(COMMENT, "")
    .replace(/\*\/\}?$|-->$|[[\]()]/g, "")
    .trim();
  const words = body.replace(/^[.… ]+|[.… ]+$/g, "");
  if (!ELLIPSIS.test(body)) return SAYS_SO.some((phrase) => phrase.test(words));
  return words === "" ? bareDotsCount : STANDS_FOR_CODE.test(words);
}
