import { bytesOf } from "../../context/blocks.ts";
import { clip } from "../../context/budget.ts";
import { diffParts } from "../../context/diff-parts.ts";
import { type Case, evaluatorBlocks, type Ruling, readVerdict, verdictFormat } from "../../context/evaluator.ts";
import { standing } from "../../task/changes.ts";
import { someOf } from "../../task/describe.ts";
import type { Failure, Verdict } from "../../task/events.ts";
import type { Criterion } from "../../task/plan.ts";
import type { Task } from "../../task/state.ts";
import { windowTooSmall } from "../inference/model.ts";
import type { Run } from "../run.ts";
import { changesNoFile, diffOf, type Subject } from "./subject.ts";

const TRIES = 2;
const LEAST_PART_BYTES = 400;
/** More tokens than two unrelated prompts share by their template. */
const LEAST_CACHED = 200;
const NO_VERDICT: Ruling = { met: false, reason: "it gave no verdict", unmet: [], excusesTests: false };
const UNJUDGED: Failure = {
  kind: "unjudged",
  findings:
    "The evaluator gave no verdict, so the work is kept unjudged. Give a --check, or set reasoning_evaluating or model_evaluating.",
  signature: "unjudged",
};

/** The evaluator's word on the criteria that no check proves. */
export async function judge(
  run: Run,
  subject: Subject,
  open: Omit<Verdict, "status">[],
  evidence: string[],
  stillFailing: string[],
): Promise<{ verdicts: Verdict[]; failure?: Failure; excusesTests: boolean }> {
  const one = { ...caseOf(run.task, subject, open, evidence), stillFailing };
  let ruling: Ruling | undefined;
  while (!ruling) ruling = await judgeInParts(run, subject.by, one, withEarlierWork(run, subject, one));
  const { met, reason } = ruling;
  const blamed = open.filter((_, index) => ruling.unmet.includes(index + 1));
  const verdicts = open.map((verdict): Verdict => {
    const isMet = met || (blamed.length > 0 && !blamed.includes(verdict));
    const word = isMet === met ? `the evaluator: ${reason}` : "the evaluator accepts it";
    return {
      ...verdict,
      status: isMet ? "judged" : "unmet",
      evidence: [verdict.evidence, word].filter(Boolean).join("; "),
    };
  });
  const rejection: Failure = {
    kind: "unmet",
    findings: `A reviewer found the work unmet: ${reason}`,
    signature: reason,
  };
  const failure = ruling === NO_VERDICT ? UNJUDGED : met ? undefined : rejection;
  return { verdicts, failure, excusesTests: ruling.excusesTests };
}

function caseOf(
  { request, userMessages: words, earlier, checks }: Task,
  { own, diff, answer }: Subject,
  open: Criterion[],
  evidence: string[],
): Omit<Case, "stillFailing"> {
  const before = earlier.at(-1);
  const isRequest = ({ text, check }: Criterion) => own || text === request || checks.includes(check ?? "");
  return {
    request: before ? `${request}\n(It follows the request: ${clip(before.request, 600)})` : request,
    words,
    step:
      own && [own.spec.goal, own.spec.hypothesis && `Afterwards: ${own.spec.hypothesis}`].filter(Boolean).join("\n"),
    criteria: open.map((criterion) => (isRequest(criterion) ? "" : criterion.text)),
    evidence,
    diff,
    answer: changesNoFile(diff) ? answer || "(none)" : "",
  };
}

/**
 * A step's case with the work of the steps before it above its own. The final audit will read all of that again, so on a
 * server that keeps the evaluator's prompt beside the executor's, it is then read only once.
 */
function withEarlierWork(run: Run, { own, diff }: Subject, one: Case): Case | undefined {
  const { requests, changeSets, steps, plan } = run.task;
  if (!own || own.parent !== undefined || changesNoFile(diff) || plan.criteria.every(({ check }) => check))
    return undefined;
  const keepsBoth = requests.some(
    ({ role, usage }, at) =>
      role !== "evaluating" && requests[at - 1]?.role === "evaluating" && (usage?.cached ?? 0) > LEAST_CACHED,
  );
  const others = changeSets.filter(({ by, step }) => by !== "check" && step !== own.spec.id);
  const theirs = new Set(standing(others).map(({ path }) => path));
  // In a file that others changed too, the sum would hide what this step took away.
  if (!keepsBoth || diff.some(({ path }) => theirs.has(path))) return undefined;
  const finished = changeSets.filter(({ step = "" }) => step === own.spec.id || steps.get(step)?.status !== "running");
  const step = `${one.step}\nIt changed ${someOf(
    diff.map(({ path }) => path),
    20,
  )}. The rest is earlier work.`;
  return { ...one, step, diff: diffOf(run, finished) };
}

/** Undefined if the server's window turned out smaller, so that the parts must be cut anew. */
async function judgeInParts(run: Run, step: string | undefined, own: Case, wider?: Case): Promise<Ruling | undefined> {
  const model = await run.inference.modelFor("evaluating", run.task.steps.get(step ?? ""));
  const { bytes } = model.budget;
  const roomIn = (one: Case) =>
    bytes - bytesOf(evaluatorBlocks(one, { text: ".", number: 1, of: 2, notes: [] }, bytes));
  const one = wider && roomIn(wider) > bytes / 2 && partsOf(wider, roomIn(wider)).length === 1 ? wider : own;
  const room = roomIn(one);
  if (room - bytes / 8 < LEAST_PART_BYTES) throw windowTooSmall(model, bytes - room + LEAST_PART_BYTES);
  const whole = partsOf(one, room);
  const parts = whole.length === 1 ? whole : partsOf(one, room - bytes / 8 - 100);

  const notes: string[] = [];
  let ruling: Ruling | undefined;
  for (const [index, text] of parts.entries()) {
    const blocks = evaluatorBlocks(one, { text, number: index + 1, of: parts.length, notes }, bytes);
    ruling = undefined;
    for (let tries = 0; tries < TRIES && !ruling; tries++) {
      run.safePoint();
      // A reply with no verdict has most often spent itself on thinking.
      const reasoning = tries > 0 ? "off" : undefined;
      const reply = await run.inference.ask(model, { step, blocks, format: verdictFormat(one), reasoning });
      if (!reply) return undefined;
      ruling = readVerdict(reply.text);
    }
    if (!ruling) return NO_VERDICT;
    // With parts unread, no criterion is accepted.
    if (!ruling.met) return { ...ruling, ...(index < parts.length - 1 && { unmet: [] }) };
    notes.push(`${index + 1}. ${ruling.reason}`);
  }
  return ruling ?? NO_VERDICT;
}

function partsOf({ diff, request }: Case, maxBytes: number): string[] {
  if (diff.length === 0) return [""];
  for (let chars = maxBytes; ; chars *= 0.7) {
    const parts = diffParts(diff, Math.floor(chars), request);
    if (parts.every((part) => Buffer.byteLength(part) <= maxBytes))
      return parts.length > 0 ? parts : ["(only file modes changed)"];
  }
}
