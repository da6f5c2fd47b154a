import { requestInContext } from "../../context/session.ts";
import { wordsOf } from "../../task/report.ts";
import type { Run } from "../run.ts";

/** What the person asked for, as the evaluator reads it. */
export async function requestToJudge({ task, log, inference }: Run) {
  const isFollowUp = log.syncSession().length > 0;
  const request = isFollowUp ? requestInContext(task, (await inference.modelFor("evaluating")).budget) : task.request;
  return { request, userMessages: wordsOf(task).filter(Boolean) };
}
