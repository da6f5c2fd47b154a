/** After a turn, offers to keep a standing rule that the model's reply proposed. Any other message passes it by. */
import type { Project } from "../../engine/project.ts";
import { answerOffer, instructionsOf, ruleOffersOf } from "../../engine/rules.ts";
import type { Task } from "../../task/state.ts";
import { offerText, RULE_KEYS } from "../rule-offers.ts";
import type { Terminal } from "../terminal/terminal.ts";

interface Conversation {
  project: Project;
  terminal: Terminal;
  note(text: string): void;
  send(request: string): Promise<void>;
}

export function offerRule(chat: Conversation, task: Task): void {
  const { project, terminal } = chat;
  const [offer] = ruleOffersOf(project, task);
  if (!offer) return;
  terminal.screen.gap();
  terminal.screen.line(terminal.paint("plain", offerText(offer)));
  terminal.input.prompt = {
    prompt: `[k]eep, [a]dd to ${instructionsOf(project).path}, [d]ismiss, or go on:`,
    keys: [...RULE_KEYS.keys()],
    async answer(line) {
      terminal.input.prompt = undefined;
      const choice = RULE_KEYS.get(line.toLowerCase());
      if (!choice) return chat.send(line);
      chat.note(await answerOffer(project, offer.id, choice));
      offerRule(chat, task);
    },
  };
}
