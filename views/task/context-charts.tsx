/** The Context tab's two pictures: every request against the window, and one request's share of it. */
import { count } from "../../src/task/describe.ts";
import type { Task } from "../../src/task/state.ts";
import { current } from "../parts.tsx";
import { figure } from "../words/figures.ts";
import { linkIn, type ShownTask, stepNumber } from "./shown.ts";

export interface Bar {
  seq: number;
  number: number;
  step?: string;
  tokens: number;
  cached: number;
}

const HEIGHT = 72;
const CHART_WIDTH = 1000;
/** Bars are drawn this many to a picture, so that a new one resends few. */
const BARS_A_PICTURE = 10;

/** The label of the requests of a step, in several forms, the longest first. */
function labelsOf(task: Task, id = ""): string[] {
  const step = task.steps.get(id);
  if (!step) return ["Audit"];
  if (step.kind === "planning") return ["Planning"];
  const number = task.planned && stepNumber(task, id);
  if (!number) return ["The work"];
  return [...(step.parent ? [`Step ${number}, one file at a time`] : []), `Step ${number}`, `${number}`];
}

/** The longest form of a label that a stretch of this many pixels has room for. */
const fitted = (labels: string[], width: number) => labels.find((text) => text.length * 6 <= width);

export function Chart({
  shown,
  bars,
  window,
  chosen,
}: {
  shown: ShownTask;
  bars: Bar[];
  window: number;
  chosen: number;
}) {
  const runs: { labels: string[]; pictures: Bar[][] }[] = [];
  for (const bar of bars) {
    const labels = labelsOf(shown.task, bar.step);
    const run = runs.at(-1);
    const picture = run?.pictures.at(-1);
    if (!run || run.labels[0] !== labels[0]) runs.push({ labels, pictures: [[bar]] });
    else if (picture && picture.length < BARS_A_PICTURE) picture.push(bar);
    else run.pictures.push([bar]);
  }
  const slot = bars.length <= 20 ? 48 : bars.length <= 40 ? 24 : 14;
  const heightOf = (tokens: number) => Math.round(10 * HEIGHT * Math.min(1, tokens / window)) / 10;
  const Rect = ({ kind, x, tokens }: { kind: string; x: number; tokens: number }) => (
    <path class={kind} d={`M${x} ${HEIGHT}h${slot - 3}v-${heightOf(tokens)}H${x}z`} />
  );
  return (
    // The bars are too small to be the only way to a request: First, Previous and Next serve everyone.
    <div id="chart" class="chart" aria-hidden="true">
      <small>Window {figure(window)}</small>
      {runs.map(({ labels, pictures }) => (
        <div id={`run-${pictures[0]?.[0]?.seq}`} class="run">
          <div>
            {pictures.map((picture) => (
              <svg
                id={`bars-${picture[0]?.seq}`}
                width={picture.length * slot}
                viewBox={`0 0 ${picture.length * slot} ${HEIGHT}`}
                preserveAspectRatio="none"
                aria-hidden="true"
              >
                {picture.map(({ seq, tokens, cached }, index) => (
                  <a
                    href={linkIn(shown, "context", { request: seq })}
                    tabindex={-1}
                    aria-current={current(seq === chosen)}
                  >
                    <Rect kind="slot" x={index * slot} tokens={window} />
                    <Rect kind="anew" x={index * slot} tokens={tokens} />
                    <Rect kind="cached" x={index * slot} tokens={cached} />
                  </a>
                ))}
              </svg>
            ))}
          </div>
          <small class="cut-off">
            {fitted(labels, pictures.flat().length * Math.min(slot, CHART_WIDTH / bars.length))}
          </small>
        </div>
      ))}
    </div>
  );
}

export const LegendItem = ({ kind, children }: { kind: string; children: string }) => (
  <small>
    <svg class="key" aria-hidden="true">
      <rect class={kind} width="10" height="10" rx="2" />
    </svg>
    {children}
  </small>
);

/** About the share of the meter's width that one letter of a label takes. */
const LETTER = 0.0075;

export function Meter(props: {
  bar: Bar;
  window: number;
  reserve: number;
  layers: { name: string; tokens: number }[];
}) {
  const { bar, window, reserve, layers } = props;
  const share = (tokens: number) => `${((100 * Math.max(0, Math.min(tokens, window))) / window).toFixed(2)}%`;
  const Part = ({ kind, from, to }: { kind: string; from: number; to: number }) => (
    <rect class={kind} x={share(from)} width={share(to - from)} y="0.5" height="19" rx="2" />
  );
  const free = Math.max(0, window - reserve - bar.tokens);
  const starts = layers.map((_, index) => layers.slice(0, index).reduce((sum, { tokens }) => sum + tokens, 0));
  const fits = (text: string, tokens: number) => tokens / window > text.length * LETTER;
  const labels = [
    ...layers.map(({ name, tokens }, index) => ({ text: name, at: starts[index] ?? 0, tokens, tone: undefined })),
    { text: `Free ${figure(free)}`, at: bar.tokens, tokens: free, tone: "quiet" },
    { text: `Kept for reply ${figure(reserve)}`, at: window - reserve, tokens: reserve, tone: "quiet" },
  ];
  return (
    <svg id="meter" class="meter" role="img" aria-label={`${count(bar.tokens, "token")} used, ${figure(free)} free`}>
      <Part kind="free" from={bar.tokens} to={window - reserve} />
      <Part kind="reserve" from={window - reserve} to={window} />
      <Part kind="anew" from={0} to={bar.tokens} />
      <Part kind="cached" from={0} to={bar.cached} />
      {[...starts.slice(1), bar.tokens].map((at) => (
        <line class="parting" x1={share(at)} x2={share(at)} y2="20" />
      ))}
      {labels
        .filter(({ text, tokens }) => fits(text, tokens))
        .map(({ text, at, tone }) => (
          <text class={tone} x={share(at)} y="38">
            {text}
          </text>
        ))}
    </svg>
  );
}
