/** A request's layers as a list, with the blocks of one unfolded. */
import type { Layer } from "../../src/context/blocks.ts";
import { count } from "../../src/task/describe.ts";
import { Icon } from "../icons.tsx";
import type { LinkParams } from "../links.ts";
import { current } from "../parts.tsx";
import { figure } from "../words/figures.ts";

export interface BlockRow {
  layer: Layer;
  title: string;
  reason?: string;
  /** Whether it is a reply of the model's, which begins a turn. */
  isReply: boolean;
  tokens: number;
}

interface Props {
  blocks: BlockRow[];
  /** How many of the request's first tokens came from the cache. */
  cached: number;
  leftOut: string[];
  /** The unfolded layer, and what the pane shows: a block's index, "reply" or "changes". */
  layer?: string;
  block: string;
  to(params: LinkParams): string;
}

const BLOCKS_A_PAGE = 12;

export const capital = (word: string): string => word.charAt(0).toUpperCase() + word.slice(1);
export const tokensIn = (all: { tokens: number }[]): number => all.reduce((total, { tokens }) => total + tokens, 0);

export function Layers({ blocks, cached, leftOut, layer: open, block, to }: Props) {
  const numbered = blocks.map((one, index) => ({ ...one, index }));
  return (
    <div id="layers">
      {[...Map.groupBy(numbered, ({ layer }) => layer)].map(([layer, own]) => {
        const end = tokensIn(blocks.slice(0, (own.at(-1)?.index ?? 0) + 1));
        const anew = Math.round(Math.min(tokensIn(own), end - cached));
        const turns = own.filter(({ isReply }) => isReply).length;
        const summary = layer === "turns" ? count(turns, "turn") : own.map(({ title }) => title).join(", ");
        return (
          <div id={`layer-${layer}`} class="layer">
            <a class="item" href={layer === open ? to({ block, layer: "none" }) : to({ block: own[0]?.index })}>
              <Icon shape={layer === open ? "down" : "right"} />
              <strong>{capital(layer)}</strong>
              <span class="quiet cut-off">{summary}</span>
              <small class={anew > 0 ? "plain-text" : undefined}>{anew > 0 ? `${figure(anew)} anew` : "cached"}</small>
              <span class="tokens">{figure(tokensIn(own))}</span>
            </a>
            {layer === open && <Blocks own={own} block={block} to={to} />}
          </div>
        );
      })}
      <div class="layer">
        <div class="item">
          <Icon shape="stop" />
          <strong>Left out</strong>
          <span class="quiet">{leftOut.join("; ") || "Nothing"}</span>
        </div>
      </div>
      <div class="layer">
        <a class="item" href={to({ block: "reply" })} aria-current={current(block === "reply")}>
          <Icon shape="right" />
          <strong>Reply</strong>
          <span class="quiet cut-off">What came back, and what came of it</span>
        </a>
      </div>
    </div>
  );
}

/** The page of a layer's blocks that holds the chosen one. */
function Blocks({ own, block, to }: Pick<Props, "block" | "to"> & { own: (BlockRow & { index: number })[] }) {
  const place = own.findIndex(({ index }) => String(index) === block);
  const from = Math.max(0, Math.floor(place / BLOCKS_A_PAGE) * BLOCKS_A_PAGE - 2);
  const listed = own.slice(from, from + BLOCKS_A_PAGE + 2);
  const later = own.slice(from + listed.length);
  return (
    <>
      {from > 0 && (
        <a id="earlier-blocks" class="item quiet" href={to({ block: own[from - 1]?.index })}>
          {count(from, "earlier block")}
        </a>
      )}
      {listed.map(({ title, reason, tokens, index }) => (
        <a
          id={`block-${index}`}
          class="item block"
          href={to({ block: index })}
          aria-current={current(String(index) === block)}
        >
          <span class="cut-off">{title}</span>
          <span class="tokens quiet">{figure(tokens)}</span>
          {reason && <small class="reason">{reason}</small>}
        </a>
      ))}
      {later.length > 0 && (
        <a id="later-blocks" class="item quiet" href={to({ block: later[0]?.index })}>
          {count(later.length, "later block")}
        </a>
      )}
    </>
  );
}
