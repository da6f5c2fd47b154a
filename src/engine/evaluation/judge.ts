import { bytesOf } from "../../context/blocks.ts";
import { clip } from "../../context/budget.ts";
import { diffParts } from "../../context/diff-parts.ts";
import { type Case, evaluatorBlocks, readVerdict, verdictFormat } from "../../context/evaluator.ts";
import { infer, modelFor, windowTooSmall } from "../infer.ts";
import type { Run } from "../run.ts";
import type { Subject } from "./subject.ts";

type Ruling = NonNullable<ReturnType<typeof readVerdict>>;

const TRIES = 2;
const LEAST_PART_BYTES = 400;
const NO_VERDICT: Ruling = { met: false, reason: "the evaluator gave no verdict. Finish again.", unmet: [] };

/** The evaluator's word on the criteria that no check proves. */
export async function judge(
  run: Run,
  { own, by, diff, answer }: Subject,
  criteria: string[],
  evidence: string[],
): Promise<Ruling> {
  const { request, words, earlier } = run.task;
  const before = earlier.at(-1);
  const one: Case = {
    request: before ? `${request}\n(It follows the request: ${clip(before.request, 600)})` : request,
    words,
    step:
      own && [own.spec.goal, own.spec.hypothesis && `Afterwards: ${own.spec.hypothesis}`].filter(Boolean).join("\n"),
    criteria: criteria.map((text) => (own || text === request ? "" : text)),
    evidence,
    diff,
    answer,
  };
  for (;;) {
    const ruling = await judgeInParts(run, by, one);
    if (ruling) return ruling;
  }
}

/** Undefined if the server's window turned out smaller, so that the parts must be cut anew. */
async function judgeInParts(run: Run, step: string | undefined, one: Case): Promise<Ruling | undefined> {
  const model = await modelFor(run, "evaluating");
  const { bytes } = model.budget;
  const frame = bytesOf(evaluatorBlocks(one, { text: ".", number: 1, of: 2, notes: [] }, bytes));
  const room = bytes - frame;
  if (room - bytes / 8 < LEAST_PART_BYTES) throw windowTooSmall(model, frame + LEAST_PART_BYTES);
  const whole = partsOf(run, one, room);
  const parts = whole.length === 1 ? whole : partsOf(run, one, room - bytes / 8 - 100);

  const notes: string[] = [];
  let ruling: Ruling | undefined;
  for (const [index, text] of parts.entries()) {
    const blocks = evaluatorBlocks(one, { text, number: index + 1, of: parts.length, notes }, bytes);
    ruling = undefined;
    for (let tries = 0; tries < TRIES && !ruling; tries++) {
      run.safePoint();
      const reply = await infer(run, model, { step, blocks, format: verdictFormat(one.criteria.length) });
      if (!reply) return undefined;
      ruling = readVerdict(reply.text);
    }
    if (!ruling?.met) break;
    notes.push(`${index + 1}. ${ruling.reason}`);
  }
  return ruling ?? NO_VERDICT;
}

function partsOf({ mask }: Run, { diff, answer }: Case, maxBytes: number): string[] {
  if (diff.length === 0) return [clip(answer, maxBytes)];
  for (let chars = maxBytes; ; chars *= 0.7) {
    const parts = diffParts(diff, Math.floor(chars)).map(mask);
    if (parts.every((part) => Buffer.byteLength(part) <= maxBytes))
      return parts.length > 0 ? parts : ["(only file modes changed)"];
  }
}
