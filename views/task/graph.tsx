/** A plan's steps as a graph, and as the list that phones and very large plans get. */
import { Icon, type Shape } from "../icons.tsx";
import { current } from "../parts.tsx";
import { ARROW, layOut, NODE } from "./graph-layout.ts";
import { shortTitles } from "./short-titles.ts";

export interface Node {
  id: string;
  title: string;
  note: string;
  shape: Shape;
  needs: string[];
  stacked?: boolean;
  chosen?: boolean;
  href?: string;
}

/** More steps than this are slow to lay out, and no clearer than a list. */
export const MOST_NODES = 60;

const layoutOf = (nodes: Node[]) =>
  layOut(nodes.map(({ needs }) => needs.map((need) => nodes.findIndex(({ id }) => id === need))));

export const widthOf = (nodes: Node[]): number => (nodes.length > MOST_NODES ? 0 : layoutOf(nodes).width);

/** With `live`, each node is a region of its own, so that a change of one sends only that. */
export function Graph({ nodes, asList, live }: { nodes: Node[]; asList?: boolean; live?: boolean }) {
  const isDrawn = !asList && nodes.length <= MOST_NODES;
  const labels = shortTitles(nodes.map(({ title }) => title));
  return (
    <>
      {isDrawn && <Drawing nodes={nodes} labels={labels} live={live} />}
      <div class={isDrawn ? "list phone" : "list"}>
        {nodes.map(({ title, note, shape, chosen, href }, index) => (
          <a
            id={live ? `row-${index}` : undefined}
            class={`item ${shape}`}
            href={href}
            title={title}
            aria-current={current(!!chosen)}
          >
            <Icon shape={shape} />
            <span class="number">{index + 1}</span>
            <Label text={labels[index]} />
            <small>{note}</small>
          </a>
        ))}
      </div>
    </>
  );
}

function Drawing({ nodes, labels, live }: { nodes: Node[]; labels: string[]; live?: boolean }) {
  const { width, height, places, edges } = layoutOf(nodes);
  const arrows = places
    .filter((_, index) => nodes[index]?.needs.length)
    .map(({ x, y }) => `M${x + NODE.width / 2} ${y}l-3.5 -${ARROW}h7z`);
  return (
    <section class="graph" aria-label="Graph of the steps" tabindex={live ? undefined : 0}>
      {/* biome-ignore lint/a11y/noSvgWithoutTitle: its nodes are links, which speak for themselves */}
      <svg width={width} height={height}>
        {nodes.map(({ stacked }, index) => {
          const { x = 0, y = 0 } = places[index] ?? {};
          return stacked && <rect class="sheet" x={x + 4.5} y={y + 4.5} rx={8} {...NODE} />;
        })}
        <path class="edge" d={edges.join("")} />
        <path class="arrow" d={arrows.join("")} />
        {nodes.map(({ title, note, shape, chosen, href }, index) => (
          <foreignObject {...places[index]} {...NODE}>
            <a
              id={live ? `node-${index}` : undefined}
              class={`node ${shape}`}
              href={href}
              title={title}
              aria-current={current(!!chosen)}
            >
              <Icon shape={shape} />
              <Label text={labels[index]} />
              <small class="number">{index + 1}</small>
              <small class="cut-off">{note}</small>
            </a>
          </foreignObject>
        ))}
      </svg>
    </section>
  );
}

/** A path may wrap at its slashes. As one word, it would leave the first line nearly empty. */
const Label = ({ text = "" }: { text?: string }) => (
  <span class="two-lines">{text.split(/(?<=\/)/).map((part, index) => [index > 0 && <wbr />, part])}</span>
);
