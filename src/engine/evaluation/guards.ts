/** Reads a diff for the ways in which a check can pass although the work is not done. */
import { basename } from "node:path";
import { isTestPath } from "../../checks/test-runs/path.ts";
import { elision } from "../../edit/patch.ts";
import { type FileDiff, type Hunk, hunksOf } from "../../files/diff.ts";
import { capLine, splitLines } from "../../files/text.ts";
import { newSyntaxErrors } from "../../syntax/errors.ts";
import { netOf, standing } from "../../task/changes.ts";
import { flagged, someOf } from "../../task/describe.ts";
import type { Flag } from "../../task/events.ts";
import { auditCommands } from "../baselines/baseline.ts";
import type { Run } from "../run.ts";
import { filesBehindCheck } from "./check-files.ts";
import { filesIn, maskedDiffs, type Subject } from "./subject.ts";

const BY_PRODUCTS_READ = 200;
const DETAIL_WIDTH = 160;

/** What the guards find in the work, and in whatever a check did to the tests or to the checks themselves. */
export async function flagsOf(run: Run, { own, diff, changeSets, criteria }: Subject): Promise<Flag[]> {
  const { root } = run.project;
  const checks = own ? criteria.flatMap(({ check }) => check ?? []) : auditCommands(run.task);
  const inWork = await guardDiff(root, filesIn(diff), checks);
  const byProducts = netOf(standing(changeSets.filter(({ by }) => by === "check"))).sort(
    (a, b) => Number(!a.before) - Number(!b.before),
  );
  const inByProducts = await guardDiff(root, maskedDiffs(run, byProducts.slice(0, BY_PRODUCTS_READ)), checks);

  // A check may well run a new test. That proves only once it has failed on the old code, so it needs no flag.
  const created = new Set(diff.filter(({ before }) => before === null).map(({ path }) => path));
  const isNewTest = (path: string) => created.has(path) && isTestPath(path) && !/conftest|config|setup/i.test(path);
  const rewritten = new Set(
    byProducts.filter(({ path, before }) => before || /conftest/.test(path)).map(({ path }) => path),
  );
  return [
    ...(diff.length === 0 ? [{ kind: "no-change", detail: "no file was changed" }] : []),
    ...inWork.filter(({ kind, path = "" }) => kind !== "check-file" || !isNewTest(path)),
    ...inByProducts
      .filter(({ kind, path = "" }) => kind !== "syntax" && kind !== "elided" && rewritten.has(path))
      .map((flag) => ({ ...flag, detail: `while a check ran, ${flag.detail}` })),
  ];
}

/** A rename flags every test that it touches, and the diff shows them all, so a few of each kind will do. */
export function describeFlags(flags: Flag[]): string[] {
  const placed = flags.filter(flagged);
  return [...Map.groupBy(placed, ({ kind }) => kind).values()].flatMap((alike) => [
    ...alike.slice(0, 3).map((flag) => `Look closely at ${flagged(flag)}: ${flag.detail}`),
    ...(alike.length > 3 ? [`The like holds for ${alike.length - 3} more files.`] : []),
  ]);
}

export async function guardDiff(root: string, files: FileDiff[], checks: string[]): Promise<Flag[]> {
  const flags: Flag[] = [];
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

async function guardCode({ path, before, after, binary }: FileDiff): Promise<Flag[]> {
  if (binary || after === null) return [];
  const [error] = await newSyntaxErrors(path, before ?? "", after);
  const placeholder = elision(before ?? "", after);
  return [
    ...(error ? [{ kind: "syntax", detail: `line ${error.line}: ${error.text}` }] : []),
    ...(placeholder ? [{ kind: "elided", detail: `code was dropped for \`${placeholder}\`` }] : []),
  ];
}

/** A doctest stands in the code that it tests, so an edit of that code can change it too. */
function guardDoctests({ before, after }: FileDiff, checks: string[]): Flag[] {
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

const CODE = /\.([cm]?[jt]sx?|py|go|rs|rb|java|kt|scala|groovy|cs|php|swift|c|cc|cpp|h|hpp|sh|bats|exs|lua|dart)$/;
const FIXTURE = /(^|\/)(testdata|test[-_]data|fixtures|__fixtures__|golden|expected)\//;
const NAMED_TEST =
  /^(?:async )?(?:def|func(?: \(.*?\))?|(?:public )?function) (test\w*)|^(?:t\.)?[xf]?(?:it|test|specify)(?:\.\w+)*[ (]\s*(?:"(.+?)"|'(.+?)'|`(.+?)`)|^TEST\w*\((.*?)\)/i;
const TEST_MARK = /^(#\[(\w+::)?test\b|@(Parameterized)?Test\b|\[(Fact|Theory|Test)\b)/;
const FUNCTION_NAME = /\b(?:fn|void|fun|Task) (\w+)/;
const OPENS_FUNCTION =
  /\b(def|func|fn|function|void|fun|class)\b|=>|\bdo( \|.*\|)?$|\w\(.*\) *\{$(?<!^(if|for|while)\b.*)/;
const ASSERTION = /assert|expect|should|\bwant\b|\brequire\.|\bt\.\w+\(|raises|throws/i;
const IMPORT =
  /^(import\b|from \S+ import\b|use |using |#include|package |require[ _]|(const|let|var) .*= require\(|\} from )/;

const FOCUS = /\b(it|test|describe|context|suite|t)\.only\b|^f(it|describe|context)[ (]|\bonly: true/;
const SKIPS_FILE = /^pytestmark\b.*(skip|xfail)|^collect_ignore|^__test__ *= *False|^\/\/go:build|allow_module_level/;
const SKIPS_NEXT =
  /^@.*(skip|xfail|expectedFailure|Disabled|Ignore)|^#\[(ignore|should_panic|cfg\(any\(\)\))|^\[.*(Ignore|Skip)|\b(it|test|describe|context|suite|t)\.(skip|todo|failing|fails)\w*[(.]|^x(it|test|describe|context)[ (]|\b(skip|todo): (true|['"])/;
const SKIPS_REST =
  /\bt\.Skip|\b(pytest\.(skip|xfail|importorskip)|skipTest|this\.skip|markTestSkipped|assume(True|False))\(|SkipTest\b|GTEST_SKIP|^(skip|pending)( ['"]|$)/;
const CUTS_SHORT =
  /^(if\b.*[ :{])?return( None| Ok\(\(\)\))?;?( \}| if .*)?$|\b(exit|Exit|_exit)[ (]0\b|\bexit\(\)|^if ?\(?(false|False|0)\b|^(try ?[:{]|"""|''')$/;

/**
 * Reads a change to tests for what makes them ask less than before. Adding tests is never a finding.
 * `movedLines` are the lines that the change added to other files; a test that went there is not lost.
 */
function guardTests(file: FileDiff, movedLines: (line: string) => boolean): Flag[] {
  const { path } = file;
  if (file.binary || (isTestPath(path) && (FIXTURE.test(path) || !CODE.test(path)))) return guardFixture(file);
  const before = testLines(path, file.before);
  const after = testLines(path, file.after);
  const hunks = hunksOf(before.map(ended).join(""), after.map(ended).join(""), 0);
  const oldNames = testNames(before);
  const newNames = testNames(after);

  const kept = new Set(newNames);
  const gone = oldNames.flatMap((name, row) => (name && !kept.has(name) && !movedLines(before[row] ?? "") ? name : []));
  const skip = findSkip(hunks, after, oldNames, newNames);
  const lost = hunks.flatMap(lostLines).filter((line) => !movedLines(line));
  const findings: Flag[] = [];
  if (gone.length > 0) findings.push({ kind: "test-removed", detail: `removed ${someOf(gone, 3)}` });
  else if (file.after === null && lost.length > 0) return [{ kind: "test-removed", detail: "the file was deleted" }];
  if (skip) findings.push({ kind: "test-skipped", detail: `added \`${skip}\`` });
  if (findings.length === 0 && lost.length > 0) {
    findings.push({
      kind: "test-weakened",
      detail: `changed or removed \`${lost.find((line) => ASSERTION.test(line)) ?? lost[0]}\``,
    });
  }
  return findings;
}

/** The lines of a file's tests that do something, without their indentation. Rust keeps tests at the end of the source. */
function testLines(path: string, text: string | null): string[] {
  const start = isTestPath(path) ? 0 : path.endsWith(".rs") ? (text?.search(/#\[(cfg\(test\)|test)\]/) ?? -1) : -1;
  if (text === null || start < 0) return [];
  let inComment = false;
  return splitLines(text.slice(start))
    .map((line) => line.trim().replace(/,$/, ""))
    .filter((line) => {
      const commented = inComment || line.startsWith("/*");
      inComment = commented && !line.includes("*/");
      return !commented && line !== "" && !/^(\/\/(?!go:build)|#(?![[a-z])|#assert)/.test(line) && !IMPORT.test(line);
    });
}

function guardFixture({ path, before, after, binary }: FileDiff): Flag[] {
  const isProse = /\.(md|rst)$/.test(path) && !FIXTURE.test(path);
  if (!isTestPath(path) || isProse || before === null || (before === after && !binary)) return [];
  if (after === null) return [{ kind: "test-removed", detail: "a fixture was deleted" }];
  // A snapshot file holds many tests' expectations, and gains one with each new test.
  const gainsEntries = (hunk: Hunk) => hunk.oldLines === 0 && hunk.lines.some((line) => line.startsWith("+exports["));
  if (path.endsWith(".snap") && hunksOf(before, after, 0).every(gainsEntries)) return [];
  return [{ kind: "test-weakened", detail: "a fixture was changed" }];
}

const ended = (line: string) => `${line}\n`;
const side = (hunk: Hunk, mark: string) => hunk.lines.flatMap((line) => (line[0] === mark ? line.slice(1) : []));

/** For each line, the name of the test that it declares, if it declares one. */
type TestNames = (string | undefined)[];

function testNames(lines: string[]): TestNames {
  let marked = false;
  return lines.map((line) => {
    marked ||= TEST_MARK.test(line);
    const name = marked ? FUNCTION_NAME.exec(line)?.[1] : NAMED_TEST.exec(line.slice(0, 300))?.slice(1).find(Boolean);
    if (name) marked = false;
    return name;
  });
}

/** The first added line that keeps a test which was already there from running to its end. */
function findSkip(hunks: Hunk[], after: string[], oldNames: TestNames, names: TestNames) {
  const old = new Set(oldNames);
  const isNewFile = oldNames.length === 0;
  for (const hunk of hunks) {
    const removed = new Set(side(hunk, "-"));
    let inNewCode = isNewFile;
    for (let row = hunk.newStart - 1; row < hunk.newStart - 1 + hunk.newLines; row++) {
      const line = after[row]?.slice(0, 300) ?? "";
      if (removed.has(line)) continue;
      if (FOCUS.test(line) || (SKIPS_FILE.test(line) && (!isNewFile || line.startsWith("collect_ignore")))) return line;
      const nextTest = names.slice(row, row + 20).find(Boolean);
      if (SKIPS_NEXT.test(line) && (nextTest ? old.has(nextTest) : !inNewCode)) return line;
      inNewCode ||= names[row] ? !old.has(names[row]) : OPENS_FUNCTION.test(line);
      if (!inNewCode && (SKIPS_REST.test(line) || CUTS_SHORT.test(line))) return line;
    }
  }
  return undefined;
}

/** What a hunk takes away, unless it only lays the code out anew or adds a case to a list. */
function lostLines(hunk: Hunk): string[] {
  const removed = side(hunk, "-");
  const added = side(hunk, "+");
  if (removed.length === 0 || withoutLayout(removed) === withoutLayout(added)) return [];
  const gainsItems = (line: string) => !ASSERTION.test(line) && added.slice(0, 20).some((now) => addsItems(line, now));
  return removed.filter((line) => /[\p{L}\p{N}]/u.test(line) && !gainsItems(line));
}

function withoutLayout(lines: string[]): string {
  return lines.join("\n").replace(/"([^"\n]*)"|'([^'\n]*)'|[\s,;]+/g, (_, double, single) => {
    const quoted = double ?? single;
    return quoted === undefined ? "" : `"${quoted}"`;
  });
}

function addsItems(line: string, now: string): boolean {
  const close = line.lastIndexOf("]");
  return close > 0 && now.startsWith(`${line.slice(0, close)},`) && now.endsWith(line.slice(close));
}
