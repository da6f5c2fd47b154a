import { extname } from "node:path";
import { grammars } from "../../wasm/grammars.ts";

export type LanguageName = keyof typeof grammars;

/** The language of a file, if Loa has a grammar for it. */
export function languageOf(path: string): LanguageName | undefined {
  const extension = extname(path).slice(1).toLowerCase();
  return (Object.keys(grammars) as LanguageName[]).find((name) => grammars[name].extensions.includes(extension));
}
