/**
 * What the model has seen of one file in an attempt, and so which lines an edit's numbers mean. A number belongs to the
 * version of the file that was shown with it.
 */

import { basename } from "node:path";
import { UserError } from "../../base/user-error.ts";
import type { Edit } from "../../edit/patch.ts";
import type { Checkpoints } from "../../files/checkpoints.ts";
import { followLines, hunksOf } from "../../files/diff.ts";
import { decode, joinLines, splitLines } from "../../files/text.ts";
import type { Lines } from "../../syntax/folds.ts";
import { type Definition, outline } from "../../syntax/outline.ts";
import { standing } from "../../task/changes.ts";
import type { KnownFile, Mention, View } from "../../task/events.ts";
import { type Attempt, type CallState, knowsWhole, type StepState, viewsIn } from "../../task/state.ts";
import { linesIn, spellLines } from "./listing.ts";

const changed = (what: string) => new UserError(`${what} changed after you saw that. Read there again, or use old.`);

const carriedFile = ({ carried }: Attempt, path: string) => carried?.files.find((file) => file.path === path);
const isView = (lines: View | Mention): lines is View => "of" in lines;

export class Seen {
  /** Its listings, oldest first. */
  readonly #views: View[];
  readonly #carried?: KnownFile;

  constructor(
    private readonly path: string,
    private readonly step: StepState,
    private readonly attempt: Attempt,
    private readonly checkpoints: Checkpoints,
  ) {
    this.#carried = carriedFile(attempt, path);
    this.#views = [...(this.#carried?.numbered.filter(isView) ?? []), ...(attempt.views.get(path) ?? [])];
  }

  /** All this, for a follow-up that goes on with the conversation. `left` is the file's hash after the step's own changes, if any. */
  handOver(left: string | undefined): KnownFile {
    const { path } = this;
    const now = left ?? this.checkpoints.stateOf(path)?.hash;
    const numbered = sourcesOf(this.attempt, path, now, true).flatMap((source): KnownFile["numbered"] => {
      const { hash } = source;
      if (source.kind === "listing") return [{ path, hash, start: source.start, end: source.end, of: source.of }];
      if (source.kind === "mention") return [{ path, hash, start: source.start, end: source.end }];
      return placesIn(source.text, path).length > 0 ? [{ path, hash, start: 1, end: Number.MAX_SAFE_INTEGER }] : [];
    });
    const hashes = [...new Set([...this.#knownHashes(), ...numbered.filter(isView).map(({ hash }) => hash)])];
    const listed = numbered.slice(this.#carried?.numbered.length).findLast(isView);
    const latest = left ?? listed?.hash ?? this.#carried?.latest ?? hashes.at(-1);
    return { path, numbered, hashes, latest, whole: hashes.findLast((hash) => this.isWhole(hash)) };
  }

  get isAny(): boolean {
    return this.#knownHashes().length > 0;
  }

  isWhole(hash: string): boolean {
    return knowsWhole(this.attempt, this.path, hash);
  }

  /** The lines of this version that need not be listed again. */
  stillListed(hash: string): Lines[] {
    // If another version was shown in between, the model's numbers are of that one until it sees this one again.
    const isLatest = (this.#views.at(-1)?.hash ?? hash) === hash;
    return this.#inPrompt().filter((view) => isLatest && view.hash === hash);
  }

  /** Where the lines that an edit names by number are in `text`, the file as it is now. */
  byNumber(edit: Edit, lines: Lines, text: string): Lines {
    const { hashes, isSeen } = readingOf(this.path, lines, this.#sources(), this.#textOf);
    // An insertion destroys nothing, so it may also go by the first prompt's outline, while nothing has moved the lines.
    const original = edit.inserts && hashes.length === 0 ? this.#original() : undefined;
    if (original && this.#views.every(({ hash }) => hash === original)) hashes.push(original);
    if (edit.inserts ? hashes.length === 0 : !isSeen)
      throw new UserError(`you were not shown ${spell(lines)}. Read there first, or use old.`);
    const now = agreedPlace(hashes.map(this.#textOf), text, lines);
    if (!now) throw changed(spell(lines));
    hashes.some((hash) => this.#refuseIfHidden(edit, hash, lines));
    return now;
  }

  /** Refuses to replace a symbol that has changed since the model saw it, or whose middle it was not shown. */
  async refuseIfUnknown(edit: Edit, symbol: Definition, text: string): Promise<void> {
    const code = linesIn(splitLines(text), symbol).join("\n");
    const holdsIt = (hash: string) => splitLines(this.#textOf(hash)).join("\n").includes(code);
    if (this.isAny && !this.#knownHashes().findLast(holdsIt)) throw changed(edit.place);
    for (const hash of new Set(this.#views.map(({ hash }) => hash).reverse())) {
      const shown = (await outline(this.path, this.#textOf(hash))).find((one) => one.qualified === symbol.qualified);
      if (shown && this.#refuseIfHidden(edit, hash, shown)) break;
    }
  }

  /** Whether the prompt that the model answered holds this part of `lines`, in a listing or in what a command printed. */
  wasShown(lines: string[], { start, end }: Lines): boolean {
    const withNextLine = lines.slice(start - 1, end + 1).join("\n");
    if (this.#sources().some((one) => one.kind === "output" && one.text.includes(withNextLine))) return true;
    const held = this.#inPrompt();
    const views = this.#views.filter((view) => held.some((one) => Bun.deepEquals(one, view)));
    return [...Map.groupBy(views, ({ hash }) => hash)].some(([hash, parts]) => {
      const then = followLines(joinLines(lines), this.#textOf(hash), start, end);
      return then && parts.some((part) => part.start <= then.start && then.end <= part.end);
    });
  }

  /**
   * Code that is written anew from a listing would silently lose what the listing had left out of its middle.
   * Returns whether this version was shown with both ends of the lines.
   */
  #refuseIfHidden(edit: Edit, hash: string, { start, end }: Lines): boolean {
    const seen = this.#views.filter((view) => view.hash === hash);
    const isShown = (line: number) => seen.some((view) => view.start <= line && line <= view.end);
    if (!isShown(start) || !isShown(end)) return false;
    const gap = seen.find((view) => start <= view.end && view.end < end && !isShown(view.end + 1));
    if (!gap || edit.lines.length === 0) return true;
    const next = Math.min(...seen.map((view) => view.start).filter((line) => line > gap.end));
    throw new UserError(
      `you were not shown ${spell({ start: gap.end + 1, end: next - 1 })}. Edit around that, or read it.`,
    );
  }

  readonly #textOf = (hash: string): string => decode(this.checkpoints.get(hash));

  #sources(): Source[] {
    return sourcesOf(this.attempt, this.path, this.checkpoints.stateOf(this.path)?.hash);
  }

  #inPrompt(): View[] {
    const { code, turns, keepFrom } = this.attempt;
    const results = turns.slice(keepFrom).flatMap(({ calls }) => calls.flatMap(({ result }) => result?.views ?? []));
    return [...code.flatMap(viewsIn), ...results].filter(({ path }) => path === this.path);
  }

  /** The file's versions as it was shown, and as the step's own changes have left it since. */
  #knownHashes(): string[] {
    const known = new Set(this.#views.map(({ hash }) => hash).concat(this.attempt.knownWhole.get(this.path) ?? []));
    for (const hash of this.#carried?.hashes ?? []) known.add(hash);
    for (const { path, before, after } of standing(this.step.changeSets))
      if (path === this.path && before && after && known.has(before.hash)) known.add(after.hash);
    return [...known];
  }

  /** The file's hash as the attempt found it, unless a reply before the present one has edited it. */
  #original(): string | undefined {
    const { edited, turns } = this.attempt;
    if (!edited.has(this.path)) return this.checkpoints.stateOf(this.path)?.hash;
    const calls = edited.get(this.path) === turns.length - 1 ? turns.at(-1)?.calls : undefined;
    return calls?.flatMap(({ changes = [] }) => changes).find(({ path }) => path === this.path)?.before?.hash;
  }
}

/**
 * All that may have given the model line numbers of a file, oldest first. `now` is the file's present hash, from which
 * the recorded changes lead back to its earlier ones.
 */
function sourcesOf(attempt: Attempt, path: string, now: string | undefined, hasReadAll = false): Source[] {
  const isOwn = (lines: { path: string }) => lines.path === path;
  const calls = attempt.turns.flatMap((turn) => turn.calls);
  const changeBy = ({ changes }: CallState) => changes?.find(isOwn);
  const output = (text: string, hashes: (string | undefined)[]): Source[] =>
    [...new Set(hashes)].flatMap((hash) => (hash ? { kind: "output", hash, text } : []));
  let hash = now;
  const newestFirst: Source[][] = [];
  for (const [index, turn] of [...attempt.turns.entries()].slice(attempt.keepFrom).reverse()) {
    // The model has yet to read the results of the reply that is being carried out.
    const add = (sources: Source[]) => (hasReadAll || index < attempt.turns.length - 1) && newestFirst.push(sources);
    add(output(turn.notes.join("\n"), [hash]));
    for (const call of turn.calls.toReversed()) {
      const { text = "", views = [], mentions = [] } = call.result ?? {};
      const change = changeBy(call);
      const before = change ? change.before?.hash : hash;
      add(views.filter(isOwn).map((view) => ({ kind: "listing", ...view })));
      add(mentions.filter(isOwn).map((mention) => ({ kind: "mention", text, ...mention })));
      // A command may print before it changes the file, or after. A saved output may be of any earlier version.
      if (call.command) add(output(`${call.command.command}\n${call.command.digest}`, [before, hash]));
      else if (call.name === "read_output")
        add(output(text, [...calls.slice(0, calls.indexOf(call)).map((one) => changeBy(one)?.before?.hash), hash]));
      hash = before;
    }
  }

  const kept = new Set(calls.flatMap(({ result }) => result?.views ?? []));
  const earlier = (attempt.views.get(path) ?? []).filter((view) => !kept.has(view));
  const first = calls.map(changeBy).find(Boolean);
  return [
    ...(carriedFile(attempt, path)?.numbered ?? []).map(
      (lines): Source => (isView(lines) ? { kind: "listing", ...lines } : { kind: "mention", text: "", ...lines }),
    ),
    ...output(attempt.briefing, [first ? first.before?.hash : now]),
    ...earlier.map((view): Source => ({ kind: "listing", ...view })),
    ...output(attempt.crumbs ?? "", [hash]),
    ...newestFirst.reverse().flat(),
  ];
}

/** A source of line numbers: a listing, a result that mentions lines (such as a syntax note), or a command's output. */
type Source = { hash: string } & (
  | ({ kind: "listing"; of: number } & Lines)
  | ({ kind: "mention"; text: string } & Lines)
  | { kind: "output"; text: string }
);

/** A refusal that the model can answer once it has seen these lines of the file as it is now. */
export class LinesNotSeen extends UserError {
  constructor(
    message: string,
    readonly ranges: Lines[],
  ) {
    super(message);
  }
}

interface Reading {
  /** The versions that the numbers may be of, the latest first. */
  hashes: string[];
  /** Whether the model has had the text of the first and the last line with their numbers. */
  isSeen: boolean;
}

const spell = (lines: Lines): string => `${lines.start === lines.end ? "line" : "lines"} ${spellLines(lines)}`;

/**
 * Which versions of the file the model may mean by these numbers. The latest listing of the lines overrides all earlier
 * sources. Each later source that gave one of the numbers, or a neighbour of them, adds its version.
 */
function readingOf(path: string, lines: Lines, sources: Source[], load: (hash: string) => string): Reading {
  const versions = new Map<string, string[]>();
  const textAt = (hash: string, line: number) =>
    versions.getOrInsertComputed(hash, () => splitLines(load(hash)))[line - 1]?.trim();
  const ends = [lines.start, lines.end];
  const lists = (one: Source, line: number) => one.kind === "listing" && one.start <= line && line <= one.end;
  const quotes = (one: Source, line: number) => {
    if (one.kind === "listing") return lists(one, line);
    const text = one.text.includes(`${line}`) ? textAt(one.hash, line) : undefined;
    if (text === undefined) return false;
    const numbered = new RegExp(`(^|\\D)${line} ?[:|\\t${text && " )"}-][ \\t]*${RegExp.escape(text)}[ \\t\\r]*$`, "m");
    if (one.kind === "mention") return text !== "" && mentionsLine(one, path, line, line) && one.text.includes(text);
    // A trace gives the line's text after its place, in that row or the next.
    const isTraced = (place: Place) => place.line === line && place.rows.some((row) => row.trim().endsWith(text));
    return numbered.test(one.text) || (text !== "" && placesIn(one.text, path).some(isTraced));
  };
  const has = (hash: string, shows: typeof lists) =>
    ends.every((line) => sources.some((one) => one.hash === hash && shows(one, line)));

  const listed = sources.findLastIndex((one) => ends.some((line) => lists(one, line)) && has(one.hash, lists));
  const quotesAnEnd = (one: Source) => ends.some((line) => quotes(one, line));
  const later = sources.slice(Math.max(0, listed));
  // An output may be of several versions. If it quotes the line as one of them has it, it is of that one.
  const settled = new Set(later.flatMap((one) => (one.kind === "output" && quotesAnEnd(one) ? one.text : [])));
  const isNear = (one: Source) =>
    !(one.kind === "output" && settled.has(one.text)) && mentionsLine(one, path, lines.start - 1, lines.end + 1);
  const since = later.filter((one) => isNear(one) || quotesAnEnd(one));
  const hashes = [...new Set(since.map(({ hash }) => hash).reverse())].filter(
    (hash) => textAt(hash, lines.end) !== undefined,
  );
  return { hashes, isSeen: hashes.some((hash) => has(hash, quotes)) };
}

/** Whether a source gives a number from `least` to `most` for this file. */
function mentionsLine(source: Source, path: string, least: number, most: number): boolean {
  if (source.kind !== "output") return source.start <= most && least <= source.end;
  return placesIn(source.text, path).some(({ line }) => least <= line && line <= most);
}

interface Place {
  line: number;
  /** What follows a place that stands beside the file's name: the rest of its row, and the next. */
  rows: string[];
}

/** As in `a.py:7`, `"a.py", line 7` and `a.ts(7,1)`, or at the start of a row, where `grep -n` and linters put it. */
function placesIn(output: string, path: string): Place[] {
  const name = `(?<![\\w.-])${RegExp.escape(basename(path))}`;
  if (!new RegExp(name).test(output)) return [];
  const beside = new RegExp(`${name}[^\\w\\n]{1,4}(?:(?:on )?line )?(\\d+)(?=(.*\\n?.*))`, "g");
  return [...output.matchAll(beside), ...output.matchAll(/^[ \t>]*(\d+)(?:[:|\t-]| \||$)/gm)].map(([, line, rest]) => ({
    line: Number(line),
    rows: rest?.split("\n") ?? [],
  }));
}

/** Where the lines are in the text as it is now, if all of their `versions` agree. Undefined if they have changed. */
function agreedPlace(versions: string[], text: string, lines: Lines): Lines | undefined {
  const followed = versions.map((version) => followLines(version, text, lines.start, lines.end));
  const found = followed.find(Boolean);
  if (!found) return undefined;
  const places = versions.map((version, index) => followed[index] ?? whatBecameOf(version, text, lines));
  // Lines that were rewritten agree with any reading that lies in what took their place.
  if (followed[0] && places.every(({ start, end }) => start <= found.start && found.end <= end)) return found;
  const now = [...new Set(places.filter(({ start, end }) => start <= end).map(spellLines))];
  const where = now.length > 1 ? `could now be ${now.join(" or ")}` : "may have changed";
  throw new LinesNotSeen(
    `${spell(lines)} ${where}, as the file changed between what you saw. Use the numbers below.`,
    places,
  );
}

/** Where lines of `before` are in `after`, or what took their place. */
export function whatBecameOf(before: string, after: string, { start, end }: Lines): Lines {
  const place = { start, end };
  for (const { oldStart, oldLines, newStart, newLines } of hunksOf(before, after, 0)) {
    const [isPast, shift] = [oldStart + oldLines, newStart + newLines - oldStart - oldLines];
    if (oldStart <= start) place.start = isPast <= start ? start + shift : newStart;
    if (oldStart <= end) place.end = isPast <= end ? end + shift : newStart + newLines - 1;
  }
  return place;
}
