/** Reads a task's record for what is worth recalling: what the person said, and what was found, changed and failed. */
import { pathsIn } from "../../base/paths-in-text.ts";
import { isSecretPath } from "../../config/secrets.ts";
import type { JournalEntry } from "../../journal/journal.ts";
import { changedPaths, netChanges } from "../../task/changes.ts";
import { isDocument } from "../../task/citations.ts";
import { headline } from "../../task/describe.ts";
import type { TaskEntry, TaskEvent } from "../../task/events.ts";
import { fold } from "../../task/fold.ts";
import type { ProposedRule } from "../../task/notes.ts";
import { editedPassages, hashOfPassage, PASSAGE_CHARS } from "../../task/passages.ts";
import { type Status, statusOf, summaryOf } from "../../task/report.ts";
import { Task } from "../../task/state.ts";
import { inProject, readText } from "../files.ts";
import { maskedTogether } from "./masking.ts";
import { sectionsOf } from "./sections.ts";

/** A passage of past work. */
export interface Entry {
  /** `p3.12` comes from event 12 of task 3, and `p3.12.2` is the next passage of the same text. */
  id: string;
  task: string;
  session: string;
  time: number;
  kind: "said" | "found" | "changed" | "failed";
  text: string;
  /** What an edit names it by. */
  hash: string;
  /** How its task stands, and the first line of that task's request. */
  status: Status;
  title: string;
  /** The first of the files that the work changed. */
  files: string[];
  /** The report that it is a passage of. */
  report?: string;
  /** The headings that it stands under there, the outermost first. */
  headings?: string[];
  /** Set if that report is a file of the project, and no artifact. */
  isInProject?: boolean;
  isForgotten?: boolean;
}

/** A passage's text as it is searched and shown: after its headings, if it has any. */
export const headed = ({ headings = [], text }: Pick<Entry, "headings" | "text">): string =>
  headings.length > 0 ? `[${headings.join(" > ")}] ${text}` : text;

/** How likely it is that the person's words about a file still bind later work on it. */
export const WEIGHTS = {
  /** The work changed the file, and the text does not name it. */
  touched: 0,
  /** An order that was carried out on the file, or the request of a read-only task. */
  named: 1,
  /** Words in a task that changed nothing. They may be a question as well as a rule. */
  talk: 2,
  /** A correction, or words about a file that the work on other files then left alone. */
  remark: 3,
};

/** `anchors` has a weight for each path, which is as the text wrote it and so may be only the end of a file's. */
export type AnchoredEntry = Entry & { anchors: Map<string, number> };

export type Edit = JournalEntry<TaskEvent & { type: "memory_edited" }>;

export interface Sources {
  root: string;
  events: Iterable<TaskEntry>;
  /** The edits of memory in this task and in the later ones of its session, oldest first. */
  edits: Edit[];
  readArtifact(name: string): string | undefined;
  mask(text: string): string;
}

/** A text as the record has it, before it is edited and cut into passages. */
interface Source extends Pick<Entry, "kind" | "time" | "text" | "report" | "isInProject"> {
  /** The middle of its passages' ids. */
  seq: number | string;
  /** Of the person's words: 0 for the request, and from 1 for the messages after it. */
  message?: number;
  touched?: string[];
}

const FILES_LISTED = 5;
const FAILURES_KEPT = 3;
const DOCUMENTS_KEPT = 5;
/** A correction that names no file is about the files of its task, if those are this few. */
const FEW_FILES = 3;

/** All that is recalled of a task. `documents` are the files of the project that some of the entries were read from. */
export interface Recalled {
  entries: AnchoredEntry[];
  rules: ProposedRule[];
  documents: string[];
}

export function entriesOf(id: string, given: Sources): Recalled {
  const task = new Task(id);
  const sources = sourcesOf(task, given);
  const changed = changedPaths(task.changeSets.map((set) => ({ ...set, reverted: undoneAside(task, set) })));
  const about = { task: id, session: task.session, status: statusOf(task) };
  const passages = sources.flatMap((source) => {
    const { seq, time, report, isInProject, touched = report ? [] : changed } = source;
    const kind = source.kind === "found" && !report && changed.length > 0 ? "changed" : source.kind;
    const edits = given.edits.filter((edit) => edit.time >= time);
    const sections = report ? sectionsOf(source.text, given.mask) : [{ text: source.text, headings: undefined }];
    const own = sections.flatMap(({ text, headings }) =>
      editedPassages(text, edits).map((passage) => ({ ...passage, headings })),
    );
    const masked = maskedTogether(
      own.map(({ text }) => text),
      given.mask,
    );
    return own.flatMap((passage, index): Omit<AnchoredEntry, "title">[] => {
      const text = masked[index]?.trim();
      if (!text) return [];
      return [
        {
          ...about,
          ...{ id: `p${id}.${seq}${index > 0 ? `.${index + 1}` : ""}`, time, kind, text, report, isInProject },
          headings: passage.headings,
          hash: hashOfPassage(passage),
          files: touched.slice(0, FILES_LISTED),
          isForgotten: passage.isForgotten,
          anchors: anchorsOf(task, source, namedIn(headed({ ...passage, text }), given.root), touched, index === 0),
        },
      ];
    });
  });
  const [opening] = passages;
  const title = !opening || opening.isForgotten ? "" : headline(opening.text, 80);
  return {
    rules: task.proposedRules.map((rule) => ({ ...rule, text: given.mask(rule.text) })),
    documents: documentsOf(task),
    entries: task.status === "queued" ? [] : passages.map((passage) => ({ ...passage, title })),
  };
}

/** Work that a person undid is still work that was done, so only rollbacks take a change out of the past. */
function undoneAside({ reverts }: Task, set: Task["changeSets"][number]): Set<string> {
  const undone = reverts.flatMap(({ by, took }) => (by === "undo" ? took.filter(([from]) => from === set) : []));
  return set.reverted.difference(new Set(undone.map(([, path]) => path)));
}

/** Folds the events into `task`, and gathers its texts on the way. */
function sourcesOf(task: Task, { events, readArtifact, root }: Sources): Source[] {
  const said: Source[] = [];
  const failures = new Map<string, Source>();
  const reports = new Map<string, Pick<Source, "seq" | "time">>();
  let summary: Source | undefined;
  for (const event of events) {
    const { seq, time } = event;
    const heard = task.userMessages.length;
    fold(task, event);
    const words = wordsIn(event) ?? task.userMessages[heard];
    if (words) said.push({ seq, time, kind: "said", text: words, message: seq === 1 ? 0 : heard + 1 });
    if (event.type === "artifact_saved" && event.step) reports.set(event.name, { seq, time });
    if (event.type === "step_ended" && event.status === "done") summary = { seq, time, kind: "found", text: "" };
    if (event.type === "step_failed" && event.route !== "repair" && event.failure.kind !== "slipping") {
      const work = task.steps.get(event.step)?.attempts.at(-1)?.failures.at(-1)?.work ?? [];
      const text = event.failure.findings.slice(0, PASSAGE_CHARS).toWellFormed();
      failures.set(event.failure.signature, { seq, time, kind: "failed", text, touched: work.map(({ path }) => path) });
    }
  }
  return [
    ...said,
    ...[...failures.values()].slice(-FAILURES_KEPT),
    ...(summary ? [{ ...summary, text: summaryOf(task) }] : []),
    ...[...reports]
      .filter(([report]) => isAccepted(task, report))
      .map(([report, at]): Source => ({ ...at, kind: "found", report, text: readArtifact(report) ?? "" })),
    ...documentsOf(task).map((report, index): Source => {
      const text = readText(root, report) ?? "";
      return { seq: `d${index + 1}`, time: summary?.time ?? 0, kind: "found", report, isInProject: true, text };
    }),
  ];
}

/** Whether an artifact has passed the checks of its citations: at the final audit, or at the end of its step in a plan. */
function isAccepted({ status, artifacts, steps }: Task, name: string): boolean {
  const step = steps.get(artifacts.get(name)?.step ?? "");
  return status === "done" || (step?.kind === "work" && step.status === "done");
}

/**
 * The Markdown files that a finished task made, if it changed no code. Their home is the project, so they are recalled
 * as they read now.
 */
function documentsOf(task: Task): string[] {
  const changes = statusOf(task) === "done" ? netChanges(task.changeSets) : [];
  const made = changes.every(({ path }) => isDocument(path)) ? changes.filter(({ before }) => !before) : [];
  return made
    .map(({ path }) => path)
    .filter((path) => !isSecretPath(path))
    .slice(0, DOCUMENTS_KEPT);
}

/** The person's words that are not among a task's messages: the request, and the reason for a refusal. */
function wordsIn(event: TaskEvent): string | undefined {
  if (event.type === "task_started") return event.request;
  return event.type === "answered" && event.answer.by === "person" && !event.answer.allow
    ? event.answer.text
    : undefined;
}

/** What may be files or folders, without a last slash. */
export function namedIn(text: string, root: string): string[] {
  const quoted = Array.from(text.matchAll(/["'`]([^"'`\n]+\.\w+)["'`]/g), ([, path = ""]) => path);
  return pathsIn(text, quoted)
    .map(({ path }) => (`/${path}`.startsWith(`${root}/`) ? inProject(root, `/${path}`) : path.replace(/\/+$/, "")))
    .filter(Boolean);
}

/** Only a text's first passage is anchored to the files that the work touched. */
function anchorsOf(
  task: Task,
  { message }: Source,
  named: string[],
  touched: string[],
  isFirst: boolean,
): Map<string, number> {
  const isCorrection = Boolean(message);
  const isAboutTouched = isCorrection && named.length === 0 && touched.length <= FEW_FILES;
  const anchors = new Map(
    (isFirst ? touched : []).map((path) => [path, isAboutTouched ? WEIGHTS.named : WEIGHTS.touched]),
  );
  const weightOf = (name: string) => {
    if (isCorrection) return WEIGHTS.remark;
    if (task.readOnly || touched.some((path) => `/${path}/`.includes(`/${name}/`))) return WEIGHTS.named;
    return touched.length > 0 ? WEIGHTS.remark : WEIGHTS.talk;
  };
  for (const name of named) anchors.set(name, weightOf(name));
  return anchors;
}
