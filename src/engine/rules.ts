/** Standing rules: the model proposes one when it finishes, and only a person keeps it. */
import { isAscii, isUtf8 } from "node:buffer";
import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { messageOf, UserError } from "../base/user-error.ts";
import { decode, splitLines } from "../files/text.ts";
import type { DatedFact } from "../memory/frames/facts.ts";
import { namedIn } from "../memory/past/entries.ts";
import { namesOf } from "../memory/past/tables.ts";
import { redactor } from "../secrets/mask.ts";
import type { ProposedRule } from "../task/notes.ts";
import type { Task } from "../task/state.ts";
import { projectPath, readProjectText } from "../tools/files/open.ts";
import { unlessRefused } from "../tools/tool.ts";
import { INSTRUCTION_FILES } from "./instructions.ts";
import { proposedInPast } from "./past.ts";
import type { Project } from "./project.ts";
import { openTask, taskIds } from "./tasks.ts";

export interface RuleOffer {
  /** `r3` is the first that task 3 proposed, and `r3.2` the second. */
  id: string;
  task: string;
  text: string;
  time: number;
}

export const RULE_CHOICES = ["keep", "instructions", "dismiss"] as const;
export type RuleChoice = (typeof RULE_CHOICES)[number];

/** The kept rules that name one of the files or a folder that holds it, or are anchored there. */
export function rulesAbout({ root, memory }: Project, paths: string[]): DatedFact[] {
  const rules = memory.frames.facts().filter(({ source }) => source === "rule");
  const names = new Set(rules.length > 0 ? paths.flatMap(namesOf) : []);
  return rules.filter(({ text, anchor }) =>
    [...namedIn(text, root), anchor?.path ?? ""].some((name) => names.has(name)),
  );
}

/** The proposals of one task that nobody has answered. */
export const ruleOffersOf = (project: Project, { id, proposedRules }: Task): RuleOffer[] =>
  openOffers(project, [[id, proposedRules]]);

/** Those of every task, newest first. */
export const allRuleOffers = (project: Project): RuleOffer[] => openOffers(project, proposedInPast(project));

/** A worktree's tasks are numbered afresh, and it takes the memory along, so the id alone would not do. */
const keyOf = ({ id, time }: RuleOffer) => `${id} ${time}`;

/** A rule that is in force already is not offered again. */
function openOffers(project: Project, proposed: [task: string, rules: ProposedRule[]][]): RuleOffer[] {
  const offers = proposed.flatMap(([task, rules]) =>
    rules.map(({ text, time }, index) => ({ id: `r${task}${index > 0 ? `.${index + 1}` : ""}`, task, text, time })),
  );
  if (offers.length === 0 || project.readonly) return [];
  const { answeredOffers, kept } = project.memory.frames.now();
  const rules = new Set(kept.values().flatMap(({ source, text }) => (source === "rule" ? [text] : [])));
  for (const line of splitLines(instructionsOf(project).text)) rules.add(line.replace(/^\s*[-*] /, "").trim());
  return offers.filter((offer) => !answeredOffers.has(keyOf(offer)) && !rules.has(offer.text));
}

/** Carries out the person's choice, and returns a sentence that tells what was done. */
export async function answerOffer(project: Project, id: string, choice: RuleChoice): Promise<string> {
  // The index does not follow a task while it runs, so the task itself is asked.
  const task = taskIds(project).find((task) => `${id}.`.startsWith(`r${task}.`));
  const offer = task && ruleOffersOf(project, openTask(project, task).task).find((one) => one.id === id);
  if (!offer) throw new UserError(`No rule ${id} is on offer: it may have been answered. \`loa memory\` lists them.`);
  const { frames } = project.memory;
  let done = "Dismissed.";
  const fact = choice === "keep" ? await frames.add({ text: offer.text, source: "rule" }) : undefined;
  if (fact) done = `Kept as rule ${fact}.`;
  if (choice === "instructions") done = `Added to ${addToInstructions(project, offer.text)}.`;
  frames.closeOffer(keyOf(offer), fact ? { fact, task: offer.task } : undefined);
  return done;
}

/** The file of instructions that Loa reads at the project's root. A new AGENTS.md would hide a CLAUDE.md. */
export function instructionsOf({ root }: Project): { path: string; text: string } {
  const files = INSTRUCTION_FILES.map((path) => {
    const bytes = unlessRefused(() => readProjectText(root, projectPath(root, path, "read")));
    return { path, text: bytes ? decode(bytes) : "" };
  });
  return files.find(({ text }) => text.trim()) ?? { path: INSTRUCTION_FILES[0], text: "" };
}

/** Adds a line at the end, with the file's own line ending, and returns the file's path. */
function addToInstructions(project: Project, rule: string): string {
  const { root, settings } = project;
  const { path, text } = instructionsOf(project);
  const ending = text.includes("\r\n") ? "\r\n" : "\n";
  const lead = text === "" || text.endsWith("\n") ? "" : ending;
  try {
    const file = projectPath(root, path, "write");
    const added = Buffer.from(`${lead}- ${redactor(root, settings)(rule)}${ending}`);
    const bytes = readProjectText(root, file);
    if (bytes && !isUtf8(bytes) && !isAscii(added)) throw new Error("it is not UTF-8 text. Add the rule by hand.");
    appendFileSync(join(root, file), added);
  } catch (error) {
    throw new UserError(`The rule was not added to ${path}, and is still on offer: ${messageOf(error)}`);
  }
  return path;
}
