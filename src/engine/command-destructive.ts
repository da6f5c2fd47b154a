/** Says what a run would lose that undo cannot bring back. It guards against accidents; it is not a sandbox. */
import { homedir, tmpdir } from "node:os";
import { basename, dirname, isAbsolute, relative } from "node:path";
import { hasAbbreviated, parseGit, parseOptions } from "./command-options.ts";
import { isWithin, ownPath, realPath, statOf, UNKNOWN } from "./command-paths.ts";
import { FOUND, type Run, UNREADABLE } from "./command-runs.ts";

const BY_NAME = "It kills processes by name or port, which can hit other programs. Stop your own job by its id.";
const ALWAYS: [program: RegExp, loss: string][] = [
  [/^(sudo|doas|su|pkexec)$/, "It runs with another user's rights, where undo does not reach."],
  [/^(pkill|killall5?|skill|kill-port)$/, BY_NAME],
  [/^(mkfs(\..+)?|mke2fs|mkswap|wipefs|blkdiscard|[sc]?fdisk|parted)$/, "It can erase a disk."],
  [/^(shutdown|reboot|poweroff|halt)$/, "It stops the machine, and all unsaved work with it."],
];
const FINDS_PROCESSES = /^(pgrep|pidof|ps|lsof|fuser|ss|netstat)$/;
const HARMLESS_DEVICE = /^\/dev\/(null|zero|stdout|stderr|tty|fd\/\d+)$/;

/** `all` are the runs of the whole command, this one among them. */
export function lossOf(run: Run, all: Run[], root: string): string | undefined {
  const { program, args } = run;
  if (program === UNREADABLE) return "It is too long or too deeply nested to tell what it would do.";
  const killsByName =
    (program === "kill" &&
      args.some((arg) => arg.includes(UNKNOWN)) &&
      all.some((other) => FINDS_PROCESSES.test(other.program))) ||
    (program === "fuser" && parseOptions(args).has("-k --kill"));
  if (killsByName) return BY_NAME;
  if (program === "kill" && args.slice(1).includes("-1")) return "It kills every process of this user.";
  const always = ALWAYS.find(([pattern]) => pattern.test(program))?.[1];
  return always ?? (program === "git" ? gitLoss(run, root) : undefined) ?? fileLoss(run, root);
}

function gitLoss({ args, cwd }: Run, root: string): string | undefined {
  const { own, subcommand, rest } = parseGit(args);
  const given = parseOptions(rest, "-b -B -c -m -e -o -s --source");
  const has = (names: string) => hasAbbreviated(given, names);
  const [first = ""] = given.operands;
  if (subcommand === "push") {
    const forced =
      has("-f -d --force-with-lease --delete --mirror --prune") || given.operands.some((ref) => /^[+:]./.test(ref));
    return forced && !has("-n --dry-run") ? "It overwrites or deletes commits on the remote." : undefined;
  }
  const folder = own.values("-C").reduce(realPath, cwd);
  if (isScratch(folder, root) && !own.has("--git-dir --work-tree")) return undefined;
  const uncommitted = `git ${subcommand} discards uncommitted changes, yours included.`;
  switch (subcommand) {
    case "reset":
      return has("--hard") ? "git reset --hard discards all uncommitted changes, yours included." : undefined;
    case "checkout": {
      const isPath = (name: string) => /^:|[*\0]/.test(name) || statOf(realPath(folder, name));
      const restores = rest.slice(0, -1).includes("--") || given.operands.length > 1 || given.operands.some(isPath);
      return restores || has("-f -p --force --patch --pathspec-from-file") ? uncommitted : undefined;
    }
    case "restore":
      return has("-S --staged") && !has("-W --worktree") ? undefined : uncommitted;
    case "switch":
      return has("-f --force --discard-changes") ? uncommitted : undefined;
    case "rm":
    case "worktree":
    case "submodule":
    case "checkout-index":
      return has("-f --force") && !has("--cached") && first !== "add" ? uncommitted : undefined;
    case "clean":
      return has("-n --dry-run") ? undefined : "git clean deletes untracked files, which git cannot bring back.";
    case "stash":
      return /^(drop|clear)$/.test(first) ? "It deletes stashed work." : undefined;
    case "branch":
      return has("-D -M -f --force") ? "It deletes or moves a branch whose commits may be nowhere else." : undefined;
    case "update-ref":
      return has("-d") ? "It deletes a ref whose commits may be nowhere else." : undefined;
    case "reflog":
    case "gc":
    case "prune":
      return subcommand === "prune" || has("--prune") || /^(expire|delete)$/.test(first)
        ? "It deletes what git keeps to recover lost commits."
        : undefined;
    case "filter-branch":
    case "filter-repo":
      return "It rewrites the repository's history.";
    default:
      return undefined;
  }
}

interface Changes {
  removes?: string[];
  writes?: string[];
  recursive?: boolean;
}

function changesOf({ program, args, cwd, emptied }: Run): Changes {
  const given = parseOptions(args, VALUED.get(program));
  const { operands } = given;
  const folder = given.values("-t --target-directory")[0];
  const sources = folder ? operands : operands.slice(0, -1);
  const destination = folder ?? operands.at(-1) ?? ".";
  const intoFolder = statOf(realPath(cwd, destination))?.isDirectory();
  const copies = intoFolder
    ? sources.map((source) => `${destination}/${basename(source)}`).filter((copy) => !copy.endsWith("/."))
    : [];
  const landing = [destination, ...copies];
  switch (program) {
    case "rm":
    case "rimraf": {
      const recursive = program === "rimraf" || hasAbbreviated(given, "-r -R --recursive");
      return { removes: recursive ? [...emptied.map((path) => `${path}/`), ...operands] : operands, recursive };
    }
    case "unlink":
    case "rmdir":
      return { removes: operands };
    case "mv":
      return { removes: sources, writes: landing };
    case "cp":
    case "install":
    case "ln":
      return { writes: sources.length > 0 ? landing : [] };
    case "rsync":
      return given.options.some(({ name }) => name.startsWith("--del"))
        ? { removes: [destination], recursive: true }
        : { writes: landing };
    case "tee":
    case "truncate":
    case "shred":
      return { writes: operands };
    case "chmod":
    case "chown":
      return { writes: operands.slice(1) };
    case "sed":
    case "perl":
      return { writes: given.has("-i --in-place") ? operands.slice(given.has("-e -f --expression") ? 0 : 1) : [] };
    case "dd":
      return {
        writes: args.filter((arg) => arg.startsWith("of=")).map((arg) => arg.slice(3).replace(/^~/, homedir())),
      };
    case "curl":
    case "wget":
    case "sort":
      return { writes: given.values(VALUED.get(program) ?? "") };
    default:
      return {};
  }
}

const VALUED = new Map(
  Object.entries({
    cp: "-t --target-directory",
    mv: "-t --target-directory",
    ln: "-t --target-directory",
    install: "-t --target-directory -m -o -g",
    truncate: "-s -r",
    sed: "-e -f --expression",
    perl: "-e",
    curl: "-o --output",
    wget: "-O --output-document",
    sort: "-o --output",
  }),
);

function fileLoss(run: Run, root: string): string | undefined {
  const { removes = [], writes = [], recursive } = changesOf(run);
  const targets = [
    ...removes.map((word) => ({ word, verb: "removes", locate: ownPath })),
    ...[...writes, ...run.writes].map((word) => ({ word, verb: "writes to", locate: realPath })),
  ];
  for (const { word, verb, locate } of targets) {
    const removal = verb === "removes";
    if (word.startsWith(UNKNOWN) || (run.cwd.includes(UNKNOWN) && !isAbsolute(word))) {
      if (removal && recursive) return "It removes folders that are known only once it runs. Name them outright.";
      continue;
    }
    const path = locate(run.cwd, word);
    const shown = (isWithin(root, path) ? relative(root, path) : path).replaceAll(UNKNOWN, "…").replace(FOUND, "…");
    if (word === "" || HARMLESS_DEVICE.test(path)) continue;
    if (removal && isWithin(path, root))
      return `It removes the whole project${path === root ? "" : `, with all of ${path}`}.`;
    if (isWithin(root, path)) {
      if (/(^|\/)\.git(\/|$)|^\.loa(\/|$|\.json$)/.test(shown))
        return `It ${verb} ${shown}, which undo cannot restore.`;
    } else if (
      word.startsWith("..") && run.cwd === root ? true : !isScratch(removal ? path : `${path}/${FOUND}`, root)
    ) {
      return `It ${verb} ${shown}, outside the project, where undo does not reach.`;
    }
  }
  return undefined;
}

/** Below a temporary folder, and neither the project, its neighbours nor a home that happen to live there. */
function isScratch(path: string, root: string): boolean {
  const temporary = ["/tmp", "/var/tmp", "/dev/shm", tmpdir()];
  const kept = [root, dirname(root), homedir()].filter((folder) => folder !== "/" && !temporary.includes(folder));
  return (
    temporary.some((folder) => path !== folder && isWithin(folder, path)) &&
    !kept.some((folder) => isWithin(folder, path) || isWithin(path, folder))
  );
}
