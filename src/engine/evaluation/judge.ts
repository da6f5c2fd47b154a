import { bytesOf } from "../../context/blocks.ts";
import { diffParts } from "../../context/diff-parts.ts";
import { evaluatorBlocks, type Ruling, readVerdict, type Submission, verdictFormat } from "../../context/evaluator.ts";
import { standing } from "../../task/changes.ts";
import { someOf } from "../../task/describe.ts";
import type { Failure, Verdict } from "../../task/events.ts";
import { type Criterion, criterionOfCheck } from "../../task/plan.ts";
import { pathsOf } from "../../tools/tool.ts";
import { windowTooSmall } from "../inference/model.ts";
import type { Run } from "../run.ts";
import { faultOf, isPlainQuestion } from "../step/fault.ts";
import { remarksAbout, standingRules } from "../step/notes.ts";
import { checkCriteria } from "./proof.ts";
import { requestToJudge } from "./request.ts";
import { changesNoFile, diffOf, filesIn, type Subject } from "./subject.ts";

const TRIES = 2;
const LEAST_PART_BYTES = 400;
/** More tokens than two unrelated prompts share by their template. */
const LEAST_CACHED = 200;
const NO_VERDICT: Ruling = { met: false, reason: "it gave no verdict", unmet: [] };
const UNJUDGED: Failure = {
  kind: "unjudged",
  findings:
    "The evaluator gave no verdict, so the work is kept unjudged. Give a --check, or set reasoning_evaluating or model_evaluating.",
  signature: "unjudged",
};

/** The evaluator's verdicts on the criteria that no check proves. */
export async function judge(
  run: Run,
  subject: Subject,
  open: Omit<Verdict, "status">[],
  evidence: string[],
  stillFailing: string[],
): Promise<{ verdicts: Verdict[]; failure?: Failure; excusesTests: boolean }> {
  const { request, checks } = run.task;
  const { own, diff, answer } = subject;
  const isRequest = ({ text, check }: Criterion) => own || text === request || checks.includes(check ?? "");
  const { budget } = await run.inference.modelFor("evaluating", run.task.steps.get(subject.by ?? ""));
  const work: Submission = {
    ...(await requestToJudge(run)),
    rules: standingRules(run, budget),
    remarks: remarksAbout(run, pathsOf(filesIn(diff)), budget),
    step:
      own && [own.spec.goal, own.spec.hypothesis && `Afterwards: ${own.spec.hypothesis}`].filter(Boolean).join("\n"),
    criteria: open.map((criterion) => (isRequest(criterion) ? "" : criterion.text)),
    evidence,
    stillFailing,
    diff,
    answer: changesNoFile(diff) ? answer || "(none)" : "",
  };
  let ruling: Ruling | undefined;
  while (!ruling) ruling = await judgeInParts(run, subject, work);
  // To accept an answer does not excuse the failing tests, since a careless evaluator accepts any claim of success.
  if (ruling.met && ruling.mustPass === undefined && stillFailing.length > 0 && changesNoFile(diff)) {
    const again = () => judgeInParts(run, subject, { ...work, isReminder: true });
    ruling.mustPass = isPlainQuestion(run.task) ? false : (await again())?.mustPass;
  }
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
  return { verdicts, failure, excusesTests: ruling.mustPass === false };
}

/**
 * A step's submission with the diff of the earlier steps above its own. The final audit will read all of that again,
 * so on a server that keeps the evaluator's prompt beside the executor's, it is then read only once.
 */
function withEarlierWork(run: Run, { own, diff }: Subject, work: Submission): Submission | undefined {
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
  const paths = diff.map(({ path }) => path);
  const step = `${work.step}\nIt changed ${someOf(paths, 20)}. The rest is earlier work.`;
  return { ...work, step, diff: diffOf(run, finished) };
}

/** Undefined if the server's window turned out smaller, so that the parts must be cut anew. */
async function judgeInParts(run: Run, subject: Subject, own: Submission): Promise<Ruling | undefined> {
  const [step, wider] = [subject.by, withEarlierWork(run, subject, own)];
  const model = await run.inference.modelFor("evaluating", run.task.steps.get(step ?? ""));
  const { bytes } = model.budget;
  const roomIn = (work: Submission) =>
    bytes - bytesOf(evaluatorBlocks(work, { text: ".", number: 1, of: 2, notes: [] }, bytes));
  const work = wider && roomIn(wider) > bytes / 2 && partsOf(wider, roomIn(wider)).length === 1 ? wider : own;
  const room = roomIn(work);
  if (room - bytes / 8 < LEAST_PART_BYTES) throw windowTooSmall(model, bytes - room + LEAST_PART_BYTES);
  const whole = partsOf(work, room);
  const parts = whole.length === 1 ? whole : partsOf(work, room - bytes / 8 - 100);

  const notes: string[] = [];
  let ruling: Ruling | undefined;
  for (const [index, text] of parts.entries()) {
    const blocks = evaluatorBlocks(work, { text, number: index + 1, of: parts.length, notes }, bytes);
    ruling = undefined;
    for (let tries = 0; tries < TRIES && !ruling; tries++) {
      run.safePoint();
      // A reply with no verdict has most often spent itself on thinking.
      const reasoning = tries > 0 ? "off" : undefined;
      const reply = await run.inference.ask(model, { step, blocks, format: verdictFormat(work), reasoning });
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

function partsOf({ diff, request }: Submission, maxBytes: number): string[] {
  if (diff.length === 0) return [""];
  for (let chars = maxBytes; ; chars *= 0.7) {
    const parts = diffParts(diff, Math.floor(chars), request);
    if (parts.every((part) => Buffer.byteLength(part) <= maxBytes))
      return parts.length > 0 ? parts : ["(only file modes changed)"];
  }
}

/** A model that slips with tools also judges little better than chance, so tests decide where they can. */
export async function isJudgeWeak(run: Run, { by = "" }: Subject): Promise<boolean> {
  return (await run.inference.modelFor("evaluating", run.task.steps.get(by))).slips.toolUse === "slipping";
}

/**
 * In place of a weak judge, the test command that the request quotes counts as its `--check`, if its tests showed the
 * fault. The verdict names that command and not the request, since no more is known.
 */
export async function provedByQuotedTests(run: Run, subject: Subject): Promise<Verdict | undefined> {
  const { task } = run;
  const step = task.steps.get(subject.by ?? "");
  if (!step || task.userMessages.length > 0 || subject.criteria.some(({ text }) => text !== task.request))
    return undefined;
  const fault = (await isJudgeWeak(run, subject)) ? await faultOf(run, step) : undefined;
  if (!fault?.tests || !task.request.includes(fault.check.command)) return undefined;
  const [checked] = await checkCriteria(run, { ...subject, criteria: [criterionOfCheck(fault.check.command)] });
  return checked?.status === "proved" ? { ...checked.verdict, status: "proved" } : undefined;
}
