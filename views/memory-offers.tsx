/** What Loa offers to add to memory: a standing rule that the model heard, and narration. */
import type { Narration } from "../src/engine/narrate.ts";
import { describeNarrationOffer, type NarrationOffer } from "../src/engine/narration-offer.ts";
import type { RuleChoice, RuleOffer } from "../src/engine/rules.ts";
import { link } from "./links.ts";
import { ActionButton, TextWithCode, visible } from "./parts.tsx";
import { figure } from "./words/figures.ts";

/** `file` is the project's file of instructions. */
export function RuleOffers({ offers, file }: { offers: RuleOffer[]; file: string }) {
  const labels: [RuleChoice, string][] = [
    ["keep", "Keep as a rule"],
    ["instructions", `Add to ${file}`],
    ["dismiss", "Dismiss"],
  ];
  return (
    <div id="rule-offers" class="stack tight">
      {offers.map(({ id, task, text }) => (
        <div id={`offer-${id.replace(".", "-")}`} class="notice">
          <span class="quiet">A rule for later tasks, from task {task}?</span>
          <strong>
            <TextWithCode text={visible(text)} />
          </strong>
          <span class="buttons">
            {labels.map(([choice, label]) => (
              <ActionButton to={link("answer-offer", { id, choice })}>{label}</ActionButton>
            ))}
          </span>
        </div>
      ))}
    </div>
  );
}

interface NarrationProps {
  offer?: NarrationOffer;
  narrating?: { progress?: Narration };
  fault?: string;
}

export function NarrationNotice({ offer, narrating, fault }: NarrationProps) {
  if (!narrating && !offer && !fault) return null;
  const { done = 0, total = 0, waitingFor } = narrating?.progress ?? {};
  return (
    <div id="narration" class="notice">
      {fault && <span class="bad">{fault}</span>}
      {narrating ? (
        <span role="status">
          {waitingFor ? `Narration waits for ${waitingFor}` : "Narrating"}
          {total > 0 && ` · ${figure(done)} of ${figure(total)}`}
        </span>
      ) : (
        offer && <span>{describeNarrationOffer(offer)}</span>
      )}
      <span class="actions">
        {narrating ? (
          <ActionButton to="stop-narration">Stop narrating</ActionButton>
        ) : (
          <ActionButton to="narrate">Narrate</ActionButton>
        )}
      </span>
    </div>
  );
}
