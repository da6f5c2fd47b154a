/** Gives a step what memory holds about its work: in its first prompt, and when it comes to a file later. */

import { join } from "node:path";
import { UserError } from "../../base/user-error.ts";
import { type Budget, shareOf } from "../../context/budget.ts";
import { taskLayer } from "../../context/head.ts";
import {
  fitting,
  frameLineForModel,
  heldFor,
  NOTES_UNREAD,
  type Note,
  type Notes,
  pastLine,
  shownNotes,
} from "../../context/notes.ts";
import { tryStat } from "../../files/stamps.ts";
import { type Frame, oneLine, unchecked } from "../../memory/frames/frames.ts";
import { framesAbout, framesMatching } from "../../memory/frames/recall.ts";
import { type Entry, namedIn, WEIGHTS } from "../../memory/past/entries.ts";
import { bearingOn, found, saidAbout } from "../../memory/past/recall.ts";
import type { WeightedEntry } from "../../memory/past/tables.ts";
import { termsOf } from "../../memory/terms.ts";
import { touchesOf } from "../../risk/touches.ts";
import { someOf } from "../../task/describe.ts";
import type { CallResult } from "../../task/events.ts";
import type { NoteRef } from "../../task/notes.ts";
import { Attempt, type StepState } from "../../task/state.ts";
import { pathsOf } from "../../tools/tool.ts";
import { parseCall } from "../../tools/tools.ts";
import { inPast, isPastId } from "../past.ts";
import type { Run } from "../run.ts";
import type { CallSite } from "./call-site.ts";

/** How many passages a first prompt gets for their words alone, and how many notes a search gets. */
const MOST = { bearing: 3, found: 4 };

type Candidate = NoteRef & { line: string };

const ofFrame = (frame: Frame): Candidate => ({
  id: frame.id,
  stale: frame.stale || undefined,
  line: frameLineForModel(frame),
});
const ofEntry = (entry: Entry): Candidate => ({ id: entry.id, line: pastLine(entry) });

/** As many as fit. The first always does, so that a long one is not kept from the model for good. */
function refsOf(candidates: Candidate[], maxBytes: number): NoteRef[] {
  const distinct = [...Map.groupBy(candidates, ({ id }) => id).values()].flatMap((same) => same.slice(0, 1));
  const room = Math.max(maxBytes, Buffer.byteLength(distinct[0]?.line ?? "") + 1);
  return fitting(distinct, room).map(({ line, ...ref }) => ref);
}

/**
 * Accepts what the prompt does not tell already. It tells of the task's own session, but in a long one it cuts older
 * requests short, and what the person said there must not be lost.
 */
function isUntold({ project, task, log }: Run, step: StepState, budget: Budget): (entry: Entry) => boolean {
  const wording = (text: string) => termsOf(text).join(" ");
  const rules = project.memory.frames.facts().flatMap(({ source, text }) => (source === "rule" ? text : []));
  const standing = new Set([task.request, ...rules].map(wording));
  let told: string | undefined;
  return ({ task: id, session, kind, text }) => {
    if (standing.has(wording(text))) return false;
    if (session !== task.session) return true;
    if (id === task.id || kind !== "said") return false;
    if (told === undefined) log.syncSession();
    const promptInput = { task, step, attempt: new Attempt(0), budget, textTools: false };
    told ??= oneLine(
      taskLayer(promptInput, Infinity)
        .map((section) => section.text)
        .join(" "),
    );
    return !told.includes(oneLine(text));
  };
}

const statOf = ({ project }: Run, path: string) => tryStat(join(project.root, path));

/** The notes of an attempt's first prompt, which shows code of the files `shown`. */
export async function firstNotes(
  run: Run,
  step: StepState,
  shown: string[],
  budget: Budget,
  modules: string[],
): Promise<NoteRef[]> {
  const { project, task } = run;
  const query = step.kind === "work" ? step.spec.goal : task.request;
  const named = namedIn(query, project.root).filter((path) => statOf(run, path));
  const paths = [...new Set([step.file ?? [], named, shown].flat())];
  const room = shareOf(budget, "frames");
  // A planner also gets the frames of the modules on its map, and the room for them.
  const maxChars = modules.length > 0 ? shareOf(budget, "plannerFrames") : room;
  const frames = await project.memory.framesFor({
    query,
    paths: [...paths, ...modules],
    noted: task.notedFrames,
    maxChars,
  });
  const accepts = isUntold(run, step, budget);
  const past = inPast(
    project,
    (tables) => [
      ...saidAbout(tables, paths, accepts),
      ...bearingOn(tables, query, paths, accepts).slice(0, MOST.bearing),
    ],
    run.mask,
  );
  return [...refsOf(frames.map(ofFrame), maxChars), ...refsOf(past.map(ofEntry), room)];
}

/** The standing rules and an attempt's notes, as they read at this moment. */
export function notesOf(run: Run, attempt: Attempt, budget: Budget): Notes {
  const { project, mask } = run;
  const facts = project.memory.frames.now();
  const ids = attempt.notes.map(({ id }) => id);
  const pastIds = ids.filter(isPastId);
  const byId = new Map<string, Note>();
  for (const asked of ids) {
    const fact = facts.current(asked);
    if (!fact) continue;
    byId.set(asked, {
      id: fact.id,
      isPast: false,
      text: mask(fact.text),
      line: mask(frameLineForModel(unchecked(fact))),
    });
  }
  const entries = pastIds.length > 0 ? inPast(project, (tables) => tables.withIds(pastIds), mask) : [];
  for (const entry of entries) {
    if (!entry.isForgotten)
      byId.set(entry.id, { id: entry.id, isPast: true, text: entry.text, line: mask(pastLine(entry)) });
  }
  return { rules: standingRules(run, budget), byId };
}

/** The person's standing rules, a line each. */
export function standingRules(run: Run, budget: Budget): string {
  const rules = run.project.memory.frames.facts().filter(({ source }) => source === "rule");
  const lines = rules.map((rule) => ({ line: run.mask(frameLineForModel(unchecked(rule))) }));
  const sent = fitting(lines, shareOf(budget, "instructions")).reverse();
  if (sent.length < lines.length)
    run.warnOnce(
      "The standing rules take over a fifth of the window, so the oldest are left out. Forget or shorten some.",
    );
  return sent.map(({ line }) => line).join("\n");
}

/** What memory holds about some files. The person's own words are apart, since work must not go on without them. */
function notesAbout(run: Run, step: StepState, paths: string[], budget: Budget) {
  const { project } = run;
  const facts = framesAbout(project.memory.frames.facts(), paths);
  const accepts = isUntold(run, step, budget);
  const said = paths.length > 0 ? inPast(project, (tables) => saidAbout(tables, paths, accepts), run.mask) : [];
  const { person = [], model = [] } = Object.groupBy(facts, ({ source }) => source);
  return { said, person, model };
}

/** What the person laid down about some files outside this task. A plain order that was carried out binds no more. */
export function remarksAbout(run: Run, paths: string[], budget: Budget): string {
  const { project, task, mask } = run;
  const facts = framesAbout(project.memory.frames.facts(), paths).filter(({ source }) => source === "person");
  const isRemark = (entry: WeightedEntry) => entry.task !== task.id && entry.weight >= WEIGHTS.talk;
  const said = paths.length > 0 ? inPast(project, (tables) => saidAbout(tables, paths, isRemark), mask) : [];
  const notes = fitting([...facts.map(unchecked).map(ofFrame), ...said.map(ofEntry)], shareOf(budget, "frames"));
  return mask(notes.map(({ line }) => line).join("\n"));
}

/** Refuses a change to files until the model has read what the person said about them. The refusal brings those words. */
export async function holdUntilHeard(run: Run, site: CallSite, paths: string[]): Promise<void> {
  const { attempt, step } = site;
  // A narrow try has a single turn, and changes only the files that its prompt shows.
  if (attempt.narrow) return;
  const facts = run.project.memory.frames.now();
  const earlier = attempt.notes.filter(({ turn = -1 }) => turn < attempt.turns.length - 1);
  const heard = new Set(earlier.map(({ id }) => facts.current(id)?.id ?? id));
  const { said, person } = notesAbout(run, step, paths, (await run.inference.modelOf(step)).budget);
  const unheard = [...person.map(unchecked).map(ofFrame), ...said.map(ofEntry)].filter(({ id }) => !heard.has(id));
  if (unheard.length === 0) return;
  site.unheard = unheard;
  throw new UserError(heldFor(someOf(paths, 3)));
}

/** The same for the files that a command is known to write or remove. */
export const holdCommandUntilHeard = (run: Run, site: CallSite, command: string): Promise<void> =>
  holdUntilHeard(run, site, touchesOf(command, run.project.root).changed.tops.filter(Boolean));

/** Adds to a result the notes on the files that its call came to, and those that answer a search. */
export async function addNotes(run: Run, site: CallSite, result: CallResult): Promise<void> {
  const { attempt, step, call } = site;
  if (result.finish) return void Object.assign(result, hasUnreadWords(run, site) && FINISH_WAITS);
  const { budget } = await run.inference.modelOf(step);
  const { frames } = run.project.memory;
  const { said, person, model } = notesAbout(run, step, filesReached(run, site, result), budget);
  const query = call.name === "search" && result.ok ? String(parseCall(run.task, call).input.query) : undefined;
  if (site.unheard) result.isHeld = true;
  if (!site.unheard && !query && said.length + person.length + model.length === 0) return;

  const shown = shownNotes({ attempt, budget, notes: notesOf(run, attempt, budget) });
  const isNew = ({ id }: { id: string }) => !shown.has(id);
  const ofFacts = async (facts: typeof person) => (await frames.list(facts.filter(isNew))).map(ofFrame);
  // The person's words get the room of a result. Those left out would hold the next edit back, to be typed again.
  const words = [...(site.unheard ?? []), ...(await ofFacts(person)), ...said.map(ofEntry)].filter(isNew);
  const others = [...(await ofFacts(model)), ...(query ? await answersTo(run, query, isNew) : [])];
  const notes = [...refsOf(words, shareOf(budget, "oneResult")), ...refsOf(others, shareOf(budget, "frames"))];
  if (notes.length > 0) result.notes = [...(result.notes ?? []), ...notes];
}

const FINISH_WAITS = { ok: false, text: NOTES_UNREAD, brief: "finish waits for what you said about a file" };

/** Whether a command of this reply changed a file, and only then was the model given the person's words about it. */
function hasUnreadWords({ project }: Run, { attempt, turn }: CallSite): boolean {
  const isPersons = ({ id }: NoteRef) => isPastId(id) || project.memory.frames.now().current(id)?.source === "person";
  const changing = turn.calls.filter(({ command, changes }) => command && changes?.length);
  return !attempt.narrow && changing.some(({ result }) => result?.notes?.some(isPersons));
}

/** The files that a call showed, changed, or named in a command. */
function filesReached(run: Run, { call }: CallSite, result: CallResult): string[] {
  const { command } = call;
  const mentioned = command && !command.mcp ? touchesOf(command.command, run.project.root).mentioned.tops : [];
  const files = mentioned.filter((path) => statOf(run, path)?.isFile());
  // A search lists many files that the model will never work on.
  const shown = call.name === "search" ? [] : [...(result.views ?? []), ...(result.mentions ?? [])];
  return [...new Set([...pathsOf(call.changes ?? []), ...pathsOf(shown), ...files])];
}

async function answersTo(run: Run, query: string, isNew: (note: { id: string }) => boolean): Promise<Candidate[]> {
  const { project, task } = run;
  const { frames } = project.memory;
  const facts = frames.facts().filter((fact) => isNew(fact) && fact.source !== "rule" && fact.source !== "narration");
  const matching = framesMatching(facts.map(unchecked), query).slice(0, MOST.found / 2);
  const checked = await frames.list(matching.map(({ id }) => frames.get(id)));
  const accepts = (entry: Entry) => entry.task !== task.id && isNew(entry);
  const past = inPast(project, (tables) => found(tables, query, project.root, accepts), run.mask);
  return [...checked.map(ofFrame), ...past.map(ofEntry)]
    .slice(0, MOST.found)
    .map((one) => ({ ...one, isPassing: true }));
}
