/**
 * Committing Loa's changes and nothing else. A commit is made from an index of its own, as git makes a partial one.
 * No working file is touched, and the user's index only once the commit exists.
 */
import { cpSync, existsSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { advise } from "../base/advice.ts";
import { messageOf, UserError } from "../base/user-error.ts";
import { isSecretPath } from "../config/secrets.ts";
import { ownChanges } from "../engine/changes/own-changes.ts";
import type { Project } from "../engine/project.ts";
import { carry } from "../files/carry.ts";
import { sameState } from "../files/file-state.ts";
import { foldersAbove } from "../files/paths.ts";
import type { Change, FileState } from "../files/types.ts";
import { redactor } from "../secrets/mask.ts";
import { limitedTo, netChanges } from "../task/changes.ts";
import { someOf } from "../task/describe.ts";
import type { ChangeSet } from "../task/state.ts";
import {
  type Entries,
  type Git,
  gitWorkFolder,
  headCommit,
  readCommit,
  readIndex,
  repositoryOf,
  writeIndex,
} from "./git.ts";
import { Objects } from "./objects.ts";
import type { CommitPart } from "./parts.ts";

/** The entries that change in the next commit and in the user's index, and the files where Loa's lines are mixed with others'. */
interface Draft {
  commit: Entries;
  index: Entries;
  tangled: string[];
}

export class Committer {
  /** Files that Loa changed and that do not belong in this repository's history. */
  readonly leftOut = new Set<string>();
  /** The files in the commits that were made, from the top of the repository. */
  readonly paths = new Set<string>();
  /** Files that a hook changed or added in a commit. */
  readonly byHooks = new Set<string>();
  readonly #git: Git;
  readonly #prefix: string;
  readonly #objects: Objects;

  constructor(private readonly project: Project) {
    ({ git: this.#git, prefix: this.#prefix } = repositoryOf(project.root));
    const gitFolder = this.#git.text(["rev-parse", "--absolute-git-dir"]);
    this.#objects = new Objects(this.#git, gitFolder, project.checkpoints);
    refuseIfBusy(this.#git, gitFolder);
  }

  /** Commits the parts that the branch lacks, and yields a line for each commit. `isSession`: they hold all of one. */
  *commit(parts: CommitPart[], isSession: boolean): Generator<string> {
    const setsOf = (some: CommitPart[]) => some.flatMap(({ changeSets }) => changeSets).sort((a, b) => a.seq - b.seq);
    // A later part may have rewritten an earlier one's lines, so only their sum shows what is committed already.
    const isDoneUpTo = (_: CommitPart, last: number) => {
      const { commit, tangled } = this.#draft(setsOf(parts.slice(0, last + 1)));
      return commit.size + tangled.length === 0;
    };
    const left = parts.length > 1 ? parts.slice(parts.findLastIndex(isDoneUpTo) + 1) : parts;
    if (left.length > 1) refuseIfTangled(this.#draft(setsOf(left)), isSession);
    for (const { changeSets, message } of left) {
      const draft = this.#draft(changeSets);
      refuseIfTangled(draft, isSession);
      if (draft.commit.size > 0) yield this.#land(draft, message);
    }
  }

  /**
   * Of each task's change sets, oldest task first, those that the branch lacks. It is decided file by file and by
   * content, since the person may have committed some with git, amended a commit, or thrown a change away.
   */
  uncommitted(tasks: ChangeSet[][]): ChangeSet[][] {
    const { checkpoints } = this.project;
    const work = tasks.map(netChanges);
    const paths = [...new Set(work.flat().map(({ path }) => path))];
    const head = this.#inLastCommit(paths);
    const open = this.#belonging(paths, head);
    /** For each file, the first task whose change is not committed. */
    const firstLacking = new Map<string, number>();
    const settle = (settled: string[], index: number) => {
      for (const path of settled) if (open.delete(path)) firstLacking.set(path, index);
    };
    const startingAtHead = (changes: Change[]) =>
      this.startingAtHead(
        changes.filter(({ path }) => open.has(path)),
        head,
      );

    settle(
      startingAtHead([...open].map((path) => ({ path, before: checkpoints.stateOf(path), after: null }))),
      tasks.length,
    );
    const newestFirst = [...work.entries()].reverse();
    for (const [index, changes] of newestFirst) settle(startingAtHead(changes), index);
    // The rest also hold the person's uncommitted lines. A task may take back what an earlier one did, so the branch
    // must have both its own change and the sum of all up to it.
    for (const [index, changes] of newestFirst) {
      const own = changes.flatMap(({ path }) => (open.has(path) ? path : []));
      const inBranch = this.#inBranch(tasks[index] ?? [], own);
      settle(this.#inBranch(tasks.slice(0, index + 1).flat(), inBranch), index + 1);
    }
    return tasks.map((sets, index) => limitedTo(sets, (path) => index >= (firstLacking.get(path) ?? 0)));
  }

  /** The files whose last commit holds the very state from which their change starts. */
  startingAtHead(changes: Change[], head = this.#inLastCommit(changes.map(({ path }) => path))): string[] {
    return this.#objects
      .convert(changes.map(({ path, before }) => ({ path: this.#prefix + path, before, after: null })))
      .flatMap(({ path, before }) =>
        sameState(before, head.get(path) ?? null) ? path.slice(this.#prefix.length) : [],
      );
  }

  #inLastCommit(paths: string[]): Entries {
    const fromTop = paths.map((path) => this.#prefix + path);
    return readCommit(this.#git, headCommit(this.#git), fromTop);
  }

  /** Those of the paths to which these change sets would add nothing. */
  #inBranch(changeSets: ChangeSet[], paths: string[]): string[] {
    if (paths.length === 0) return [];
    const asked = new Set(paths);
    const { commit, tangled } = this.#draft(limitedTo(changeSets, (path) => asked.has(path)));
    return [...asked.difference(new Set(tangled))].filter((path) => !commit.has(this.#prefix + path));
  }

  #draft(changeSets: ChangeSet[]): Draft {
    const own = ownChanges(this.project.checkpoints, changeSets);
    const paths = [...own.changes.map(({ path }) => path), ...own.tangled];
    const fromTop = paths.map((path) => this.#prefix + path);
    const [head, index] = [this.#inLastCommit(paths), readIndex(this.#git, fromTop)];
    const belongs = this.#belonging(paths, head);
    const changes = own.changes.filter(({ path }) => belongs.has(path));
    const draft: Draft = {
      commit: new Map(),
      index: new Map(),
      tangled: own.tangled.filter((path) => belongs.has(path)),
    };
    for (const change of this.#objects.convert(changes.map((one) => ({ ...one, path: this.#prefix + one.path })))) {
      const { path } = change;
      const [committed, staged] = [head.get(path) ?? null, index.get(path) ?? null];
      const next = this.#wasMadeAgain(change, committed) ? undefined : carry(this.#objects, change, committed);
      if (next !== undefined && sameState(next, committed)) continue;
      const nextStaged = sameState(staged, committed) ? next : this.#ontoStaged(change, staged);
      if (next === undefined || nextStaged === undefined) {
        draft.tangled.push(path.slice(this.#prefix.length));
        continue;
      }
      draft.commit.set(path, next);
      draft.index.set(path, nextStaged);
    }
    return draft;
  }

  /** Whether a file that Loa deleted is back, with other content in the last commit. That one is not Loa's to delete. */
  #wasMadeAgain({ path, before, after }: Change, committed: FileState): boolean {
    if (after || !committed || sameState(committed, before)) return false;
    return this.project.checkpoints.stateOf(path.slice(this.#prefix.length)) !== null;
  }

  /** The staged version must gain the change too, or the user's next commit would take it back. */
  #ontoStaged(change: Change, staged: FileState): FileState | undefined {
    const { path } = change;
    const after = this.project.checkpoints.stateOf(path.slice(this.#prefix.length));
    const [working] = this.#objects.convert([{ path, before: null, after }]);
    if (sameState(staged, working?.after ?? null)) return staged;
    const losesWork = !change.after && !sameState(staged, change.before);
    return losesWork ? undefined : carry(this.#objects, change, staged);
  }

  /** Those of the project's paths that git tracks, or would add. A secret file is not added, nor one of a submodule. */
  #belonging(paths: string[], head: Entries): Set<string> {
    const { root } = this.project;
    const isNested = (path: string) => foldersAbove(path).some((folder) => existsSync(join(root, folder, ".git")));
    const unknown = paths.filter((path) => !head.has(this.#prefix + path));
    const asked = unknown.filter((path) => !isNested(path)).map((path) => `./${path}\0`);
    const { stdout } = this.#git.with({}, root).attempt(["check-ignore", "-z", "--stdin"], asked.join(""));
    const ignored = new Set(String(stdout).split("\0"));
    for (const path of unknown) {
      if (isNested(path) || ignored.has(`./${path}`) || isSecretPath(path)) this.leftOut.add(path);
    }
    return new Set(paths.filter((path) => !this.leftOut.has(path)));
  }

  #land({ commit, index }: Draft, message: string): string {
    const git = this.#git;
    using folder = gitWorkFolder();
    const parent = headCommit(git);
    const [before, staging] = [copyIndex(git, join(folder.path, "before")), copyIndex(git, join(folder.path, "index"))];
    unstageAll(staging, parent);
    writeIndex(staging, commit);
    const meant = staging.text(["write-tree"]);
    const file = join(folder.path, "message");
    // `git log` would send a control character to the terminal of everyone who pulls.
    const printable = Bun.stripANSI(message).replace(/[^\P{Cc}\n\t]/gu, "");
    writeFileSync(file, redactor(this.project.root, this.project.settings)(printable));
    runCommit(staging, file);
    for (const path of commit.keys()) this.paths.add(path);

    const byHooks = git.records(["diff-tree", "-r", "--name-only", "-z", meant, "HEAD"]);
    const [old, head] = [readCommit(git, parent, byHooks), readCommit(git, "HEAD", byHooks)];
    const paths = [...index.keys(), ...byHooks];
    const staged = readIndex(before, paths);
    for (const path of byHooks) {
      this.byHooks.add(path);
      if (sameState(staged.get(path) ?? null, old.get(path) ?? null)) index.set(path, head.get(path) ?? null);
    }
    // Hooks can take minutes, and what the user has staged meanwhile is newer than this draft.
    const stagedNow = readIndex(git, paths);
    for (const path of index.keys()) {
      if (!sameState(stagedNow.get(path) ?? null, staged.get(path) ?? null)) index.delete(path);
    }
    try {
      writeIndex(git, index);
    } catch (error) {
      const files = someOf([...index.keys()], 10);
      throw new UserError(`The commit is made, but ${messageOf(error)}\nRun \`git restore --staged\` on: ${files}`);
    }
    git.attempt(["update-index", "-q", "--refresh"]);
    return git.text(["log", "-1", "--no-show-signature", "--format=%h %s"]);
  }
}

function runCommit(staging: Git, messageFile: string): void {
  const parent = headCommit(staging);
  // Hooks and signing talk to the person directly. Standard output stays Loa's.
  const command = ["git", "commit", "--quiet", "--cleanup=whitespace", "--file", messageFile];
  const env = { ...process.env, ...staging.env };
  const { success, signalCode } = Bun.spawnSync(command, { cwd: staging.cwd, env, stdio: ["inherit", 2, 2] });
  // Git fails too if it is interrupted in a hook that runs after the commit. A new HEAD alone may be the user's.
  if ((success || signalCode) && headCommit(staging) !== parent) return;
  throw new UserError(
    `Git or one of its hooks refused the commit, as it says above. Loa has left your files and what you staged as they were: mend the cause, then run ${advise("commit")} again.`,
  );
}

/** Git with a copy of its index in `file`, from which it still knows which files are unchanged. */
function copyIndex(git: Git, file: string): Git {
  const index = resolve(git.cwd, git.text(["rev-parse", "--git-path", "index"]));
  if (existsSync(index)) cpSync(index, file, { preserveTimestamps: true });
  return git.with({ GIT_INDEX_FILE: file });
}

function unstageAll(git: Git, head: string | undefined): void {
  // Reading the commit opens a tree for every folder. Comparing with it opens only those in which something is staged.
  if (head && git.attempt(["diff-index", "--cached", "--quiet", "--ignore-submodules=none", head, "--"]).success)
    return;
  git.bytes(["read-tree", ...(head ? ["--reset", head] : ["--empty"])]);
}

/** A commit now would conclude someone else's merge, or could not be followed by the index. */
function refuseIfBusy(git: Git, gitFolder: string): void {
  const has = (name: string) => existsSync(join(gitFolder, name));
  if (["MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD"].some(has) || git.text(["ls-files", "--unmerged"])) {
    throw new UserError(`Git is in the middle of a merge. Finish or abort it, then run ${advise("commit")} again.`);
  }
  if (has("index.lock"))
    throw new UserError(`Another git holds index.lock. Wait for it, then run ${advise("commit")} again.`);
}

function refuseIfTangled({ tangled }: Draft, isSession: boolean): void {
  if (tangled.length === 0) return;
  const [undo, earlier] = isSession
    ? ["undo --session", ""]
    : ["undo", " If it built on an earlier task of its session, `loa commit --session` commits both."];
  throw new UserError(
    `Not committed: in ${someOf(tangled, 10)}, Loa changed lines that differ from the last commit or from what you staged.${earlier} If it built on your own work, commit that first (${advise(undo)}, \`git commit\`, ${advise("redo")}), or commit both together with git.`,
  );
}
