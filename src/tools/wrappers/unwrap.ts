/** The one check of new text, whether it comes as a whole file, for old text, or for lines. */

import { extname } from "node:path";
import { UserError } from "../../base/user-error.ts";
import { parseJson } from "../../config/kinds.ts";
import { withoutMargin } from "../../edit/indent.ts";
import { findMatches } from "../../edit/match.ts";
import { joinLines, splitLines, withLf } from "../../files/text.ts";
import { isDataFile } from "../../syntax/data.ts";
import { newSyntaxErrors } from "../../syntax/errors.ts";
import { languageOf } from "../../syntax/languages.ts";
import { isInLiteral, withoutRegexes } from "../../syntax/literal.ts";
import { parsePatch } from "../written/parse.ts";

/**
 * The text without what a model wraps around it. Each step unwraps where that is certain, throws a refusal where it
 * is not, and leaves text that really looks so.
 */
export async function unwrap(sent: string, spot: Spot): Promise<string> {
  let text = sent;
  for (const step of [withRealBreaks, withoutFence, withoutMarkers, withoutNumbers]) text = await step(text, spot);
  return text;
}

/** Old text that the file has only once it is unwrapped shows for certain how the new text is wrapped too. */
export function unwrapBoth(file: string, old: string, text: string): [old: string, text: string] {
  const isHeld = (quoted = "") => quoted.trim() !== "" && findMatches(file, quoted, quoted).length > 0;
  if (isHeld(old)) return [old, text];
  if (isListing(old) && stripNumbers(old).trim()) return [stripNumbers(old), stripNumbers(text)];
  const open = [unescaped, insideFence].find((open) => isHeld(open(old)));
  return [open?.(old) ?? old, open?.(text) ?? text];
}

/** The place where new text is to go: a file's text in three parts. All are empty for a new file. */
export interface Spot {
  path: string;
  above: string;
  replaced: string;
  below: string;
}

export const wholeText = ({ above, replaced, below }: Spot): string => above + replaced + below;

const isWholeFile = ({ above, below }: Spot): boolean => above === "" && below === "";

/** What stands before the spot on its first line. */
const leadOf = ({ above }: Spot): string => above.slice(above.lastIndexOf("\n") + 1);

const hasKnownSyntax = ({ path }: Spot): boolean => Boolean(languageOf(path)) || isDataFile(path);

export const parsesWith = async (spot: Spot, text: string): Promise<boolean> =>
  (await newSyntaxErrors(spot.path, wholeText(spot), spot.above + text + spot.below)).length === 0;

/** Whether this offset of the text would lie in a string or a comment, or in YAML in an indented block of text. */
async function isQuoted(spot: Spot, text: string, offset: number): Promise<boolean> {
  const [after, at] = [spot.above + text + spot.below, spot.above.length + offset];
  if (!isDataFile(spot.path)) return isInLiteral(spot.path, after, at);
  const isNested = spot.path.endsWith(".toml") || after.slice(after.lastIndexOf("\n", at) + 1, at) !== "";
  return isNested && (await parsesWith(spot, text));
}

const inDoubt = (what: string): UserError =>
  new UserError(
    `the new text seems to hold ${what}. Send only what the file should hold. If it is meant, write it with a command.`,
  );

// Line breaks that were escaped once too often, so that several lines arrive as one.

/** An escape, or a quotation with the escapes in it. An apostrophe within a word opens none. */
const TOKEN = /\\.|"(?:\\.|[^"\\])*"|(?<!\w)'(?:\\.|[^'\\])*'|`(?:\\.|[^`\\])*`/g;
/** In these, `\n` needs no quotes. */
export const ESCAPES_FREELY = /\.(properties|tex|sty|cls|bib|rtf|sed|[1-9])$/i;

const escapedBreaks = (text: string) => (text.match(/\\./g) ?? []).filter((one) => one === "\\n").length;
const unquotedBreaks = (text: string) => (text.match(TOKEN) ?? []).filter((token) => token === "\\n").length;

/** Whether a line ends inside a quotation. */
export const endsInQuotes = (line: string): boolean => /["`]|(?<!\w)'/.test(line.replace(TOKEN, " "));

/** The lines that one line stands for. Undefined if it has no escaped break, or a backslash that could mean itself. */
export function unescaped(text: string): string | undefined {
  const line = text.replace(/\r?\n$/, "");
  if (line.includes("\n") || escapedBreaks(line) === 0) return undefined;
  const plain = parseJson(`"${line.replace(/\\.|["\t]/g, (token) => ({ '"': '\\"', "\t": "\\t" })[token] ?? token)}"`);
  if (typeof plain !== "string" || /[\b\f]/.test(plain)) return undefined;
  return line === text || plain.endsWith("\n") ? plain : `${plain}\n`;
}

async function withRealBreaks(sent: string, spot: Spot): Promise<string> {
  if (sent.trimEnd().includes("\n") || escapedBreaks(sent) === 0 || ESCAPES_FREELY.test(spot.path)) return sent;
  const [lead, rest] = [leadOf(spot), spot.replaced.endsWith("\n") ? "" : (spot.below.split("\n", 1)[0] ?? "")];
  const replaced = splitLines(spot.replaced).map((line) => line.trim());
  const breaks = unquotedBreaks(lead + sent + rest) - unquotedBreaks(lead + rest);
  const isCode = hasKnownSyntax(spot);
  const isUsual = replaced.length < 2 && splitLines(isCode ? spot.replaced : wholeText(spot)).some(unquotedBreaks);
  if (breaks <= 0 || isUsual || (await isInLiteral(spot.path, wholeText(spot), spot.above.length))) return sent;

  const plain = unescaped(sent);
  const isOwnLines = lead.trim() === "" && rest.trim() === "";
  const repeatsALine =
    isOwnLines && sent.split("\\n").some((part) => /\w/.test(part) && replaced.includes(part.trim()));
  const isUnended = isWholeFile(spot) && !sent.endsWith("\n");
  const isBroken = isCode && !(await parsesWith(spot, sent));
  const looksEscaped = repeatsALine || (isUnended && sent.endsWith("\\n"));
  // With an escaped break inside quotes too, nobody can tell which ones are the file's own.
  if (plain !== undefined && breaks === escapedBreaks(sent)) {
    if (looksEscaped || (isBroken && (await parsesWith(spot, plain)))) return plain;
  }
  const mayBeLines = isUnended ? isCode || breaks > 1 || replaced.length > 1 : replaced.length > 1 && breaks > 1;
  const isDoubtful = mayBeLines && (isCode ? await escapesOutsideRegexes(spot, sent) : plain !== undefined);
  if (looksEscaped || isBroken || isDoubtful) throw inDoubt("\\n in place of line breaks");
  return sent;
}

async function escapesOutsideRegexes(spot: Spot, sent: string): Promise<boolean> {
  const count = async (text: string) => unquotedBreaks(await withoutRegexes(spot.path, spot.above + text + spot.below));
  return (await count(sent)) > (await count(spot.replaced));
}

// A Markdown fence around new text.

const FENCE_LINE = /^([ \t]*)(?:`{3,}|~~~(?!~))([^`\r\n]*)\r?$/gm;
/** Files that may well be one block of code, and the tags of a fence that stands for such a file itself. */
const DOCUMENTS: [RegExp, RegExp][] = [
  [/\.(md|mdx|mdc|markdown|rmd|qmd|prompt)(\.(j2|jinja|tmpl|tpl|hbs|in))?$/i, /^(md|mdx|markdown)$/],
  [/\.(txt|text|rst|adoc|org|snap|golden)$/i, /^(|txt|text|plain|plaintext|rst|adoc|org|pip|requirements|cmake)$/],
];

const fencesIn = (text: string) => [...text.matchAll(FENCE_LINE)];

/** What the fence holds, if one fence is all of the text. */
export function insideFence(text: string): string | undefined {
  const [first = "", ...rest] = splitLines(text.trimEnd().replace(/^\s*\n/, ""));
  const [, margin = "", fence] = /^([ \t]*)(`{3,}|~{3,})[^`]*$/.exec(first) ?? [];
  if (!fence || rest.pop()?.trim() !== fence) return undefined;
  return joinLines(withoutMargin(rest, margin));
}

async function withoutFence(sent: string, spot: Spot): Promise<string> {
  const fences = fencesIn(sent);
  const [first] = fences;
  if (!first) return sent;
  const [, margin = "", info = ""] = first;
  const tag = info.trim().toLowerCase();
  const body = insideFence(sent);
  const unwrapped = isWholeFile(spot) || spot.replaced.endsWith("\n") ? body : body?.replace(/\r?\n$/, "");

  const ownTag = DOCUMENTS.find(([name]) => name.test(spot.path))?.[1];
  const hasFences = fencesIn(wholeText(spot)).length > 0;
  if (ownTag) {
    // A fence in a document is an example, unless it stands for the document itself, which began otherwise.
    const mayWrap = isWholeFile(spot) ? insideFence(spot.replaced) === undefined : !hasFences && ownTag.test("");
    const isOneOfSeveral = fences.slice(1, -1).some(([, , other = ""]) => other.trim().toLowerCase() === tag);
    if (!mayWrap || !ownTag.test(tag) || isOneOfSeveral) return sent;
    // Two bare fences inside may enclose an example, or end one block and begin another.
    if (unwrapped && fences.length > 2 && !fences[1]?.[2]?.trim() && !first[0].includes("````"))
      throw inDoubt("a Markdown fence around all of it");
    return unwrapped ?? sent;
  }
  const looksWrapped = sent.slice(0, first.index).trim() === "" || `.${tag}` === extname(spot.path);
  const belongs = hasKnownSyntax(spot)
    ? await isQuoted(spot, sent, first.index + margin.length)
    : hasFences || margin || !looksWrapped;
  if (belongs) return sent;

  // Whatever fences are left inside must belong there.
  if (unwrapped !== undefined && (fences.length === 2 || (await withoutFence(unwrapped, spot)) === unwrapped))
    return unwrapped;
  throw inDoubt("a Markdown fence");
}

// The marks of an edit, such as a SEARCH/REPLACE block or a diff, sent as if they were the new text.

const MARKER =
  /^(?:[<-]{5,9} SEARCH\b|[>+]{5,9} REPLACE\b|[<>]{7} \S|\*\*\* (?:Begin|End) Patch|@@ -\d+(?:,\d+)? \+\d|diff --git |--- \S.*\r?\n\+\+\+ )/m;
const CLOSER = /^([>+]{5,9} REPLACE\b|\*\*\* End Patch)/;
/** Not the start of a date, or of an item in a numbered list. */
const NEGATIVE_NUMBER = /^-\d*\.?\d+(?![\d-]|[.)] )/;
const PATCH_FILE = /\.(diff|patch|rej|eml|mbox)$/i;

async function withoutMarkers(sent: string, spot: Spot): Promise<string> {
  if (PATCH_FILE.test(spot.path)) return sent;
  if (sent.trimStart().startsWith(`@@ ${spot.path} `)) throw inDoubt('the "@@" header of an edit');
  const marker = MARKER.exec(sent);
  if (!marker) {
    if (!(await isBareDiff(sent, spot))) return sent;
    throw new UserError("this is a diff. Give only the new lines, with no + or - before them.");
  }
  const opensText = ["", spot.path].includes(sent.slice(0, marker.index).trim());
  const closesText = CLOSER.test(sent.trimEnd().split("\n").at(-1) ?? "");
  // A document may tell of such marks, and any file may have them already.
  const belongs = hasKnownSyntax(spot)
    ? MARKER.test(spot.replaced) || (await isQuoted(spot, sent, marker.index))
    : MARKER.test(wholeText(spot)) || !(opensText || CLOSER.test(marker[0]));
  if (belongs) return sent;

  const [edit, second] = parsePatch(sent);
  const isAllMarked = opensText && (closesText || !sent.includes(" REPLACE"));
  if (!isAllMarked || second || edit?.kind !== "replacement" || edit.old.trim() !== withLf(spot.replaced).trim())
    throw inDoubt("the marks of a diff or a SEARCH/REPLACE block");
  const lead = leadOf(spot);
  const text = edit.new.startsWith(lead) ? edit.new.slice(lead.length) : edit.new;
  return isWholeFile(spot) || spot.replaced.endsWith("\n") ? text : text.replace(/\n$/, "");
}

/** Whether the text is a diff with no header. The `-` of a list or of a negative number does not make it one. */
async function isBareDiff(sent: string, spot: Spot): Promise<boolean> {
  const lines = splitLines(sent);
  const signed = lines.find((line) => /^[-+]/.test(line));
  if (signed === undefined || !lines.every((line) => /^([-+ ]|$)/.test(line))) return false;
  const replaced = new Set(splitLines(spot.replaced).map((line) => line.trim()));
  const adds = lines.some((line) => line.startsWith("+"));
  const removed = lines.filter((line) => /^-(?! \S).*\w/.test(line) && replaced.has(line.slice(1).trim()));
  const removes = removed.some((line) => adds || !NEGATIVE_NUMBER.test(line));
  // Part of a line may simply get a sign.
  if (leadOf(spot) || !sent.endsWith("\n")) return removes && adds;
  if (!languageOf(spot.path)) return removes;
  return !(await isQuoted(spot, sent, sent.indexOf(signed))) && (removes || adds || !(await parsesWith(spot, sent)));
}

// The numbers of a listing, as in `12|text`, copied into new text.

const NUMBER = /^ *(\d+)\|/;
/** As `cat -n`, `grep -n` and other agents number lines. */
const OTHER_NUMBER = /^ *(\d+)(?:\t|→|:)/;
const TABLE = /\.(psv|csv|tsv|dsv|dat|tbl|unl)$/i;

export const isListing = (text: string): boolean =>
  text.trim() !== "" && splitLines(text).every((line) => line === "" || NUMBER.test(line));

export const stripNumbers = (text: string, prefix = NUMBER): string => text.replace(new RegExp(prefix, "gm"), "");

/** Whether lines that begin with a number and a bar are at home at this spot. */
export function holdsRows(spot: Spot): boolean {
  if (TABLE.test(spot.path)) return true;
  if (hasKnownSyntax(spot)) return splitLines(spot.replaced).some((line) => NUMBER.test(line));
  const neighbours = [splitLines(spot.above).at(-1), splitLines(spot.replaced + spot.below)[0]];
  const isRow = (line = "") => /^[^|]*[^|\s]\|/.test(line);
  return neighbours.some(isRow) || splitLines(wholeText(spot)).some((line) => NUMBER.test(line));
}

async function withoutNumbers(sent: string, spot: Spot): Promise<string> {
  const lines = splitLines(sent).filter((line) => line.trim());
  const prefix = [NUMBER, OTHER_NUMBER].find((shape) => lines.some((line) => shape.test(line)));
  if (!prefix) return sent;
  const rows = lines.flatMap((line) => {
    const [whole, number] = prefix.exec(line) ?? [];
    return whole ? { line, number: Number(number), text: line.slice(whole.length) } : [];
  });
  const [file, lead] = [splitLines(wholeText(spot)), leadOf(spot)];
  const known = new Set(file);
  const isCode = hasKnownSyntax(spot);
  const isAll = rows.length === lines.length;
  const first = rows[0]?.line === lines[0] ? rows[0] : undefined;
  const stripped = () => {
    if (lines.some((line) => /^…( \d+|$)/.test(line))) throw inDoubt("a listing with lines left out");
    const text = stripNumbers(sent, prefix);
    return first && text.startsWith(lead) ? text.slice(lead.length) : text;
  };

  const worded = rows.filter(({ line, text }) => /[\p{L}\p{N}]/u.test(text) && !known.has(line));
  const copiesItsLine = worded.some(({ number, text }) => file[number - 1] === text);
  if (prefix === OTHER_NUMBER) return isCode && isAll && copiesItsLine ? stripped() : sent;
  if (holdsRows(spot)) return isAll && copiesItsLine ? stripped() : sent;
  if (copiesItsLine || (first && worded.some(({ text }) => known.has(text)))) return stripped();

  // A pattern such as `1|2 =>` is indented, or stands within a line.
  const flush = rows.find((row) => /^\d/.test(row.line) && (row !== first || row.text.startsWith(lead) || isAll));
  const isWithinLine = lines.length === 1 && !first?.text.startsWith(lead) && lead.trim() !== "";
  if (!flush || isWithinLine || (await isQuoted(spot, sent, sent.indexOf(flush.line)))) return sent;
  const rises = isAll && rows.every(({ number }, index) => number > (rows[index - 1]?.number ?? 0));
  const isInPlace = first?.number === spot.above.split("\n").length;
  if (isCode ? isInPlace || (rises && rows.length > 1) : isInPlace && rises && !isWholeFile(spot)) return stripped();
  const columns = new Set(rows.map(({ line }) => line.split("|").length));
  const isTable = columns.size === 1 && !columns.has(2);
  if (isCode ? !(await parsesWith(spot, sent)) : rises && !isTable) throw inDoubt("line numbers, as in 12|");
  return sent;
}
