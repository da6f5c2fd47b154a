/** Reads a regex for the plain text that it needs, so that most files can be passed over without trying a line. */

const TOKEN =
  /\\(?:[pPu]\{[\w=]*\}|k<[^>()|[\\]*>|[xu][\da-fA-F]+|c\w|\d+|.)|\[(?:\\.|[^\]\\])*\]|\((?:\?(?::|<\w+>)?)?|\{\d+,?\d*\}|./gsu;
const QUANTIFIER = /^(?:[*+?]|\{\d.*)$/;
const PLAIN = /^(?:[^\\^$.[(]|\\[^\w])$/u;

/**
 * Texts of which every match of a valid regex holds one. They include "" if there is no telling.
 *
 *     neededTexts("def (get|set)_\\w+|TODO"); // ["def ", "TODO"]
 */
export function neededTexts(source: string): string[] {
  return readGroup((source.match(TOKEN) ?? []).reverse());
}

/** Takes tokens up to the end of the group that is open. */
function readGroup(tokens: string[]): string[] {
  const texts: string[] = [];
  let best = [""];
  let run = "";
  const offer = (some: string[]) => {
    if (shortest(some) > shortest(best)) best = some;
  };
  for (let token = tokens.pop(); token !== undefined && token !== ")"; token = tokens.pop()) {
    const inner = token.startsWith("(") ? readGroup(tokens) : undefined;
    const isCertain = !QUANTIFIER.test(token) && !QUANTIFIER.test(tokens.at(-1) ?? "");
    run = isCertain && token !== "|" && PLAIN.test(token) ? run + token.replace(/^\\/, "") : "";
    // A bare "(?" opens a lookaround, or changes the flags.
    offer(inner && isCertain && token !== "(?" ? inner : [run]);
    if (token !== "|") continue;
    texts.push(...best);
    best = [""];
  }
  return [...texts, ...best];
}

const shortest = (texts: string[]) => Math.min(...texts.map((text) => text.length));
