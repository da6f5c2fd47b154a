import type { Answer, Question } from "../task/events.ts";
import { Overtaken } from "./moves.ts";
import { Halt, type RunContext } from "./run-context.ts";

const POLL_MS = 50;

/**
 * Asks a question on the record, and waits for its answer there, from whichever terminal or page gives it first.
 * The same `id` finds the same answer after a resume. Throws `Overtaken` if the question is withdrawn meanwhile.
 */
export async function ask(run: RunContext, id: string, question: Question, step?: string): Promise<Answer> {
  const { log, task, frontEnd } = run;
  log.decide(({ asked }) => {
    run.moves.check();
    const known = asked.get(id);
    return known && (known.answer || !known.isWithdrawn) ? [] : [{ type: "asked", id, step, question }];
  });
  const asked = task.asked.get(id);
  if (!asked) throw new Error(`The question ${id} is not on the record.`);
  if (!asked.answer && frontEnd.person === "yes") log.record({ type: "answered", id, answer: answerOfYes(question) });
  if (asked.answer) return asked.answer;
  if (frontEnd.person === "absent") throw new Halt("waiting", "Waiting for a person.");

  const settled = new AbortController();
  try {
    frontEnd.onQuestion?.(asked, settled.signal);
    for (run.safePoint(); !asked.answer; run.safePoint()) {
      if (asked.isWithdrawn) throw new Overtaken();
      await Bun.sleep(POLL_MS);
    }
    return asked.answer;
  } finally {
    settled.abort();
  }
}

/** `--yes` never waits. It approves all but a command that comes with a warning. */
function answerOfYes(question: Question): Answer {
  const warning = question.kind === "command" && question.warning;
  return warning ? { allow: false, text: warning, by: "--yes" } : { allow: true, by: "--yes" };
}
