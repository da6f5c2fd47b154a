/** Finds what a regular expression replaces in a file. */
import { messageOf, UserError } from "../../base/user-error.ts";
import { withLf } from "../../files/text.ts";
import type { Splice } from "../../files/types.ts";
import { languageOf } from "../../syntax/languages.ts";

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
  return (path, original) => {
    // JavaScript sees an empty line between CR and LF, where ^ and $ would match.
    const text = /\\r|\r/.test(pattern) ? original : withLf(original);
    const offsetOf = text === original ? (offset: number) => offset : crlfCursor(original);
    const hasDollarZero = languageOf(path) === "bash" || text.includes("$0");
    const splices: Splice[] = [];
    let isComplete = false;
    for (const match of text.matchAll(expression)) {
      isComplete = match.index === text.length;
      sticky.lastIndex = match.index;
      if (isComplete && !sticky.test(text)) break;
      const [start, end] = [match.index, match.index + match[0].length];
      if ([start, end].some((at) => (text.codePointAt(at - 1) ?? 0) > 0xffff))
        throw new UserError("a match holds half of a character, such as an emoji. Match all of it.");
      splices.push({ start: offsetOf(start), end: offsetOf(end), text: expand(replacement, match, hasDollarZero) });
    }
    if (isComplete) return splices;
    throw new GaveUp(`Nothing changed: the pattern backtracks too much to search all of ${path}. Use a simpler one.`);
  };
}

/** The ways in which regex tools name a group. */
const GROUP = /\$\{(\w+)\}|(?:\$|\\g)<(\w+)>|\$(\d\d?|&)|\\([1-9])/g;

/** What names no group of the pattern is text, and so is `$0` in a file whose own language has it. */
function expand(replacement: string, match: RegExpExecArray, hasDollarZero: boolean): string {
  const groupOf = (name: string): string | undefined => {
    if (name === "&") return match[0];
    if (match.groups && name in match.groups) return match.groups[name] ?? "";
    const isGroup = /^(0|[1-9]\d*)$/.test(name) && Number(name) < match.length && !(name === "0" && hasDollarZero);
    return isGroup ? (match[Number(name)] ?? "") : undefined;
  };
  return replacement.replace(GROUP, (whole, braced, angled, bare, slashed) => {
    // With fewer than ten groups, `$10` is the first and a zero.
    const first = /^\$[1-9]\d$/.test(whole) ? groupOf(whole.charAt(1))?.concat(whole.charAt(2)) : undefined;
    return groupOf(braced ?? angled ?? bare ?? slashed) ?? first ?? whole;
  });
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
