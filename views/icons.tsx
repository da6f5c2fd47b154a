import { raw } from "hono/html";

const disc = '<circle cx="8" cy="8" r="7" fill="currentColor" stroke="none"/>';
const ring = '<circle cx="8" cy="8" r="6.2"/>';
const cut = (path: string) => `<path class="cut" d="${path}"/>`;

/** Each state gets its own outline, so that nobody depends on colour. */
const SHAPES = {
  tick: disc + cut("M5 8.2l2 2 4-4.3"),
  cross: disc + cut("M5.7 5.7l4.6 4.6m0-4.6l-4.6 4.6"),
  half: `${ring}<path d="M8 2a6 6 0 0 0 0 12z" fill="currentColor" stroke="none"/>`,
  ring,
  arc: '<circle cx="8" cy="8" r="6.2" opacity=".3"/><path d="M8 1.8A6.2 6.2 0 0 1 13.4 11.1" stroke-width="2"/>',
  diamond: `<path d="M8 1l7 7-7 7-7-7z" fill="currentColor"/>${cut("M8 5v3.3m0 2.5v.1")}`,
  back: '<path d="M5.5 3L2.5 6l3 3M2.5 6H10a3.5 3.5 0 0 1 0 7H7"/>',
  pause: `${ring}<path d="M6.5 6v4m3-4v4"/>`,
  stop: `${ring}<path d="M6.5 6.5h3v3h-3z" fill="currentColor"/>`,
  speech: '<path d="M2.5 3h11v8h-6l-3 2.5V11h-2z"/>',
  flag: '<path d="M3.5 14V2.5H13L10.5 6 13 9.5H3.5"/>',
  right: '<path d="M6.5 4.5L10 8l-3.5 3.5"/>',
  down: '<path d="M4.5 6.5L8 10l3.5-3.5"/>',
  left: '<path d="M9.5 4.5L6 8l3.5 3.5"/>',
};

export type Shape = keyof typeof SHAPES;

/** With a `label`, the icon is read out; without, the words beside it say the same. */
export const Icon = ({ shape, label }: { shape: Shape; label?: string }) => (
  <svg class={`icon ${shape}`} role={label && "img"} aria-label={label} aria-hidden={label ? undefined : "true"}>
    <use href={`#icon-${shape}`} />
  </svg>
);

export const Sprite = () => (
  <svg class="sprite" aria-hidden="true">
    {Object.entries(SHAPES).map(([name, shape]) => (
      <symbol id={`icon-${name}`} viewBox="0 0 16 16">
        {raw(shape)}
      </symbol>
    ))}
  </svg>
);

const TAB_COLOURS: Partial<Record<Shape, string>> = { tick: "#2e9e5b", cross: "#d93025", diamond: "#3b6cf0" };

/** The browser tab's icon, as an address that needs no request. */
export function tabIcon(shape: Shape): string {
  const body = SHAPES[shape].replaceAll('class="cut"', 'stroke="#fff"');
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 16 16" color="${TAB_COLOURS[shape] ?? "#8b8d92"}" fill="none" stroke="currentColor" stroke-width="1.6" stroke-linecap="round">${body}</svg>`;
  return `data:image/svg+xml,${svg.replaceAll('"', "'").replaceAll("#", "%23")}`;
}
