/** Where the modules of a map stand: each above those that it uses, as far as circles allow. */
import { coordCenter, coordGreedy, graphStratify, type Layering, layeringLongestPath, sugiyama } from "d3-dag";
import type { Module } from "../../src/memory/map/modules.ts";

export const BOX = { width: 132, height: 40 };
const GAP = { across: 14, down: 22 };
const ARROW = 5;
const MOST_BOXES = 40;
const MOST_WIDTH = 880;
const BOXES_A_ROW = 5;

/** A line between an upper and a lower module, by their places in the list. */
interface Tie {
  upper: number;
  lower: number;
  /** The upper one uses the lower one. */
  down: boolean;
  /** The lower one uses the upper one, which closes a circle. */
  up: boolean;
}

export interface MapLayout {
  width: number;
  height: number;
  /** Each module's top left corner, in the order given. */
  places: { x: number; y: number }[];
  lines: { path: string; arrows: string; closesCircle: boolean }[];
}

/** `weights[a][b]` is the number of imports from module a to module b. */
type Weights = number[][];

/** Top first: again and again, the module that the remaining ones use least, for how much it uses them. */
function orderOf(weights: Weights): number[] {
  const left = new Set(weights.keys());
  const total = (weightOf: (other: number) => number | undefined) =>
    left.values().reduce((sum, other) => sum + (weightOf(other) ?? 0), 0);
  const depthOf = (one: number) =>
    total((other) => weights[other]?.[one]) / (1 + total((other) => weights[one]?.[other]));
  return weights.map(() => {
    const [top = 0] = [...left].sort((a, b) => depthOf(a) - depthOf(b));
    left.delete(top);
    return top;
  });
}

/** A tie is left out if a longer way down joins the same two modules. With all of them, nothing could be told apart. */
function tiesOf(weights: Weights, order: number[]): Tie[] {
  const below = new Map<number, Set<number>>();
  const ties: Tie[] = [];
  for (const [rank, upper] of [...order.entries()].reverse()) {
    let reached = new Set<number>();
    for (const lower of order.slice(rank + 1)) {
      const [down, up] = [Boolean(weights[upper]?.[lower]), Boolean(weights[lower]?.[upper])];
      if (!(down || up) || reached.has(lower)) continue;
      ties.push({ upper, lower, down, up });
      // Only a way that can be followed downwards stands for other ties.
      if (down) reached = reached.union(below.get(lower) ?? new Set<number>()).add(lower);
    }
    below.set(upper, reached);
  }
  return ties;
}

/** Each module goes into the highest row that has room and lies below those that are tied to it. Lone ones come last. */
function rowsOf(order: number[], ties: Tie[]): Map<number, number> {
  const rows = new Map<number, number>();
  const isLone = (module: number) => !ties.some(({ upper, lower }) => upper === module || lower === module);
  const { tied = [], lone = [] } = Object.groupBy(order, (module) => (isLone(module) ? "lone" : "tied"));
  for (const module of [...tied, ...lone]) {
    const above = isLone(module) ? tied : ties.filter(({ lower }) => lower === module).map(({ upper }) => upper);
    let row = Math.max(-1, ...above.map((upper) => rows.get(upper) ?? 0)) + 1;
    while ([...rows.values()].filter((taken) => taken === row).length >= BOXES_A_ROW) row++;
    rows.set(module, row);
  }
  return rows;
}

/** Undefined if a list would be as clear: the modules are too many, or none uses another. */
export function layOutMap(modules: Module[]): MapLayout | undefined {
  if (modules.length > MOST_BOXES) return undefined;
  const weights = modules.map(({ uses }) =>
    modules.map(({ path }) => uses.find((used) => used.path === path)?.imports ?? 0),
  );
  const order = orderOf(weights);
  const ties = tiesOf(weights, order);
  if (ties.length === 0) return undefined;
  const graph = graphStratify()(
    modules.map((_, index) => ({
      id: String(index),
      parentIds: ties.filter(({ lower }) => lower === index).map(({ upper }) => String(upper)),
    })),
  );
  const rows = rowsOf(order, ties);
  const intoRows: Layering<{ id: string }, undefined> = (all) => {
    for (const node of all.nodes()) node.y = rows.get(Number(node.data.id)) ?? 0;
    return Math.max(...rows.values());
  };
  const spaced = sugiyama().nodeSize([BOX.width, BOX.height]).gap([GAP.across, GAP.down]);
  // The free layout has the straighter lines, but can be of any width.
  const free = spaced.layering(layeringLongestPath().topDown(false)).coord(coordGreedy())(graph);
  const { width, height } = free.width <= MOST_WIDTH ? free : spaced.layering(intoRows).coord(coordCenter())(graph);
  const nodes = [...graph.nodes()].sort((a, b) => Number(a.data.id) - Number(b.data.id));
  const lines = [...graph.links()].map(({ source, target, points }) => {
    const tie = ties.find(({ upper, lower }) => `${upper}` === source.data.id && `${lower}` === target.data.id);
    const [top, bottom] = [source.y + BOX.height / 2, target.y - BOX.height / 2];
    const curves = points.slice(1).map(([x, y], index) => {
      const [from = x] = points[index] ?? [];
      const end = y - BOX.height / 2;
      return `V${end - GAP.down}C${from} ${end - GAP.down / 3} ${x} ${end - GAP.down} ${x} ${end - ARROW}`;
    });
    const arrows = [
      tie?.down && `M${target.x} ${bottom}l-3.5 -${ARROW}h7z`,
      tie?.up && `M${source.x} ${top}l-3.5 ${ARROW}h7z`,
    ];
    return {
      path: `M${source.x} ${top}${curves.join("")}V${bottom}`,
      arrows: arrows.filter(Boolean).join(""),
      closesCircle: Boolean(tie?.up),
    };
  });
  const places = nodes.map(({ x, y }) => ({ x: x - BOX.width / 2, y: y - BOX.height / 2 }));
  return { width: Math.ceil(width), height: Math.ceil(height), places, lines };
}
