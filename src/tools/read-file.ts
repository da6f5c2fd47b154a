import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod/mini";
import { messageOf, UserError } from "../base/user-error.ts";
import { isPrivate } from "../files/paths.ts";
import { hashOf } from "../files/store.ts";
import { decode, splitLines } from "../files/text.ts";
import { outline } from "../syntax/outline.ts";
import { listParts, outlineOf, partsToList, spellLines, WHOLE_FILE_CHARS } from "./files/listing.ts";
import { missing } from "./files/names.ts";
import { artifactName, findSymbol, projectPath, readText } from "./files/open.ts";
import { type Target, targetsIn } from "./files/read-targets.ts";
import { skillFile } from "./files/skills.ts";
import { briefly, defineTool, isRefusal, type ToolContext, type ToolResult } from "./tool.ts";

const LEAST_CHARS = 300;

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
    const result = await read(target, { ...context, maxChars, replyChars: room }).catch((error) => {
      if (isRefusal(error)) return { text: messageOf(error) };
      throw error;
    });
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
  const isProjects = !skill && artifact === undefined;
  const path = isProjects ? projectPath(root, named, "read") : named;
  const file = skill?.file ?? (artifact === undefined ? join(root, path) : context.artifactFile(artifact));
  if (statSync(file, { throwIfNoEntry: false })?.isDirectory()) return listFolder(file, path || ".", maxChars);
  const bytes = readText(file, path);
  if (!bytes) throw missing(root, path, "List its folder, or search.");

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
      mentions: isProjects ? [{ path, hash: context.checkpoints.put(bytes), start: 1, end: lines.length }] : undefined,
    };
  const where = skill && !path.includes("/") ? `\n[Its files are in ${skill.folder}. Read one as ${path}/PATH.]` : "";
  return {
    how: "read",
    text: (listed.text || `${path} is empty.`) + where,
    what: `${path}${places.length === 0 && listed.fits ? "" : `:${listed.shown.map(spellLines).join(",")}`}`,
    shown: isProjects ? listed.shown.map((range) => ({ path, ...range })) : [],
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
