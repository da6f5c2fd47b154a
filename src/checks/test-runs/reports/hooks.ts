/**
 * Asks test runners for their reports. It does so through the environment, which reaches a runner behind `npm test`,
 * `pnpm -r` or `make`, and leaves the command as it was written. A runner that the hooks miss runs as usual.
 */
import { mkdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { Output } from "../../../files/output.ts";
import { namesIn } from "../detect.ts";
import imports from "../hooks/loa_imports.py" with { type: "text" };
import report from "../hooks/loa_report.py" with { type: "text" };
import node from "../hooks/node.cjs" with { type: "text" };
import rspec from "../hooks/rspec.rb" with { type: "text" };
import sitecustomize from "../hooks/sitecustomize.py" with { type: "text" };
import tool from "../hooks/tool.sh" with { type: "text" };
import type { Report } from "../test-run.ts";
import { readGoEvents } from "./go.ts";
import { readHookReport } from "./json.ts";

type Environment = Record<string, string | undefined>;

export interface Wishes {
  reports: boolean;
  /** Go on after a failure. Whether the command passes stays the same. */
  keepGoing?: boolean;
  /** Names of the tests that matter, for a runner in which one test can end the run of the others. */
  only?: string[];
  /** Imports that lead into one of these checkouts are led to the folder instead. */
  moved?: { from: string[]; to: string };
}

/** Fills an empty folder with the hooks, and returns the variables that make them known. */
export function installHooks(folder: string, env: Environment, wishes: Wishes): Record<string, string> {
  const { reports, keepGoing, only, moved } = wishes;
  const write = (path: string, text: string) => {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text, { mode: 0o700 });
  };
  const before = (name: string, text: string, gap: string) => ({ [name]: env[name] ? text + gap : text });
  mkdirSync(join(folder, "reports"));
  write("python/sitecustomize.py", sitecustomize);
  write("python/loa_imports.py", imports);
  write("python/loa_report.py", report);
  if (moved) write("moved", [moved.to, ...moved.from].join("\0"));
  const python = before("PYTHONPATH", join(folder, "python"), ":");
  let added = {};

  if (reports) {
    write("python/loa-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: loa\nVersion: 1\n");
    write("python/loa-1.dist-info/entry_points.txt", "[pytest11]\nloa = loa_report\n");
    write("node.cjs", node);
    write("rspec.rb", rspec);
    const tools = ["go", "cargo", "mvn"].filter((name) => Bun.which(name, { PATH: env.PATH }));
    for (const name of tools) write(`bin/${name}`, tool);
    if (keepGoing) write("keep-going", "");
    if (only) write("only", `^(${only.map((name) => name.replace(/^[^.]*\.|\/.*/g, "")).join("|")})$`);
    added = {
      ...before("NODE_OPTIONS", `--require ${JSON.stringify(join(folder, "node.cjs"))}`, " "),
      ...before("SPEC_OPTS", `--require ${JSON.stringify(join(folder, "rspec.rb"))}`, " "),
      ...(tools.length > 0 && before("PATH", join(folder, "bin"), ":")),
      ...(keepGoing && {
        // For the wrappers `./mvnw` and `./gradlew`, which are not looked up on PATH.
        ...before("MAVEN_ARGS", "--fail-at-end", " "),
        ...before("GRADLE_OPTS", "-Dorg.gradle.continue=true", " "),
      }),
    };
  }
  // A runner takes these out again for its tests. A Python that a test starts must still find the right code.
  write("added.json", JSON.stringify({ ...added, ...(!moved && python) }));
  const variables = Object.entries({ ...added, ...python }).map(([name, text]) => [name, text + (env[name] ?? "")]);
  return { ...(reports && keepGoing && { pnpm_config_bail: "false" }), ...Object.fromEntries(variables) };
}

/** The reports that the hooks left, and the command's output as it would have been without them. */
export function collectReports(folder: string, root: string, command: string, printed: string) {
  const reports: Report[] = [];
  let output = printed.replace(/^.*JSON report written to.*\/reports\/[\w-]+\.vitest\n/gm, "");
  const read = (path: string) =>
    statSync(path, { throwIfNoEntry: false })?.isFile() ? readFileSync(path, "utf8") : "";
  const paths = namesIn(join(folder, "reports")).map((name) => join(folder, "reports", name));
  const writtenAt = new Map(paths.map((path) => [path, statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0]));
  for (const path of paths.sort((a, b) => (writtenAt.get(a) ?? 0) - (writtenAt.get(b) ?? 0))) {
    if (path.endsWith(".json")) {
      const report = readHookReport(root, read(path), read(path.replace(/json$/, "vitest")));
      if (report) reports.push(report);
    } else if (path.endsWith(".go")) {
      const { report, text } = readGoEvents(read(path), / -v\b/.test(command));
      reports.push(report);
      const clean = new Output();
      clean.add(Buffer.from(text));
      output = output.replace(`${path}\n`, () => clean.read());
    }
  }
  return { reports, output };
}
