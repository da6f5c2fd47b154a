/** The programs that only read, and what each would read. An option that is not listed here makes a run unknown. */
import { hasAbbreviated, type Options, orHere, parseFind, parseGit, parseOptions } from "../syntax/shell-options.ts";

export interface FilesRead {
  paths: string[];
  /** Set if it prints the content of files below the folders among `paths`. */
  recursion?: Recursion | undefined;
}

export interface Recursion {
  hidden: boolean;
  followsLinks: boolean;
  /** Globs on a name: the only files to read, files to leave out, and folders to leave out. */
  only: string[];
  except: string[];
  exceptFolders: string[];
}

interface Reader {
  /** Letters, then long options, that take no separate value. */
  flags: string;
  /** Options whose value is text, never a file. */
  valued?: string;
  /** By default every operand is a path. */
  read?: (given: Options) => FilesRead | undefined;
}

const DIGITS = "0123456789";
const noPaths = () => ({ paths: [] });
/** The first operand is the pattern or script, unless an option gave one. */
const afterPattern = (given: Options, options: string) => given.operands.slice(given.has(options) ? 0 : 1);

const grep: Reader = {
  flags: `EFGPivwxcLloqsbHhnTZzaIrR${DIGITS} --color --colour --recursive --line-number --ignore-case --count --word-regexp --fixed-strings --extended-regexp --perl-regexp --invert-match --only-matching --files-with-matches --files-without-match --no-filename --with-filename --quiet --no-messages`,
  valued:
    "-e -A -B -C -m --regexp --include --exclude --exclude-dir --max-count --context --after-context --before-context --binary-files",
  read(given) {
    const paths = afterPattern(given, "-e --regexp");
    if (!given.has("-r -R --recursive")) return { paths };
    // With both kinds of filter grep's choice depends on their order, so then neither is counted on.
    const filter = (name: string, other: string) => (given.has(other) ? [] : given.values(name));
    const [only, except] = [filter("--include", "--exclude"), filter("--exclude", "--include")];
    const exceptFolders = given.values("--exclude-dir");
    return {
      paths: orHere(paths),
      recursion: { hidden: true, followsLinks: given.has("-R"), only, except, exceptFolders },
    };
  },
};

const ripgrep: Reader = {
  flags:
    "FPUSsivwxclonNHIqaup0 --files --hidden --no-ignore --no-heading --heading --line-number --ignore-case --smart-case --count --fixed-strings --word-regexp --files-with-matches --only-matching --multiline --json --column --vimgrep --no-filename --with-filename --stats",
  valued:
    "-e -A -B -C -m -g -t -T -M -d -r --regexp --glob --type --type-not --max-count --max-depth --max-columns --context --color --sort",
  read(given) {
    if (given.has("--files")) return { paths: given.operands };
    const globs = given.values("-g --glob");
    const picked = globs.filter((glob) => !glob.startsWith("!"));
    const except = picked.length > 0 ? [] : globs.map((glob) => glob.slice(1));
    // A glob or a type that matches a hidden file brings it in.
    const hidden = given.has("--hidden -u -t --type") || picked.length > 0;
    const only = picked.map((glob) => glob.split("/").at(-1) ?? "");
    return {
      paths: orHere(afterPattern(given, "-e --regexp")),
      recursion: { hidden, followsLinks: false, only, except, exceptFolders: except },
    };
  },
};

const ADDRESS = /(?:\d+|\$|\/(?:[^/\\[\n]|\\.|\[[^\]/[\\\n]+\])*\/)/.source;
const REPLACE = /s\/(?:[^/\\[\n]|\\.|\[[^\]/[\\\n]+\])*\/(?:[^/\\\n]|\\.)*\/[gpI\d]*/.source;
/** Only printing, deleting and replacing: other sed commands can write files and run programs. */
const SED_SCRIPT = new RegExp(`^(?: *(?:${ADDRESS}(?:,\\+?${ADDRESS})? *)?!?(?:[pdq=l]|${REPLACE}) *(?:;|$))+$`);

const READERS = new Map<string, Reader>(
  Object.entries<Reader>({
    ls: {
      flags:
        "1aAbBcCdFghiklmnopqQrRsStuUvxX --all --almost-all --color --human-readable --group-directories-first --full-time --time-style",
      valued: "-I",
    },
    cat: { flags: "AbeEnstTv --number" },
    head: { flags: `qv${DIGITS}`, valued: "-n -c --lines --bytes" },
    tail: { flags: `qv${DIGITS}`, valued: "-n -c --lines --bytes" },
    wc: { flags: "clLmw --lines --words --bytes --chars" },
    nl: { flags: "", valued: "-b -n -s -v -w" },
    tac: { flags: "" },
    cut: { flags: "s", valued: "-b -c -d -f" },
    sort: { flags: "bdfghnrsuVz --reverse --unique --numeric-sort", valued: "-k -t" },
    // A second operand is a file to write.
    uniq: { flags: "cdiu", read: ({ operands }) => (operands.length < 2 ? { paths: operands } : undefined) },
    tr: { flags: "cds", read: noPaths },
    diff: {
      flags: "abBiNquwy --brief --unified --color",
      valued: "-U",
      read: ({ operands }) => ({
        paths: operands,
        recursion: { hidden: true, followsLinks: true, only: [], except: [], exceptFolders: [] },
      }),
    },
    cmp: { flags: "bls" },
    od: { flags: "abcdx", valued: "-A -j -N -t" },
    file: { flags: "bi --mime --mime-type" },
    stat: { flags: "t", valued: "-c --format" },
    du: { flags: "abchkms", valued: "-d --max-depth" },
    tree: { flags: "adfFhis --dirsfirst --gitignore --noreport", valued: "-L -I -P" },
    md5sum: { flags: "" },
    sha256sum: { flags: "" },
    realpath: { flags: "" },
    readlink: { flags: "ef" },
    basename: { flags: "", read: noPaths },
    dirname: { flags: "", read: noPaths },
    which: { flags: "a", read: noPaths },
    pwd: { flags: "LP", read: noPaths },
    true: { flags: "", read: noPaths },
    grep,
    egrep: grep,
    fgrep: grep,
    // Bare `cd` goes home, and `cd -` wherever the shell was before.
    cd: {
      flags: "",
      read: ({ operands }) => (operands.length === 1 && operands[0] !== "-" ? { paths: operands } : undefined),
    },
    rg: ripgrep,
    sed: {
      flags: "nEr --quiet",
      valued: "-e",
      read(given) {
        const scripts = given.has("-e") ? given.values("-e") : given.operands.slice(0, 1);
        return scripts.every((script) => SED_SCRIPT.test(script)) ? { paths: afterPattern(given, "-e") } : undefined;
      },
    },
  }),
);

export const isReader = (program: string) => READERS.has(program) || program === "find" || program === "echo";

/** What a program would read, or undefined unless it is sure to do nothing else. */
export function readingOf(program: string, args: string[]): FilesRead | undefined {
  if (program === "echo") return noPaths();
  if (program === "find") return readFind(args);
  if (program === "git") return readGit(args);
  const reader = READERS.get(program);
  if (!reader) return undefined;
  const given = parseOptions(args, reader.valued);
  const [letters = "", ...long] = reader.flags.split(" ");
  const known = new Set([...[...letters].map((letter) => `-${letter}`), ...long, ...(reader.valued ?? "").split(" ")]);
  if (!given.options.every(({ name }) => known.has(name))) return undefined;
  return reader.read ? reader.read(given) : { paths: given.operands };
}

const FIND_FLAG = /^([()!]|-(o|or|a|and|not|print0?|prune|empty|ls|quit|depth|xdev|executable|readable))$/;
const FIND_TEST = /^-(i?(name|path|regex|wholename)|regextype|type|(max|min)depth|size|[acm](time|min)|perm|printf)$/;

function readFind(args: string[]): FilesRead | undefined {
  const { starts, expression } = parseFind(args);
  for (let index = 0; index < expression.length; index++) {
    const word = expression[index] ?? "";
    if (FIND_TEST.test(word)) index++;
    else if (!FIND_FLAG.test(word)) return undefined;
  }
  return { paths: starts };
}

/** git has too many harmless options to list, so these are the ones that write, run or reach outside. */
const GIT_REFUSED = "-O --output --ext-diff --textconv --no-index --show-signature --help --alternate-refs";
const GIT_READER =
  /^(log|show|diff|status|shortlog|describe|rev-parse|rev-list|merge-base|ls-tree|ls-files|blame|grep)$/;
const ALSO_REFUSED: Record<string, string> = {
  "ls-files": "-X --exclude-from",
  blame: "-S --contents --ignore-revs-file",
  grep: "-f --open-files-in-pager --untracked --no-exclude-standard",
};
/** Subcommands that change things, with the arguments that make them only list. */
const GIT_LISTINGS =
  /^(branch( (-[arv]+|--(all|list|show-current|remotes)))*|tag( -l| --list)?|remote|stash list|worktree list|reflog)$/;

export const isGitReader = (subcommand: string) => GIT_READER.test(subcommand);

function readGit(args: string[]): FilesRead | undefined {
  const { own, subcommand, rest } = parseGit(args);
  if (own.options.some(({ name }) => name !== "--no-pager")) return undefined;
  if (GIT_LISTINGS.test([subcommand, ...rest].join(" "))) return noPaths();
  if (!isGitReader(subcommand)) return undefined;
  // An option can take `--` as its value, so what follows that is looked at as well.
  const given = parseOptions(rest.filter((arg) => arg !== "--"));
  if (hasAbbreviated(given, `${GIT_REFUSED} ${ALSO_REFUSED[subcommand] ?? ""}`)) return undefined;
  // `HEAD:.env` and `-L1,5:.env` name a file too.
  const afterColon = rest
    .filter((arg) => !arg.startsWith("--") && arg.includes(":"))
    .map((arg) => arg.slice(arg.lastIndexOf(":") + 1));
  return { paths: [...afterColon, ...given.operands] };
}
