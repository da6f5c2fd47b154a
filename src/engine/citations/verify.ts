/**
 * Holds a text's mentions against the project. Lines, a link or `path::name` claim that a thing is there, and so can be
 * false. A bare path or name may be a proposal, or be said to be absent, so at most it is unfound.
 */
import { foldersAbove } from "../../files/paths.ts";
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
  /** It is a link to a file that a later step could still make. */
  mayCome?: boolean;
}

interface Findings {
  held: { key: string; path: string; hasLines: boolean }[];
  faults: Fault[];
  unfound: string[];
}

/** No package has such a name, so a path that begins with one is meant to be the project's. */
const USUAL_FOLDER = /^(src|lib|app|pkg|internal|cmd|tests?|docs?)$/;

export async function verify(sources: Sources, texts: Text[]): Promise<Findings> {
  const files = new Files(sources);
  const findings: Findings = { held: [], faults: [], unfound: [] };
  const names = new Set<string>();
  /** Missing files, by their first folder, which may be a dependency's name. */
  const strangers: [folder: string, fault: Fault][] = [];

  async function weigh(mention: Mention, { title, folder = "" }: Text): Promise<void> {
    const { form, ranges, name } = mention;
    const [key, cited, hasLines] = [keyOf(mention), citedAs(mention), ranges.length > 0];
    const isClaim = (hasLines || form === "link") && !sources.asked.includes(key);
    const candidates = files.matching(mention.path, folder);
    const faults = await Promise.all(candidates.map((path) => files.faultIn(path, mention)));
    const path = candidates.find((_, index) => !faults[index]);
    if (name && hasLines) names.add(ownName(name.text));
    if (path && (hasLines || candidates.length === 1)) findings.held.push({ key, path, hasLines });
    if (!path && faults[0] && (isClaim || !hasLines)) findings.faults.push({ title, fault: `${cited}: ${faults[0]}` });
    if (candidates.length > 0 || !files.isMissing(mention.path, folder)) return;

    const missing = files.plain(mention.path);
    const [top] = foldersAbove(missing);
    const fault = { title, fault: `${cited}: no such file.${files.hintFor(missing)}`, mayCome: !hasLines };
    if (isClaim && top && form !== "link" && !files.hasFolder(top) && !USUAL_FOLDER.test(top))
      strangers.push([top, fault]);
    else if (isClaim) findings.faults.push(fault);
    else if (top || form === "code") findings.unfound.push(missing);
  }

  for (const text of texts) {
    const claims = newClaims(text, files.spaced);
    for (const name of claims.names)
      if (!files.isFileName(name) && looksLikeCode(ownName(name))) names.add(ownName(name));
    for (const mention of claims.mentions) await weigh(mention, text);
  }
  const unknown = await files.wordsNotIn([...names, ...strangers.map(([top]) => top)]);
  for (const [top, fault] of strangers) if (unknown.has(top)) findings.faults.push(fault);
  const unfound = new Set([...findings.unfound, ...names.intersection(unknown)]);
  return { ...findings, unfound: [...unfound].filter((word) => !sources.asked.includes(word)) };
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
