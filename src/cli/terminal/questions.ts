/** Questions as a terminal shows them, and answers as a person types them. */
import type { Answer, Question } from "../../task/events.ts";
import type { Plan } from "../../task/plan.ts";
import { indent, type Paint } from "./output.ts";

export function showQuestion(question: Question, paint: Paint): string {
  switch (question.kind) {
    case "command": {
      const { command, why, warning, rules } = question;
      const lines = [
        paint("blue", "Loa asks to run a command"),
        why && paint("dim", indent(why)),
        paint("bold", indent(command, "  $ ")),
      ];
      const always = rules.length > 0 && paint("dim", indent(`"always" would allow: ${rules.join(", ")}`));
      return [...lines, warning && paint("red", indent(warning)), always].filter(Boolean).join("\n");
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
      return `${paint("blue", "Loa proposes a plan")}\n${paint("plain", indent(showPlan(question.plan)))}`;
    case "question":
      return `${paint("blue", "Loa asks")}\n${paint("plain", indent(question.text))}`;
  }
}

function showPlan({ criteria, steps }: Plan): string {
  const detail = (label: string, value?: string) => (value ? `\n    ${label} ${value}` : "");
  return [
    "Done when:",
    ...criteria.map(({ text, check }) => `  ${text}${detail("$", check)}`),
    "Steps:",
    ...steps.map(
      ({ id, goal, hypothesis, needs, scope, for_each, check }) =>
        `  ${id}: ${goal}${detail("expects", hypothesis)}${detail("after", needs.join(", "))}${detail("for each", for_each)}${detail("edits only", scope?.join(", "))}${detail("$", check)}`,
    ),
  ].join("\n");
}

export function choicesFor(question: Question): string {
  if (question.kind === "question") return "Your answer: ";
  if (question.kind === "plan") return "[y]es, [e]dit, [n]o, or say what to change: ";
  return `[y]es, ${question.kind === "command" && question.rules.length > 0 ? "[a]lways, " : ""}[n]o, or say why not: `;
}

/** What a typed line means as an answer. Undefined if it means nothing yet. */
export function readAnswer(question: Question, line: string): Omit<Answer, "by"> | "edit" | undefined {
  const word = line.trim().toLowerCase();
  if (!word) return undefined;
  if (question.kind === "question") return { allow: true, text: line };
  if (/^(y|yes|yep|ok|okay|sure)(,? please)?[.!]?$/.test(word)) return { allow: true };
  if (word === "n" || word === "no") return { allow: false };
  if (question.kind === "plan" && (word === "e" || word === "edit")) return "edit";
  if (word === "a" || word === "always")
    return { allow: true, always: question.kind === "command" && question.rules.length > 0 };
  return { allow: false, text: line };
}
