/** What a follow-up is told of its session: the latest tasks whole while they fit, and a line for each older one. */
import { headline, someOf } from "../task/describe.ts";
import { transcriptName } from "../task/session.ts";
import type { Attempt, Outcome, OwnCommandState, Task } from "../task/state.ts";
import { titled } from "./blocks.ts";
import { type Budget, clip, shareOf } from "./budget.ts";
import { changedByOthers, EDITS_ALLOWED, userSays } from "./prompts.ts";

export interface LastChange {
  task: string;
  diff: string;
}

/** About what the rules and the tools take. */
const FIXED_TOKENS = 1700;
const COMMANDS_SHOWN = 3;
/** Such an answer loses little in a line, so it must not take the room of a longer one before it. */
const SHORT_ANSWER_CHARS = 400;

/** No compaction can drop the session, so in a small window it must leave room for the work. */
function shareOfRest({ instructions }: Task, budget: Budget, part: "lastAnswers" | "lastChange" | "ownCommands") {
  const taken = FIXED_TOKENS + instructions.length / 3.4;
  return Math.max(300, shareOf({ ...budget, reserve: budget.reserve + taken }, part));
}

export function describeSession(task: Task, budget: Budget, lastChange?: LastChange): string {
  const { text, isWhole } = describeEarlier(task, budget);
  const diff = lastChange && clip(lastChange.diff, shareOfRest(task, budget, "lastChange"));
  const files = [...new Set(task.earlier.flatMap(({ artifacts }) => artifacts))].reverse();
  const parts = [
    text,
    !isWhole && `For all of task N, read_file artifact:${transcriptName("N")}`,
    files.length > 0 &&
      `Attachments and reports: ${someOf(
        files.map((name) => `artifact:${name}`),
        20,
      )}`,
    diff && `The change of task ${lastChange.task}:\n${diff}`,
  ];
  return titled("Earlier in this session (do not redo what was done)", parts.filter(Boolean).join("\n"));
}

/** The request for the evaluator, with what it needs to know what "it" or "number 6" means. */
export function requestInContext(task: Task, budget: Budget): string {
  // The work to be judged needs the room more.
  const { text } = describeEarlier(task, { ...budget, window: (budget.window + budget.reserve) / 2 });
  return text ? `${task.request}\n\nIt follows these, which are not to be judged:\n${text}` : task.request;
}

/**
 * The last task is told in full, and so are the latest answers while they fit: a list of findings is worked off over
 * several follow-ups, with other questions in between. Of the others, as many of the latest as fit get a line.
 */
function describeEarlier(task: Task, budget: Budget): { text: string; isWhole: boolean } {
  const { earlier } = task;
  const answers = earlier.filter(
    ({ summary, changed, undone }) => changed.length + undone.length === 0 && shortened(summary) !== summary.trim(),
  );
  const { long = [], short = [] } = Object.groupBy(answers.reverse(), ({ summary }) =>
    summary.length > SHORT_ANSWER_CHARS ? "long" : "short",
  );
  const inFull = new Map<Outcome, string>();
  let room = shareOfRest(task, budget, "lastAnswers");
  for (const outcome of new Set([earlier.at(-1), ...long, ...short])) {
    if (!outcome || room < 300) continue;
    // Only the last task and the last long answer are worth telling in part.
    const mayBeCut = outcome === earlier.at(-1) || outcome === long[0];
    if (!mayBeCut && Buffer.byteLength(describeOutcome(outcome)) > room) continue;
    const request = clip(outcome.request, Math.max(room / 4, room - Buffer.byteLength(outcome.summary) - 300));
    const text = clip(describeOutcome({ ...outcome, request }), room);
    inFull.set(outcome, text);
    room -= Buffer.byteLength(text);
  }

  const told: string[] = [];
  let isWhole = true;
  room = shareOf(budget, "earlierTasks");
  for (const outcome of earlier.toReversed()) {
    const text = inFull.get(outcome) ?? clip(lineFor(outcome), shareOf(budget, "earlierTasks") / 2);
    if (!inFull.has(outcome)) room -= Buffer.byteLength(text);
    const isTold = inFull.has(outcome) || room >= 0;
    if (isTold) told.unshift(text);
    isWhole &&= isTold && text === describeOutcome(outcome);
  }
  const untold = earlier.length - told.length;
  if (untold > 0) told.unshift(`- Left out: ${untold} older, from task ${earlier[0]?.task} on.`);
  return { text: told.join("\n"), isWhole };
}

/** Its first line alone may be only a heading. */
const shortened = (summary: string) => headline(summary.replace(/\s+/g, " "), 100);

const lineFor = (outcome: Outcome): string =>
  describeOutcome({ ...outcome, request: headline(outcome.request, 200), summary: shortened(outcome.summary) });

export function describeOutcome({ task, request, status, summary, changed, undone, words }: Outcome): string {
  return [
    `- Task ${task}: ${request}`,
    ...words.map(userSays),
    `Outcome (${status.replace("_", " ")}): ${summary}`,
    changed.length > 0 && `Changed: ${someOf(changed, 10)}.`,
    undone.length > 0 && `The user has undone its changes to: ${someOf(undone, 10)}.`,
  ]
    .filter(Boolean)
    .join("\n  ");
}

/** What has happened since the conversation that an attempt extends. */
export function sinceThen({ readOnly }: Task, { carried }: Attempt): string {
  const changed = carried?.changed ?? [];
  return [changed.length > 0 && changedByOthers(someOf(changed, 20)), carried?.readOnly && !readOnly && EDITS_ALLOWED]
    .filter(Boolean)
    .join("\n");
}

/** What the person ran during or after the task before. */
export const lastCommands = ({ earlier }: Task): OwnCommandState[] => earlier.at(-1)?.ownCommands ?? [];

/** The latest of the person's own commands, each with a digest of its output. */
export function describeCommands(task: Task, budget: Budget, commands: OwnCommandState[]): string {
  const latest = commands.slice(-COMMANDS_SHOWN);
  const room = shareOfRest(task, budget, "ownCommands") / latest.length;
  return latest
    .map(({ command, exit, digest, artifact }) => {
      const ending = exit === null ? "killed" : `exit ${exit}`;
      return `The user ran \`${headline(command, 200)}\` (${ending}; whole output: artifact:${artifact}):\n${clip(digest, room)}`;
    })
    .join("\n");
}
