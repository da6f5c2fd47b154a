/** Questions as a terminal shows them, and answers as a person types them. */
import type { Answer, PlanQuestion, Question } from "../../task/events.ts";
import { globsOf } from "../../task/plan.ts";
import { describeConflict } from "../../task/plan-merge.ts";
import { describeFiles } from "../../task/proposal.ts";
import { indent, type Paint } from "./output.ts";

export function showQuestion(question: Question, paint: Paint): string {
  switch (question.kind) {
    case "command": {
      const { command, why, warning, rules } = question;
      const lines = [
        paint("blue", "Loa asks to run a command"),
        why && paint("dim", indent(why)),
        paint("bold", indent(command, "  $ ")),
        warning && paint("red", indent(warning)),
        rules.length > 0 && paint("dim", indent(`"always" would allow: ${rules.join(", ")}`)),
      ];
      return lines.filter(Boolean).join("\n");
    }
    case "call": {
      const style = (line: string) => (line.startsWith("+") ? "green" : line.startsWith("-") ? "red" : "plain");
      const lines = question.detail.trimEnd().split("\n");
      return [
        paint("blue", `Loa asks to use ${question.tool}`),
        ...lines.map((line) => paint(style(line), `  ${line}`)),
      ].join("\n");
    }
    case "plan":
      return `${paint("blue", "Loa proposes a plan")}\n${paint("plain", indent(showPlan(question)))}`;
    case "question":
      return `${paint("blue", "Loa asks")}\n${paint("plain", indent(question.text))}`;
  }
}

function showPlan({ plan: { criteria, steps }, files = [], overruled = [] }: PlanQuestion): string {
  const detail = (label: string, value?: string) => value && `    ${label} ${value}`;
  const lines = [
    "Done when:",
    ...criteria.flatMap(({ text, check }) => [`  ${text}`, detail("$", check)]),
    "Steps:",
    ...steps.flatMap((step) => [
      `  ${step.id}: ${step.goal}`,
      detail("expects", step.hypothesis),
      detail("after", step.needs.join(", ")),
      detail("for each", globsOf(step).join(", ")),
      ...files.filter((sample) => sample.step === step.id).map((sample) => detail("runs for", describeFiles(sample))),
      detail("edits only", step.scope?.join(", ")),
      detail("$", step.check),
    ]),
    ...overruled.map(describeConflict),
  ];
  return lines.filter(Boolean).join("\n");
}

const offersAlways = (question: Question) => question.kind === "command" && question.rules.length > 0;

export function choicesFor(question: Question): string {
  if (question.kind === "question") return "Your answer: ";
  if (question.kind === "plan") return "[y]es, [e]dit, [n]o, or say what to change: ";
  return `[y]es, ${offersAlways(question) ? "[a]lways, " : ""}[n]o, or say why not: `;
}

/** The same choices, as arguments of `loa answer`. */
export const argumentsFor = (question: Question): string =>
  question.kind === "question" ? "TEXT" : `yes | ${offersAlways(question) ? "always | " : ""}no | TEXT`;

/** What a typed line means as an answer. Undefined if it means nothing yet. */
export function readAnswer(question: Question, line: string): Omit<Answer, "by"> | "edit" | undefined {
  const word = line.trim().toLowerCase();
  if (!word) return undefined;
  if (question.kind === "question") return { allow: true, text: line };
  if (/^(y|yes|yep|ok|okay|sure)(,? please)?[.!]?$/.test(word)) return { allow: true };
  if (word === "n" || word === "no") return { allow: false };
  if (question.kind === "plan" && (word === "e" || word === "edit")) return "edit";
  if (word === "a" || word === "always") return { allow: true, always: offersAlways(question) };
  return { allow: false, text: line };
}
