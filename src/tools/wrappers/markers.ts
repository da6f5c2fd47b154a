/** The marks of an edit, such as a SEARCH/REPLACE block or a diff, sent as if they were the new text. */
import { UserError } from "../../config/user-error.ts";
import { languageOf } from "../../syntax/languages.ts";
import { withLf } from "../../workspace/patch/splice.ts";
import { splitLines } from "../../workspace/text.ts";
import { parsePatch } from "../written/parse.ts";
import { hasKnownSyntax, inDoubt, isQuoted, isWholeFile, leadOf, parsesWith, type Spot, textOf } from "./spot.ts";

const MARKER =
  /^(?:[<-]{5,9} SEARCH\b|[>+]{5,9} REPLACE\b|[<>]{7} \S|\*\*\* (?:Begin|End) Patch|@@ -\d+(?:,\d+)? \+\d|diff --git |--- \S.*\r?\n\+\+\+ )/m;
const CLOSER = /^([>+]{5,9} REPLACE\b|\*\*\* End Patch)/;
const PATCH_FILE = /\.(diff|patch|rej|eml|mbox)$/i;

export async function withoutMarkers(sent: string, spot: Spot): Promise<string> {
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
    : MARKER.test(textOf(spot)) || !(opensText || CLOSER.test(marker[0]));
  if (belongs) return sent;

  const [edit, second] = parsePatch(sent);
  const isAllMarked = opensText && (closesText || !sent.includes(" REPLACE"));
  if (!isAllMarked || second || edit?.kind !== "replacement" || edit.old.trim() !== withLf(spot.replaced).trim())
    throw inDoubt("the marks of a diff or a SEARCH/REPLACE block");
  const lead = leadOf(spot);
  const text = edit.new.startsWith(lead) ? edit.new.slice(lead.length) : edit.new;
  return isWholeFile(spot) || spot.replaced.endsWith("\n") ? text : text.replace(/\n$/, "");
}

/** In a list of Markdown or YAML, lines do begin with `-`, but none is a replaced line with one more. */
async function isBareDiff(sent: string, spot: Spot): Promise<boolean> {
  const lines = splitLines(sent);
  const signed = lines.find((line) => /^[-+]/.test(line));
  if (signed === undefined || !lines.every((line) => /^([-+ ]|$)/.test(line))) return false;
  const replaced = new Set(splitLines(spot.replaced).map((line) => line.trim()));
  const removes = lines.some(
    (line) => /^-.*\w/.test(line) && replaced.has(line.slice(1).trim()) && !/^- \S/.test(line),
  );
  const adds = lines.some((line) => line.startsWith("+"));
  // Part of a line may simply get a sign.
  if (leadOf(spot) || !sent.endsWith("\n")) return removes && adds;
  if (!languageOf(spot.path)) return removes;
  return !(await isQuoted(spot, sent, sent.indexOf(signed))) && (removes || adds || !(await parsesWith(spot, sent)));
}
