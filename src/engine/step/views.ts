/** Ties what the model is shown to a file's present content, which is kept so that line numbers can be followed later. */
import { UserError } from "../../base/user-error.ts";
import { decode, isBinary, splitLines } from "../../files/text.ts";
import type { View } from "../../task/events.ts";
import type { Text } from "../../tools/files/listing.ts";
import type { Project } from "../project.ts";

export type Version = Text & { hash: string };

export function versionOf({ checkpoints }: Project, path: string): Version | undefined {
  try {
    const hash = checkpoints.stateOf(path)?.hash;
    const bytes = hash && checkpoints.get(hash);
    if (!bytes || isBinary(bytes)) return undefined;
    const text = decode(bytes);
    return { path, hash, text, lines: splitLines(text) };
  } catch (error) {
    if (error instanceof UserError) return undefined;
    throw error;
  }
}

export function viewsOf(project: Project, shown: Pick<View, "path" | "start" | "end">[]): View[] {
  return [...Map.groupBy(shown, ({ path }) => path)].flatMap(([path, ranges]) => {
    const version = versionOf(project, path);
    return version ? ranges.map((range) => ({ ...range, hash: version.hash, of: version.lines.length })) : [];
  });
}
