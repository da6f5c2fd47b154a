/** The narrow way of asking: the code, the failure and one question, with no tools. Only the question differs between tries. */

import { extname } from "node:path";
import { languageOf } from "../syntax/languages.ts";
import type { NarrowQuestion } from "../task/events.ts";
import { type Block, messageBlocks, type Section, titled } from "./blocks.ts";
import { type PromptInput, taskLayer, thisStep } from "./head.ts";
import { noteSections, rulesSection } from "./notes.ts";
import { folderRulesText } from "./prompts.ts";
import { objectFormat } from "./reply-format.ts";
import { givenResults } from "./step-results.ts";

export function narrowBlocks(promptInput: PromptInput, question: NarrowQuestion): Block[] {
  const { task, attempt } = promptInput;
  const step: Omit<Section, "layer">[] = [
    ...(attempt.rules ?? []).map((rules) => ({ title: rules.path, text: folderRulesText(rules) })),
    ...givenResults(promptInput),
    ...noteSections(promptInput),
    ...attempt.code.map(({ path, reason, text }) => ({
      title: path,
      reason: reason.replaceAll("\n", "; "),
      text: `# ${path}\n\`\`\`${languageOf(path) ?? extname(path).slice(1)}\n${text}\n\`\`\``,
    })),
    { title: "This step", text: thisStep(promptInput) },
    { title: "Briefing", text: titled("Failing check", attempt.briefing) },
    { title: "Question", text: questionText(question) },
  ];
  return messageBlocks("user", [
    { layer: "project", title: "Instructions", text: titled("Project instructions", task.instructions) },
    rulesSection(promptInput),
    ...taskLayer(promptInput, task.userMessages.length),
    ...step.map((section): Section => ({ layer: "step", ...section })),
  ]);
}

function questionText(question: NarrowQuestion): string {
  const bare = "in one code block. Write no docstring, comments or explanation.";
  switch (question.form) {
    case "fix":
      return `Fix the fault. Reply with only the corrected function ${bare}`;
    case "write":
      return `Write the code for this. Reply with only the new or changed functions, whole, ${bare}`;
    case "file":
      return `Reply with only the content of ${question.path}, with its imports, in one code block. Write no explanation.`;
    case "line":
      return `The bug is in this line: \`${question.text}\`\nWhat should it be instead? Reply in JSON: {"fixed_line": "..."}`;
    case "replacement":
      return 'Which text must change? Reply in JSON: {"old": the lines as they are, "new": the corrected lines}';
  }
}

/** The schema of the reply. Code is asked for in a block instead: a model writes it worse inside JSON. */
export function narrowFormat({ form }: NarrowQuestion) {
  const fields = form === "line" ? ["fixed_line"] : form === "replacement" ? ["old", "new"] : undefined;
  if (!fields) return undefined;
  const properties = Object.fromEntries(fields.map((name) => [name, { type: "string" }]));
  return objectFormat("edit", properties, fields);
}
