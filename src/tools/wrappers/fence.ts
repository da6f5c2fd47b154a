/** A Markdown fence around new text. */
import { extname } from "node:path";
import { joinLines, splitLines } from "../../workspace/text.ts";
import { hasKnownSyntax, inDoubt, isQuoted, isWholeFile, type Spot, textOf } from "./spot.ts";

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
  return joinLines(rest.map((line) => (line.startsWith(margin) ? line.slice(margin.length) : line)));
}

export async function withoutFence(sent: string, spot: Spot): Promise<string> {
  const fences = fencesIn(sent);
  const [first] = fences;
  if (!first) return sent;
  const [, margin = "", info = ""] = first;
  const tag = info.trim().toLowerCase();
  const body = insideFence(sent);
  const unwrapped = isWholeFile(spot) || spot.replaced.endsWith("\n") ? body : body?.replace(/\r?\n$/, "");

  const ownTag = DOCUMENTS.find(([name]) => name.test(spot.path))?.[1];
  const hasFences = fencesIn(textOf(spot)).length > 0;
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
