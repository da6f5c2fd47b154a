/** A change as a person is shown it: its lines, and in words whatever the lines alone would hide. */
import { isUtf8 } from "node:buffer";
import { countLines, type FileDiff } from "../../files/diff.ts";
import { isLinkMode } from "../../files/file-state.ts";
import type { Change, FileState } from "../../files/types.ts";
import { fileDiffs } from "../changes/file-diffs.ts";
import { MIXED } from "../changes/own-changes.ts";
import type { Project } from "../project.ts";

export interface ShownDiff extends FileDiff {
  /** Such as "mode 644 → 755". */
  notes?: string[];
  /** Whether its contents were dropped to keep the store small. It then counts as `binary` too. */
  isDropped?: boolean;
  /** Whether someone else's changes to the same lines are in it. */
  isMixed?: boolean;
}

type ShownChange = Change & { isMixed?: true };

export function shownDiff(project: Project, change: ShownChange, mask = (text: string) => text): ShownDiff {
  const { checkpoints } = project;
  const { path, isMixed } = change;
  const [diff = { path, before: null, after: null }] = fileDiffs(project, [change]);
  const states = [change.before, change.after];
  const modes = modeNotes(change.before, change.after);
  if (diff.binary) {
    return { ...diff, notes: modes, isMixed, isDropped: states.some((one) => one && !checkpoints.has(one.hash)) };
  }

  const [old, now] = states.map((state) => state && Buffer.from(checkpoints.get(state.hash)));
  const [maskedBefore, maskedAfter] = [diff.before && mask(diff.before), diff.after && mask(diff.after)];
  // A secret is known by its decoded text, so the bytes of a file that holds one are not spelt out.
  const hasSecret = maskedBefore !== diff.before || maskedAfter !== diff.after;
  const isSpelt = !hasSecret && [old, now].some((bytes) => bytes && !isUtf8(bytes));
  const [before = null, after = null] = isSpelt ? [old && spelt(old), now && spelt(now)] : [maskedBefore, maskedAfter];
  const notes = [
    ...modes,
    ...(old && now ? formNotes(old, now) : !before && !after ? ["an empty file"] : []),
    ...(before === after && diff.before !== diff.after ? ["only a masked secret differs"] : []),
  ];
  return { path, before, after, notes, isMixed };
}

/** For a list of files: "+3 −1, mode 644 → 755". */
export function describeChange(project: Project, change: ShownChange): string {
  if (change.isMixed) return MIXED;
  const { before, after, notes = [] } = shownDiff(project, change);
  if (after === null) return "deleted";
  const { added, removed } = countLines(before ?? "", after);
  return [...(added + removed > 0 ? [`+${added} −${removed}`] : []), ...notes].join(", ");
}

/** The text, with each byte that is not UTF-8 written as `\xE9`, so that two such bytes do not look alike. */
const spelt = (bytes: Buffer): string =>
  bytes.toString("latin1").replace(/[\x80-\xff]+/g, (run) => {
    const own = Buffer.from(run, "latin1");
    return isUtf8(own) ? own.toString() : own.toString("hex").toUpperCase().replace(/../g, "\\x$&");
  });

/** "mode 644 → 755", if the two differ. */
const turned = (what: string, before: string, after: string) =>
  before === after ? [] : [`${what} ${before} → ${after}`];

function modeNotes(before: FileState, after: FileState): string[] {
  const kindOf = (mode: number) => (isLinkMode(mode) ? "symbolic link" : "file");
  const permissionsOf = (mode: number) => (mode & 0o7777).toString(8).padStart(3, "0");
  const states = [before, after].flatMap((state) => state ?? []);
  if (states.every(({ mode }) => isLinkMode(mode))) return ["a symbolic link"];
  if (!before || !after) return [];
  const kinds = turned("type", kindOf(before.mode), kindOf(after.mode));
  return kinds.length > 0 ? kinds : turned("mode", permissionsOf(before.mode), permissionsOf(after.mode));
}

/** How the text is stored has changed. */
function formNotes(before: Buffer, after: Buffer): string[] {
  const [old, now] = [before.toString("latin1"), after.toString("latin1")];
  const mark = (what: string, pattern: RegExp) =>
    pattern.test(old) === pattern.test(now) ? [] : [`${what} ${pattern.test(now) ? "added" : "removed"}`];
  return [
    ...(old.includes("\n") && now.includes("\n") ? turned("line endings", endingsOf(old), endingsOf(now)) : []),
    ...(old && now ? mark("final line ending", /\n$/) : []),
    ...mark("byte order mark", /^\xef\xbb\xbf/),
    ...turned("encoding", isUtf8(before) ? "UTF-8" : "not UTF-8", isUtf8(after) ? "UTF-8" : "not UTF-8"),
  ];
}

const endingsOf = (text: string) => (!text.includes("\r\n") ? "LF" : /(?<!\r)\n/.test(text) ? "mixed" : "CRLF");
