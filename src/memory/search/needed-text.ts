/**
 * Reads a regex for the text that it needs, so that most files can be skipped without trying a line. Without this,
 * `\w+.*name` takes over 20 s on a project of Django's size instead of 0.3 s.
 */

const TOKEN =
  /\\(?:[pPu]\{[\w=]*\}|k<[^>()|[\\]*>|[xu][\da-fA-F]+|c\w|\d+|.)|\[(?:\\.|[^\]\\])*\]|\((?:\?(?::|<\w+>)?)?|\{\d+,?\d*\}|./gsu;
const QUANTIFIER = /^(?:[*+?]|\{\d.*)$/;
/** Without the `u` flag, so that an emoji is none: a quantifier may repeat only its second half. */
const PLAIN = /^(?:[^\\^$.[(|*+?]|\\[^\w])$/;
const CLASS = /^(?:\[.*\]|\\[dsw]|\.)$/is;
/** A whole file is tried in one go, in a time that grows with this length. */
const MAX_RUN = 24;

/** The characters and classes that must follow one another, as the regex spells them. */
type Run = string[];

/**
 * A regex that matches somewhere in every match of a valid one. It repeats nothing, so it is quick on any text.
 * It matches everything if there is no telling.
 *
 *     neededText("def (get|set)_\\w+|#\\d{2,}"); // def |#\d\d
 */
export function neededText(source: string): string {
  const runs = readGroup((source.match(TOKEN) ?? []).reverse());
  return runs.map((run) => run.map((token) => token.replace(/^\{$/, "\\{")).join("")).join("|");
}

/** Takes tokens up to the end of the group that is open. Every match of the group holds one of the runs. */
function readGroup(tokens: string[]): Run[] {
  const runs: Run[] = [];
  let best: Run[] = [[]];
  let run: Run = [];
  const offer = (some: Run[]) => {
    if (rarity(some) > rarity(best)) best = some;
  };
  for (let token = tokens.pop(); token !== undefined && token !== ")"; token = tokens.pop()) {
    const inner = token.startsWith("(") ? readGroup(tokens) : undefined;
    const quantifier = QUANTIFIER.test(tokens.at(-1) ?? "") ? tokens.pop() : undefined;
    const least = quantifier === undefined || quantifier === "+" ? 1 : Number(/\d+/.exec(quantifier) ?? 0);
    // A bare "(?" opens a lookaround, or changes the flags.
    if (inner && least > 0 && token !== "(?") offer(inner);
    if (PLAIN.test(token) || CLASS.test(token)) {
      const repeats: Run = Array(Math.min(least, MAX_RUN)).fill(token);
      run = [...run, ...repeats].slice(-MAX_RUN);
      offer([run]);
      // What follows may be further from what went before.
      if (/[*+?,]/.test(quantifier ?? "")) run = repeats;
    } else run = [];
    if (token !== "|") continue;
    runs.push(...best);
    best = [[]];
  }
  return [...runs, ...best];
}

/** How rare the commonest of the runs is. A plain character rules out far more than a class does. */
const rarity = (runs: Run[]) =>
  Math.min(...runs.map((run) => run.reduce((sum, token) => sum + (PLAIN.test(token) ? 4 : 1), 0)));
