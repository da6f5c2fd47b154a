import { isSecretPath } from "../../config/secrets.ts";
import type { FileDiff } from "../../files/diff.ts";
import { decode, isBinary } from "../../files/text.ts";
import type { Change } from "../../files/types.ts";
import type { Project } from "../project.ts";

/** Changes with their texts, for showing. A secret file's text is withheld as a binary file's is, and so is a dropped one. */
export function fileDiffs({ checkpoints }: Project, changes: Change[]): FileDiff[] {
  return changes.map(({ path, ...states }) => {
    if ([states.before, states.after].some((state) => state && !checkpoints.has(state.hash)))
      return { path, before: states.before && "", after: states.after && "", binary: true };
    const [before, after] = [states.before, states.after].map((state) => state && checkpoints.get(state.hash));
    const binary = isSecretPath(path) || [before, after].some((bytes) => bytes && isBinary(bytes));
    const text = (bytes?: Uint8Array | null) => (bytes ? (binary ? "" : decode(bytes)) : null);
    return { path, before: text(before), after: text(after), ...(binary && { binary }) };
  });
}
