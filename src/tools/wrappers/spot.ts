/** The place where new text is to go, and what that tells about the text. */
import { UserError } from "../../config/user-error.ts";
import { isDataFile } from "../../syntax/data.ts";
import { newSyntaxErrors } from "../../syntax/errors.ts";
import { languageOf } from "../../syntax/languages.ts";
import { isInLiteral } from "../../syntax/literal.ts";

/** A file's text in three parts. All are empty for a new file. */
export interface Spot {
  path: string;
  above: string;
  replaced: string;
  below: string;
}

export const textOf = ({ above, replaced, below }: Spot): string => above + replaced + below;

export const isWholeFile = ({ above, below }: Spot): boolean => above === "" && below === "";

/** What stands before the spot on its first line. */
export const leadOf = ({ above }: Spot): string => above.slice(above.lastIndexOf("\n") + 1);

export const hasKnownSyntax = ({ path }: Spot): boolean => Boolean(languageOf(path)) || isDataFile(path);

export const parsesWith = async (spot: Spot, text: string): Promise<boolean> =>
  (await newSyntaxErrors(spot.path, textOf(spot), spot.above + text + spot.below)).length === 0;

/** Whether this offset of the text would lie in a string or a comment, or in YAML in an indented block of text. */
export async function isQuoted(spot: Spot, text: string, offset: number): Promise<boolean> {
  const [after, at] = [spot.above + text + spot.below, spot.above.length + offset];
  if (!isDataFile(spot.path)) return isInLiteral(spot.path, after, at);
  const isNested = spot.path.endsWith(".toml") || after.slice(after.lastIndexOf("\n", at) + 1, at) !== "";
  return isNested && (await parsesWith(spot, text));
}

export const inDoubt = (what: string): UserError =>
  new UserError(
    `the new text seems to hold ${what}. Send only what the file should hold. If it is meant, write it with a command.`,
  );
