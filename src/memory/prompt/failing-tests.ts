/** What a failing check's tests lead to. What they import and call is likely what is broken. */
import { dirname, join } from "node:path";
import { splitLines } from "../../files/text.ts";
import { kindOf, readText } from "../files.ts";
import type { WordIndex } from "../index/word-index.ts";
import { ownersOf } from "../search/chunks.ts";
import { moduleOf, type NamedFile } from "../search/mentions.ts";

const IMPORT = /^(import|from|use|using|require(_relative|_once)?|#\s*include)\b|^\} from /;

/** The first two tests that a failure points at, by line or by name. */
export async function failingTests(index: WordIndex, places: NamedFile[], failure: string) {
  const words = new Set(failure.match(/\w+/g));
  const tests: { path: string; line: number; text: string }[] = [];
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
      tests.push({ path, line, text: ` ${code.join("\n ")}` });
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

/** The source files that a file imports. An import that several files fit is left out. */
export function importedBy(index: WordIndex, file: string): string[] {
  const sources = index.paths.filter((path) => kindOf(path) === "source");
  const lines = splitLines(readText(index.root, file) ?? "").filter(
    (line) => IMPORT.test(line) || /\brequire\(/.test(line),
  );
  const found = lines.slice(0, 40).flatMap((line) => {
    for (const module of modulesIn(line, dirname(file))) {
      const fits = sources.filter((path) => path === module || `/${moduleOf(path)}`.endsWith(`/${module}`));
      const exact = fits.filter((path) => path === module || moduleOf(path) === module);
      if (fits.length > 0) return exact.length === 1 ? exact : fits.length === 1 ? fits : [];
    }
    return [];
  });
  return [...new Set(found)];
}

/** The paths that an import may mean, likeliest first. `from a import b` may take a module or a name from `a`. */
function modulesIn(line: string, folder: string): string[] {
  const quoted = /["']([^"']+)["']/.exec(line.replace(/.*\brequire\(/, ""))?.[1];
  if (quoted) {
    const isRelative = quoted.startsWith(".") || line.startsWith("require_relative");
    // In JavaScript, any other name is a package's.
    if (!isRelative && /\bfrom\b|require\(/.test(line)) return [];
    const path = isRelative ? join(folder, quoted, ".") : quoted;
    return [path, moduleOf(path), join(path, "index")];
  }
  const [, from = "", name] = /^\w+ (?:static |crate::)?([\w.:\\]+)(?: import (\w+))?/.exec(line) ?? [];
  const parts = [...from.split(/[.:\\]+/), name ?? ""].filter(Boolean);
  return [parts.join("/"), parts.slice(0, -1).join("/")].filter(Boolean);
}
