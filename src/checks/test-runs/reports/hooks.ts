/**
 * Asks test runners for their reports. It does so through the environment, which reaches a runner behind `npm test`,
 * `pnpm -r` or `make`, and leaves the command as it was written. A runner that the hooks miss runs as usual.
 */
import { mkdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { z } from "zod";
import { parseJson } from "../../../config/kinds.ts";
import { Output } from "../../../files/output.ts";
import { namesIn } from "../../project-files.ts";
import { readGoEvents } from "../go.ts";
import imports from "../hooks/loa_imports.py" with { type: "text" };
import report from "../hooks/loa_report.py" with { type: "text" };
import node from "../hooks/node.cjs" with { type: "text" };
import rspec from "../hooks/rspec.rb" with { type: "text" };
import sitecustomize from "../hooks/sitecustomize.py" with { type: "text" };
import tool from "../hooks/tool.sh" with { type: "text" };
import { fullName } from "../sections.ts";
import { OUTCOMES, type Report, type TestCase } from "../test-run.ts";

interface HookOptions {
  /** Have the runners write reports. */
  reports: boolean;
  /** Go on after a failure. Whether the command passes stays the same. */
  keepGoing?: boolean;
  /** Names of the tests that matter, for a runner in which one test can end the run of the others. */
  only?: string[];
  /** Imports that lead into one of these checkouts are led to the folder instead. */
  moved?: { from: string[]; to: string };
}

/** Fills an empty folder with the hooks, and returns the variables that make them known. */
export function installHooks(folder: string, env: NodeJS.ProcessEnv, options: HookOptions): Record<string, string> {
  const { reports, keepGoing, only, moved } = options;
  const write = (path: string, text: string) => {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text, { mode: 0o700 });
  };
  /** What is put before each variable's value. */
  const added: Record<string, string> = {};
  const add = (name: string, text: string, gap: string) => (added[name] = env[name] ? text + gap : text);
  mkdirSync(join(folder, "reports"));
  write("python/sitecustomize.py", sitecustomize);
  write("python/loa_imports.py", imports);
  write("python/loa_report.py", report);
  if (moved) write("moved", [moved.to, ...moved.from].join("\0"));
  add("PYTHONPATH", join(folder, "python"), ":");

  if (reports) {
    write("python/loa-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: loa\nVersion: 1\n");
    write("python/loa-1.dist-info/entry_points.txt", "[pytest11]\nloa = loa_report\n");
    write("node.cjs", node);
    write("rspec.rb", rspec);
    const tools = ["go", "cargo", "mvn"].filter((name) => Bun.which(name, { PATH: env.PATH }));
    for (const name of tools) write(`bin/${name}`, tool);
    if (keepGoing) write("keep-going", "");
    if (only) write("only", `^(${only.map((name) => name.replace(/^[^.]*\.|\/.*/g, "")).join("|")})$`);
    add("NODE_OPTIONS", `--require ${JSON.stringify(join(folder, "node.cjs"))}`, " ");
    add("SPEC_OPTS", `--require ${JSON.stringify(join(folder, "rspec.rb"))}`, " ");
    if (tools.length > 0) add("PATH", join(folder, "bin"), ":");
    // For the wrappers `./mvnw` and `./gradlew`, which are not looked up on PATH.
    if (keepGoing) add("MAVEN_ARGS", "--fail-at-end", " ");
    if (keepGoing) add("GRADLE_OPTS", "-Dorg.gradle.continue=true", " ");
  }
  // The hooks remove these additions before the tests run, so that a runner which a test starts reports nothing.
  // PYTHONPATH stays when the project was moved to a copy, because a Python that a test starts must import the copy.
  write("added.json", JSON.stringify({ ...added, ...(moved && { PYTHONPATH: undefined }) }));
  const variables = Object.entries(added).map(([name, text]) => [name, text + (env[name] ?? "")]);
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

/** What a hook writes. */
const HookReport = z.object({
  runner: z.string(),
  cwd: z.string(),
  complete: z.boolean(),
  tests: z.array(
    z.object({
      file: z.string(),
      name: z.string(),
      outcome: z.enum(OUTCOMES),
      failedSubtests: z.array(z.string()).optional(),
    }),
  ),
});

const VitestReport = z.object({
  testResults: z.array(
    z.object({
      name: z.string(),
      status: z.string(),
      assertionResults: z.array(
        z.object({ ancestorTitles: z.array(z.string()), title: z.string(), status: z.string() }),
      ),
    }),
  ),
});

/** `vitestJson` is the runner's own report, if the hook asked for one. */
export function readHookReport(root: string, json: string, vitestJson: string): Report | undefined {
  const hooked = HookReport.safeParse(parseJson(json)).data;
  if (!hooked) return undefined;
  const own = VitestReport.safeParse(parseJson(vitestJson)).data;
  const { tests, complete } = own ? fromVitest(hooked.cwd, own) : hooked;
  const unit = relative(root, hooked.cwd);
  return { runner: hooked.runner, complete, tests: tests.map((test) => ({ ...test, unit })) };
}

function fromVitest(cwd: string, { testResults }: z.infer<typeof VitestReport>) {
  const tests = testResults.flatMap(({ name, status, assertionResults }) => {
    const file = relative(cwd, name);
    const own = assertionResults.map(
      ({ ancestorTitles, title, status }): TestCase => ({
        file,
        name: fullName(file, ...ancestorTitles, title),
        outcome: status === "passed" || status === "failed" ? status : "skipped",
      }),
    );
    const isUnloaded = status === "failed" && !own.some(({ outcome }) => outcome === "failed");
    return isUnloaded ? [...own, { file, name: file, outcome: "unloaded" as const }] : own;
  });
  // A test that the run did not get to is still pending.
  const complete = testResults.every(({ assertionResults }) =>
    assertionResults.every(({ status }) => status !== "pending"),
  );
  return { tests, complete };
}
