/** Finds every line that holds a name or a piece of code. */
import { splitLines } from "../../files/text.ts";
import { kindOf, kindOrderOf, readText } from "../files.ts";
import type { WordIndex } from "../index/word-index.ts";
import { termsOf } from "../terms.ts";
import { wholly } from "./request.ts";
import type { FoldedFile } from "./selection.ts";

export interface Use {
  file: FoldedFile;
  line: number;
  /** Whether it is a call or an import, which a rewrite by pattern changes without the model seeing it. */
  isPlain: boolean;
}

const MOST_USES = 2000;
const MOST_FILES_READ = 400;

/** Source first. Undefined if they are too many to list, or if the index cannot yet tell where they all are. */
export function usesOf(index: WordIndex, code: string, accepts: (path: string) => boolean): Use[] | undefined {
  const terms = termsOf(code);
  if (terms.length === 0) return [];
  if (index.done < index.total) return undefined;
  const paths = [...index.mayHold(terms)].filter((path) => accepts(path) && kindOf(path) !== "generated");
  if (paths.length > MOST_FILES_READ) return undefined;
  const whole = wholly(code);
  const uses: Use[] = [];
  for (const path of paths.sort((a, b) => kindOrderOf(a) - kindOrderOf(b) || (a < b ? -1 : 1))) {
    const text = readText(index.root, path) ?? "";
    const file = { path, lines: whole.test(text) ? splitLines(text) : [], folds: [] };
    for (const [i, line] of file.lines.entries()) {
      if (whole.test(line) && uses.push({ file, line: i + 1, isPlain: isPlain(path, line, code) }) > MOST_USES)
        return undefined;
    }
  }
  return uses;
}

function isPlain(path: string, line: string, name: string): boolean {
  if (/\.(md|mdx|rst|txt|adoc)$/.test(path) || /^\s*(\/\/|\/?\*|#|>>>)/.test(line)) return false;
  // A line that only lists names is part of a long import. `return name` lists none.
  const isList = line.split(",").every((item) => /^([\w$]+( as [\w$]+)?)?$/.test(item.trim()));
  return line.includes(`${name}(`) || /^\s*(import|from|use)\b/.test(line) || isList;
}
