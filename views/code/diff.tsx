import type { FileDiff } from "../../src/files/diff.ts";
import { count } from "../../src/task/describe.ts";
import type { LinkParams } from "../links.ts";
import { Empty } from "../parts.tsx";
import { figure } from "../words/figures.ts";
import { diffRows, spansOf } from "./diff-rows.ts";
import type { CodeSpan } from "./highlight.ts";

const ROWS_A_PAGE = 300;
const ROW_CLASSES = { " ": "row", "-": "row removed", "+": "row added" };

export interface DiffProps {
  diff: FileDiff;
  /** The gaps that are unfolded, and the first row to show. */
  opened?: number[];
  from?: number;
  /** The address of another part of this diff. Without it, nothing unfolds and `most` rows are all that is shown. */
  linkTo?(params: LinkParams): string;
  most?: number;
}

export function Diff({ diff, opened = [], from = 0, linkTo, most = ROWS_A_PAGE }: DiffProps) {
  if (diff.binary) return <Empty>Not shown: the file is binary, or may hold secrets.</Empty>;
  if ((diff.before ?? "") === (diff.after ?? "")) return <Empty>No line differs.</Empty>;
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
            <code>{spans.get(row)?.map(styled)}</code>
          </div>
        ),
      )}
      {later > 0 && <Gap text={`${figure(later)} more rows`} to={{ from: from + most }} />}
    </div>
  );
}

export function styled({ text, style, changed }: CodeSpan) {
  const inner = style === "keyword" ? <b>{text}</b> : style === "comment" ? <i>{text}</i> : text;
  return changed ? <mark>{inner}</mark> : inner;
}
