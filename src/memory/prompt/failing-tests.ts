/** What a failing check's tests lead to. What they import and call is likely what is broken. */
import { pathsIn } from "../../base/paths-in-text.ts";
import { kindOf } from "../files.ts";
import type { WordIndex } from "../index/word-index.ts";
import { ownersOf } from "../search/chunks.ts";
import { filesFor, type NamedFile } from "../search/mentions.ts";

/** The first two tests that a failure points at, by line or by name. */
export async function failingTests(index: WordIndex, places: NamedFile[], failure: string) {
  const words = new Set(failure.match(/\w+/g));
  const tests: { path: string; line: number; start: number; end: number; text: string }[] = [];
  for (const [path, mentions] of Map.groupBy(places, (place) => place.path)) {
    if (kindOf(path) !== "test" || tests.length >= 2) continue;
    const { lines, definitions } = await index.read(path);
    if (lines.length === 0) continue;
    const owners = ownersOf(lines, definitions);
    const byName = definitions.filter(({ name, kind }) => /^test./i.test(name) && kind !== "class" && words.has(name));
    const found = [...mentions.flatMap(({ line }) => line ?? []), ...byName.map(({ start }) => start)];
    for (const [line = 1] of Map.groupBy(found, (line) => owners[line] ?? line).values()) {
      const { start = line - 8, end = line + 4 } = owners[line] ?? {};
      const code = lines.slice(Math.max(0, start - 1, line - 30), Math.min(end, line + 30));
      // Indented, so that a query weighs it as pasted code.
      tests.push({ path, line, start: Math.max(1, start), end, text: ` ${code.join("\n ")}` });
    }
  }
  return tests.slice(0, 2);
}

/** What a test both calls and is named after, as `test_round_total` may be after `roundTotal`. The search starts there. */
export function subjectsOf({ text }: { text: string }): string[] {
  const plain = (name: string) => name.replaceAll("_", "").toLowerCase();
  const name = plain(/\btest\w+/i.exec(text)?.[0] ?? "").slice("test".length);
  return (text.match(/[\w$]+(?=\()/g) ?? []).filter((called) => called.length > 3 && name.startsWith(plain(called)));
}

/** The two lines of source that are nearest to where a failure's first error was raised. */
export function innermostFrames(failure: string, paths: string[]): NamedFile[] {
  const places = filesFor(pathsIn(failure, paths), paths).filter(
    ({ line, rivals, path }) => line && rivals === 1 && kindOf(path) !== "generated",
  );
  const isSource = ({ path }: NamedFile) => kindOf(path) !== "test";
  let frames = places.filter(isSource);
  if (frames[0]?.path.endsWith(".py")) {
    // Python prints the innermost frame last, and the next trace begins in a test again.
    const rest = places.slice(places.findIndex(isSource));
    const end = rest.findIndex((place) => !isSource(place));
    frames = (end < 0 ? rest : rest.slice(0, end)).reverse();
  }
  return [...new Map(frames.map((frame) => [`${frame.path}:${frame.line}`, frame])).values()].slice(0, 2);
}
