/** Offers, in the terminal, the standing rules that a task has proposed. */
import { once } from "node:events";
import { advise } from "../base/advice.ts";
import type { Project } from "../engine/project.ts";
import { answerOffer, instructionsOf, type RuleChoice, type RuleOffer, ruleOffersOf } from "../engine/rules.ts";
import type { Task } from "../task/state.ts";
import { isTerminal, print } from "./terminal/output.ts";

export const RULE_KEYS = new Map<string, RuleChoice>([
  ["k", "keep"],
  ["a", "instructions"],
  ["d", "dismiss"],
]);

/** What was typed before the question answers nothing. It arrives within this time. */
const TYPED_AHEAD_MS = 100;

export const offerText = ({ text }: RuleOffer): string => `Keep this as a rule for later tasks?\n  ${text}`;

export const keysHint = (project: Project): string =>
  `k keeps it, a adds it to ${instructionsOf(project).path}, d dismisses it, and any other key leaves it for later.`;

export const offerCommands = (project: Project, { id }: RuleOffer): string =>
  `${advise(`memory keep ${id}`)} keeps it, or with --instructions adds it to ${instructionsOf(project).path}. ${advise(`memory dismiss ${id}`)} drops it.`;

/** Call it once the task has ended. Without a person at the terminal, it only says how to answer. */
export async function offerRules(project: Project, task: Task, mayAsk: boolean): Promise<void> {
  for (const offer of ruleOffersOf(project, task)) {
    print(`\n${offerText(offer)}`);
    const isAsked = mayAsk && isTerminal(0) && isTerminal(1);
    const choice = isAsked && RULE_KEYS.get(await readKey(keysHint(project)));
    print(choice ? await answerOffer(project, offer.id, choice) : offerCommands(project, offer));
  }
}

async function readKey(hint: string): Promise<string> {
  const { stdin } = process;
  stdin.setRawMode(true).resume();
  try {
    await Bun.sleep(TYPED_AHEAD_MS);
    print(hint);
    const [key = ""] = await Promise.race([once(stdin, "data"), once(stdin, "end")]);
    return String(key).toLowerCase();
  } finally {
    stdin.setRawMode(false).pause();
  }
}
