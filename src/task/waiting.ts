/** What a task waits for, where a front end must tell one kind from another. */
import { type Asked, type Task, unanswered } from "./state.ts";

/** The question that a typed message answers: the one that is shown, if it asks for words and not for an approval. */
export function openQuestion(task: Task): Asked | undefined {
  const [asked] = unanswered(task);
  return asked?.question.kind === "question" ? asked : undefined;
}
