import { readdirSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import * as z from "zod/mini";
import { UserError } from "../config/user-error.ts";
import { outline } from "../syntax/outline.ts";
import { scanFiles } from "../workspace/scan.ts";
import { hashOf } from "../workspace/store.ts";
import { decode, splitLines } from "../workspace/text.ts";
import { artifactName, findSymbol, projectPath, readText } from "./files.ts";
import { numberLines, outlineText } from "./listing.ts";
import { skillFile } from "./skills.ts";
import { defineTool, type ToolResult } from "./tool.ts";

/** A longer source file reads as an outline: most of it would be read for nothing. */
const WHOLE_FILE_CHARS = 10_000;

/** Fewer lines than this are sent again, since a gap is harder to read than they are. */
const WORTH_SKIPPING = 10;

interface Range {
  start: number;
  end: number;
  /** The prompt holds these lines already. */
  isAbove?: boolean;
}

export const readFile = defineTool({
  name: "read_file",
  description:
    "Read a file or list a folder. A large file gives its outline: then pass symbol (names, comma-separated) or offset (first line) and limit.",
  input: z.object({
    path: z.string(),
    symbol: z.optional(z.string()),
    offset: z.optional(z.number()),
    limit: z.optional(z.number()),
  }),
  effect: "read",
  async run({ path: named, symbol, offset, limit }, { root, maxChars, artifactFile, inPrompt, skills }) {
    const skill = skillFile(skills, named);
    if (skill) return readSkill(named, skill, Math.max(1, Math.floor(offset ?? 1)), maxChars);
    const artifact = artifactName(named);
    const path = artifact === undefined ? projectPath(root, named, "read") : named;
    const file = artifact === undefined ? join(root, path) : artifactFile(artifact);
    if (statSync(file, { throwIfNoEntry: false })?.isDirectory()) return listFolder(file, path || ".", maxChars);
    const bytes = readText(file, path);
    if (!bytes) throw missing(root, path);

    const text = decode(bytes);
    const lines = splitLines(text);
    const start = Math.max(1, Math.floor(offset ?? 1));
    let ranges = [
      { start, end: Math.min(lines.length, limit && limit > 0 ? start + Math.floor(limit) - 1 : Infinity) },
    ];
    if (symbol) {
      ranges = (await Promise.all(symbol.split(",").map((name) => findSymbol(path, text, name)))).flat();
    } else if (offset === undefined && !limit && text.length > Math.min(WHOLE_FILE_CHARS, maxChars)) {
      const definitions = await outline(path, text);
      const listed = `${path} has ${lines.length} lines. Its outline:\n${outlineText(definitions, maxChars / 2)}`;
      if (definitions.length > 1) return { ok: true, text: listed, brief: `outlined ${path}` };
    }
    if (start > Math.max(1, lines.length)) throw new UserError(`${path} has only ${lines.length} lines.`);
    if (artifact !== undefined) return { ...showRanges(path, lines, ranges, maxChars), shown: [] };
    const hash = hashOf(bytes);
    const above = inPrompt(path).filter((view) => view.hash === hash && view.end - view.start >= WORTH_SKIPPING);
    return showRanges(
      path,
      lines,
      ranges.flatMap((range) => around(range, above)),
      maxChars,
    );
  },
});

/** A skill is meant to be read whole, so it gives no outline. Its scripts are run from its folder. */
function readSkill(path: string, { file, folder }: { file: string; folder: string }, start: number, maxChars: number) {
  if (statSync(file, { throwIfNoEntry: false })?.isDirectory()) return listFolder(file, path, maxChars);
  const bytes = readText(file, path);
  if (!bytes) throw new UserError(`${path} does not exist.`);
  const lines = splitLines(decode(bytes));
  if (start > Math.max(1, lines.length)) throw new UserError(`${path} has only ${lines.length} lines.`);
  const { text, brief } = showRanges(path, lines, [{ start, end: lines.length }], maxChars);
  const where = path.includes("/") ? "" : `\n[Its files are in ${folder}. Read one as ${path}/PATH.]`;
  return { ok: true, text: text + where, brief };
}

/** Cuts a range into the parts that the prompt holds and those that it lacks. */
function around(range: Range, above: Range[]): Range[] {
  const held = above.find(
    ({ start, end }) => Math.min(end, range.end) - Math.max(start, range.start) >= WORTH_SKIPPING,
  );
  if (!held) return [range];
  const [start, end] = [Math.max(held.start, range.start), Math.min(held.end, range.end)];
  return [
    ...(range.start < start ? around({ start: range.start, end: start - 1 }, above) : []),
    { start, end, isAbove: true },
    ...(end < range.end ? around({ start: end + 1, end: range.end }, above) : []),
  ];
}

export function showRanges(path: string, lines: string[], ranges: Range[], maxChars: number) {
  const parts: string[] = [];
  const shown: NonNullable<ToolResult["shown"]> = [];
  const labels: string[] = [];
  let room = maxChars;
  for (const { start, end, isAbove } of ranges) {
    if (isAbove) {
      parts.push(`[Lines ${start}-${end} are shown above, and have not changed.]`);
      continue;
    }
    const listed = numberLines(lines, start, end, Math.max(room, 100));
    const last = Math.min(end, lines.length);
    const more =
      listed.end < last ? `\n[Lines ${listed.end + 1}-${last} are not shown: use offset ${listed.end + 1}.]` : "";
    parts.push(listed.text + more);
    labels.push(`${start}-${listed.end}`);
    if (listed.whole) shown.push({ path, start, end: listed.end });
    room -= listed.text.length;
  }
  return {
    ok: true,
    text: parts.join("\n…\n") || `${path} is empty.`,
    brief: `read ${path}:${labels.join(",") || "nothing new"}`,
    shown,
  };
}

function listFolder(folder: string, path: string, maxChars: number): ToolResult {
  const names = readdirSync(folder, { withFileTypes: true })
    .filter(({ name }) => name !== ".git" && name !== ".loa")
    .map((entry) => (entry.isDirectory() ? `${entry.name}/` : entry.name))
    .sort();
  let room = maxChars;
  const shown = names.filter((name) => {
    room -= name.length + 1;
    return room > 0;
  });
  const more = names.length > shown.length ? [`… and ${names.length - shown.length} more`] : [];
  return { ok: true, text: [...shown, ...more].join("\n") || `${path} is empty.`, brief: `listed ${path}` };
}

function missing(root: string, path: string): UserError {
  const namesakes = scanFiles(root).filter(
    (file) => basename(file.path).toLowerCase() === basename(path).toLowerCase(),
  );
  const found = namesakes
    .take(5)
    .toArray()
    .map((file) => file.path);
  const next = found.length > 0 ? `Did you mean ${found.join(" or ")}?` : "List its folder, or search.";
  return new UserError(`${path} does not exist. ${next}`);
}
