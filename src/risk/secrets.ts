/** Finds the secret files that a run names or would print. */
import { join, relative } from "node:path";
import { isSecretPath } from "../config/secrets.ts";
import { PACKAGE_FOLDERS } from "../files/ignore-rules.ts";
import { isInside, REPOSITORY_FOLDERS } from "../files/paths.ts";
import { folderEntries, ownPath, realPath, statOf, UNKNOWN } from "./paths.ts";
import { type FilesRead, type Recursion, readingOf } from "./readers.ts";
import type { ProgramRun } from "./runs.ts";

const MAX_PATH = 4096;
const MAX_ENTRIES = 30_000;
/** Installed packages bring test keys and certificates, which are not the user's secrets. */
const NOT_SEARCHED = new Set([...PACKAGE_FOLDERS, ...REPOSITORY_FOLDERS]);

/** The first secret file that a command could show or change. Testing that one exists, or listing it, does neither. */
export function firstSecretOf(runs: ProgramRun[], root: string): string | undefined {
  // Any other part of the command might open the file whose name `ls` has printed.
  const isPlain = (run: ProgramRun) =>
    (testsFile(run) || readingOf(run.program, run.args)) &&
    ![...run.args, ...run.reads].some((word) => word.includes(UNKNOWN));
  const mayList = runs.every(isPlain);
  for (const run of runs) {
    const opensNoArgument = testsFile(run) || (mayList && /^(ls|stat)$/.test(run.program));
    const [secret] = secretsOf(opensNoArgument ? { ...run, args: [], matched: [] } : run, root);
    if (secret) return secret;
  }
  return undefined;
}

const testsFile = ({ program, args }: ProgramRun): boolean =>
  /^(test|\[) (! )?-[defLrswx] \S+( \])?$/.test([program, ...args].join(" "));

export function secretsOf({ program, args, cwd, reads, writes, matched, input }: ProgramRun, root: string): string[] {
  const reading: FilesRead | undefined = program === "printf" ? { paths: [] } : readingOf(program, args);
  // In the arguments of other programs `process.env` and `.row.key` only look like files, so those must exist.
  const texts = reading ? [] : [...args, input];
  const pieces = new Set(texts.flatMap((text) => [text, ...text.split(/[^\p{L}\p{N}_./~+-]+|^-\w/u)]));
  const mentioned = [
    ...texts.filter((text) => /^(?!-)([^\s/]*\/|\.env)\S*$/.test(text)),
    ...[...pieces].filter((piece) => piece.length < MAX_PATH && statOf(realPath(cwd, piece))),
  ];
  const named = [...(reading?.paths ?? mentioned), ...reads, ...writes, ...matched];
  const below = reading?.recursion ? filesBelow(cwd, reading.paths, reading.recursion).files : [];
  return [...named.flatMap((path) => [ownPath(cwd, path.replaceAll("*", "")), realPath(cwd, path)]), ...below]
    .map((path) => (isInside(root, path) ? relative(root, path) : path))
    .filter(isSecretPath);
}

/** The real paths of the files that a recursive reader would open, and whether that is all of them. */
export function filesBelow(cwd: string, paths: string[], recursion: Recursion): { files: string[]; complete: boolean } {
  const matcher = (globs: string[]) => {
    const compiled = globs.map((glob) => new Bun.Glob(glob));
    return (name: string) => compiled.some((glob) => glob.match(name));
  };
  // Programs read the rarer glob forms differently, so only the simple ones narrow the search.
  const isSimple = (glob: string) => /^[\w.*-]+$/.test(glob);
  const wanted = recursion.only.length > 0 && recursion.only.every(isSimple) ? matcher(recursion.only) : () => true;
  const unwanted = matcher(recursion.except.filter(isSimple));
  const unwantedFolder = matcher(recursion.exceptFolders.filter(isSimple));
  const files: string[] = [];
  const folders = new Set(paths.map((path) => realPath(cwd, path)));
  let seen = 0;
  for (const folder of folders) {
    for (const entry of folderEntries(folder)) {
      const { name } = entry;
      if (++seen > MAX_ENTRIES) return { files, complete: false };
      if ((name.startsWith(".") && !recursion.hidden) || (entry.isSymbolicLink() && !recursion.followsLinks)) continue;
      const path = entry.isSymbolicLink() ? realPath(folder, name) : join(folder, name);
      if (!(entry.isSymbolicLink() ? statOf(path) : entry)?.isDirectory()) {
        if (wanted(name) && !unwanted(name)) files.push(path);
      } else if (!unwantedFolder(name) && !(NOT_SEARCHED.has(name) && !recursion.followsLinks)) folders.add(path);
    }
  }
  return { files, complete: true };
}
