import { readdirSync, readFileSync } from "node:fs";
import type { FileSink } from "bun";
import { orNothing } from "../base/user-error.ts";

/**
 * Outlives Loa by a moment, however Loa ends. Each line that it reads lists the process groups in use.
 * When the input closes it kills those, and every process that left its group but still carries the mark, $1.
 */
const WATCHDOG = `
  while read -r line; do groups=$line; done
  for group in $groups; do kill -9 -"$group"; done
  for pass in 1 2 3; do
    for file in $(grep -lsz "^$1=" /proc/[0-9]*/environ); do pid=\${file#/proc/}; kill -9 "\${pid%/*}"; done
  done`;

const KILL_PASSES = 5;
const POLL_MS = 5;

let watchdog: { mark: string; input: FileSink } | undefined;
const groups = new Set<number>();
let treesMade = 0;

function startWatchdog() {
  // The name is unique, so that a Loa which Loa runs adds its mark and does not replace this one.
  const mark = `LOA_RUN_${crypto.randomUUID().slice(-12)}`;
  const shell = Bun.spawn(["/bin/sh", "-c", WATCHDOG, "loa-watchdog", mark], {
    cwd: "/",
    env: { PATH: `/usr/bin:/bin:${process.env.PATH}` },
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
    onExit: () => {
      watchdog = undefined;
    },
  });
  shell.unref();
  return { mark, input: shell.stdin };
}

function tellWatchdog(): void {
  watchdog?.input.write(`${[...groups].join(" ")}\n`);
  watchdog?.input.flush();
}

const listProcesses = (): string[] => readdirSync("/proc").filter((name) => Number(name) > 0);

/** Empty if the process has ended, or is another user's. */
const readProc = (pid: string, file: string) => orNothing(() => readFileSync(`/proc/${pid}/${file}`, "latin1")) ?? "";

/** The process may have ended already. */
const kill = (pid: number, signal: NodeJS.Signals) => void orNothing(() => process.kill(pid, signal));

/** A command's processes: those in its session, those that carry its mark in their environment, and their children. */
export class ProcessTree {
  /** To be added to the command's environment. */
  readonly environment: Record<string, string>;
  readonly #mark: string;
  readonly #older: Set<string>;
  #leader?: number;

  constructor() {
    watchdog ??= startWatchdog();
    this.environment = { [watchdog.mark]: String(++treesMade) };
    this.#mark = `${watchdog.mark}=${treesMade}\0`;
    this.#older = new Set(listProcesses());
  }

  /** Names the command's first process, which must lead a session of its own. */
  adopt(leader: number): void {
    this.#leader = leader;
    groups.add(leader);
    tellWatchdog();
  }

  members(): number[] {
    if (this.#leader === undefined) return [];
    const members = new Set<number>();
    const children = new Map<number, number[]>();
    for (const pid of listProcesses()) {
      if (this.#older.has(pid)) continue;
      const stat = readProc(pid, "stat");
      const [state, parent, , session] = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
      if (!session || state === "Z") continue;
      children.getOrInsert(Number(parent), []).push(Number(pid));
      if (Number(session) === this.#leader || readProc(pid, "environ").includes(this.#mark)) members.add(Number(pid));
    }
    for (const pid of members) for (const child of children.get(pid) ?? []) members.add(child);
    return [...members];
  }

  async endsWithin(ms: number): Promise<boolean> {
    for (const until = performance.now() + ms; this.members().length > 0; await Bun.sleep(POLL_MS)) {
      if (performance.now() > until) return false;
    }
    return true;
  }

  /** Asks every process to end, so that it can tidy up. */
  interrupt(): void {
    for (const pid of this.members()) kill(pid, "SIGTERM");
  }

  /** Kills whatever is left, and forgets the tree, since the system may give its ids to others. */
  end(): void {
    if (this.#leader === undefined) return;
    // A process may fork between the listing and the kill.
    for (let pass = 0, members = this.members(); pass < KILL_PASSES && members.length > 0; pass++) {
      for (const pid of [-this.#leader, ...members]) kill(pid, "SIGKILL");
      members = this.members();
    }
    groups.delete(this.#leader);
    this.#leader = undefined;
    tellWatchdog();
  }
}
