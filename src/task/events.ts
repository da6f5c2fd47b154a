/** What the journal holds. These shapes are the stored format: add to them, and never change what one means. */

import type { Change, FolderChange } from "../files/types.ts";
import type { JournalEntry } from "../journal/journal.ts";
import type { Reply } from "../model/types.ts";
import type { Citation } from "./citations.ts";
import type { FAILURE_KINDS, Route } from "./failure-kinds.ts";
import type { FileSample } from "./fan-out.ts";
import type { NoteRef } from "./notes.ts";
import type { Criterion, Plan, Step } from "./plan.ts";
import type { Conflict } from "./plan-merge.ts";

export const MODES = ["auto", "fast", "planned"] as const;
export type Mode = (typeof MODES)[number];
export type Role = "planning" | "executing" | "evaluating";
export type Ending = "done" | "not_done" | "waiting" | "paused" | "stopped" | "error";

/** `whole` answers for the entire task and is evaluated by the final audit; `work` is a step of a plan. */
export type StepKind = "whole" | "work" | "planning";

/** A shell command that the person ran themselves, with a digest of its output. */
export interface RanByPerson {
  command: string;
  exit: number | null;
  digest: string;
}

/** Lines of one version of a file that the model has been shown. `of` is that version's whole length in lines. */
export interface View {
  path: string;
  hash: string;
  start: number;
  end: number;
  of: number;
}

/** Lines of one version of a file whose numbers a result gives outside a listing, as a syntax note does. */
export type Mention = Omit<View, "of">;

/** What a conversation has shown the model of one file. */
export interface KnownFile {
  path: string;
  /** The listings, and whatever else gave numbers of its lines, oldest first. */
  numbered: (View | Mention)[];
  /** The versions that the model has seen, or has made by its own changes. */
  hashes: string[];
  /** The one of them that it takes the file to be in. */
  latest?: string;
  /** The version that it knows whole, if any. */
  whole?: string;
}

/** The conversation of the task before, which a follow-up's first attempt extends so that the server's cache holds. */
export interface Carried {
  /** The hashes of its blocks. */
  blocks: string[];
  model: string;
  /** When the conversation began. Whatever a person has reworded or undone since then outdates it. */
  since: number;
  /** Whether it last said that no file can change. */
  readOnly: boolean;
  files: KnownFile[];
  /** Those of the files that someone else has changed since the model saw them. */
  changed: string[];
  /** The attempt's briefing, less the failures that the conversation has shown. Absent if that is the same. */
  briefing?: string;
}

/** A promise that the first prompt shows every line which holds `name`, perhaps but for plain calls and imports. */
export interface AllUses {
  name: string;
  butCalls: boolean;
}

/** Code in an attempt's first prompt. If `text` leaves out some of its lines, `parts` has those that it shows. */
export type Snippet = View & {
  reason: string;
  text: string;
  parts?: { start: number; end: number }[];
  allUses?: AllUses[];
  /** Whether `text` is an outline of the lines, which shows none of them. */
  isOutline?: boolean;
};

/** The instructions for one folder of the project, and the file that holds them. */
export interface FolderRules {
  path: string;
  text: string;
}

export interface CallResult {
  ok: boolean;
  /** For the model. */
  text: string;
  /** One line, for a person and for the model once `text` is dropped. */
  brief: string;
  /** For a front end that names the tool itself: what the call was about, or why it failed. */
  subject?: string;
  /** What an edit did to the files in `subject`. */
  lines?: { added: number; removed: number };
  views?: View[];
  mentions?: Mention[];
  /** The files of folder instructions that `text` ends with. */
  rules?: string[];
  fact?: string;
  /** What the model is given from memory after `text`. */
  notes?: NoteRef[];
  /** It was not carried out, since the model had yet to read `notes`. That is no mistake of the model's. */
  isHeld?: boolean;
  /** A standing rule that the model proposes. */
  rule?: string;
  finish?: { summary: string; tests?: string };
}

/** Why a command ran: the model's call, a check before the work, one after it, or new tests on the old code. */
export type Purpose = "call" | "baseline" | "check" | "red";

export interface CommandStart {
  step?: string;
  call?: string;
  command: string;
  purpose: Purpose;
  /** Whether it ran in a copy of the project, on the code as it was. */
  scratch?: boolean;
  /** Whether it is sure to change nothing, so that no checkpoint was taken for it. */
  readsOnly?: boolean;
  /** The MCP server that was called. Then `command` spells out that call, and no shell ran. */
  mcp?: string;
}

export interface CommandResult extends CommandStart {
  exit: number | null;
  ended: "exited" | "timeout" | "stopped" | "unstartable" | "interrupted";
  ms: number;
  /** The number under which the whole output is kept. */
  output: number;
  digest: string;
  /** Whether the digest leaves something out. */
  partial?: boolean;
  job?: string;
  failing?: string[];
  total?: number;
  asserted?: boolean;
  /** For a check that a follow-up may take as its baseline: the fingerprint of the project's files when it began. */
  fingerprint?: string;
}

/** A file as it was before a command. With no `mtimeMs`, only its removal is of interest. */
export interface Original {
  path: string;
  size: number;
  mtimeMs?: number;
}

/** What undo must know of a command, beside its changes. */
export interface Aftermath {
  /** What the command removed or changed, that no checkpoint holds and no build makes again. */
  lost?: Original[];
  /** What the command may have made copies of. */
  sources?: Original[];
  /** The commits of the person's stashes that it popped. What it wrote may be all that is left of them. */
  poppedStashes?: string[];
  /** Paths that git replaced meanwhile, as in a branch switch. They are not among the changes. */
  checkedOut?: string[];
}

export interface PlanQuestion {
  kind: "plan";
  plan: Plan;
  /** For each `for_each` step that is not finished, the files that it had left when the question was asked. */
  files?: FileSample[];
  /** The plan as the model wrote it, if `plan` holds a person's edits. */
  unedited?: Plan;
  /** The person's edits of the proposal before, which the model has changed again. */
  overruled?: Conflict[];
}

export type Question =
  /** With `isUnstarted`, it is a check that the shell could not start, and an answer's text takes its place. */
  | { kind: "command"; command: string; rules: string[]; warning?: string; why?: string; isUnstarted?: boolean }
  | { kind: "call"; tool: string; detail: string }
  | PlanQuestion
  | { kind: "question"; text: string };

export interface Answer {
  allow: boolean;
  always?: boolean;
  /** A reply to a question, or the reason for a refusal. */
  text?: string;
  /** The plan as the person rewrote it. */
  plan?: Plan;
  by: "person" | "--yes";
}

export interface Verdict extends Criterion {
  status: "proved" | "judged" | "unmet";
  evidence: string;
  output?: number;
}

/** Something for a person to look at: in a file, in the tests that a command ran, or in the work as a whole. */
export interface Flag {
  kind: string;
  path?: string;
  command?: string;
  detail: string;
}

export interface Failure {
  kind: keyof typeof FAILURE_KINDS;
  findings: string;
  /** The sentence with which `findings` begins, if it goes on to quote a command's output. */
  headline?: string;
  /** What the model is told in place of `findings`, if its prompt holds that output already. */
  brief?: string;
  /** Equal for failures that are the same but for timings and the like. */
  signature: string;
  /** Set if a check fails: how many of the tests that failed before the work pass now. It is 0 if any other fails. */
  fixed?: number;
  /** The work made failing tests pass, and only the evaluator objects. */
  keepsWork?: boolean;
}

/** What a narrow try asks for: a mended function, new code, a new file, one line, or old and new text. */
export type NarrowQuestion =
  | { form: "fix" | "write" | "replacement" }
  | { form: "file"; path: string }
  | { form: "line"; path: string; line: number; text: string };

/** What Loa made of a reply, beside the calls that it found there. */
export interface Understanding {
  /** How many faults of form it has. */
  slips?: number;
  /** What the model is told after its calls' results. */
  note?: string;
  /** Why the reply does not finish the step. */
  objection?: string;
  /** The definitions that it retyped. */
  retyped?: { path: string; symbol: string }[];
}

export interface StepResult {
  summary: string;
  facts: string[];
  files: string[];
  symbols: string[];
  artifacts: string[];
  /** The commands that were sent with `finish`, and their output. */
  printed?: string;
}

export interface TaskStarted {
  type: "task_started";
  request: string;
  mode: Mode;
  session: string;
  readOnly: boolean;
  /** The commands given with `--check`. */
  checks: string[];
  /** Whether a person is reading along. */
  attended?: boolean;
  /** Whether `checks` were set for every request of a conversation, and so do not say that this one wants a change. */
  hasStandingChecks?: boolean;
  /** How many outputs the session's earlier tasks have numbered. This task's numbers go on from there. */
  outputsBefore?: number;
}

export interface RequestSent {
  type: "request";
  step?: string;
  role: Role;
  /** The request's blocks are those of the request at `extends`, if any, followed by `blocks`. */
  extends?: number;
  blocks: string[];
  params: Record<string, unknown>;
  /** SHA-256 of the body as sent. */
  body: string;
  bytes: number;
  window: number;
  /** How many of the person's messages it holds. */
  heard?: number;
}

/** A person reworded a text of working or session memory. With an empty `text`, it is forgotten. */
export interface MemoryEdit {
  old: string;
  text: string;
  /** The hash of the passage that is meant, if not a whole text is. A `text` that equals `old` then brings it back. */
  passage?: string;
}

export type TaskEvent =
  | TaskStarted
  /** `unattended`: the task was begun with a person reading along, and goes on without one. */
  | { type: "run_started"; instructions: string; map: string; skills?: string; mcp?: string; unattended?: true }
  | { type: "run_ended"; status: Ending; reason?: string; isAnswer?: true }
  | { type: "halt_asked"; how: "pause" | "stop" }
  | { type: "retried"; steps: string[] }
  | { type: "steered"; text: string }
  | { type: "warned"; text: string }
  | ({ type: "memory_edited" } & MemoryEdit)
  | { type: "asked"; id: string; step?: string; question: Question }
  | { type: "answered"; id: string; answer: Answer }
  | { type: "artifact_saved"; step?: string; name: string; bytes: number; ran?: RanByPerson }
  /** `reused` are checks that passed earlier in the session on these same files. They serve as baselines. */
  | { type: "tests_chosen"; commands: string[]; reused?: CommandResult[] }
  | { type: "plan_changed"; plan: Plan; by: "model" | "person"; approved: boolean; step?: string; call?: string }
  | { type: "step_added"; kind: "whole" | "planning"; spec: Step }
  /** `kept` are those of the files whose steps have ended before, and do not run again. */
  | { type: "step_expanded"; step: string; files: string[]; kept?: string[] }
  | {
      type: "attempt_started";
      step: string;
      code: Snippet[];
      frames: string[];
      notes?: NoteRef[];
      briefing: string;
      told: string[];
      rules?: FolderRules[];
      narrow?: NarrowQuestion;
      carried?: Carried;
    }
  | { type: "compacted"; step: string; keepFrom: number; crumbs: string }
  | { type: "model_learned"; model: string; window?: number; tokensPerByte?: number; textTools?: boolean }
  | RequestSent
  | ({
      type: "reply";
      step?: string;
      role: Role;
      request: number;
      reply: Reply;
      discarded?: boolean;
      /** For a server that reports no cached tokens: those that the request shared with the one before. */
      estimatedCached?: number;
    } & Understanding)
  | { type: "call_finished"; step: string; call: string; result: CallResult }
  | { type: "noted"; step: string; text: string; told?: string[]; jobs?: string[] }
  | ({ type: "command_started" } & CommandStart)
  | ({
      type: "command_ended";
      result: CommandResult;
      changes: Change[];
      /** Changed paths that nothing ties to the command: a person may have saved them meanwhile. */
      loose: string[];
      /** Changed paths that no checkpoint holds. */
      uncovered: string[];
      byProduct: boolean;
      folders?: FolderChange[];
    } & Aftermath)
  | { type: "job_stop_asked"; job: string }
  | { type: "job_ended"; job: string }
  | { type: "changed_meanwhile"; paths: string[] }
  | {
      type: "editing";
      step: string;
      call: string;
      changes: Change[];
      folders?: FolderChange[];
      /** The call's result, if it asked for more edits than could be made. */
      unfinished?: string;
      /** The number of the attempt whose changes these are again. Then no call made them. */
      restores?: number;
    }
  | {
      type: "reverting";
      by: "rollback" | "undo";
      step?: string;
      /** What is taken back: for each event that changed files, its number and the paths. */
      takes: [number, string[]][];
      /** Paths left as they are, since the change may be a person's. */
      kept: string[];
      /** The same for all the undos of tasks that one undo of their session made. */
      batch?: string;
      changes: Change[];
      folders?: FolderChange[];
    }
  | { type: "redoing"; revert: number; changes: Change[]; folders?: FolderChange[] }
  | { type: "applied"; skipped: string[] }
  | { type: "evaluated"; step?: string; audit: boolean; verdicts: Verdict[]; flags: Flag[]; citations?: Citation[] }
  | { type: "step_failed"; step: string; failure: Failure; route: Route }
  | { type: "attempt_dropped"; step: string }
  | {
      type: "step_ended";
      step: string;
      status: "done" | "failed" | "skipped";
      by?: "person" | "model";
      result: StepResult;
      /** The step changed nothing and a person is reading along, so its summary is an answer and was not graded. */
      isAnswer?: true;
    };

/** An event as it is read from the journal, with its number and time. */
export type TaskEntry = JournalEntry<TaskEvent>;
