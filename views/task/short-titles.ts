/** A shorter stretch is not worth an ellipsis. */
const LEAST_LEFT_OUT = 15;
/** A word or a part of a path. A long one comes in pieces, since some scripts have no spaces. */
const PART = /[ /]+[^ /]{0,16}|[^ /]{1,8}/gu;

/**
 * The titles without the stretches that they share with others, so that what tells them apart comes early.
 *
 *     shortTitles(["In src/shop/orders/cart.py, use cents", "In src/shop/orders/tax.py, use cents"])
 *     // ["In …/cart.py, use cents", "In …/tax.py, use cents"]
 */
export function shortTitles(titles: string[]): string[] {
  const split = [...new Set(titles)].map((title) => ({ title, parts: title.match(PART) ?? [] }));
  const short = new Map(shorten(split));
  return titles.map((title) => short.get(title) ?? title);
}

/** These titles are alike up to part `from`, and `lead` is what is shown of that. Yields each with its short form. */
function* shorten(alike: { title: string; parts: string[] }[], from = 0, lead = ""): Generator<[string, string]> {
  for (const group of Map.groupBy(alike, ({ parts }) => parts[from]).values()) {
    const { title = "", parts = [] } = group[0] ?? {};
    if (group.length === 1) {
      // A title that is only the start of others has nothing of its own to show.
      yield [title, from < parts.length ? lead + parts.slice(from).join("") : title];
      continue;
    }
    let end = from + 1;
    while (end < parts.length && group.every((other) => other.parts[end] === parts[end])) end += 1;
    const shared = parts.slice(from + 1, end).join("");
    const shown = shared.length < LEAST_LEFT_OUT ? shared : shared.startsWith(" ") ? " …" : "…";
    yield* shorten(group, end, lead + parts[from] + shown);
  }
}
