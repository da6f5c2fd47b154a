/** Memory as the terminal prints it. */
import { advise } from "../base/advice.ts";
import { describeNarrationOffer, narrationOffer } from "../engine/narration-offer.ts";
import { inPast, searchMemory } from "../engine/past.ts";
import type { Project } from "../engine/project.ts";
import { allRuleOffers } from "../engine/rules.ts";
import { type Frame, oneLine, unchecked } from "../memory/frames/frames.ts";
import { similarTo } from "../memory/frames/similar.ts";
import { type Entry, headed } from "../memory/past/entries.ts";
import { headline, localTime } from "../task/describe.ts";
import { outcomeOf } from "../task/report.ts";
import type { Task } from "../task/state.ts";
import { offerCommands } from "./rule-offers.ts";
import { indent } from "./terminal/output.ts";

export function frameLine({ id, text, source, path, symbol, stale, isGone, replacedBy }: Frame): string {
  const state = [stale && "stale", isGone && "gone", replacedBy && `replaced by ${replacedBy}`];
  const marks = [[path, symbol].filter(Boolean).join(" "), source, ...state].filter(Boolean);
  return `${id.padEnd(5)} ${text}  (${marks.join(", ")})`;
}

export function entryLine({ id, text, task, time, kind, files, report, status, headings }: Entry): string {
  const what = kind === "said" ? "you said" : [kind, report ? `in ${report}` : files.join(" ")].join(" ").trim();
  const marks = [localTime(time).slice(0, 10), `task ${task}`, what, status === "undone" && "undone"];
  return `${id.padEnd(5)} ${oneLine(headed({ headings, text }))}  (${marks.filter(Boolean).join(", ")})`;
}

/** Empty if it has no lines and nothing to say of that. */
export const section = (title: string, lines: string[], empty = ""): string =>
  lines.length > 0 || empty ? `${title}\n${indent(lines.join("\n") || empty)}` : "";

export const joinSections = (...sections: string[]): string => sections.filter(Boolean).join("\n\n");

/** The facts that are like a new one, and how to have it replace one of them. */
export function similarText({ memory: { frames } }: Project, id: string): string {
  const similar = similarTo(frames.get(id), frames.facts());
  const advice = similar.map((old) => `If it replaces ${old.id}, run ${advise(`memory replace ${old.id} ${id}`)}.`);
  return section("It stands beside:", [...similar.map(unchecked).map(frameLine), ...advice]);
}

export const forgottenPast = (project: Project): Entry[] => inPast(project, (tables) => tables.forgotten());

/** Makes a change to the fact `id`, and adds to its account the passages that went to the trash or came back with it. */
export async function withPassagesMoved(
  project: Project,
  id: string,
  change: () => Promise<string> | string,
): Promise<string> {
  const before = forgottenPast(project);
  const done = await change();
  const after = forgottenPast(project);
  const only = (these: Entry[], others: Entry[]) =>
    these.filter((entry) => entry.id !== id && !others.some((other) => other.id === entry.id)).map(entryLine);
  return joinSections(
    done,
    section(`These passages stated ${id}, so they went to the trash, each as a whole:`, only(after, before)),
    section("These passages are back with it:", only(before, after)),
  );
}

/** What the person said and how earlier tasks ended, as the next task of the session is told. */
export const sessionLines = (task: Task): string[] => [
  ...task.earlier.flatMap((each) => [
    `Task ${each.task}, ${each.status}: ${headline(each.request, 80)} → ${each.summary}`,
    ...each.words,
  ]),
  `Task ${task.id}: ${headline(task.request, 80)}`,
  ...outcomeOf(task).words,
];

export const workingLines = ({ steps }: Task): string[] =>
  [...steps].flatMap(([id, { facts, result }]) =>
    [...facts, ...(result ? [result.summary] : [])].map((text) => `${id}: ${text}`),
  );

/** Project memory and what is on offer, with the session and working memory of `task`. */
export async function memoryText(project: Project, task?: Task): Promise<string> {
  const frames = await project.memory.frames.list();
  const { rules = [], facts = [] } = Object.groupBy(frames, ({ source }) => (source === "rule" ? "rules" : "facts"));
  const offers = allRuleOffers(project).flatMap((offer) => [
    `${offer.id.padEnd(5)} ${offer.text}`,
    indent(offerCommands(project, offer), "      "),
  ]);
  const narration = await narrationOffer(project, frames);
  return joinSections(
    section("Proposed rules, which bind nothing until you keep them", offers),
    section("Standing rules", rules.map(frameLine)),
    section("Project memory", facts.map(frameLine), `Nothing yet. ${advise('memory add "Use pnpm"')} adds a fact.`),
    task ? section(`Session memory (session ${task.session})`, sessionLines(task), "Nothing yet.") : "",
    task ? section(`Working memory (task ${task.id})`, workingLines(task), "Nothing yet.") : "",
    narration ? `${describeNarrationOffer(narration)} To start it, run ${advise("index --narrate")}.` : "",
  );
}

/** The first `most` of the facts and of the past work that a search finds. Empty if it finds none. */
export function foundText(project: Project, query: string, most = Infinity): string {
  const { frames, past } = searchMemory(project, query);
  const cut = (lines: string[]) =>
    lines.length > most ? [...lines.slice(0, most), "`loa memory search` lists the rest."] : lines;
  return joinSections(section("Facts", cut(frames.map(frameLine))), section("Past work", cut(past.map(entryLine))));
}
