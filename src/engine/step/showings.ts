/** Everything in an attempt that may have given the model line numbers of a file, each with the version that it was of. */
import type { Attempt, CallState } from "../../task/state.ts";
import { isNumbered } from "../../task/state.ts";
import type { Showing } from "../../tools/files/readings.ts";

/** Oldest first. `now` is the file's present hash, from which the recorded changes lead back to its earlier ones. */
export function showingsOf(attempt: Attempt, path: string, now: string | undefined): Showing[] {
  const isOwn = (lines: { path: string }) => lines.path === path;
  const calls = attempt.turns.flatMap((turn) => turn.calls);
  const changeBy = ({ changes }: CallState) => changes?.find(isOwn);
  const output = (text: string, hashes: (string | undefined)[]): Showing[] =>
    [...new Set(hashes)].flatMap((hash) => (hash ? { kind: "output", hash, text } : []));
  let hash = now;
  const newestFirst: Showing[][] = [];
  for (const [index, turn] of [...attempt.turns.entries()].slice(attempt.keepFrom).reverse()) {
    // The model has yet to read the results of the reply that is being carried out.
    const add = (showings: Showing[]) => index < attempt.turns.length - 1 && newestFirst.push(showings);
    add(output(turn.notes.join("\n"), [hash]));
    for (const call of turn.calls.toReversed()) {
      const { text = "", views = [], mentions = [] } = call.result ?? {};
      const change = changeBy(call);
      const before = change ? change.before?.hash : hash;
      add(views.filter(isOwn).map((view) => ({ kind: "listing", ...view })));
      add(mentions.filter(isOwn).map((mention) => ({ kind: "mention", text, ...mention })));
      // A command may print before it changes the file, or after. A saved output may be of any earlier version.
      if (call.command) add(output(`${call.command.command}\n${call.command.digest}`, [before, hash]));
      else if (call.name === "read_output")
        add(output(text, [...calls.slice(0, calls.indexOf(call)).map((one) => changeBy(one)?.before?.hash), hash]));
      hash = before;
    }
  }

  const kept = new Set(calls.flatMap(({ result }) => result?.views ?? []));
  const earlier = (attempt.views.get(path) ?? []).filter((view) => isNumbered(view) && !kept.has(view));
  const first = calls.map(changeBy).find(Boolean);
  return [
    ...output(attempt.briefing, [first ? first.before?.hash : now]),
    ...earlier.map((view): Showing => ({ kind: "listing", ...view })),
    ...output(attempt.crumbs ?? "", [hash]),
    ...newestFirst.reverse().flat(),
  ];
}
