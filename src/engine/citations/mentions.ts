/** Finds what a Markdown text says about files and names, by its form alone. Blocks of code say nothing. */
import { type PathMention, pathsIn } from "../../base/paths-in-text.ts";
import { orNothing } from "../../base/user-error.ts";
import { looksLikeCode } from "../../memory/search/query.ts";
import { markdownParser, type Token } from "./markdown.ts";

export interface Mention {
  /** As the text spells it. */
  path: string;
  ranges: PathMention["ranges"];
  form: "text" | "code" | "link";
  /** The name that is placed there. It is `bound` if only punctuation lies between, as in `total` (cart.py:3). */
  name?: { text: string; isBound: boolean };
  /** The other names of its sentence that no other place stands between, the nearest first. */
  neighbours?: string[];
  /** Numbers that follow its lines, and may be more lines or begin a phrase, as in "a.py:3, 900 lines long". */
  unsureRanges?: PathMention["ranges"];
  /** The token that holds it, and its place in that token's text. */
  token: Token;
  start: number;
  end: number;
}

const ADDRESS = /[a-z][a-z\d+.-]{0,20}:\/\/\S+|\bwww\.\S+|\bartifact:[^\s`]+/gi;
/** After these, a path is the end of a pattern or of another path, as in `*.py` and `<name>.py`. */
const PATTERN_BEFORE = /[*>}$~%=]/;
const SUFFIX =
  /^(?:(?::L?|#L)\d+(?:[-–]L?\d+)?(?:,\d+-\d+)*(?::\d+)?)?(?:(?:::|:(?=\D)|#)([\p{L}_$][\p{L}\p{N}_$.:]*)(?:\(\))?)?/u;
const NAME = String.raw`\x60((?:[\p{L}_$][\p{L}\p{N}_$]*(?:\.|::|#))*[\p{L}_$][\p{L}\p{N}_$]*)(?:\([^\x60]*\))?\x60`;
/** What may lie between a name and its place: punctuation alone, a few words, or a cell of a table. */
const BETWEEN = String.raw` ?[(（]| [-–—@|] |((?: \p{L}+){1,3} [(（]?| \| [^|\x60]* \| )`;
const NAME_BEFORE = new RegExp(String.raw`${NAME}(?:${BETWEEN})\x60?$`, "u");
const NAME_AFTER = new RegExp(String.raw`^\x60? ?[(（]${NAME}[)）]`, "u");
const NAME_ALONE = new RegExp(`^${NAME}$`, "u");
const NAMES = new RegExp(NAME, "gu");
const NAME_REACH = 160;
const MORE_LINES = /^(?:, ?\d{1,7}(?:[-–]\d{1,7})?\b)+/;
/** Numbers are surely lines if no word or unit follows them. */
const LIST_END = /^(?:\s*(?:$|[`)\]|;）。])|[.,:](?:\s|$))/;
const SENTENCE_END = /[.!?;]\s|[。！？；]/;
const PLACE = /\.\w+(?::L?|#L)\d/;

let parser: ReturnType<typeof markdownParser> | undefined;

/** The text's paragraphs, headings and rows of tables, each as its tokens. */
export function paragraphsOf(text: string): Token[][] {
  parser ??= markdownParser();
  const paragraphs: Token[][] = [];
  let row: Token[] | undefined;
  for (const token of parser.parse(text, {})) {
    if (token.type === "tr_open") row = [];
    if (!row) {
      if (token.children) paragraphs.push(token.children);
    } else if (token.type === "tr_close") {
      paragraphs.push(row);
      row = undefined;
    } else row.push(...(token.children ?? [token]));
  }
  return paragraphs;
}

/** The names that stand alone in backticks or in bold. */
export const namesIn = (tokens: Token[]): string[] =>
  tokens.flatMap((token, at) => {
    const isBold = tokens[at - 1]?.type === "strong_open" && tokens[at + 1]?.type === "strong_close";
    return NAME_ALONE.exec(isBold ? `\`${token.content}\`` : textOf(token))?.[1] ?? [];
  });

function textOf({ type, content }: Token): string {
  if (type === "code_inline") return `\`${content}\``;
  if (type === "td_close" || type === "th_close") return " | ";
  return type.endsWith("break") ? " " : content;
}

/** The paths that a paragraph mentions. A path with a space counts only if it is among the `known` ones. */
export function mentionsIn(tokens: Token[], known: string[]): Mention[] {
  const mentions: Mention[] = [];
  const placed: { token: Token; at: number }[] = [];
  let [text, isInLink] = ["", false];
  for (const [index, token] of tokens.entries()) {
    if (token.type.startsWith("link_")) isInLink = token.type === "link_open";
    // With images turned off, one is read as a `!` before a link.
    if (token.type === "link_open" && !text.endsWith("!")) mentions.push(...linked(token, tokens[index + 1]));
    placed.push({ token, at: text.length + (token.type === "code_inline" ? 1 : 0) });
    text += isInLink ? " ".repeat(textOf(token).length) : textOf(token);
  }
  text = text.replace(ADDRESS, (address) => " ".repeat(address.length));

  let [end, holder] = [0, 0];
  for (const { path: plain, written, ranges } of pathsIn(text, known)) {
    const start = text.indexOf(written, end);
    const path = written.replace(/(", line |:|#L|\()\d+$|\.+$/, "");
    const [suffix = "", attached] = SUFFIX.exec(text.slice(start + path.length)) ?? [];
    end = start + path.length;
    while ((placed[holder + 1]?.at ?? Infinity) <= start) holder += 1;
    const { token, at = 0 } = placed[holder] ?? {};
    if (!token || !plain || PATTERN_BEFORE.test(text[start - 1] ?? "")) continue;
    const isCode = token.type === "code_inline";
    const rest = text.slice(end + suffix.length, end + suffix.length + NAME_REACH);
    const more = (suffix && !attached && MORE_LINES.exec(rest)?.[0]) || "";
    const listed = LIST_END.test(rest.slice(more.length)) ? more : "";
    // Code that holds more than the path is a command, an expression or a quoted message.
    if (isCode && token.content !== path + suffix && token.content !== path + suffix + listed) continue;
    const last = end + (suffix + listed).replace(/[.:]+$/, "").length;
    // Beside a path with no lines, a name may be one that is proposed for that file.
    const name = attached
      ? { text: attached.replace(/[.:]+$/, ""), isBound: suffix.includes("::") }
      : ranges.length > 0
        ? nameBeside(text, start, last)
        : undefined;
    mentions.push({
      path,
      ranges: [...ranges, ...rangesIn(listed)],
      unsureRanges: listed ? [] : rangesIn(more),
      form: isCode ? "code" : "text",
      name,
      neighbours: ranges.length > 0 ? neighboursOf(text, start, last).filter((one) => one !== name?.text) : [],
      ...{ token, start: start - at, end: last - at },
    });
  }
  return mentions;
}

const rangesIn = (list: string): Mention["ranges"] =>
  Array.from(list.matchAll(/(\d+)(?:[-–](\d+))?/g), ([, start, end]) => ({
    start: Number(start),
    end: end ? Number(end) : undefined,
  }));

function neighboursOf(text: string, start: number, end: number): string[] {
  const namesOf = (part = "") => Array.from(part.matchAll(NAMES), ([, name = ""]) => name);
  const before =
    text
      .slice(Math.max(0, start - NAME_REACH), start)
      .split(SENTENCE_END)
      .at(-1) ?? "";
  const [after = ""] = text.slice(end, end + NAME_REACH).split(SENTENCE_END);
  // A name that comes before the next place belongs to that one.
  return [...namesOf(before.split(PLACE).at(-1)).reverse(), ...(PLACE.test(after) ? [] : namesOf(after))];
}

function nameBeside(text: string, start: number, end: number): Mention["name"] {
  const after = NAME_AFTER.exec(text.slice(end, end + NAME_REACH))?.[1];
  if (after) return { text: after, isBound: true };
  const [, before, words] = NAME_BEFORE.exec(text.slice(Math.max(0, start - NAME_REACH), start)) ?? [];
  // One word before a bracket says what kind of thing it is, as in "the `add_tax` method (cart.py:3)".
  return before
    ? { text: before, isBound: !words || (looksLikeCode(before) && /^ \p{L}+ [(（]$/u.test(words)) }
    : undefined;
}

/** A link to a file of the project, such as [`total`](cart.py#L3). */
function linked(token: Token, label?: Token): Mention[] {
  const address = orNothing(() => decodeURIComponent(String(token.attrGet("href")))) ?? "";
  const [, path, first, last] = /^([^:#?]+)(?:(?::|#L)(\d{1,7})(?:-L?(\d{1,7}))?|#.*)?$/.exec(address) ?? [];
  if (!path || path.startsWith("//")) return [];
  const ranges = first ? [{ start: Number(first), end: last ? Number(last) : undefined }] : [];
  const [name] = label ? namesIn([label]) : [];
  return [
    { path, ranges, form: "link", name: name ? { text: name, isBound: true } : undefined, token, start: 0, end: 0 },
  ];
}

/** What a mention's file is recorded under. The line tells apart two files of one name. */
export const keyOf = ({ path, ranges: [first] }: Mention): string => (first ? `${path}:${first.start}` : path);
