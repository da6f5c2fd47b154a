/** Checks what an answer or a report cites. */
import { dirname } from "node:path";
import { orNothing } from "../../base/user-error.ts";
import { MISCITED } from "../../context/citations.ts";
import type { FileDiff } from "../../files/diff.ts";
import { type Citation, isDocument } from "../../task/citations.ts";
import { someOf } from "../../task/describe.ts";
import type { Failure } from "../../task/events.ts";
import { filesIn, type Subject } from "../evaluation/subject.ts";
import type { Run } from "../run.ts";
import type { Sources } from "./files.ts";
import type { Text } from "./verify.ts";

const FAULTS_TOLD = 12;
const UNFOUND_TOLD = 8;
const MAY_CITE = /`|[.:/]\w/;

export interface CheckedCitations {
  /** The files that the page can open. */
  citations: Citation[];
  /** How many places are cited by their lines, and hold. */
  places: number;
  failure?: Failure;
  /** What the project lacks, though it need not be false to name it. It is for the person and the evaluator to weigh. */
  unfound: string;
}

export async function checkCitations(run: Run, subject: Subject): Promise<CheckedCitations> {
  const texts = textsOf(subject).filter(({ markdown }) => MAY_CITE.test(markdown));
  if (texts.length === 0) return { citations: [], places: 0, unfound: "" };
  // Most runs cite nothing, and start sooner without the Markdown parser.
  const { verify } = await import("./verify.ts");
  const { held, faults, unfound } = await verify(await sourcesOf(run, subject.diff), texts);
  const told = faults
    .filter(({ isLinkToMissingFile }) => !(isLinkToMissingFile && subject.own))
    .map(({ title, fault }) => `- In ${title}, ${fault}`);
  const hashes = new Map<string, string | undefined>();
  const citations = held.flatMap(({ key, path }) => {
    const hash = hashes.getOrInsertComputed(path, () => orNothing(() => run.project.checkpoints.stateOf(path))?.hash);
    return hash ? [{ key, path, hash }] : [];
  });
  return {
    citations,
    places: new Set(held.filter(({ hasLines }) => hasLines).map(({ key }) => key)).size,
    failure: told.length > 0 ? failureOf([...new Set(told)]) : undefined,
    unfound: someOf(unfound, UNFOUND_TOLD),
  };
}

function failureOf(faults: string[]): Failure {
  const more = faults.length > FAULTS_TOLD ? [`- and ${faults.length - FAULTS_TOLD} more`] : [];
  const headline = "Some citations are false";
  const findings = [`${headline}:`, ...faults.slice(0, FAULTS_TOLD), ...more, MISCITED].join("\n");
  return { kind: "miscited", headline, findings, signature: faults.join() };
}

const isReport = (path: string) => isDocument(path) || /^artifact:([^.]*|.*\.txt)$/.test(path);

/**
 * The reports that the work wrote, and its answer. Beside changed code, a summary is no answer. The summaries of a
 * finished plan were each checked when their step ended.
 */
function textsOf({ diff, answer, by }: Subject): Text[] {
  const reports = diff.flatMap(({ path, before, after }) => {
    const folder = path.startsWith("artifact:") ? "" : dirname(path);
    return after && isReport(path) ? [{ title: path, markdown: after, old: before ?? "", folder }] : [];
  });
  const isAnswer = by !== undefined && filesIn(diff).every(({ path }) => isReport(path));
  return [...(isAnswer ? [{ title: "your summary", markdown: answer }] : []), ...reports];
}

async function sourcesOf({ project, task }: Run, diff: FileDiff[]): Promise<Sources> {
  const turns = [...task.steps.values()].flatMap(({ attempts }) => attempts.flatMap(({ turns }) => turns));
  const printed = turns.flatMap(({ calls }) =>
    calls.flatMap(({ result, command }) => [command?.digest, result?.ok ? result.brief : ""]),
  );
  const asked = [task.request, ...task.userMessages].join("\n");
  return {
    root: project.root,
    paths: await project.memory.withIndex(async ({ paths }) => paths),
    definitionsNamed: (name) => project.memory.withIndex(async (index) => index.definitionsNamed(name)),
    before: new Map(diff.flatMap(({ path, before }) => (before ? [[path, before]] : []))),
    asked,
    seen: [asked, ...task.baselines.values().map(({ digest }) => digest), ...printed].join("\n"),
  };
}
