import type { Edge } from "./imports.ts";

/** The groups in which each member leads to every other, largest first. This is Kosaraju's algorithm, with no recursion. */
export function circlesIn(edges: Edge[]): string[][] {
  const outgoing = Map.groupBy(edges, ({ from }) => from);
  const incoming = Map.groupBy(edges, ({ to }) => to);
  const finished: string[] = [];
  const visited = new Set<string>();
  const stack = [...outgoing.keys()].map((node) => ({ node, isLeaving: false }));
  for (let top = stack.pop(); top; top = stack.pop()) {
    const { node, isLeaving } = top;
    if (isLeaving) finished.push(node);
    if (visited.has(node)) continue;
    visited.add(node);
    stack.push({ node, isLeaving: true });
    for (const { to } of outgoing.get(node) ?? []) stack.push({ node: to, isLeaving: false });
  }
  const circles: string[][] = [];
  const ungrouped = new Set(finished);
  for (const first of finished.reverse()) {
    const group = ungrouped.delete(first) ? [first] : [];
    for (const node of group)
      for (const { from } of incoming.get(node) ?? []) if (ungrouped.delete(from)) group.push(from);
    if (group.length > 1) circles.push(group.sort());
  }
  return circles.sort((a, b) => b.length - a.length);
}
