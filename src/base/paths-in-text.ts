/** Finds what may be paths in a request, a step's goal or a stack trace. */

export interface PathMention {
  /** With forward slashes, and without a leading `@`, `./`, `../` or `/`. It need not exist. */
  path: string;
  /** The path and its `line`, as the text spells them. */
  written: string;
  /** The line that a trace or a compiler points at: `a.py:12`, `a.cs(12` or `"a.py", line 12`. */
  line?: number;
  /** The lines asked for: `a.js:1-20,40-60`, "a.py lines 3 to 9" or "line 3 of a.py". One line alone has no `end`. */
  ranges: { start: number; end?: number }[];
}

/** `[id]` and `(shop)` are parts of a path in a web framework's routes, but not in `items[0].name` or `f(x)/2`. */
const ROUTE_PART = String.raw`(?<![\p{L}\p{N}_)\]])(?:\[\[?(?:\.\.\.)?[\w-]+\]\]?(?=[/\\]|[.-][\p{L}[])|\([\w-]+\)(?=[/\\]))`;
const WORD = new RegExp(String.raw`(?:[\p{L}\p{N}_@.\\/-]|${ROUTE_PART}){1,300}`, "gu");
const QUOTED = /(?<=["'`])[^"'`\n:#]{1,300}(?=["'`:#])/y;
const LINE = /(?:", line |:|#L|\()(\d{1,7})/y;
const SPANS = String.raw`(\d{1,7}(?:(?: ?[-–] ?| to | through |\.\.)L?\d{1,7}(?:,\d+-\d+)*)?)`;
const SPANS_AFTER = new RegExp(
  String.raw`(?:\x60|["'](?!,))?(?::L?|#L|,? \(?(?:at |on |around )?lines? )${SPANS}`,
  "iy",
);
const SPANS_BEFORE = new RegExp(String.raw`(?<=\blines? ${SPANS} (?:of|in) ["'\x60]?)`, "iy");
/** A dot, a slash, or a name such as `README` or `Makefile`. */
const LOOKS_LIKE_PATH = /[./]|^[A-Z]{4}|file$/;

/**
 * In the order of the text. Quoted words count as one path only if the project has such a file among `known`, since
 * `my notes.md` and `python app.py` look alike. A known path, in quotes or after an `@`, may hold any character.
 */
export function pathsIn(text: string, known: string[] = []): PathMention[] {
  const spaced = known.filter((path) => path.includes(" "));
  const isKnown = (path: string) => spaced.some((own) => `/${own}`.endsWith(`/${path}`) || path.endsWith(`/${own}`));
  const exact = new Set(known);
  const matchAt = (regex: RegExp, lastIndex: number) => Object.assign(regex, { lastIndex }).exec(text);
  const mentions: PathMention[] = [];
  for (let match = matchAt(WORD, 0); match; ) {
    const quoted = matchAt(QUOTED, match.index)?.[0] ?? "";
    const isQuotedPath = exact.has(normalized(quoted)) || (quoted.includes(" ") && isKnown(normalized(quoted)));
    const sure = isQuotedPath ? quoted : afterAtSign(text, match.index, exact);
    const word = sure ?? match[0];
    const [path, end] = [normalized(word), match.index + word.length];
    const [suffix = "", line] = matchAt(LINE, end) ?? [];
    if (sure?.startsWith("@") || LOOKS_LIKE_PATH.test(path)) {
      const spans = (matchAt(SPANS_AFTER, end) ?? matchAt(SPANS_BEFORE, match.index))?.[1]?.split(",") ?? [];
      mentions.push({
        path,
        written: word + suffix,
        line: line ? Number(line) : undefined,
        ranges: spans.map(rangeOf),
      });
    }
    match = matchAt(WORD, end + suffix.length);
  }
  return mentions;
}

/** The `@` at `start`, with the longest known path that follows it. */
function afterAtSign(text: string, start: number, known: Set<string>): string | undefined {
  const rest = text[start] === "@" ? text.slice(start + 1, start + 300) : "";
  const ends = [...rest.matchAll(/(?=[,:;!?)#`]|\.?(?:\s|$))/g)].slice(0, 12).map(({ index }) => index);
  const end = ends.findLast((each) => known.has(rest.slice(0, each)));
  return end === undefined ? undefined : `@${rest.slice(0, end)}`;
}

const normalized = (word: string) => word.replaceAll("\\", "/").replace(/\.+$|^@?(\.{0,2}\/)*/g, "");

function rangeOf(span: string): PathMention["ranges"][number] {
  const [start = 1, end] = span.match(/\d+/g)?.map(Number) ?? [];
  return { start, end: end !== undefined && end >= start ? end : undefined };
}

/** The one of `paths` that is `word`, or else the only one that ends so. */
export function pathMeant(word: string, paths: string[]): string | undefined {
  const fits = paths.filter((path) => path === word || path.endsWith(`/${word}`));
  return fits.includes(word) ? word : fits.length === 1 ? fits[0] : undefined;
}
