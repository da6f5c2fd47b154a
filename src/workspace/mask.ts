/** Masks secrets in text that is bound for the model, the journal or an export. */
import { readFileSync, type Stats } from "node:fs";
import { wideEncodingOf } from "../config/encoding.ts";
import { type Span, secretsByShape } from "../config/secret-shapes.ts";
import {
  isOrdinary,
  type SecretSettings,
  SHORTEST_SECRET,
  secretsIn,
  secretsInDiffs,
  secretsOfUser,
} from "../config/secret-values.ts";
import { orNothing, survey } from "./confine-survey.ts";
import { showsEveryChange } from "./listing.ts";
import { sameStats, tryStat } from "./stamps.ts";
import { decode, isBinary } from "./text.ts";

export const MASK = "[redacted]";
const MAX_FILE_BYTES = 16 * 2 ** 20;

/** The secrets of a project and its user. A value stays secret after its file has changed or gone. */
export class Secrets {
  /** Filed under a hash of their first characters, so that a search takes no longer for thousands of values than for one. */
  readonly #values = new Map<number, Set<string>>();
  /** The values of templates such as `.env.example`, which are no secret even where a secret file repeats them. */
  readonly #published = new Set<string>();
  /** Each file as it was when it was read. */
  readonly #read = new Map<string, Stats>();
  #isCurrent = false;

  constructor(
    private readonly root: string,
    settings: SecretSettings,
  ) {
    for (const value of secretsOfUser(settings)) this.#add(value);
  }

  /** Reads the secret files that are new or have changed. Calls with no `await` between them share one look. */
  refresh(): void {
    if (this.#isCurrent) return;
    this.#isCurrent = true;
    queueMicrotask(() => {
      this.#isCurrent = false;
    });
    const { template = [], secret = [] } = Object.groupBy(survey(this.root), ({ kind }) => kind);
    for (const { path } of template) for (const value of this.#newValuesIn(path)) this.#published.add(value);
    for (const { path } of secret) this.#learn(this.#newValuesIn(path));
  }

  /** The text with a mark in place of each secret. Its lines keep their numbers. */
  readonly mask = (text: string): string => {
    if (text.length < SHORTEST_SECRET) return text;
    this.refresh();
    this.#learn(secretsInDiffs(text));
    const spans = [...this.#knownIn(text), ...secretsByShape(text)].sort(([a], [b]) => a - b);
    let [masked, done] = ["", 0];
    for (const [start, end] of spans) {
      if (start >= done) masked += text.slice(done, start) + MASK;
      done = Math.max(done, end);
    }
    return masked + text.slice(done);
  };

  #newValuesIn(path: string): string[] {
    const stats = tryStat(path);
    if (!stats?.isFile() || stats.size > MAX_FILE_BYTES || sameStats(stats, this.#read.get(path))) return [];
    if (orNothing(() => showsEveryChange(path, stats))) this.#read.set(path, stats);
    const bytes = orNothing(() => readFileSync(path));
    return bytes && (wideEncodingOf(bytes) || !isBinary(bytes)) ? secretsIn(decode(bytes)) : [];
  }

  #learn(values: string[]): void {
    for (const value of new Set(values)) if (!this.#published.has(value)) this.#add(value);
  }

  #add(value: string): void {
    if (isOrdinary(value)) return;
    for (const spelling of spellingsOf(value)) {
      if (!isOrdinary(spelling)) this.#values.getOrInsert(hashAt(spelling, 0), new Set()).add(spelling);
    }
  }

  #knownIn(text: string): Span[] {
    const spans: Span[] = [];
    if (this.#values.size === 0) return spans;
    for (let start = 0; start <= text.length - SHORTEST_SECRET; start++) {
      const values = this.#values.get(hashAt(text, start));
      if (!values) continue;
      for (const value of values) {
        const span: Span = [start, start + value.length];
        if (text.startsWith(value, start) && !isPartOfName(text, span)) spans.push(span);
      }
    }
    return spans;
  }
}

/** A function that masks the secrets of a project, as they are whenever it is called. */
export const redactor = (root: string, settings: SecretSettings): ((text: string) => string) =>
  new Secrets(root, settings).mask;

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
const isPartOfName = (text: string, [start, end]: Span): boolean =>
  /^[a-z_-]+$/.test(text.slice(start, end)) &&
  (/\w/.test(text.charAt(end)) || /(?<![\\-])[A-Za-z_]$/.test(text.slice(Math.max(0, start - 2), start)));
