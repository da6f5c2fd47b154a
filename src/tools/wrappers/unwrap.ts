/** The one check of new text, whether it comes as a whole file, for old text, or for lines. */
import { findMatches } from "../../workspace/patch/match.ts";
import { unescaped, withRealBreaks } from "./escapes.ts";
import { insideFence, withoutFence } from "./fence.ts";
import { withoutMarkers } from "./markers.ts";
import { isListing, stripNumbers, withoutNumbers } from "./numbers.ts";
import type { Spot } from "./spot.ts";

/**
 * The text without what a model wraps around it. Each step unwraps where that is certain, throws a refusal where it
 * is not, and leaves text that really looks so.
 */
export async function unwrap(sent: string, spot: Spot): Promise<string> {
  let text = sent;
  for (const step of [withRealBreaks, withoutFence, withoutMarkers, withoutNumbers]) text = await step(text, spot);
  return text;
}

/** Old text that the file has only once it is unwrapped shows for certain how the new text is wrapped too. */
export function unwrapBoth(file: string, old: string, text: string): [old: string, text: string] {
  const isHeld = (quoted = "") => quoted.trim() !== "" && findMatches(file, quoted, quoted).length > 0;
  if (isHeld(old)) return [old, text];
  if (isListing(old) && stripNumbers(old).trim()) return [stripNumbers(old), stripNumbers(text)];
  const open = [unescaped, insideFence].find((open) => isHeld(open(old)));
  return [open?.(old) ?? old, open?.(text) ?? text];
}
