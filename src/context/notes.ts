/** Where the project's memory stands in a request, and how it reads. */
import type { Frame } from "../memory/frames/frames.ts";
import { type Entry, headed } from "../memory/past/entries.ts";
import { localTime } from "../task/describe.ts";
import { type GivenNote, hashOfFact } from "../task/notes.ts";
import type { Attempt, Turn } from "../task/state.ts";
import { type Block, type Section, textOf, titled } from "./blocks.ts";
import { type Budget, shareOf } from "./budget.ts";

/** A frame or a passage of past work, as it reads now. */
export interface Note {
  /** Differs from the id that was asked for if another frame has replaced that one. */
  id: string;
  isPast: boolean;
  text: string;
  line: string;
}

/** The standing rules, and each of an attempt's notes that has not been forgotten. */
export interface Notes {
  rules: string;
  byId: Map<string, Note>;
}

type NoteInput = { attempt: Attempt; budget: Budget; notes?: Notes; carried?: Block[] };

const FRAMES = "Notes on this project";
const PAST = "From earlier tasks (do not redo them, but heed what the user said; search finds more)";
const FORGOTTEN = "(The user has withdrawn this note.)";
export const NOTES_UNREAD = "Not finished: hold your work against the notes above, then call finish.";
export const heldFor = (files: string): string =>
  `Not done yet: first read what the user has said about ${files}. If it allows this, send the call again.`;

export function frameLineForModel({ id, path, symbol, text, source }: Frame): string {
  const place = [path, symbol].filter(Boolean).join(" ");
  return `- ${source === "rule" ? "" : `[${id}] `}${place && `${place}: `}${text}`;
}

export function pastLine({ kind, time, text, title, files, status, report, headings }: Entry): string {
  const day = localTime(time).slice(0, 10);
  const asked = title ? ` for "${title}"` : "";
  const lead = {
    said: "the user said",
    found: report ? `from the report ${report}` : `found${asked}`,
    changed: `changed ${files.join(", ")}${asked}${status === "undone" ? ", which the user undid" : ""}`,
    failed: `a try${asked} failed`,
  }[kind];
  return `- ${day}, ${lead}: ${headed({ headings, text }).replace(/\s+/g, " ").trim()}`;
}

/** The first of the items whose lines fit together. One that is too long is passed over. */
export function fitting<T extends { line: string }>(items: T[], maxBytes: number): T[] {
  let room = maxBytes;
  return items.filter(({ line }) => {
    const size = Buffer.byteLength(line) + 1;
    if (size <= room) room -= size;
    else return false;
    return true;
  });
}

function resolved(given: GivenNote[], notes: Notes | undefined): Note[] {
  const found = given.flatMap(({ id, stale }) => {
    const note = notes?.byId.get(id);
    return note ? { ...note, line: `${note.line}${stale && note.id === id ? " (may be out of date)" : ""}` } : [];
  });
  return [...new Map(found.map((note) => [note.id, note])).values()];
}

/** The first prompt's notes, and the latest of those whose turns a compaction has dropped. */
function notesInHead({ attempt, budget, notes }: NoteInput): Note[] {
  const first = attempt.notes.filter(({ turn }) => turn === undefined);
  const dropped = attempt.notes.filter(({ turn = Infinity, isPassing }) => turn < attempt.keepFrom && !isPassing);
  const carried = fitting(resolved(dropped.reverse(), notes), shareOf(budget, "frames"));
  return [...new Map([...resolved(first, notes), ...carried].map((note) => [note.id, note])).values()];
}

/** The ids of the notes that the attempt's next request holds. */
export function shownNotes(input: NoteInput): Set<string> {
  const inTurns = input.attempt.notes.filter(({ turn = -1 }) => turn >= input.attempt.keepFrom);
  return new Set([...notesInHead(input), ...resolved(inTurns, input.notes)].map(({ id }) => id));
}

/** `recorded` has the lines of an attempt that an earlier release began. */
function textsOf(notes: Note[], recorded: string[] = []): [frames: string, past: string] {
  const lines = (isPast: boolean) => notes.flatMap((note) => (note.isPast === isPast ? note.line : []));
  return [titled(FRAMES, [...recorded, ...lines(false)].join("\n")), titled(PAST, lines(true).join("\n"))];
}

export const rulesSection = ({ notes }: NoteInput): Section => ({
  layer: "project",
  title: "Standing rules",
  text: titled("The user's standing rules", notes?.rules ?? ""),
});

export function noteSections(input: NoteInput): Omit<Section, "layer">[] {
  // The conversation that a follow-up extends has given some of them already.
  const said = input.carried?.map(textOf).join("\n") ?? "";
  const news = notesInHead(input).filter(
    ({ text }) => !said.includes(text) && !said.includes(text.replace(/\s+/g, " ")),
  );
  const [frames, past] = textsOf(news, input.attempt.frames);
  return [
    { title: "Frames", reason: "project memory", text: frames },
    { title: "Past work", reason: "project memory", text: past },
  ];
}

/** A turn with the notes that its results brought. A fact that the model noted in it reads as it does now. */
export function withNotes(turn: Turn, index: number, { attempt, notes }: NoteInput): Turn {
  const given = attempt.notes.filter((note) => note.turn === index);
  const calls = turn.calls.map((call) => {
    const own = given.filter((note) => note.call === call.id);
    if (own.length === 0 || !call.result) return call;
    const brought = own.filter(({ noted }) => !noted);
    const text = [call.result.text, ...textsOf(resolved(brought, notes))].filter(Boolean).join("\n\n");
    const written = own.find(({ noted }) => noted);
    const fact = written && (notes?.byId.get(written.id)?.text ?? FORGOTTEN);
    const isRevised = fact !== undefined && hashOfFact(fact) !== written?.noted;
    return { ...call, result: { ...call.result, text }, ...(isRevised && { arguments: JSON.stringify({ fact }) }) };
  });
  return { ...turn, calls };
}
