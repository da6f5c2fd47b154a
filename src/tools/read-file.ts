/** `read_file`: files, places in them, and folders. */

import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod/mini";
import { UserError } from "../base/user-error.ts";
import { isPrivate } from "../files/paths.ts";
import { hashOf } from "../files/store.ts";
import { decode, splitLines } from "../files/text.ts";
import type { Lines } from "../syntax/folds.ts";
import { outline } from "../syntax/outline.ts";
import { listParts, outlineOf, parseLines, partsToList, spellLines, WHOLE_FILE_CHARS } from "./files/listing.ts";
import { artifactName, existsIn, findSymbol, noSuchFile, projectPath, readTextBytes } from "./files/open.ts";
import { skillFile } from "./files/skills.ts";
import { briefly, defineTool, refusalText, type ToolContext, type ToolResult } from "./tool.ts";

const LEAST_CHARS = 300;
const AROUND_A_LINE = 15;

export const readFile = defineTool({
  name: "read_file",
  description:
    'Read files or list a folder. path can name several, and their lines or symbols: "a.py b.py:10-40,parse". A large file gives its outline.',
  input: z.object({ path: z.string(), offset: z.optional(z.number()), limit: z.optional(z.number()) }),
  effect: "read",
  async run({ path, offset, limit }, context) {
    const targets = targetsIn(path, context.root);
    const [first] = targets;
    const start = Math.max(1, Math.floor(offset ?? 1));
    if (offset || limit)
      first?.places.push({ start, end: limit && limit > 0 ? start + Math.floor(limit) - 1 : Infinity });
    if (!first || targets.length > 1) return readEach(targets, context);
    const { how, what, ...result } = await read(first, context);
    return { ok: true, ...result, ...(how === "read" ? briefly(how, what) : { brief: `${how} ${what}` }) };
  },
});

type Read = Pick<ToolResult, "text" | "shown" | "mentions"> & { how: "read" | "outlined" | "listed"; what: string };

/** One file that cannot be read does not cost the others. */
async function readEach(targets: Target[], context: ToolContext): Promise<ToolResult> {
  const results: (Partial<Read> & { text: string })[] = [];
  let room = context.replyChars;
  for (const target of targets) {
    const maxChars = Math.min(room, context.maxChars);
    const reading = read(target, { ...context, maxChars, replyChars: room });
    const result = await reading.catch((error) => ({ text: refusalText(error) }));
    results.push({ ...result, text: `# ${target.named}\n${result.text}` });
    room -= result.text.length;
  }
  const names = results.flatMap(({ what }) => what ?? []).join(" ");
  return {
    ok: names !== "",
    text: results.map(({ text }) => text).join("\n\n"),
    ...(names ? briefly("read", names) : { brief: "read nothing" }),
    shown: results.flatMap(({ shown = [] }) => shown),
    mentions: results.flatMap(({ mentions = [] }) => mentions),
  };
}

async function read({ named, places }: Target, context: ToolContext): Promise<Read> {
  const { root, maxChars } = context;
  if (maxChars < LEAST_CHARS) throw new UserError("Not read: your context holds no more at once.");
  const skill = skillFile(context.skills, named);
  const artifact = artifactName(named);
  const isProjectFile = !skill && artifact === undefined;
  const path = isProjectFile ? projectPath(root, named, "read") : named;
  const file = skill?.file ?? (artifact === undefined ? join(root, path) : context.artifactFile(artifact));
  if (statSync(file, { throwIfNoEntry: false })?.isDirectory()) return listFolder(file, path || ".", maxChars);
  const bytes = readTextBytes(file, path);
  if (!bytes) throw noSuchFile(root, path, "List its folder, or search.");

  const text = decode(bytes);
  const lines = splitLines(text);
  const definitions = places.some((place) => typeof place === "string") ? await outline(path, text) : [];
  const ranges = (places.length > 0 ? places : [{ start: 1, end: Infinity }])
    .flatMap((place) => (typeof place === "string" ? findSymbol(path, definitions, place) : place))
    .map(({ start, end }) => ({ start, end: Math.min(end, lines.length) }))
    .filter(({ start }) => start <= Math.max(1, lines.length));
  if (ranges.length === 0) throw new UserError(`${path} has only ${lines.length} lines.`);

  const above = context.seen(path).stillListed(hashOf(bytes));
  const parts = skill ? ranges : await partsToList({ path, text, lines }, ranges, above);
  const listed = listParts(lines, parts, places.length > 1 ? context.replyChars : maxChars);
  const isLarge = places.length === 0 && !skill && (!listed.fits || listed.text.length > WHOLE_FILE_CHARS);
  const outlined = isLarge && (await outlineOf({ path, text, lines }, maxChars / 2));
  if (outlined)
    return {
      how: "outlined",
      text: `${path} has ${lines.length} lines. Its outline:\n${outlined}`,
      what: path,
      mentions: isProjectFile
        ? [{ path, hash: context.checkpoints.put(bytes), start: 1, end: lines.length }]
        : undefined,
    };
  const where = skill && !path.includes("/") ? `\n[Its files are in ${skill.folder}. Read one as ${path}/PATH.]` : "";
  return {
    how: "read",
    text: (listed.text || `${path} is empty.`) + where,
    what: `${path}${places.length === 0 && listed.fits ? "" : `:${listed.shown.map(spellLines).join(",")}`}`,
    shown: isProjectFile ? listed.shown.map((range) => ({ path, ...range })) : [],
  };
}

function listFolder(folder: string, path: string, maxChars: number): Read {
  const names = readdirSync(folder, { withFileTypes: true })
    .filter(({ name }) => !isPrivate(name))
    .map((entry) => (entry.isDirectory() ? `${entry.name}/` : entry.name))
    .sort();
  let room = maxChars;
  const shown = names.filter((name) => {
    room -= name.length + 1;
    return room > 0;
  });
  const more = names.length > shown.length ? [`… and ${names.length - shown.length} more`] : [];
  return { how: "listed", text: [...shown, ...more].join("\n") || `${path} is empty.`, what: path };
}

/** One file of a call's `path`: `a.py b.py:10-40,parse` is all of one file, and two places in another. */
interface Target {
  named: string;
  /** Lines and symbols. With none, the whole file is wanted. */
  places: (string | Lines)[];
}

/** A name may itself hold spaces or a colon, so what exists decides where `path` is cut. */
function targetsIn(path: string, root: string): Target[] {
  const exists = (name: string) => existsIn(root, name);
  const targetOf = (word: string): Target => {
    const [, named, places = ""] = /^((?:artifact:|skill:)?[^:]+):(.+)$/s.exec(word) ?? [];
    if (!named || named === "artifact" || named === "skill" || exists(word)) return { named: word, places: [] };
    return { named, places: places.split(",").flatMap(placeOf) };
  };
  const whole = targetOf(path);
  const words = path.split(/,?\s+/).filter(Boolean).map(targetOf);
  const isSeveral = !exists(path) && words.slice(exists(whole.named) ? 1 : 0).some(({ named }) => exists(named));
  return isSeveral ? words : [whole];
}

/** One line alone, as a stack trace gives it, means the lines around it. */
function placeOf(text: string): (string | Lines)[] {
  const lines = parseLines(text);
  if (!lines) return text.trim() ? [text.trim()] : [];
  const margin = /^\s*\d+\s*$/.test(text) ? AROUND_A_LINE : 0;
  return [{ start: Math.max(1, lines.start - margin), end: Math.max(lines.start, lines.end) + margin }];
}
