/**
 * The difference between two renderings of a page, as htmx partials. Every element with an id is a region, and
 * only the regions whose own markup changed are sent. So a view is written once, and is live without knowing it.
 */

export interface Region {
  id: string;
  tag: string;
  /** Its markup, with a stand-in for each region inside it. */
  shell: string;
  inner: Region[];
}

/** The markup is our own: text and attribute values hold no raw <, > or quote. */
const TAG = /<(\/?)([a-zA-Z][\w-]*)([^>]*)>/g;
const STAND_IN = /<[\w-]+ id="([^"]+)" data-same><\/[\w-]+>/g;
const VOID = new Set(["br", "hr", "input"]);

const standIn = ({ tag, id }: Region) => `<${tag} id="${id}" data-same></${tag}>`;

/** The regions of `html`, whose outermost element has an id. */
export function regionsOf(html: string): Region {
  const top: Region = { id: "", tag: "", shell: "", inner: [] };
  const open = [{ region: top, depth: -1 }];
  let [depth, copied] = [0, 0];
  const copyTo = (end: number) => {
    (open.at(-1)?.region ?? top).shell += html.slice(copied, end);
    copied = end;
  };
  for (const { 0: whole, 1: closes, 2: tag = "", 3: attributes = "", index } of html.matchAll(TAG)) {
    const id = attributes.match(/ id="([^"]+)"/)?.[1];
    if (id) {
      copyTo(index);
      const [outer, region] = [open.at(-1)?.region ?? top, { id, tag, shell: "", inner: [] }];
      outer.inner.push(region);
      outer.shell += standIn(region);
      open.push({ region, depth });
    }
    if (closes) depth -= 1;
    else if (!VOID.has(tag) && !attributes.endsWith("/")) depth += 1;
    if (open.at(-1)?.depth === depth) {
      copyTo(index + whole.length);
      open.pop();
    }
  }
  return top.inner[0] ?? top;
}

/** The markup of a region, in which those that `keep` accepts remain stand-ins. */
function markupOf({ shell, inner }: Region, keep: (region: Region) => boolean = () => false): string {
  const byId = new Map(inner.map((region) => [region.id, region]));
  return shell.replace(STAND_IN, (kept, id) => {
    const region = byId.get(id);
    return region && !keep(region) ? markupOf(region) : kept;
  });
}

export const partial = (id: string, swap: string, html: string): string =>
  `<hx-partial hx-target="#${id}" hx-swap="${swap}">${html}</hx-partial>`;

/** What turns a page that shows `old` into `now`. With no `old`, the whole of `now`. */
export function patch(old: Region | undefined, now: Region): string {
  if (!old) return partial(now.id, "outerMorph", markupOf(now));
  const before = new Map(old.inner.map((region) => [region.id, region]));
  const isKnown = ({ id, tag }: Region) => before.get(id)?.tag === tag;
  const inner = now.inner.filter(isKnown).map((region) => patch(before.get(region.id), region));
  return ownPatch(old, now, isKnown) + inner.join("");
}

function ownPatch(old: Region, now: Region, isKnown: (region: Region) => boolean): string {
  if (old.shell === now.shell) return "";
  const added = now.inner.slice(old.inner.length);
  const end = `</${now.tag}>`;
  const isAppended = now.shell === old.shell.slice(0, -end.length) + added.map(standIn).join("") + end;
  return isAppended
    ? partial(now.id, "beforeend", added.map((region) => markupOf(region)).join(""))
    : partial(now.id, "outerMorph", markupOf(now, isKnown));
}
