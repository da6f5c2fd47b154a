/** Where a plan's nodes stand, top to bottom, and the rounded right-angle edges between them. */
import { graphStratify, layeringLongestPath, sugiyama } from "d3-dag";

export const NODE = { width: 184, height: 68 };
const GAP = { across: 24, down: 36 };
const CORNER = 6;
export const ARROW = 6;

interface Layout {
  width: number;
  height: number;
  /** Each node's top left corner, in the order given. */
  places: { x: number; y: number }[];
  edges: string[];
}

/** An edge's way across the gap under one row. Those of one `bundle` may share a lane. */
interface Crossing {
  from: number;
  to: number;
  top: number;
  bundle: string;
  y?: number;
}

let last: { shape: string; layout: Layout } | undefined;

/** `needs[i]` holds the indexes of the nodes that node i needs. Only a new shape is laid out anew. */
export function layOut(needs: number[][]): Layout {
  const shape = JSON.stringify(needs);
  if (last?.shape !== shape) last = { shape, layout: compute(needs) };
  return last.layout;
}

function compute(needs: number[][]): Layout {
  const graph = graphStratify()(needs.map((all, index) => ({ id: String(index), parentIds: all.map(String) })));
  const { width, height } = sugiyama()
    .layering(layeringLongestPath())
    .nodeSize([NODE.width, NODE.height])
    .gap([GAP.across, GAP.down])(graph);
  const nodes = [...graph.nodes()].sort((a, b) => Number(a.data.id) - Number(b.data.id));
  const isMirrored = leansLeft(nodes);
  const xOf = (x: number) => Math.round(isMirrored ? width - x : x);

  const ways = [...graph.links()].map(({ source, target, points }) =>
    points.slice(1).map(([x], index): Crossing => {
      const [from = x, y = 0] = points[index] ?? [];
      const forks = index === 0 && source.nchildren() > 1;
      const bundle = forks ? `from ${source.data.id}` : `to ${target.data.id}`;
      return { from: xOf(from), to: xOf(x), top: Math.round(y + NODE.height / 2), bundle };
    }),
  );
  for (const row of Map.groupBy(ways.flat(), ({ top }) => top).values()) giveLanes(row);
  return {
    width: Math.ceil(width),
    height: Math.ceil(height),
    places: nodes.map(({ x, y }) => ({ x: xOf(x) - NODE.width / 2, y: Math.round(y - NODE.height / 2) })),
    edges: ways.map(pathOf),
  };
}

/** Whether, within rows, later steps mostly stand to the left of earlier ones, against the order of reading. */
function leansLeft(nodes: { x: number; y: number }[]): boolean {
  const turns = [...Map.groupBy(nodes, ({ y }) => y).values()].flatMap((row) =>
    row.slice(1).map(({ x }, index) => Math.sign(x - (row[index]?.x ?? x))),
  );
  return turns.reduce((sum, turn) => sum + turn, 0) < 0;
}

/** Bundles whose horizontal stretches overlap get different heights, so that they do not read as one line. */
function giveLanes(row: Crossing[]): void {
  const sideways = row.filter(({ from, to }) => from !== to);
  const bundles = [...Map.groupBy(sideways, ({ bundle }) => bundle).values()]
    .map((all) => {
      const xs = all.flatMap(({ from, to }) => [from, to]);
      return { all, left: Math.min(...xs), right: Math.max(...xs), lane: 0 };
    })
    .sort((a, b) => a.left - b.left);
  const reach: number[] = [];
  for (const bundle of bundles) {
    const free = reach.findIndex((right) => right < bundle.left);
    bundle.lane = free < 0 ? reach.length : free;
    reach[bundle.lane] = bundle.right;
  }
  for (const { all, lane } of bundles) {
    for (const one of all) one.y = one.top + Math.round(((GAP.down - ARROW) * (lane + 1)) / (reach.length + 1));
  }
}

function pathOf(way: Crossing[]): string {
  const bends = way.map(({ from, to, y }) => {
    if (y === undefined) return "";
    const radius = Math.min(CORNER, Math.abs(to - from) / 2);
    const turn = radius * Math.sign(to - from);
    return `V${y - radius}q0 ${radius} ${turn} ${radius}H${to - turn}q${turn} 0 ${turn} ${radius}`;
  });
  return `M${way[0]?.from} ${way[0]?.top}${bends.join("")}V${(way.at(-1)?.top ?? 0) + GAP.down - ARROW}`;
}
