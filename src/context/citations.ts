/** What the model and the evaluator are told about citations. */

export const MISCITED =
  "Correct or remove them; patch_file with old and new mends a report. Give a proposed file no line or link, a dependency's file its package, and an example a code block.";

export const unfoundInProject = (words: string): string =>
  `Not found in the project: ${words}. That is a fault only where the work says that the project has them.`;
