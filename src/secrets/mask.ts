/** Masks secrets in text that is bound for the model, the journal or an export. */
import { readFileSync, type Stats } from "node:fs";
import { relative } from "node:path";
import { wideEncodingOf } from "../base/encoding.ts";
import { orNothing } from "../base/user-error.ts";
import { mainCheckoutOf } from "../checks/scratch-paths.ts";
import { isInside } from "../files/paths.ts";
import { sameStats, showsEveryChange, tryStat } from "../files/stamps.ts";
import { decode, isBinary } from "../files/text.ts";
import { contentInCommit, gitLines, isInRepository } from "../shell/checkouts.ts";
import { survey } from "../shell/sandbox/survey.ts";
import { generatedRunsIn, LONG_RUN, type SecretSpan, SHORTEST_RUN, secretsByShape } from "./shapes.ts";
import {
  isOrdinary,
  type SecretSettings,
  SHORTEST_SECRET,
  secretsIn,
  secretsInDiffs,
  secretsOfUser,
} from "./values.ts";

export const MASK = "[redacted]";
const MARKS = new RegExp(RegExp.escape(MASK), "g");
const MAX_SECRET_FILE_BYTES = 16 * 2 ** 20;
const MAX_COMMITTED_FILES = 50;
/** A file is stamped when a write begins, so one that is younger than this is read again next time. */
const WRITE_MS = 20;

/** The secrets of a project and its user. A value stays secret after its file has changed or gone. */
export class Secrets {
  /** Filed under a hash of their first characters, so that a search takes no longer for thousands of values than for one. */
  readonly #values = new Map<number, Set<string>>();
  /** How generated values start and end, since a test runner or an excerpt may cut one short. */
  readonly #ends = new Set<string>();
  /** The values of templates such as `.env.example`, which are no secret even where a secret file repeats them. */
  readonly #published = new Set<string>();
  /** The text that stood just before each secret that was masked. See `leadOf`. */
  readonly #leads = new Set<string>();
  /** Each file as it was when it was read. */
  readonly #read = new Map<string, Stats>();
  /** A worktree lacks the ignored secret files of its main checkout, whose values may stand in its code all the same. */
  readonly #checkouts: string[];
  #isCurrent = false;
  #knowsCommitted = false;

  constructor(
    private readonly root: string,
    settings: SecretSettings,
  ) {
    this.#checkouts = [root, mainCheckoutOf(root) ?? []].flat();
    for (const value of secretsOfUser(settings)) this.#add(value);
  }

  /** Reads the secret files that are new or have changed. Calls with no `await` between them share one survey of the project. */
  refresh(): void {
    if (this.#isCurrent) return;
    this.#isCurrent = true;
    queueMicrotask(() => {
      this.#isCurrent = false;
    });
    const { template = [], secret = [] } = Object.groupBy(this.#checkouts.flatMap(survey), ({ kind }) => kind);
    for (const { path } of template) for (const value of this.#newValuesIn(path)) this.#published.add(value);
    const files = secret.map(({ path }) => path);
    for (const file of files) this.#learn(this.#newValuesIn(file));
    if (!this.#knowsCommitted) this.#learn(committedValues(this.root, files));
    this.#knowsCommitted = true;
  }

  /** The text with a mark in place of each secret. Its lines keep their numbers. */
  readonly mask = (text: string): string => {
    if (text.length < SHORTEST_SECRET) return text;
    this.refresh();
    this.#learn(secretsInDiffs(text));
    const spans = [...this.#knownIn(text), ...this.#cutIn(text), ...secretsByShape(text)].sort(([a], [b]) => a - b);
    let [masked, done] = ["", 0];
    for (const [start, end] of spans) {
      if (start >= done) {
        masked += text.slice(done, start) + MASK;
        this.#leads.add(leadOf(text, start));
      }
      done = Math.max(done, end);
    }
    return masked + text.slice(done);
  };

  /** How many marks in a text are copies of one that hid a secret, and not a word that someone chose. */
  readonly copiedMarks = (text: string): number => {
    const leads = Array.from(text.matchAll(MARKS), ({ index }) => leadOf(text, index));
    return leads.filter((lead) => lead && this.#leads.has(lead)).length;
  };

  #newValuesIn(path: string): string[] {
    const stats = tryStat(path);
    if (!stats?.isFile() || stats.size > MAX_SECRET_FILE_BYTES || sameStats(stats, this.#read.get(path))) return [];
    if (orNothing(() => showsEveryChange(path, stats, WRITE_MS))) this.#read.set(path, stats);
    return valuesIn(orNothing(() => readFileSync(path)));
  }

  #learn(values: string[]): void {
    for (const value of new Set(values)) if (!this.#published.has(value)) this.#add(value);
  }

  #add(value: string): void {
    if (isOrdinary(value)) return;
    for (const end of generatedRunsIn(value).flatMap(endsOf)) if (isDistinctive(end)) this.#ends.add(end);
    for (const spelling of spellingsOf(value)) {
      if (!isOrdinary(spelling)) this.#values.getOrInsert(hashAt(spelling, 0), new Set()).add(spelling);
    }
  }

  #cutIn(text: string): SecretSpan[] {
    if (this.#ends.size === 0) return [];
    const runs = text.matchAll(LONG_RUN).filter(([run]) => endsOf(run).some((end) => this.#ends.has(end)));
    return Array.from(runs, ({ 0: run, index }) => [index, index + run.length]);
  }

  #knownIn(text: string): SecretSpan[] {
    const spans: SecretSpan[] = [];
    if (this.#values.size === 0) return spans;
    for (let start = 0; start <= text.length - SHORTEST_SECRET; start++) {
      const values = this.#values.get(hashAt(text, start));
      if (!values) continue;
      for (const value of values) {
        const span: SecretSpan = [start, start + value.length];
        if (text.startsWith(value, start) && !isPartOfName(text, span)) spans.push(span);
      }
    }
    return spans;
  }
}

/** A function that masks the secrets of a project, as they are whenever it is called. */
export const redactor = (root: string, settings: SecretSettings): ((text: string) => string) =>
  new Secrets(root, settings).mask;

const valuesIn = (bytes: Uint8Array | undefined): string[] =>
  bytes && (wideEncodingOf(bytes) || !isBinary(bytes)) ? secretsIn(decode(bytes)) : [];

/** The values that the last commit holds in these secret files. Git has many ways to print them. */
function committedValues(root: string, files: string[]): string[] {
  const paths = files.flatMap((file) => (isInside(root, file) ? relative(root, file) : []));
  if (paths.length === 0 || !isInRepository(root)) return [];
  const list = ["ls-tree", "--name-only", "-z", "HEAD", "--", ...paths.slice(0, MAX_COMMITTED_FILES)];
  return (gitLines(root, list, "\0") ?? []).flatMap((path) => valuesIn(contentInCommit(root, "HEAD", path)));
}

/** The last word before a place on its line, with the signs after it, such as `API_KEY = "`. */
const leadOf = (text: string, at: number): string =>
  /[A-Za-z]\w*[^\w\n]*$/.exec(text.slice(Math.max(0, at - 40), at))?.[0] ?? "";

const endsOf = (run: string): string[] => [run.slice(0, SHORTEST_RUN), run.slice(-SHORTEST_RUN)];

/** A word, a number or a row of zeros may be part of a key, and of much else. */
const isDistinctive = (end: string): boolean => new Set(end).size > 5 && !/^(\d+|([A-Z]?[a-z]{3,})+)$/.test(end);

function hashAt(text: string, start: number): number {
  let hash = 0;
  for (let at = start; at < start + SHORTEST_SECRET; at++) hash = (hash * 31 + text.charCodeAt(at)) & 0xffffff;
  return hash;
}

/** A value line by line, and as programs print it in JSON, a quoted string, a URL and HTML. */
function spellingsOf(value: string): string[] {
  const json = JSON.stringify(value).slice(1, -1);
  return [
    ...value.split(/[\r\n]+/).map((line) => line.trim()),
    json,
    json.replace(/[^ -~]/g, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`),
    json.replaceAll('\\"', '"'),
    json.replaceAll('\\"', '"').replaceAll("'", "\\'"),
    encodeURIComponent(value.toWellFormed()),
    Bun.escapeHTML(value).replace(/[\r\n].*/s, ""),
  ];
}

/** A password such as `open_sesame` is not what `open_sesame_door` shows. An escape such as `\n` is no part of a name. */
const isPartOfName = (text: string, [start, end]: SecretSpan): boolean =>
  /^[a-z_-]+$/.test(text.slice(start, end)) &&
  (/\w/.test(text.charAt(end)) || /(?<![\\-])[A-Za-z_]$/.test(text.slice(Math.max(0, start - 2), start)));
