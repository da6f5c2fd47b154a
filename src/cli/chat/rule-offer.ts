/** After a turn, offers to keep a standing rule that the model's reply proposed. */
import type { Project } from "../../engine/project.ts";
import { answerOffer, instructionsOf, ruleOffersOf } from "../../engine/rules.ts";
import type { Task } from "../../task/state.ts";
import { offerText, RULE_KEYS } from "../rule-offers.ts";
import type { Terminal } from "../terminal/terminal.ts";

/** Any line that is no choice is a message for `send`, and leaves the offer for `/memory`. */
export function offerRule(terminal: Terminal, project: Project, task: Task, send: (line: string) => unknown): void {
  const { screen, input, paint } = terminal;
  const [offer] = ruleOffersOf(project, task);
  if (!offer) return;
  screen.gap();
  screen.line(paint("plain", offerText(offer)));
  input.prompt = {
    prompt: `[k]eep, [a]dd to ${instructionsOf(project).path} + Enter, [d]ismiss + Enter, or just go on:`,
    // Many messages begin with the other two letters, and a pause after one must not write a file or lose the rule.
    keys: ["k"],
    isOffer: true,
    async answer(line) {
      const choice = RULE_KEYS.get(line.toLowerCase());
      if (!choice) return send(line);
      screen.line(paint("dim", await answerOffer(project, offer.id, choice)));
      offerRule(terminal, project, task, send);
    },
  };
}
