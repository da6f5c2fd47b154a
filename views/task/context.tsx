import { count, duration, headline } from "../../src/task/describe.ts";
import type { LinkParams } from "../links.ts";
import { Heading, Pane } from "../parts.tsx";
import { cacheShare, figure, joined, percent } from "../words/figures.ts";
import { type Bar, Chart, LegendItem, Meter } from "./context-charts.tsx";
import { type BlockRow, capital, Layers, tokensIn } from "./context-layers.tsx";
import { PageLink } from "./page-link.tsx";
import { linkIn, type ShownTask } from "./shown.ts";

export interface ContextProps {
  shown: ShownTask;
  /** All requests, and the chosen one. */
  bars: Bar[];
  bar: Bar;
  window: number;
  reserve: number;
  isCacheEstimated: boolean;
  isSizeEstimated: boolean;
  /** Without a reply, nothing is known of what the server read. */
  isAnswered: boolean;
  firstTokenMs?: number;
  blocks: BlockRow[];
  leftOut: string[];
  /** The unfolded layer, and what the pane shows: a block's index, "reply" or "changes". */
  layer?: string;
  block: string;
  pane: { title: string; note: string; aside?: string; parts: { label?: string; text: string }[] };
}

const BARS_A_PAGE = 150;

export function ContextTab(props: ContextProps) {
  const { shown, bars, bar, window, reserve, isCacheEstimated, isSizeEstimated, firstTokenMs, blocks, pane } = props;
  const to = (params: LinkParams) => linkIn(shown, "context", { request: bar.seq, ...params });
  // The range of bars shown moves fifty at a time, so that most new requests only add a bar.
  const start = Math.max(0, Math.ceil((bar.number - BARS_A_PAGE) / 50) * 50);
  const page = bars.slice(start, start + BARS_A_PAGE);
  const cached = bars.reduce((total, { cached }) => total + cached, 0);
  const share = cacheShare(shown.task);
  const layers = [...Map.groupBy(blocks, ({ layer }) => layer)].map(([name, all]) => ({
    name: capital(name),
    tokens: tokensIn(all),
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
          note={
            share ? `${share} from the cache` : `${percent(cached, tokensIn(bars))} from the cache, by Loa's estimate`
          }
        >
          <LegendItem kind="cached">Cached</LegendItem>
          <LegendItem kind="anew">Read anew</LegendItem>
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
              {props.isAnswered
                ? joined(`${figure(bar.cached)} cached${isCacheEstimated ? " (an estimate)" : ""}`, read)
                : "no reply"}
            </>
          }
        >
          {range && <PageLink href={previous && to({ request: bars[0]?.seq })}>First</PageLink>}
          <PageLink href={previous && to({ request: previous.seq })}>Previous</PageLink>
          <PageLink href={next && to({ request: next.seq })}>Next</PageLink>
          <PageLink href={previous && to({ block: "changes" })}>What changed</PageLink>
          <a href={linkIn(shown, "request", { request: bar.seq })} target="_blank" rel="noopener">
            Raw JSON
          </a>
        </Heading>
        <Meter bar={bar} window={window} reserve={reserve} layers={layers} />
      </section>
      <div id="request-parts" class="split layers">
        <Layers {...props} cached={bar.cached} to={to} />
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
