/** `Cart.total` and `Cart::total` name a definition, though its own line spells only `total`. */
import { splitLines } from "../../files/text.ts";
import { readText } from "../files.ts";
import type { IndexedDefinition } from "../index/database.ts";
import type { WordIndex } from "../index/word-index.ts";
import type { FileHits, Hit } from "./results.ts";

const QUALIFIED = /^[\w$]+((\.|::|#|->)[\w$]+)+[?!]?(\(\))?$/;

/** The first line of each definition that the query names with its owner. */
export async function qualifiedDefinitions(
  index: WordIndex,
  query: string,
  accepts: (path: string) => boolean,
): Promise<FileHits[]> {
  if (!QUALIFIED.test(query)) return [];
  const parts = query.replace("()", "").split(/\.|::|#|->/);
  const name = parts.at(-1) ?? "";
  const fits = ({ qualified }: { qualified: string }) => `.${qualified}`.endsWith(`.${parts.join(".")}`);
  const paths = new Set(
    index
      .definitionsNamed(name)
      .filter(fits)
      .map(({ path }) => path),
  );
  const files: FileHits[] = [];
  for (const path of [...paths].filter(accepts).slice(0, 5)) {
    const text = readText(index.root, path) ?? "";
    const lines = splitLines(text);
    const hits = (await index.definitions(path, text)).filter(fits).map((each) => headOf(each, lines));
    if (hits.length > 0) files.push({ path, score: 0, hits });
  }
  return files;
}

/** A definition, shown by the line that has its name. Decorators may come before that. */
export function headOf({ name, qualified, start, end }: IndexedDefinition, lines: string[]): Hit {
  const number =
    start +
    Math.max(
      0,
      lines.slice(start - 1, end).findIndex((line) => line.includes(name)),
    );
  return { start, end, symbol: qualified, lines: [{ number, text: lines[number - 1] ?? "" }] };
}
