/** Where an import goes in a source file. */
import type { Definition } from "../../syntax/outline.ts";

/** The place that stands for that in an edit. Only Loa writes it, since its own numbers are not those that were shown. */
export const IMPORTS = "(imports)";

export const IMPORT =
  /^(import|from \S+ import|use|using|require(_relative)?|#\s*include)\b|^(const|let|var) .*= require\(/;
export const REMARK = /^\s*(#(?!\s*(include|define|if|else|endif))|\/\/|\/\*|\*[ /]|\*$|@\w)/;

/** The line after which an import goes: the last one-line import, or else what precedes the first definition. */
export function importsEnd(lines: string[], definitions: Definition[]): number {
  const head = lines.slice(0, (definitions[0]?.start ?? 1) - 1);
  const last = head.findLastIndex((line) => IMPORT.test(line) && !/[({,\\]\s*$/.test(line));
  return (
    (last >= 0 ? last : head.findLastIndex((line) => line.startsWith("#!") || (line.trim() && !REMARK.test(line)))) + 1
  );
}
