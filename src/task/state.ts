/** The state that a task's events fold into. Every front end reads this, and only `fold` writes it, but for `earlier`. */

import type { Change, FolderChange } from "../files/types.ts";
import type { Call, Reply, Usage } from "../model/types.ts";
import type { Citation } from "./citations.ts";
import type * as Event from "./events.ts";
import type { Aftermath, MemoryEdit } from "./events.ts";
import type { Route } from "./failure-kinds.ts";
import type { GivenNote, ProposedRule } from "./notes.ts";
import type { Plan, Step } from "./plan.ts";

/** `superseded`: a plan took the step's place, and its changes stay. `undone`: a person took its changes back. */
export type StepStatus = "pending" | "running" | "done" | "failed" | "superseded" | "undone" | "skipped";

export interface CallState extends Call {
  result?: Event.CallResult;
  command?: Event.CommandResult;
  changes?: Change[];
  /** Whether its effect is in the journal, so that it must not run again. */
  landed?: boolean;
  unfinished?: string;
  /** The id of the question that was asked about it. */
  asked?: string;
}

/** One reply and what came of it. Once dropped from the context, its long texts are in the journal alone. */
export interface Turn extends Pick<Reply, "text" | "reasoning" | "end">, Omit<Event.Understanding, "note"> {
  request: number;
  calls: CallState[];
  /** What Loa told the model after the calls' results. */
  notes: string[];
  /** How many of the person's messages the model had in the request after this turn. */
  messagesSent?: number;
  /** How often its least repeated call has now given the same result, with no file changed in between. */
  repeats: number;
  /** How often the files that it changed have now been in that very state. */
  revisits: number;
  reviewed: boolean;
}

export interface RecordedFailure extends Event.Failure {
  route: Route;
  /** The attempt's number, from 1, and how many turns it had taken. */
  number: number;
  turns: number;
  /** The step's changes as they stood. */
  work: Change[];
}

export interface StoppedJob {
  job: string;
  command: string;
  /** If not, it ended with the run that had started it. */
  byPerson: boolean;
}

export class Attempt {
  open = true;
  code: Event.Snippet[] = [];
  frames: string[] = [];
  notes: GivenNote[] = [];
  rules?: Event.FolderRules[];
  /** Set if the attempt is one question with no tools. */
  narrow?: Event.NarrowQuestion;
  carried?: Event.Carried;
  /** How things stood at its start. */
  briefing = "";
  /** The checks whose baseline the model has been told. */
  baselinesReported = new Set<string>();
  /** The background jobs of whose end the model has yet to be told. */
  stoppedJobs: StoppedJob[] = [];
  turns: Turn[] = [];
  /** Turns before this one are dropped from the context, and the short notes in `crumbs` replace them. */
  keepFrom = 0;
  crumbs?: string;
  /** In the kept turns before this one, applied edits are out of the context too. */
  editsElidedBefore = 0;
  /** How many of the person's messages are in the prompt before the first turn. */
  messagesSent = 0;
  /** How many of them its latest request held in all. */
  messagesSentLast = 0;
  /** Each file that the model knows, with the numbered lines that it was shown. */
  views = new Map<string, Event.View[]>();
  /** By path, the hash of a version that the model knows whole, though not its line numbers. */
  knownWhole = new Map<string, string>();
  /** The files that it changed, each with the turn that first did. */
  edited = new Map<string, number>();
  seenResults = new Map<string, { ok: boolean; count: number }>();
  /** How often each file has been left with each content. */
  seenContents = new Map<string, number>();
  failures: RecordedFailure[] = [];
  /** Whether its changes were taken back. */
  rolledBack = false;

  constructor(readonly seq: number) {}
}

export class StepState {
  status: StepStatus = "pending";
  parent?: string;
  file?: string;
  children?: string[];
  /** Who left out this file of a `for_each`. The model's reason is the summary of `result`. */
  skippedBy?: "person" | "model";
  attempts: Attempt[] = [];
  /** The limits on retries count from this attempt on. A person's retry resets them, and so does a change of model. */
  retriedAt = 0;
  /** Whether `model_escalating` has taken it over. */
  isEscalated?: boolean;
  /** The number of the attempt whose changes were put back as the best. */
  restored?: number;
  /** The recovery that is chosen and not yet carried out. */
  route?: Route;
  baseline?: Event.CommandResult;
  changeSets: ChangeSet[] = [];
  facts: string[] = [];
  verdicts: Event.Verdict[] = [];
  flags: Event.Flag[] = [];
  result?: Event.StepResult;
  endedSeq?: number;

  constructor(
    public spec: Step,
    readonly kind: Event.StepKind,
  ) {}
}

/** The files that one edit, command or check changed. */
export interface ChangeSet extends Aftermath {
  seq: number;
  time: number;
  step?: string;
  by: "edit" | "command" | "check";
  changes: Change[];
  folders?: FolderChange[];
  loose: string[];
  uncovered: string[];
  /** The paths whose change has been taken back. */
  reverted: Set<string>;
}

export interface Revert {
  seq: number;
  time: number;
  by: "rollback" | "undo";
  step?: string;
  changes: Change[];
  folders?: FolderChange[];
  kept: string[];
  batch?: string;
  /** What it took back, and the statuses that it replaced, for redo. */
  took: [ChangeSet, string][];
  statuses: [string, StepStatus][];
  audit: Task["audit"];
  redone: boolean;
}

interface RequestState extends Pick<Event.RequestSent, "step" | "role" | "bytes" | "window"> {
  seq: number;
  time: number;
  model: string;
  usage?: Usage;
  estimatedCached?: number;
  ms?: number;
}

export interface Asked {
  id: string;
  step?: string;
  time: number;
  question: Event.Question;
  answer?: Event.Answer;
  /** Whether it needs no answer any more, since the plan has changed. */
  isWithdrawn?: boolean;
}

export interface ModelFacts {
  window?: number;
  tokensPerByte?: number;
  textTools?: boolean;
}

/** A command that the person ran. `artifact` holds its whole output. */
export interface OwnCommandState extends Event.RanByPerson {
  seq: number;
  artifact: string;
}

/** What a later task of the session knows of an earlier one. */
export interface Outcome {
  task: string;
  request: string;
  status: string;
  summary: string;
  changed: string[];
  /** The paths whose changes the person has undone. */
  undone: string[];
  /** The person's messages to it, after the request. */
  words: string[];
  /** The names of its attachments and reports. */
  artifacts: string[];
  ownCommands: OwnCommandState[];
}

export class Task {
  request = "";
  mode: Event.Mode = "auto";
  session: string;
  readOnly = false;
  /** The commands given with `--check`. */
  checks: string[] = [];
  /** Whether a person is reading along. */
  attended = false;
  /** Whether `checks` were set for every request of a conversation, and so do not say that this one wants a change. */
  hasStandingChecks = false;
  /** The session's tasks before this one. They have streams of their own, from which `syncSession` fills this in. */
  earlier: Outcome[] = [];
  seq = 0;
  startedAt = 0;
  updatedAt = 0;
  status: "queued" | "running" | Event.Ending = "queued";
  reason?: string;
  halt?: "pause" | "stop";
  instructions = "";
  map = "";
  /** The skills and the MCP servers, as the prompt lists them. */
  skills?: string;
  mcp?: string;
  plan: Plan = { goal: "", criteria: [], steps: [] };
  /** Whether the plan is more than the one step that Fast starts with. */
  planned = false;
  /** Whether a person wrote or edited the plan, rather than only approving it. */
  planIsPersons?: boolean;
  /** Checks that need no further approval. */
  approved = new Set<string>();
  /** The plan's steps, the children of `for_each` steps, and planning steps. */
  steps = new Map<string, StepState>();
  /** What the person said after the request, verbatim. The model has had the first `messagesSent`. */
  userMessages: string[] = [];
  messagesSent = 0;
  /** These texts as the person has reworded them. A forgotten one is empty. Only later tasks read `request`. */
  retold?: { request: string; summary?: string; words: string[] };
  /** `messages` is how many the person had sent by then. */
  memoEdits: (MemoryEdit & { time: number; messages: number })[] = [];
  /** When the person last reworded a memory, or undid or redid work. */
  revisedAt = 0;
  ownCommands: OwnCommandState[] = [];
  asked = new Map<string, Asked>();
  /** Whether an answer was given while nothing ran, and waits for the next run. */
  holdsAnswer = false;
  artifacts = new Map<string, { step?: string; bytes: number }>();
  /** The files that its answers and reports cite, by their keys. */
  citations = new Map<string, Citation>();
  /** The project's tests, once they are chosen and approved. */
  tests?: string[];
  /** The latest result of each of those. */
  lastRuns = new Map<string, Event.CommandResult>();
  baselines = new Map<string, Event.CommandResult>();
  /** The number of the latest command's output. This task's own come after `outputsBefore`. */
  commands = 0;
  outputsBefore = 0;
  /** The background jobs of the latest run. None outlives it, whatever its status here. */
  jobs = new Map<string, { command: string; output: number; status: "running" | "stopping" | "ended" }>();
  /** The effect whose intent is recorded and whose result is not. */
  inDoubt?: { command: Event.CommandStart } | { changes: Change[]; folders?: FolderChange[] };
  changeSets: ChangeSet[] = [];
  reverts: Revert[] = [];
  requests: RequestState[] = [];
  usage = { calls: 0, prompt_tokens: 0, cached_tokens: 0, completion_tokens: 0 };
  models = new Map<string, ModelFacts>();
  /** The latest final audit, while nothing has changed since. */
  audit?: { verdicts: Event.Verdict[]; flags: Event.Flag[]; isAnswer?: true };
  warnings: string[] = [];
  /** The ids of the frames that its steps have noted. */
  notedFrames = new Set<string>();
  proposedRules: ProposedRule[] = [];

  constructor(readonly id: string) {
    this.session = id;
  }
}

export function openAttempt(step: StepState | undefined): Attempt | undefined {
  const attempt = step?.attempts.at(-1);
  return attempt?.open ? attempt : undefined;
}

/** The attempts that count against a step's bounds. */
export const triesOf = ({ attempts, retriedAt }: StepState): Attempt[] => attempts.slice(retriedAt);

export const isOpen = ({ status }: StepState): boolean => status === "pending" || status === "running";

export const isFinished = ({ status }: StepState): boolean =>
  status === "done" || status === "superseded" || status === "skipped";

export const planSteps = (task: Task): StepState[] => task.plan.steps.flatMap(({ id }) => task.steps.get(id) ?? []);

export const childrenOf = (task: Task, step: StepState): StepState[] =>
  (step.children ?? []).flatMap((id) => task.steps.get(id) ?? []);

export const unanswered = (task: Task): Asked[] =>
  [...task.asked.values()].filter(({ answer, isWithdrawn }) => !answer && !isWithdrawn);

export const lastFailure = (step: StepState): RecordedFailure | undefined =>
  step.attempts.findLast(({ failures }) => failures.length > 0)?.failures.at(-1);

export const viewsIn = ({ path, hash, start, end, of, parts = [{ start, end }] }: Event.Snippet): Event.View[] =>
  parts.map((part) => ({ path, hash, of, ...part }));

/** Whether the model knows all of a file's version `hash`, from its views together or from its own edits. */
export function knowsWhole({ views, knownWhole }: Attempt, path: string, hash: string): boolean {
  const parts = (views.get(path) ?? []).filter((view) => view.hash === hash).sort((a, b) => a.start - b.start);
  const reach = parts.reduce((line, { start, end }) => (start <= line + 1 ? Math.max(line, end) : line), 0);
  return knownWhole.get(path) === hash || parts.some(({ of }) => reach >= of);
}

/** Whether an attempt was given up for a fresh try. */
export const endedInRetry = (attempt: Attempt | undefined): boolean => attempt?.failures.at(-1)?.route === "retry";

/** Every call that the model has made in a task. */
export const callsOf = ({ steps }: Task): CallState[] =>
  [...steps.values()].flatMap(({ attempts }) => attempts.flatMap(({ turns }) => turns.flatMap(({ calls }) => calls)));
