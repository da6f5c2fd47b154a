import { splitLines } from "../../files/text.ts";
import { outline } from "../../syntax/outline.ts";
import { openingComment } from "../index/cards.ts";

const MAX_DEFINITIONS = 40;

/** A file's structural frame: what its parse tells of it. It needs no model, and is made afresh, so it is never stale. */
export async function structuralFrame(path: string, text: string): Promise<string> {
  const definitions = (await outline(path, text)).filter(({ depth }) => depth === 0);
  const rows = definitions.slice(0, MAX_DEFINITIONS).map(({ signature, doc }) => `  ${signature}${doc && ` — ${doc}`}`);
  const more = definitions.length > rows.length ? [`  and ${definitions.length - rows.length} more`] : [];
  return [`${path}, ${splitLines(text).length} lines. ${openingComment(text)}`.trim(), ...rows, ...more].join("\n");
}
