/**
 * Holds a text's mentions against the project. Lines, a link or `path::name` claim that a thing is there, and so can be
 * false. A bare path or name may be a proposal, or be said to be absent, so at most it is unfound. So is a path that may
 * be a dependency's, and what a sentence only may claim of a place.
 */
import { pathsIn } from "../../base/paths-in-text.ts";
import { foldersAbove } from "../../files/paths.ts";
import { wholly } from "../../memory/prompt/request.ts";
import { looksLikeCode } from "../../memory/search/query.ts";
import { Files, type Sources } from "./files.ts";
import { keyOf, type Mention, mentionsIn, namesIn, paragraphsOf } from "./mentions.ts";
import { ownName, spanOf } from "./place.ts";

export interface Text {
  /** How the model calls it. */
  title: string;
  markdown: string;
  /** What it said before the work, whose mentions are not the model's. */
  old?: string;
  /** The folder that its links start from. */
  folder?: string;
}

interface Fault {
  title: string;
  fault: string;
  /** A later step could still make that file. */
  isLinkToMissingFile?: boolean;
}

interface Findings {
  held: { key: string; path: string; hasLines: boolean }[];
  faults: Fault[];
  unfound: string[];
}

/** No package has such a name, so a path that begins with one is meant to be the project's. */
const PROJECT_FOLDER_NAME = /^(src|lib|app|pkg|internal|cmd|tests?|docs?)$/;

export async function verify(sources: Sources, texts: Text[]): Promise<Findings> {
  const files = new Files(sources);
  const findings: Findings = { held: [], faults: [], unfound: [] };
  const names = new Set<string>();
  /** Cited files whose first folder the project lacks. If its code has that word, it may be a dependency's name. */
  const inUnknownFolders: { top: string; path: string; fault: Fault }[] = [];
  /** Names that stand near a place whose file lacks them. */
  const strays: { word: string; path: string }[] = [];
  const isRepeated = repeating(sources.asked, files);

  async function weigh(mention: Mention, { title, folder = "" }: Text): Promise<void> {
    const { form, ranges, name } = mention;
    const [key, cited, hasLines] = [keyOf(mention), citedAs(mention), ranges.length > 0];
    const isClaim = (hasLines || form === "link") && !isRepeated(mention);
    const candidates = files.matching(mention.path, folder);
    const faults = await Promise.all(candidates.map((path) => files.faultIn(path, mention)));
    const path = candidates.find((_, index) => !faults[index]);
    if (name && hasLines) names.add(ownName(name.text));
    if (path && (hasLines || candidates.length === 1)) findings.held.push({ key, path, hasLines });
    if (path && isClaim) {
      const doubts = await files.doubtsIn(path, mention);
      findings.unfound.push(...doubts.ranges.map((range) => `${path}:${spanOf(range)}`));
      if (doubts.name) strays.push({ word: ownName(doubts.name), path });
    }
    if (!path && faults[0] && (isClaim || !hasLines)) findings.faults.push({ title, fault: `${cited}: ${faults[0]}` });
    if (candidates.length > 0 || files.isOnDisk(mention.path, folder)) return;

    const missing = files.plain(mention.path);
    const [top] = foldersAbove(missing);
    if (!files.mayBeOwn(mention.path, folder)) {
      if (hasLines && isClaim && files.looksLikeFile(missing)) findings.unfound.push(missing);
      return;
    }
    const fault = { title, fault: `${cited}: no such file.${files.hintFor(missing)}`, isLinkToMissingFile: !hasLines };
    if (isClaim && top && form !== "link" && !files.hasFolder(top) && !PROJECT_FOLDER_NAME.test(top))
      inUnknownFolders.push({ top, path: missing, fault });
    else if (isClaim) findings.faults.push(fault);
    else if (top || form === "code") findings.unfound.push(missing);
  }

  for (const text of texts) {
    const claims = newClaims(text, files.spaced);
    for (const name of claims.names)
      if (!files.isFileName(name) && looksLikeCode(ownName(name))) names.add(ownName(name));
    for (const mention of claims.mentions) await weigh(mention, text);
  }
  const unknown = await files.wordsNotIn([...names, ...inUnknownFolders.map(({ top }) => top)]);
  for (const { top, path, fault } of inUnknownFolders) {
    if (unknown.has(top)) findings.faults.push(fault);
    else findings.unfound.push(path);
  }
  const lacking = names.intersection(unknown);
  const elsewhere = strays.flatMap(({ word, path }) => (lacking.has(word) ? [] : `${word} in ${path}`));
  const unfound = new Set([...findings.unfound, ...lacking, ...elsewhere]);
  return { ...findings, unfound: [...unfound].filter((word) => !wholly(word).test(sources.asked)) };
}

/** Tells whether a mention only repeats the person's words: the same file and lines, and no name of its own. */
function repeating(asked: string, files: Files): (mention: Mention) => boolean {
  const places = pathsIn(asked, files.spaced).map(({ path, line, ranges }) => ({
    path,
    spans: [...ranges.map(spanOf), `${line}`],
  }));
  return ({ path, ranges, name }) => {
    const end = `/${files.plain(path).replace(/^(\.{0,2}\/)+/, "")}`;
    const spans = places.filter((place) => `/${place.path}`.endsWith(end)).flatMap(({ spans }) => spans);
    const isOwnName = name?.isBound && !wholly(ownName(name.text)).test(asked);
    return spans.length > 0 && ranges.every((range) => spans.includes(spanOf(range))) && !isOwnName;
  };
}

/** The mentions and names of a text that its old version lacks. */
function newClaims({ markdown, old = "" }: Pick<Text, "markdown" | "old">, known: string[]) {
  const [now = [], then = []] = [markdown, old].map(paragraphsOf);
  const idOf = (mention: Mention) => `${citedAs(mention)} ${mention.name?.text}`;
  const had = new Set(then.flatMap((tokens) => [...mentionsIn(tokens, known).map(idOf), ...namesIn(tokens)]));
  const mentions = new Map(
    now.flatMap((tokens) => mentionsIn(tokens, known)).map((one) => [`${idOf(one)} ${one.form}`, one]),
  );
  return {
    mentions: [...mentions.values()].filter((mention) => !had.has(idOf(mention))),
    names: now.flatMap(namesIn).filter((name) => !had.has(name)),
  };
}

const citedAs = ({ path, ranges }: Mention) => (ranges.length > 0 ? `${path}:${ranges.map(spanOf).join()}` : path);
