import { diff3Merge } from "node-diff3";
import { isBlocked, isProjectPath } from "./apply.ts";
import { linesOf, textOf } from "./carry.ts";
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
type Streak = { first: FileState; last: FileState; states: FileState[] };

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
    const streaks = streaksOf(steps);
    if (streaks.length === 0) continue;
    const now = currentState(checkpoints, path);
    const past = now === undefined ? undefined : stateBefore(checkpoints, now, streaks);
    if (now === undefined || !past || spoilsLaterUndo(checkpoints, now, past.state, steps, wholeOf.get(path)))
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

/** Whether undoing `part` alone would leave the rest of `whole` unable to reach its first state, as when it reversed `part`. */
function spoilsLaterUndo(
  checkpoints: Checkpoints,
  now: FileState,
  past: FileState,
  part: Change[],
  whole = part,
): boolean {
  if (whole.length === part.length) return false;
  const taken = new Set(part);
  const direct = stateBefore(checkpoints, now, streaksOf(whole));
  const later = stateBefore(checkpoints, past, streaksOf(whole.filter((change) => !taken.has(change))));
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

function streaksOf(steps: Change[]): Streak[] {
  const streaks: Streak[] = [];
  for (const { before, after } of steps) {
    const streak = streaks.at(-1);
    if (streak && sameState(streak.last, before)) {
      streak.states.push(after);
      streak.last = after;
    } else streaks.push({ first: before, last: after, states: [before, after] });
  }
  return streaks.filter((streak) => !sameState(streak.first, streak.last));
}

function stateBefore(checkpoints: Checkpoints, now: FileState, streaks: Streak[]) {
  if (streaks[0] && sameState(now, streaks[0].first)) return { state: now, isMerged: false };
  let state: FileState | undefined = now;
  for (const streak of streaks.toReversed()) {
    const current: FileState = state;
    state = streak.states.some((seen) => sameState(seen, current)) ? streak.first : merge(checkpoints, current, streak);
    if (state === undefined) return undefined;
  }
  return { state, isMerged: !sameState(state, streaks[0]?.first ?? null) };
}

/** `now` without what the streak did, or undefined on a conflict. */
function merge(checkpoints: Checkpoints, now: FileState, { first, last }: Streak): FileState | undefined {
  if (!now || !last) return now && now.hash === first?.hash ? now : undefined;
  if (isLinkMode(now.mode) !== isLinkMode(last.mode)) return undefined;
  if (!first) return now.hash === last.hash ? null : undefined;
  if (isLinkMode(first.mode) || isLinkMode(last.mode)) return undefined;
  const mode = now.mode === last.mode ? first.mode : now.mode;
  if (now.hash === last.hash || now.hash === first.hash) return { hash: first.hash, mode };
  if (first.hash === last.hash) return { hash: now.hash, mode };

  const [ours, base, theirs] = [now, last, first].map((state) => textOf(checkpoints, state));
  if (ours === undefined || base === undefined || theirs === undefined) return undefined;
  const regions = diff3Merge(linesOf(ours), linesOf(base), linesOf(theirs), { excludeFalseConflicts: true });
  if (regions.some((region) => region.conflict)) return undefined;
  const text = regions.flatMap((region) => region.ok ?? []).join("");
  return { hash: checkpoints.put(Buffer.from(text, "latin1")), mode };
}
