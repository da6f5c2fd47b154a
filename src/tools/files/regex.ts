/** Finds what a regular expression replaces in a file. */
import { messageOf, UserError } from "../../config/user-error.ts";
import { type Splice, withLf } from "../../workspace/patch/splice.ts";

/** The engine stopped before the end of a file, so nobody knows what it holds. */
export class GaveUp extends UserError {}

export function byRegex(pattern: string, replacement: string): (path: string, text: string) => Splice[] {
  let sticky: RegExp;
  try {
    sticky = new RegExp(pattern, "my");
  } catch (error) {
    throw new UserError(`${messageOf(error)}. Use JavaScript's syntax.`);
  }
  // An engine that gives up only says "no match". This one also matches at the end of any text, which tells.
  const expression = new RegExp(`(?:${pattern})|(?![^])`, "gm");
  const expand = (match: RegExpExecArray) =>
    replacement.replace(/\$([1-9])/g, (whole, group) =>
      Number(group) < match.length ? (match[Number(group)] ?? "") : whole,
    );
  return (path, original) => {
    // JavaScript sees an empty line between CR and LF, where ^ and $ would match.
    const text = /\\r|\r/.test(pattern) ? original : withLf(original);
    const offsetOf = text === original ? (offset: number) => offset : crlfCursor(original);
    const splices: Splice[] = [];
    let isComplete = false;
    for (const match of text.matchAll(expression)) {
      isComplete = match.index === text.length;
      sticky.lastIndex = match.index;
      if (isComplete && !sticky.test(text)) break;
      const [start, end] = [match.index, match.index + match[0].length];
      if ([start, end].some((at) => (text.codePointAt(at - 1) ?? 0) > 0xffff))
        throw new UserError("a match holds half of a character, such as an emoji. Match all of it.");
      splices.push({ start: offsetOf(start), end: offsetOf(end), text: expand(match) });
    }
    if (isComplete) return splices;
    throw new GaveUp(`Nothing changed: the pattern backtracks too much to search all of ${path}. Use a simpler one.`);
  };
}

/** Turns offsets into `withLf(text)`, asked in rising order, into offsets into `text`. */
function crlfCursor(text: string): (offset: number) => number {
  let passed = 0;
  let next = text.indexOf("\r\n");
  return (offset) => {
    for (; next >= 0 && next < offset + passed; next = text.indexOf("\r\n", next + 2)) passed += 1;
    return offset + passed;
  };
}
