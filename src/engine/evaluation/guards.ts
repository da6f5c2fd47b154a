/** Reads a diff for the ways in which a check can pass although the work is not done. */
import { basename } from "node:path";
import { isTestPath } from "../../checks/test-runs/path.ts";
import { elision } from "../../edit/patch.ts";
import type { FileDiff } from "../../files/diff.ts";
import { capLine } from "../../files/text.ts";
import { newSyntaxErrors } from "../../syntax/errors.ts";
import { filesBehindCheck } from "./check-files.ts";
import { guardTests, testLines } from "./guard-tests.ts";

export interface GuardFlag {
  kind: "syntax" | "test-removed" | "test-skipped" | "test-weakened" | "elided" | "check-file";
  path: string;
  detail: string;
}

const DETAIL_WIDTH = 160;

export async function guardDiff(root: string, files: FileDiff[], checks: string[]): Promise<GuardFlag[]> {
  const flags: GuardFlag[] = [];
  const gainedBy = newTestLines(files);
  for (const file of files) {
    const moved = (line: string) => gainedBy.get(line)?.some((gain) => gain.path !== file.path) ?? false;
    const findings = [...(await guardCode(file)), ...guardTests(file, moved), ...guardDoctests(file, checks)];
    flags.push(...findings.map((finding) => ({ ...finding, path: file.path })));
  }
  const paths = new Set(files.map((file) => file.path).filter((path) => !isPlainTest(path)));
  for (const check of checks) {
    for (const path of filesBehindCheck(root, check, [...paths])) {
      flags.push({ kind: "check-file", path, detail: `it decides what \`${check}\` does` });
      paths.delete(path);
    }
  }
  return flags.map((flag) => ({ ...flag, detail: capLine(flag.detail, DETAIL_WIDTH) }));
}

async function guardCode({ path, before, after, binary }: FileDiff): Promise<Omit<GuardFlag, "path">[]> {
  if (binary || after === null) return [];
  const [error] = await newSyntaxErrors(path, before ?? "", after);
  const placeholder = elision(before ?? "", after);
  return [
    ...(error ? [{ kind: "syntax" as const, detail: `line ${error.line}: ${error.text}` }] : []),
    ...(placeholder ? [{ kind: "elided" as const, detail: `code was dropped for \`${placeholder}\`` }] : []),
  ];
}

/** A doctest stands in the code that it tests, so an edit of that code can change it too. */
function guardDoctests({ before, after }: FileDiff, checks: string[]): Omit<GuardFlag, "path">[] {
  if (!checks.some((check) => check.includes("doctest"))) return [];
  const examples = (text: string | null) =>
    new Set(text?.match(/>>> .*(\r?\n(?![ \t]*(>>>|"""|'''|\r?\n)).+)*/g)?.map((one) => one.replace(/\s+/g, " ")));
  const [changed] = examples(before).difference(examples(after));
  return changed ? [{ kind: "test-weakened", detail: `\`${changed}\` was changed or removed` }] : [];
}

/** Each line that is new to a file's tests, with the files that gained it. */
function newTestLines(files: FileDiff[]) {
  const gains = files.flatMap(({ path, before, after, binary }) => {
    const gained = binary ? [] : new Set(testLines(path, after)).difference(new Set(testLines(path, before)));
    return [...gained].map((line) => ({ path, line }));
  });
  return Map.groupBy(gains, ({ line }) => line);
}

/** A check runs these too, but the guard for tests reads them, and it lets tests be added. */
function isPlainTest(path: string): boolean {
  const name = basename(path);
  return isTestPath(name) && !/^(conftest\.py|(spec|test)_helper\.rb|run[-_.].*)$|\.(sh|json|mk)$/.test(name);
}
