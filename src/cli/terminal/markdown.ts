/** The model's Markdown, as a terminal shows it. */
import { Markdown, type MarkdownTheme, Marked, type Tokens } from "@earendil-works/pi-tui";
import { highlight } from "../../../views/code/highlight.ts";
import { harmless, hasColour, type Style, styler } from "./output.ts";

const CODE_STYLES = { keyword: "magenta", comment: "dim", other: "plain" } as const;

function themeFor(fd: 1 | 2): MarkdownTheme {
  const styled = styler(fd);
  const as = (style: Style) => (text: string) => styled(style, text);
  const highlightCode = (code: string, language = "") =>
    highlight(language, code.split("\n")).map((spans) =>
      spans.map(({ text, style }) => styled(CODE_STYLES[style ?? "other"], text)).join(""),
    );
  return {
    heading: as("plain"),
    link: as("plain"),
    linkUrl: as("dim"),
    codeBlock: as("plain"),
    codeBlockBorder: as("dim"),
    quote: as("plain"),
    quoteBorder: as("dim"),
    hr: as("dim"),
    listBullet: as("cyan"),
    bold: as("bold"),
    italic: as("italic"),
    strikethrough: as("struck"),
    underline: as("underline"),
    codeBlockIndent: "",
    // A link shows its address, since one that could be clicked would hide it.
    resolveLink: () => undefined,
    ...(hasColour(fd) ? { code: as("cyan"), highlightCode } : { code: (text) => `\`${text}\`` }),
  };
}

/** What is code though it reads as emphasis: `__init__`, `a*b*c` and a glob's stars. Models often leave out the backticks. */
const BARE_CODE = /\b__\w+__\b|(?<=\w)\*+(?=\w)|(?<=\/)\*+(?=[/.]\S)/g;
/** These stand in for `_` and `*` while the text is rendered. They are Unicode's noncharacters, which no text holds. */
const [UNDERSCORE, STAR] = ["\ufdd0", "\ufdd1"];

const hideMarks = (text: string) =>
  text.replace(BARE_CODE, (code) => code.replaceAll("_", UNDERSCORE).replaceAll("*", STAR));
const restoreMarks = (text: string) => text.replaceAll(UNDERSCORE, "_").replaceAll(STAR, "*");

export function renderMarkdown(text: string, width: number, fd: 1 | 2 = 2): string[] {
  const source = hideMarks(harmless(text)).replace(/^\n+/, "").trimEnd();
  const options = { preserveOrderedListMarkers: true, renderLatex: false };
  const rows = new Markdown(source, 0, 0, themeFor(fd), undefined, options).render(width);
  return rows.map((row) => restoreMarks(hasColour(fd) ? row : Bun.stripANSI(row)).trimEnd());
}

/**
 * Splits Markdown that is still being written: the blocks and list items that no later text can change, and the rest.
 * Only whole lines are read, since half of one may look like another kind of block.
 */
export function splitSettled(text: string): [settled: string, open: string] {
  const whole = text.slice(0, text.lastIndexOf("\n") + 1);
  const block = new Marked().lexer(whole).findLast(({ type }) => type !== "space");
  const last = block?.type === "list" ? (block as Tokens.List).items.at(-1) : block;
  const found = last ? whole.lastIndexOf(last.raw.trim()) : -1;
  const start = found > 0 ? whole.lastIndexOf("\n", found - 1) + 1 : 0;
  return [text.slice(0, start), text.slice(start)];
}
