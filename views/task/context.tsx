/** The Context tab: every request, and the chosen one layer by layer, exactly as it was sent. */
import type { Layer } from "../../src/context/blocks.ts";
import { count, duration, headline } from "../../src/task/describe.ts";
import { Icon } from "../icons.tsx";
import type { Params } from "../links.ts";
import { current, Heading, Pane } from "../parts.tsx";
import { cacheShare, figure, joined, percent } from "../words/figures.ts";
import { type Bar, Chart, Key, Meter } from "./context-charts.tsx";
import { linkIn, type Shown } from "./shown.ts";

export interface BlockRow {
  layer: Layer;
  title: string;
  reason?: string;
  tokens: number;
}

export interface ContextProps {
  shown: Shown;
  /** All requests, and the chosen one. */
  bars: Bar[];
  bar: Bar;
  window: number;
  reserve: number;
  isCacheEstimated: boolean;
  isSizeEstimated: boolean;
  firstTokenMs?: number;
  blocks: BlockRow[];
  leftOut: string[];
  /** The unfolded layer, and what the pane shows: a block's index, "reply" or "changes". */
  layer?: string;
  block: string;
  pane: { title: string; note: string; aside?: string; parts: { label?: string; text: string }[] };
}

const BARS_A_PAGE = 150;
const BLOCKS_A_PAGE = 12;
const capital = (word: string) => word.charAt(0).toUpperCase() + word.slice(1);
const sum = (all: { tokens: number }[]) => all.reduce((total, { tokens }) => total + tokens, 0);

export function ContextTab(props: ContextProps) {
  const { shown, bars, bar, window, reserve, isCacheEstimated, isSizeEstimated, firstTokenMs, blocks, pane } = props;
  const to = (params: Params) => linkIn(shown, "context", { request: bar.seq, ...params });
  // The stretch moves in jumps, so that most new requests only add a bar.
  const start = Math.max(0, Math.ceil((bar.number - BARS_A_PAGE) / 50) * 50);
  const page = bars.slice(start, start + BARS_A_PAGE);
  const cached = bars.reduce((total, { cached }) => total + cached, 0);
  const share = cacheShare(shown.task);
  const layers = [...Map.groupBy(blocks, ({ layer }) => layer)].map(([name, all]) => ({
    name: capital(name),
    tokens: sum(all),
  }));
  const [previous, next] = [bars[bar.number - 2], bars[bar.number]];
  const range =
    page.length < bars.length ? `Requests ${start + 1} to ${start + page.length} of ${figure(bars.length)}` : undefined;
  const read = `${figure(bar.tokens - bar.cached)} read anew${firstTokenMs ? ` in ${duration(firstTokenMs)}` : ""}`;
  return (
    <>
      <section id="requests">
        <Heading
          id="requests-head"
          title={range ?? (bars.length > 1 ? `All ${figure(bars.length)} requests` : "One request")}
          note={share ? `${share} from the cache` : `${percent(cached, sum(bars))} from the cache, by Loa's estimate`}
        >
          <Key kind="cached">Cached</Key>
          <Key kind="anew">Read anew</Key>
        </Heading>
        <Chart shown={shown} bars={page} window={window} chosen={bar.seq} />
      </section>
      <section id="request">
        <Heading
          id="request-head"
          title={`Request ${bar.number}`}
          note={
            <>
              <span class="plain-text">
                {isSizeEstimated && "about "}
                {figure(bar.tokens)} of {count(window, "token")}
              </span>
              {" · "}
              {joined(`${figure(bar.cached)} cached${isCacheEstimated ? " (an estimate)" : ""}`, read)}
            </>
          }
        >
          {range && bar.number > 1 && <a href={to({ request: bars[0]?.seq })}>First</a>}
          {previous && <a href={to({ request: previous.seq })}>Previous</a>}
          {next && <a href={to({ request: next.seq })}>Next</a>}
          {previous && <a href={to({ block: "changes" })}>What changed</a>}
          <a href={linkIn(shown, "request", { request: bar.seq })} target="_blank" rel="noopener">
            Raw JSON
          </a>
        </Heading>
        <Meter bar={bar} window={window} reserve={reserve} layers={layers} />
      </section>
      <div id="request-parts" class="split layers">
        <Layers {...props} to={to} />
        <Pane
          id="block"
          title={
            <>
              <strong>{headline(pane.title, 60)}</strong> <small>{pane.note}</small>
            </>
          }
          aside={pane.aside}
        >
          {pane.parts.map(({ label, text }) => (
            <div class="pre">
              {label && <p class="quiet">{label}</p>}
              {text}
            </div>
          ))}
        </Pane>
      </div>
    </>
  );
}

function Layers({ bar, blocks, leftOut, layer: open, block, to }: ContextProps & { to(params: Params): string }) {
  const numbered = blocks.map((one, index) => ({ ...one, index }));
  return (
    <div id="layers">
      {[...Map.groupBy(numbered, ({ layer }) => layer)].map(([layer, own]) => {
        const end = sum(blocks.slice(0, (own.at(-1)?.index ?? 0) + 1));
        const anew = Math.round(Math.min(sum(own), end - bar.cached));
        const turns = own.filter(({ title }) => title === "Reply").length;
        const place = own.findIndex(({ index }) => String(index) === block);
        const from = Math.max(0, Math.floor(place / BLOCKS_A_PAGE) * BLOCKS_A_PAGE - 2);
        const listed = layer === open ? own.slice(from, from + BLOCKS_A_PAGE + 2) : [];
        const later = listed.length > 0 ? own.slice(from + listed.length) : [];
        const summary = layer === "turns" ? count(turns, "turn") : own.map(({ title }) => title).join(", ");
        return (
          <div id={`layer-${layer}`} class="layer">
            <a class="item" href={layer === open ? to({ block, layer: "none" }) : to({ block: own[0]?.index })}>
              <Icon shape={layer === open ? "down" : "right"} />
              <strong>{capital(layer)}</strong>
              <span class="quiet cut-off">{summary}</span>
              <small class={anew > 0 ? "plain-text" : undefined}>{anew > 0 ? `${figure(anew)} anew` : "cached"}</small>
              <span class="tokens">{figure(sum(own))}</span>
            </a>
            {listed.length > 0 && from > 0 && (
              <a class="item quiet" href={to({ block: own[from - 1]?.index })}>
                {count(from, "earlier block")}
              </a>
            )}
            {listed.map(({ title, reason, tokens, index }) => (
              <a class="item" href={to({ block: index })} aria-current={current(String(index) === block)}>
                <span class="cut-off">{title}</span>
                <small class="cut-off">{reason}</small>
                <span class="tokens quiet">{figure(tokens)}</span>
              </a>
            ))}
            {later.length > 0 && (
              <a class="item quiet" href={to({ block: later[0]?.index })}>
                {count(later.length, "later block")}
              </a>
            )}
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
