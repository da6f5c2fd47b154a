import { isStopWord, termsOf } from "../terms.ts";

/** The distinct terms of a text that say something of its subject. */
export const tellingTerms = (text: string): Set<string> => new Set(termsOf(text).filter((term) => !isStopWord(term)));
