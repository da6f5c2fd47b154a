/** Line breaks that were escaped once too often, so that several lines arrive as one. */
import { parseJson } from "../../config/kinds.ts";
import { isInLiteral, withoutRegexes } from "../../syntax/literal.ts";
import { splitLines } from "../../workspace/text.ts";
import { hasKnownSyntax, inDoubt, isWholeFile, leadOf, parsesWith, type Spot, textOf } from "./spot.ts";

/** An escape, or a quotation with the escapes in it. An apostrophe within a word opens none. */
const TOKEN = /\\.|"(?:\\.|[^"\\])*"|(?<!\w)'(?:\\.|[^'\\])*'|`(?:\\.|[^`\\])*`/g;
/** In these, `\n` needs no quotes. */
const ESCAPES_FREELY = /\.(properties|tex|sty|cls|bib|rtf|sed|[1-9])$/i;

const escapedBreaks = (text: string) => (text.match(/\\./g) ?? []).filter((one) => one === "\\n").length;
const unquotedBreaks = (text: string) => (text.match(TOKEN) ?? []).filter((token) => token === "\\n").length;

/** The lines that one line stands for. Undefined if it has no escaped break, or a backslash that could mean itself. */
export function unescaped(text: string): string | undefined {
  const line = text.replace(/\r?\n$/, "");
  if (line.includes("\n") || escapedBreaks(line) === 0) return undefined;
  const plain = parseJson(`"${line.replace(/\\.|["\t]/g, (token) => ({ '"': '\\"', "\t": "\\t" })[token] ?? token)}"`);
  if (typeof plain !== "string" || /[\b\f]/.test(plain)) return undefined;
  return line === text || plain.endsWith("\n") ? plain : `${plain}\n`;
}

export async function withRealBreaks(sent: string, spot: Spot): Promise<string> {
  if (sent.trimEnd().includes("\n") || escapedBreaks(sent) === 0 || ESCAPES_FREELY.test(spot.path)) return sent;
  const [lead, rest] = [leadOf(spot), spot.replaced.endsWith("\n") ? "" : (spot.below.split("\n", 1)[0] ?? "")];
  const replaced = splitLines(spot.replaced).map((line) => line.trim());
  const breaks = unquotedBreaks(lead + sent + rest) - unquotedBreaks(lead + rest);
  const isCode = hasKnownSyntax(spot);
  const isUsual = replaced.length < 2 && splitLines(isCode ? spot.replaced : textOf(spot)).some(unquotedBreaks);
  if (breaks <= 0 || isUsual || (await isInLiteral(spot.path, textOf(spot), spot.above.length))) return sent;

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
