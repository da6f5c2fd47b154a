/** What `read_file`'s `path` names: `a.py b.py:10-40,parse` is all of one file, and two places in another. */
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import type { Lines } from "../../syntax/folds.ts";
import { parseLines } from "./listing.ts";

export interface Target {
  named: string;
  /** Lines and symbols. With none, the whole file is wanted. */
  places: (string | Lines)[];
}

const AROUND_A_LINE = 15;

/** A name may itself hold spaces or a colon, so what exists decides where `path` is cut. */
export function targetsIn(path: string, root: string): Target[] {
  const exists = (name: string) => existsSync(resolve(root, name));
  const targetOf = (word: string): Target => {
    const [, named, places = ""] = /^((?:artifact:|skill:)?[^:]+):(.+)$/s.exec(word) ?? [];
    if (!named || named === "artifact" || named === "skill" || exists(word)) return { named: word, places: [] };
    return { named, places: places.split(",").flatMap(placeOf) };
  };
  const whole = targetOf(path);
  const words = path.split(/,?\s+/).filter(Boolean).map(targetOf);
  const isSeveral = !exists(path) && words.slice(exists(whole.named) ? 1 : 0).some(({ named }) => exists(named));
  return isSeveral ? words : [whole];
}

/** One line alone, as a stack trace gives it, means the lines around it. */
function placeOf(text: string): (string | Lines)[] {
  const lines = parseLines(text);
  if (!lines) return text.trim() ? [text.trim()] : [];
  const margin = /^\s*\d+\s*$/.test(text) ? AROUND_A_LINE : 0;
  return [{ start: Math.max(1, lines.start - margin), end: Math.max(lines.start, lines.end) + margin }];
}
