/** The ways in which a query may be meant literally. Models often send a regex without saying so. */
import { orNothing, UserError } from "../../base/user-error.ts";
import { neededText } from "./needed-text.ts";
import { looksLikeCode } from "./query.ts";

export interface Pattern {
  matches(line: string): boolean;
  /** A quick look at a whole file, which may say yes wrongly but never no. */
  mayMatch(text: string): boolean;
  /** Tells the reader how the query was taken, where that is not as it was given. */
  note?: string;
}

const MAX_PATTERN_CHARS = 2000;
const WINDOW = 1000;
const REGEX_SIGNS = /\||\\[\w.([]|[.\])][*+]|^\^|\$$|\[[^\]]+-[^\]]+\]|^\(\?i\)/;
const KEYWORD =
  /^(async|class|const|def|enum|export|fn|from|func|function|impl|import|interface|let|new|pub|raise|return|struct|throw|type|var) /;

export const isIdentifier = (text: string): boolean => /^[\p{L}_$][\p{L}\p{N}_$]*$/u.test(text);

/** Whether a query reads as a description, so that related code is wanted even if the very words occur somewhere. */
export function isProse(query: string): boolean {
  const words = query.split(/\s+/);
  if (words.length < 2 || /^(["'`]).*\1$/.test(query) || /[=(){}[\];|\\<>]|\.[*+]|^\^|\$$/.test(query)) return false;
  return words.length > 4 || !(KEYWORD.test(query) || words.every(looksLikeCode));
}

function literal(text: string, flags: string): Pattern {
  const regex = new RegExp(RegExp.escape(text), flags);
  return { matches: (line) => regex.test(line), mayMatch: (whole) => regex.test(whole) };
}

/** A regex cannot be interrupted, and `\w+.*x` takes minutes on a minified file, so a long line is tried in overlapping pieces. */
function regular(source: string, flags: string): Pattern | undefined {
  const bare = source.replace(/^\(\?i\)/, "");
  const allFlags = `${/\\[pP]\{/.test(bare) ? "u" : ""}${bare === source ? flags : "i"}`;
  const regex = orNothing(() => new RegExp(bare, allFlags));
  if (!regex) return undefined;
  const matches = (line: string) => {
    for (let at = 0; ; at += WINDOW / 2) {
      if (regex.test(line.slice(at, at + WINDOW))) return true;
      if (at + WINDOW >= line.length) return false;
    }
  };
  const needed = new RegExp(neededText(bare), regex.flags);
  return { matches, mayMatch: (whole) => needed.test(whole) };
}

function readings(query: string, isRegex: boolean, flags: string): Pattern[] {
  if (isRegex) {
    const regex = regular(query, flags);
    const note = regex ? "Read as plain text." : "Not a valid regex, so read as plain text.";
    return [...(regex ? [regex] : []), { ...literal(query, flags), note }];
  }
  // The second guess is grep's way to write alternatives. A guess that matches the empty line would match all lines.
  const sources = new Set(REGEX_SIGNS.test(query) ? [query, query.replaceAll("\\|", "|")] : []);
  const guesses = [...sources].flatMap((source) => regular(source, flags) ?? []).filter((guess) => !guess.matches(""));
  const isAlternatives = /^[\w. -]+(\|[\w. -]*\w)+$/.test(query) && !query.includes(" | ");
  const unquoted = /^(["'`])(.+)\1$/.exec(query)?.[2];
  return isAlternatives ? guesses : [literal(unquoted ?? query, flags), ...guesses];
}

/** Likeliest first. The first that matches anything is the answer. */
export function patternsOf(query: string, isRegex: boolean): Pattern[] {
  if (query.length > MAX_PATTERN_CHARS || query.includes("\n")) {
    if (!isRegex) return [];
    throw new UserError(`A regex is matched line by line. Give one line of at most ${MAX_PATTERN_CHARS} characters.`);
  }
  const note = "Found only in another letter case.";
  return [...readings(query, isRegex, ""), ...readings(query, isRegex, "i").map((each) => ({ ...each, note }))];
}
