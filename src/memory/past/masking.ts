import { MASK } from "../../secrets/mask.ts";

/** No text holds this, since Unicode keeps it for a program's own use. */
const HIDDEN = "\uffff";

/** Masks the parts of one text. A secret may span several, and then no part alone would show it to be one. */
export function maskedTogether(parts: string[], mask: (text: string) => string): string[] {
  const whole = parts.join("");
  const [first = "", ...others] = mask(whole).split(MASK);
  // This has each character of the text in its place, so it can be cut where the text was.
  let aligned = first;
  for (const [index, shown] of others.entries()) {
    const start = index === others.length - 1 ? whole.length - shown.length : whole.indexOf(shown, aligned.length + 1);
    aligned = aligned.padEnd(start, HIDDEN) + shown;
  }
  let end = 0;
  return parts.map(({ length }) => {
    end += length;
    return aligned.slice(end - length, end).replace(new RegExp(`${HIDDEN}+`, "g"), MASK);
  });
}
