import { expect } from "bun:test";
import { readFile } from "node:fs/promises";
import { call, calls, serveScript } from "../support/model-server.ts";
import { makeProject } from "../support/project.ts";
import { create, finish, patch, shell } from "../support/replies.ts";

const lines = (count: number) => Array.from({ length: count }, (_, at) => `value_${at} = ${at}\n`).join("");
const many = <T>(count: number, make: (at: number) => T) => Array.from({ length: count }, (_, at) => make(at));

/** For each kind of job: its usual size, and the project, the replies and the flags for a size. */
const JOBS = {
  "lines in the edited file": [
    10_000,
    (size) => ({ files: { "a.py": lines(size) }, replies: [patch("a.py", "value_7 = 7\n", "value_7 = 8\n")] }),
  ],
  "files changed by a command": [
    300,
    (size) => ({
      files: Object.fromEntries(many(size, (at) => [`src/${at % 30}/${at}.txt`, `${at} ${lines(40)}`])),
      replies: [shell("sed -i s/value/worth/ src/*/*")],
    }),
  ],
  "lines of output": [1_000_000, (size) => ({ replies: [shell(`seq ${size}`)] })],
  "lines in an attachment": [
    100_000,
    (size) => ({
      files: { "../notes.txt": lines(size) },
      replies: [call("read_file", { path: "artifact:notes.txt" })],
      flags: ["--attach", "../notes.txt"],
    }),
  ],
  turns: [
    50,
    (size) => ({
      replies: many(size, (at) => create(`${at}.txt`, lines(20))),
      flags: ["--max-execution-loops", "1000"],
    }),
  ],
};

/** Sampled, since the count that the kernel gives at the end starts from the parent's. */
async function peakMib(child: Bun.Subprocess): Promise<number> {
  let kib = 0;
  for (await Bun.sleep(5); child.exitCode === null; await Bun.sleep(2)) {
    const status = await readFile(`/proc/${child.pid}/status`, "utf8").catch(() => "");
    kib = Number(status.match(/VmHWM:\s*(\d+)/)?.[1] ?? kib);
  }
  return Math.round(kib / 1024);
}

/** Prints the processor time and peak memory of a task and its undo, at a usual size and at ten times that. */
export async function measureGrowth(): Promise<void> {
  for (const [name, [usual, make]] of Object.entries(JOBS)) {
    for (const size of [usual, 10 * usual]) {
      const { files, replies, flags = [] } = make(size);
      using shop = makeProject(files);
      using model = serveScript([...replies, calls(create("done", ""), finish())], { keepRequests: false });
      const costs = [];
      for (const args of [["run", "--yes", "Go", "--check", "test -e done", ...flags], ["undo"]]) {
        const { child, ended } = shop.spawn(args, { model });
        const peak = await peakMib(child);
        expect((await ended).exit).toBe(0);
        const { cpuTime } = child.resourceUsage();
        costs.push(`${args[0]} ${(Number(cpuTime.total) / 1e6).toFixed(2)} s, ${peak} MiB`);
      }
      console.log(`${size} ${name}: ${costs.join("; ")}`);
    }
  }
}
