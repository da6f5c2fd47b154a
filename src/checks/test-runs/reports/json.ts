/** Reads what the hooks write, and Vitest's JSON report. */
import { relative } from "node:path";
import { z } from "zod";
import { parseJson } from "../../../config/kinds.ts";
import { fullName } from "../sections.ts";
import { OUTCOMES, type Report, type TestCase } from "../test-run.ts";

const Hooked = z.object({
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

const Vitest = z.object({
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
  const hooked = Hooked.safeParse(parseJson(json)).data;
  if (!hooked) return undefined;
  const own = Vitest.safeParse(parseJson(vitestJson)).data;
  const { tests, complete } = own ? fromVitest(hooked.cwd, own) : hooked;
  const unit = relative(root, hooked.cwd);
  return { runner: hooked.runner, complete, tests: tests.map((test) => ({ ...test, unit })) };
}

function fromVitest(cwd: string, { testResults }: z.infer<typeof Vitest>) {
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
