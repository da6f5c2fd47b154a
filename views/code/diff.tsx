import type { ShownDiff } from "../../src/engine/record/shown-diff.ts";
import { count } from "../../src/task/describe.ts";
import type { LinkParams } from "../links.ts";
import { Empty, visible } from "../parts.tsx";
import { figure } from "../words/figures.ts";
import { diffRows, spansOf } from "./diff-rows.ts";
import type { CodeSpan } from "./highlight.ts";

const ROWS_A_PAGE = 300;
const ROW_CLASSES = { " ": "row", "-": "row removed", "+": "row added" };

export interface DiffProps {
  diff: ShownDiff;
  /** The gaps that are unfolded, and the first row to show. */
  opened?: number[];
  from?: number;
  /** The address of another part of this diff. Without it, nothing unfolds and `most` rows are all that is shown. */
  linkTo?(params: LinkParams): string;
  most?: number;
}

export function Diff(props: DiffProps) {
  const { notes = [], isMixed } = props.diff;
  return (
    <>
      {isMixed && (
        <p class="pane-note">Someone else changed the same lines meanwhile, and this shows their changes too.</p>
      )}
      {notes.length > 0 && <p class="pane-note sentence">{notes.join(", ")}</p>}
      <Lines {...props} />
    </>
  );
}

function Lines({ diff, opened = [], from = 0, linkTo, most = ROWS_A_PAGE }: DiffProps) {
  if (diff.isDropped) return <Empty>Not shown: its contents were dropped to keep .loa/ under max_store_mb.</Empty>;
  if (diff.binary) return <Empty>Not shown: the file is binary, or may hold secrets.</Empty>;
  if ((diff.before ?? "") === (diff.after ?? "")) return diff.notes?.length ? null : <Empty>No line differs.</Empty>;
  const all = diffRows(diff, opened);
  const rows = all.slice(from, from + most);
  const spans = spansOf(diff.path, rows);
  const later = all.length - from - rows.length;
  const Gap = ({ text, to }: { text: string; to: LinkParams }) =>
    linkTo ? (
      <a class="gap" href={linkTo({ open: opened.join(), from: from || undefined, ...to })}>
        Show {text}
      </a>
    ) : (
      <div class="gap">{text}</div>
    );
  return (
    <div class="diff">
      {from > 0 && <Gap text={count(from, "earlier row")} to={{ from: Math.max(0, from - most) }} />}
      {rows.map((row) =>
        "gap" in row ? (
          <Gap text={count(row.hidden, "unchanged line")} to={{ open: [...opened, row.gap].join() }} />
        ) : (
          <div class={ROW_CLASSES[row.sign]}>
            <span>{row.old}</span>
            <span>{row.new}</span>
            <span>{row.sign}</span>
            <code>
              {spans.get(row)?.map(styled)}
              {row.ending && <mark class="ending">{row.ending}</mark>}
            </code>
          </div>
        ),
      )}
      {later > 0 && <Gap text={`${figure(later)} more rows`} to={{ from: from + most }} />}
    </div>
  );
}

export function styled({ text: raw, style, changed }: CodeSpan) {
  // Some scripts need joiners in ordinary words, so unseen characters are spelt out only where they make the change.
  const text = changed ? visible(raw) : raw;
  const inner = style === "keyword" ? <b>{text}</b> : style === "comment" ? <i>{text}</i> : text;
  return changed ? <mark>{inner}</mark> : inner;
}
