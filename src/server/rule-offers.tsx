import { RuleOffers } from "../../views/memory-offers.tsx";
import type { ShownTask } from "../../views/task/shown.ts";
import { allRuleOffers, instructionsOf, ruleOffersOf } from "../engine/rules.ts";
import type { ServerState } from "./server-state.ts";

/** The rules that are on offer: those of one task, or of all. */
export function ruleOffers({ project }: ServerState, shown?: ShownTask) {
  const offers = !shown ? allRuleOffers(project) : shown.frozen ? [] : ruleOffersOf(project, shown.task);
  return offers.length > 0 && <RuleOffers offers={offers} file={instructionsOf(project).path} />;
}
