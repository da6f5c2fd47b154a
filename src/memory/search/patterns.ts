/** The ways in which a query may be meant literally. Models often send a regex without saying so. */
import { looksLikeCode } from "./query.ts";

export interface Pattern {
  regex: RegExp;
  /** Tells the reader how the query was taken, where that is not as it was given. */
  note?: string;
}

const MAX_PATTERN_CHARS = 2000;
const REGEX_SIGNS = /\||\\[\w.([]|[.\])][*+]|^\^|\$$|\[[^\]]+-[^\]]+\]|^\(\?i\)/;
const KEYWORD =
  /^(async|class|const|def|enum|export|fn|from|func|function|impl|import|interface|let|new|pub|raise|return|struct|throw|type|var) /;

export const isIdentifier = (text: string): boolean => /^[\p{L}_$][\p{L}\p{N}_$]*$/u.test(text);

/** Whether a query reads as a description, so that related code is wanted even if the very words occur somewhere. */
export function isProse(query: string): boolean {
  const words = query.split(/\s+/);
  if (words.length < 2 || /^(["'`]).*\1$/.test(query) || /[=(){}[\];|\\<>]/.test(query)) return false;
  return words.length > 4 || !(KEYWORD.test(query) || words.every(looksLikeCode));
}

function compile(source: string, flags: string): RegExp | undefined {
  const bare = source.replace(/^\(\?i\)/, "");
  try {
    return new RegExp(bare, `m${/\\[pP]\{/.test(bare) ? "u" : ""}${bare === source ? flags : "i"}`);
  } catch {
    return undefined;
  }
}

/** Likeliest first. The first that matches anything is the answer. */
export function patternsOf(query: string, isRegex: boolean): Pattern[] {
  if (query.length > MAX_PATTERN_CHARS || query.includes("\n")) return [];
  const unquoted = /^(["'`])(.+)\1$/.exec(query)?.[2];
  const readings = (flags: string): Pattern[] => {
    const literal = (text: string) => ({ regex: new RegExp(RegExp.escape(text), flags) });
    const regex = compile(query, flags);
    if (isRegex && regex) return [{ regex }, { ...literal(query), note: "Read as plain text." }];
    if (isRegex) return [{ ...literal(query), note: "Not a valid regex, so read as plain text." }];
    // The second guess is grep's way to write alternatives. A guess that matches the empty line would match all lines.
    const guesses = (REGEX_SIGNS.test(query) ? [regex, compile(query.replaceAll("\\|", "|"), flags)] : []).flatMap(
      (guess) => (guess && !guess.test("") ? [{ regex: guess }] : []),
    );
    const literals = (unquoted ? [unquoted] : [query]).map(literal);
    return /^[\w. -]+(\|[\w. -]*\w)+$/.test(query) && !query.includes(" | ") ? guesses : [...literals, ...guesses];
  };
  return [
    ...readings(""),
    ...readings("i").map(({ regex }) => ({ regex, note: "Found only in another letter case." })),
  ];
}
