/** The part of highlight.js that is used. Its own types would bring the browser's into the whole program. */
interface Highlighter {
  getLanguage(name: string): unknown;
  highlight(source: string, options: { language: string; ignoreIllegals: boolean }): { value: string };
}

/** A stretch of a line. Code is told apart by weight and grey alone; `changed` marks the words that differ. */
export interface CodeSpan {
  text: string;
  style?: "keyword" | "comment";
  changed?: boolean;
}

const MAX_HIGHLIGHTED_CHARS = 60_000;
const ENTITIES: Record<string, string> = { "&amp;": "&", "&lt;": "<", "&gt;": ">", "&quot;": '"', "&#x27;": "'" };

/** The spans of each of these consecutive lines. */
export function highlight(path: string, lines: string[]): CodeSpan[][] {
  const hljs: Highlighter = require("highlight.js/lib/common");
  const language = path.split(/[./]/).at(-1) ?? "";
  const source = lines.join("\n");
  if (!hljs.getLanguage(language) || source.length > MAX_HIGHLIGHTED_CHARS) return lines.map((text) => [{ text }]);

  const rows: CodeSpan[][] = [[]];
  const open: CodeSpan["style"][] = [];
  const html = hljs.highlight(source, { language, ignoreIllegals: true }).value;
  for (const [piece, scope] of html.matchAll(/<span class="([^"]*)">|<\/span>|\n|[^<\n]+/g)) {
    if (scope !== undefined) open.push(styleOf(scope) ?? open.at(-1));
    else if (piece === "</span>") open.pop();
    else if (piece === "\n") rows.push([]);
    else rows.at(-1)?.push({ text: piece.replace(/&[#\w]+;/g, (name) => ENTITIES[name] ?? name), style: open.at(-1) });
  }
  return rows;
}

const styleOf = (scope: string): CodeSpan["style"] =>
  scope === "hljs-keyword" ? "keyword" : scope === "hljs-comment" ? "comment" : undefined;

/** The same spans, cut so that the characters in each of `ranges` are marked as changed. */
export function markRanges(spans: CodeSpan[], ranges: [number, number][]): CodeSpan[] {
  let end = 0;
  return spans.flatMap((span) => {
    const start = end;
    end += span.text.length;
    const cuts = [start, ...ranges.flat().filter((at) => at > start && at < end), end];
    return cuts.slice(1).map((to, index) => {
      const from = cuts[index] ?? start;
      const changed = ranges.some(([first, last]) => from >= first && to <= last);
      return { ...span, text: span.text.slice(from - start, to - start), changed };
    });
  });
}
