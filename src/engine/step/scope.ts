import { pathsFilter } from "../../files/glob.ts";
import type { StepState } from "../../task/state.ts";
import type { Run } from "../run.ts";

/** Tests for the files that a step is meant to work on: its scope, or its one file. Undefined if it has neither. */
export function scopeOf({ project, task }: Run, { spec, parent, file }: StepState) {
  if (!spec.scope) return file === undefined ? undefined : (path: string) => path === file;
  const isInScope = pathsFilter(project.root, spec.scope);
  const isSiblings = (path: string) => parent !== undefined && path !== file && task.steps.has(`${parent}:${path}`);
  return (path: string) => isInScope(path) && !isSiblings(path);
}
