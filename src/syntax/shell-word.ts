/** One word of a shell command, with its quoting taken off. */
export interface Word {
  /** What the program receives, if nothing expands. Variables and substitutions stay as written. */
  text: string;
  /** The same, with a backslash before each `* ? [ ] { } , ~ $` that quoting made ordinary. */
  pattern: string;
}

const PIECE = /'([^']*)'|\$'((?:[^'\\]|\\.)*)'|"((?:[^"\\]|\\.)*)"|\\(.)|([^'"\\$]+|.)/gs;

export const escapePattern = (text: string) => text.replace(/[*?[\]{},~$`\\]/g, "\\$&");
export const unescapePattern = (pattern: string) => pattern.replace(/\\(.)/gs, "$1");

export function readWord(source: string): Word {
  const pattern = source.replace(PIECE, (_, single, ansi, double, escaped, bare) => {
    if (double !== undefined) return readDoubleQuoted(double);
    return bare ?? (escaped === "\n" ? "" : escapePattern(single ?? ansi ?? escaped));
  });
  return { text: unescapePattern(pattern), pattern };
}

/** Variables still expand between double quotes, and a backslash escapes only a few characters there. */
function readDoubleQuoted(inside: string): string {
  return inside.replace(/\\([$`"\\\n])|(\$\{[^{}]*\}|\$(?=[\w(@*?])|`)|./gs, (all, escaped, expansion) => {
    return expansion ?? (escaped === "\n" ? "" : escapePattern(escaped ?? all));
  });
}
