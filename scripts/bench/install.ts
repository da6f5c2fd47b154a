/** Sizes, start-up time and the cost of confinement: `bun scripts/bench/install.ts [RELEASE_FOLDER] [PROJECT]`. */
import { mkdirSync, mkdtempSync, realpathSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { runCommand } from "../../src/shell/process.ts";
import { type Confinement, confinementFault } from "../../src/shell/sandbox/confine.ts";

const [release = "dist/release", project = "."] = process.argv.slice(2);
const RUNS = 101;
const top = realpathSync(mkdtempSync(join(tmpdir(), "loa-bench-")));
const megabytes = (path: string) => `${(statSync(path).size / 1e6).toFixed(1)} MB`;

/** The median time of each, in milliseconds. They take turns, so that a busy moment hits all alike. */
async function medians(...works: (() => unknown)[]): Promise<number[]> {
  const times = works.map((): number[] => []);
  for (let run = 0; run < RUNS; run++) {
    for (const [index, work] of works.entries()) {
      const start = performance.now();
      await work();
      times[index]?.push(performance.now() - start);
    }
  }
  return times.map((all) => all.sort((a, b) => a - b)[RUNS >> 1] ?? 0);
}

async function confinementCost(name: string, cwd: string): Promise<void> {
  const options = { cwd, timeoutSeconds: 60, signal: new AbortController().signal, logFile: join(top, "log") };
  const command = (confine?: Confinement) => async () => {
    const { exit, output } = await runCommand("true", { ...options, confine });
    if (exit !== 0) throw new Error(output);
  };
  const [plain = 0, confined = 0] = await medians(command(), command("project"));
  console.log(`confinement, ${name}: adds ${(confined - plain).toFixed(1)} ms to ${plain.toFixed(1)} ms`);
}

try {
  for (const arch of ["amd64", "arm64"]) {
    const archive = join(release, `loa-linux-${arch}.tar.gz`);
    mkdirSync(join(top, arch));
    await Bun.$`tar -xzf ${archive} -C ${join(top, arch)}`;
    console.log(`${arch}: download ${megabytes(archive)}, executable ${megabytes(join(top, arch, "bin/loa"))}`);
  }
  const version = () => Bun.spawnSync([join(top, process.arch === "x64" ? "amd64" : "arm64", "bin/loa"), "--version"]);
  const [ms = 0] = await medians(version);
  console.log(`loa --version: ${ms.toFixed(1)} ms`);

  const fault = await confinementFault();
  if (fault) throw new Error(fault);
  mkdirSync(join(top, "empty"));
  await confinementCost("an empty project", join(top, "empty"));
  await confinementCost(project, realpathSync(project));
} finally {
  rmSync(top, { recursive: true, force: true });
}
