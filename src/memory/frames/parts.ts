/** Splits what a frame is about into parts, so that a frame outlasts additions and goes stale when a part changes or goes. */
import { isType } from "../../syntax/outline.ts";
import type { IndexedDefinition } from "../index/database.ts";
import { parseQuery } from "../search/query.ts";
import { WORD } from "../terms.ts";

/** A file or a class, with the definitions inside it. */
export interface Body {
  lines: string[];
  start: number;
  end: number;
  definitions: IndexedDefinition[];
}

export const partOf = (text: string): string => Bun.hash.crc32(text).toString(36);

/**
 * Each function or value is a part. A class is none, since it gains methods. What stands between the parts, such as
 * imports and class headers, counts word by word, since a new method often brings a new name to such a line.
 */
export function partsOf({ lines, start, end, definitions }: Body): string[] {
  const parts: string[] = [];
  const between: string[] = [];
  let next = start;
  for (const definition of definitions) {
    if (isType(definition) || definition.start < next || definition.end > end) continue;
    between.push(lines.slice(next - 1, definition.start - 1).join("\n"));
    // The last member of an object gains a comma when another follows it.
    const text = lines.slice(definition.start - 1, definition.end).join("\n");
    parts.push(partOf(text.replace(/,$/, "")));
    next = definition.end + 1;
  }
  between.push(lines.slice(next - 1, end).join("\n"));
  return [...parts, ...new Set(between.join("\n").match(WORD)).values().map(partOf)];
}

/** The parts of the definitions that a fact names as code, such as `tax_for`. The fact is about those alone. */
export function partsNamedIn(fact: string, body: Body): string[] {
  const names = new Set(parseQuery(fact).names.flatMap(({ name, isCode }) => (isCode ? name : [])));
  const inner = body.definitions.filter(({ start, end }) => start >= body.start && end <= body.end);
  const all = new Set(partsOf(body));
  return inner
    .filter(({ name }) => names.has(name))
    .flatMap(({ start, end }) =>
      partsOf({ ...body, start, end, definitions: inner.filter((one) => one.start >= start) }),
    )
    .filter((part) => all.has(part));
}
