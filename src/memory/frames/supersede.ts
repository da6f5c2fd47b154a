/**
 * Whether a newer fact makes an older one obsolete, judged without a model. To keep two facts that disagree is the
 * lesser harm, since the newer is shown first, so this says yes only to a restatement, a reversal or a changed choice.
 */
import { isStopWord, termsOf } from "../terms.ts";

/** A project picks one of each row. */
const RIVALS = [
  "npm pnpm yarn bun",
  "pip poetry uv pipenv conda pdm",
  "jest vitest mocha ava",
  "pytest unittest nose",
  "eslint biome oxlint",
  "black yapf autopep8",
  "flake8 pylint ruff",
  "maven gradle",
  "webpack vite rollup esbuild parcel",
  "docker podman",
  "tabs spaces",
];

const FILLER =
  "use always never don t now must instead prefer project repo longer anymore moved switched package manager install dependencies";

let filler: Set<string> | undefined;

function gist(text: string): string[] {
  filler ??= new Set(termsOf(FILLER));
  return [...new Set(termsOf(text))].filter((term) => !isStopWord(term) && !filler?.has(term));
}

export function supersedes(newer: string, older: string): boolean {
  const [next, last] = [gist(newer), gist(older)];
  if (last.length === 0) return newer === older;
  const dropped = last.filter((term) => !next.includes(term));
  const added = next.filter((term) => !last.includes(term));
  // The same words, or those and a few more: said again, said more fully, or said with a "not".
  if (dropped.length === 0 && added.length <= last.length / 2) return true;

  const choices = RIVALS.map(termsOf).find(
    (row) => last.some((term) => row.includes(term)) && added.some((term) => row.includes(term)),
  );
  if (choices) {
    const namesOldChoice =
      next.some((term) => choices.includes(term) && last.includes(term)) &&
      /\b(instead|not|from|no longer)\b/i.test(newer);
    const rest = (terms: string[]) => terms.filter((term) => !choices.includes(term)).length;
    return rest(dropped) + rest(added) === 0 || (namesOldChoice && rest(dropped) === 0 && rest(added) <= 3);
  }
  // "The timeout is 30 seconds" gives way to "is 60 seconds", but "Migration 12 is slow" not to "Migration 14 is slow".
  const withoutValues = (text: string) =>
    text.toLowerCase().replace(/(\b(is|are|uses?|needs?|requires?|on)\b.*?)\d[\d.]*/, "$1");
  return withoutValues(newer) === withoutValues(older);
}
