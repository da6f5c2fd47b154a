/** The code that a citation points to. */
import type { LinkParams } from "../links.ts";
import { Empty, Pane } from "../parts.tsx";
import { styled } from "./diff.tsx";
import { highlight } from "./highlight.ts";

const LINES_ABOVE = 8;
const LINES_A_PAGE = 200;

interface CitedProps {
  path: string;
  /** Undefined if the file cannot be shown. */
  lines?: string[];
  cited?: { start: number; end: number };
  note: string;
  /** The first line to show. */
  from?: number;
  linkTo(params: LinkParams): string;
}

export function CitedCode({ path, lines, cited, note, from, linkTo }: CitedProps) {
  const first = Math.max(1, from ?? (cited?.start ?? 1) - LINES_ABOVE);
  const shown = lines?.slice(first - 1, first - 1 + LINES_A_PAGE) ?? [];
  const later = (lines?.length ?? 0) - (first - 1) - shown.length;
  const place = cited && `:${cited.start}${cited.end > cited.start ? `-${cited.end}` : ""}`;
  return (
    <Pane id="chosen" title={<code>{`${path}${place ?? ""}`}</code>} aside={note}>
      {!lines && <Empty>Not shown: it is binary or gone.</Empty>}
      <div class="diff listing">
        {lines && first > 1 && (
          <a class="gap" href={linkTo({ from: Math.max(1, first - LINES_A_PAGE / 2) })}>
            Show earlier lines
          </a>
        )}
        {highlight(path, shown).map((spans, index) => (
          <div class={cited && cited.start <= first + index && first + index <= cited.end ? "row cited" : "row"}>
            <span>{first + index}</span>
            <code>{spans.map(styled)}</code>
          </div>
        ))}
        {later > 0 && (
          <a class="gap" href={linkTo({ from: first + LINES_A_PAGE })}>
            Show later lines
          </a>
        )}
      </div>
    </Pane>
  );
}
