import { readFileSync } from "node:fs";
import type { FileDiff } from "../../files/diff.ts";
import { decode } from "../../files/text.ts";
import type { Change } from "../../files/types.ts";
import { netChanges } from "../../task/changes.ts";
import type { Criterion } from "../../task/plan.ts";
import type { ChangeSet, StepState } from "../../task/state.ts";
import { fileDiffs } from "../changes/file-diffs.ts";
import type { Run } from "../run.ts";

/** What is being evaluated: one step of a plan, or with no `own` step the whole task. */
export interface Subject {
  own?: StepState;
  /** The step that asked, to which commands and requests are booked. */
  by?: string;
  criteria: Criterion[];
  changeSets: ChangeSet[];
  diff: FileDiff[];
  answer: string;
}

/** The work as text: changed files, and the artifacts that it made. */
export function diffOf(run: Run, changeSets: ChangeSet[], step?: string): FileDiff[] {
  const { project, task, mask } = run;
  const artifacts = [...task.artifacts]
    .filter(([, made]) => made.step !== undefined && (step === undefined || made.step === step))
    .map(([name]) => ({
      path: `artifact:${name}`,
      before: null,
      after: mask(decode(readFileSync(project.artifactFile(task.id, name)))),
    }));
  return [...maskedDiffs(run, netChanges(changeSets)), ...artifacts];
}

/** Masked before anything quotes or cuts a line, so that no part of a secret is left. */
export const maskedDiffs = ({ project, mask }: Run, changes: Change[]): FileDiff[] =>
  fileDiffs(project, changes).map((file) => ({
    ...file,
    before: file.before && mask(file.before),
    after: file.after && mask(file.after),
  }));

/** The diff without its artifacts. */
export const filesIn = (diff: FileDiff[]): FileDiff[] => diff.filter(({ path }) => !path.startsWith("artifact:"));

export const changesNoFile = (diff: FileDiff[]): boolean => filesIn(diff).length === 0;
