import { STEP_VERBS, type StepVerb } from "../../../views/task/plan-edit.tsx";
import type { Query } from "../query.ts";

export const verbIn = ({ verb = "" }: Query): StepVerb =>
  Object.hasOwn(STEP_VERBS, verb) ? (verb as StepVerb) : "change";
