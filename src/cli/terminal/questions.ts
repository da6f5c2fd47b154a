/** Questions as a terminal shows them, and answers as a person types them. */
import { headline } from "../../task/describe.ts";
import type { Answer, PlanQuestion, Question } from "../../task/events.ts";
import { globsOf } from "../../task/plan.ts";
import { describeConflict } from "../../task/plan-merge.ts";
import { causeOfReplan, describeFiles, finishedStep } from "../../task/proposal.ts";
import type { Asked, Task } from "../../task/state.ts";
import type { Prompt } from "./input.ts";
import { indent, type Paint } from "./output.ts";

const CAUSE_LINES = 8;

export function showQuestion(task: Task, asked: Asked, paint: Paint): string {
  const { question } = asked;
  switch (question.kind) {
    case "command": {
      const { command, why, warning, rules, isUnstarted } = question;
      const lines = [
        paint("yellow", isUnstarted ? "Loa asks about a check" : "Loa asks to run a command"),
        why && paint("dim", indent(why)),
        paint("bold", indent(command, "  $ ")),
        warning && paint("red", indent(warning)),
        task.readOnly && paint("dim", indent("It cannot change the project, since this task is read-only.")),
        rules.length > 0 && paint("dim", indent(`"always" would allow: ${rules.join(", ")}`)),
      ];
      return lines.filter(Boolean).join("\n");
    }
    case "call": {
      const style = (line: string) => (line.startsWith("+") ? "green" : line.startsWith("-") ? "red" : "plain");
      const lines = question.detail.trimEnd().split("\n");
      return [
        paint("yellow", `Loa asks to use ${question.tool}`),
        ...lines.map((line) => paint(style(line), `  ${line}`)),
      ].join("\n");
    }
    case "plan":
      return [
        ...showCause(task, asked, paint),
        paint("yellow", "Loa proposes a plan"),
        paint("plain", indent(showPlan(task, question))),
      ].join("\n");
    case "question":
      return `${paint("yellow", "Loa asks")}\n${paint("plain", indent(question.text))}`;
  }
}

/** For a plan that is made anew: what failed, and why. */
function showCause(task: Task, asked: Asked, paint: Paint): string[] {
  const cause = causeOfReplan(task, asked);
  if (!cause) return [];
  const what = cause.step.kind === "work" ? `Step ${cause.step.spec.id}` : "The work so far";
  const why = cause.why.trim().split("\n", CAUSE_LINES);
  return [
    paint("red", `${what} failed, so the rest is planned anew.`),
    ...why.map((line) => paint("dim", `  ${headline(line, 400)}`)),
  ];
}

function showPlan(task: Task, { plan: { criteria, steps }, files = [], overruled = [] }: PlanQuestion): string {
  const detail = (label: string, value?: string) => value && `    ${label} ${value}`;
  const lines = [
    "Done when:",
    ...criteria.flatMap(({ text, check }) => [`  ${text}`, detail("$", check)]),
    "Steps:",
    ...steps.flatMap((step) => [
      `  ${step.id}: ${step.goal}${finishedStep(task, step.id) ? " (finished already)" : ""}`,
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

const isUnstartedCheck = (question: Question) => question.kind === "command" && question.isUnstarted === true;

/**
 * What a person may answer: in words, and as the keys that answer by themselves. A key may be only the first letter of
 * a sentence, so what cannot be taken back waits for Enter: a standing approval, and a command that has a warning.
 */
export function choicesFor(question: Question): Omit<Prompt, "answer"> {
  if (isUnstartedCheck(question))
    return { prompt: "The right command, y to go on, or n to stop; then Enter:", keys: [], takesCommand: true };
  if (question.kind === "question") return { prompt: "Your answer:", keys: [] };
  if (question.kind === "plan") return { prompt: "[y]es, [e]dit, [n]o, or say what to change:", keys: ["y", "e", "n"] };
  const isWarned = question.kind === "command" && question.warning;
  const always = offersAlways(question) ? "[a]lways + Enter, " : "";
  return {
    prompt: `[y]es${isWarned ? " + Enter" : ""}, ${always}[n]o, or say why not:`,
    keys: isWarned ? ["n"] : ["y", "n"],
  };
}

/** The same choices, as arguments of `loa answer`. */
export function argumentsFor(question: Question): string {
  if (question.kind === "question") return "TEXT";
  return `yes | ${offersAlways(question) ? "always | " : ""}no | ${isUnstartedCheck(question) ? "COMMAND" : "TEXT"}`;
}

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
