import { diff3Merge } from "node-diff3";
import { isBlocked, isProjectPath } from "./apply.ts";
import { type Checkpoints, UnreadableFile } from "./checkpoints.ts";
import { isLinkMode, sameState } from "./file-state.ts";
import type { Change, FileState } from "./types.ts";

export interface RevertPlan {
  changes: Change[];
  /** Paths among `changes` in which someone else's edits are kept. */
  merged: string[];
  /** Paths that cannot go back without losing someone else's work. They have no change. */
  conflicts: string[];
}

/** The states that a path went through while nobody else touched it. */
type Run = { first: FileState; last: FileState; states: FileState[] };

/**
 * The changes that take `history` back from the project as it is now, and keep what others did meanwhile.
 * No file of the project is touched. To redo, plan the revert of the undo's changes.
 * If `history` is a part of `whole`, it goes back only where the rest could still be taken back afterwards.
 */
export function planRevert(checkpoints: Checkpoints, history: Change[], whole = history): RevertPlan {
  const wholeOf = Map.groupBy(whole, (change) => change.path);
  const planned: (Change & { isMerged: boolean })[] = [];
  const conflicts: string[] = [];
  for (const [path, steps] of Map.groupBy(history, (change) => change.path)) {
    const runs = runsOf(steps);
    if (runs.length === 0) continue;
    const now = currentState(checkpoints, path);
    const past = now === undefined ? undefined : takeBack(checkpoints, now, runs);
    if (now === undefined || !past || strands(checkpoints, now, past.state, steps, wholeOf.get(path)))
      conflicts.push(path);
    else if (!sameState(now, past.state))
      planned.push({ path, before: now, after: past.state, isMerged: past.isMerged });
  }

  const plan: RevertPlan = { changes: [], merged: [], conflicts };
  const leaving = new Set(planned.filter((change) => !change.after).map((change) => change.path));
  for (const { isMerged, ...change } of planned) {
    if (change.after && isBlocked(checkpoints.root, change.path, leaving)) {
      conflicts.push(change.path);
      continue;
    }
    plan.changes.push(change);
    if (isMerged) plan.merged.push(change.path);
  }
  conflicts.sort();
  return plan;
}

/** Whether going from `now` to `past` loses the way to where `whole` began, as when a later change reversed `part`. */
function strands(checkpoints: Checkpoints, now: FileState, past: FileState, part: Change[], whole = part): boolean {
  if (whole.length === part.length) return false;
  const taken = new Set(part);
  const direct = takeBack(checkpoints, now, runsOf(whole));
  const later = takeBack(checkpoints, past, runsOf(whole.filter((change) => !taken.has(change))));
  return Boolean(direct && later && !sameState(direct.state, later.state));
}

function currentState(checkpoints: Checkpoints, path: string): FileState | undefined {
  try {
    return isProjectPath(path) ? checkpoints.stateOf(path) : undefined;
  } catch (error) {
    if (error instanceof UnreadableFile) return undefined;
    throw error;
  }
}

function runsOf(steps: Change[]): Run[] {
  const runs: Run[] = [];
  for (const { before, after } of steps) {
    const run = runs.at(-1);
    if (run && sameState(run.last, before)) {
      run.states.push(after);
      run.last = after;
    } else runs.push({ first: before, last: after, states: [before, after] });
  }
  return runs.filter((run) => !sameState(run.first, run.last));
}

function takeBack(checkpoints: Checkpoints, now: FileState, runs: Run[]) {
  if (runs[0] && sameState(now, runs[0].first)) return { state: now, isMerged: false };
  let state: FileState | undefined = now;
  for (const run of runs.toReversed()) {
    const current: FileState = state;
    state = run.states.some((seen) => sameState(seen, current)) ? run.first : merge(checkpoints, current, run);
    if (state === undefined) return undefined;
  }
  return { state, isMerged: !sameState(state, runs[0]?.first ?? null) };
}

/** `now` without what the run did, or undefined on a conflict. */
function merge(checkpoints: Checkpoints, now: FileState, { first, last }: Run): FileState | undefined {
  if (!now || !last) return now && now.hash === first?.hash ? now : undefined;
  if (isLinkMode(now.mode) !== isLinkMode(last.mode)) return undefined;
  if (!first) return now.hash === last.hash ? null : undefined;
  if (isLinkMode(first.mode) || isLinkMode(last.mode)) return undefined;
  const mode = now.mode === last.mode ? first.mode : now.mode;
  if (now.hash === last.hash || now.hash === first.hash) return { hash: first.hash, mode };
  if (first.hash === last.hash) return { hash: now.hash, mode };

  const [ours, base, theirs] = [now, last, first].map((state) => linesOf(checkpoints.get(state.hash)));
  if (!ours || !base || !theirs) return undefined;
  const regions = diff3Merge(ours, base, theirs, { excludeFalseConflicts: true });
  if (regions.some((region) => region.conflict)) return undefined;
  const text = regions.flatMap((region) => region.ok ?? []).join("");
  return { hash: checkpoints.put(Buffer.from(text, "latin1")), mode };
}

/** Lines with their endings, a character for each byte, so that any encoding survives. A binary file has none. */
function linesOf(bytes: Uint8Array): string[] | undefined {
  const text = Buffer.from(bytes).toString("latin1");
  const isUtf16 = text.startsWith("\xff\xfe") || text.startsWith("\xfe\xff");
  return text.includes("\0") && !isUtf16 ? undefined : text.split(/(?<=\n)/);
}
