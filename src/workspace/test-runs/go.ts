import type { Failure } from "./sections.ts";

/** With -v a test's lines come before its verdict, and without after it. The package is named last of all. */
export function goFailures(lines: string[]): Failure[] {
  const failures: Failure[] = [];
  const outsideTests = "";
  let bodies = new Map<string, string[]>();
  let failed: string[] = [];
  let current = outsideTests;
  const compiled: string[] = [];
  for (const line of lines) {
    const [, verdict, test] = /^\s*(?:=== [A-Z]+|--- (FAIL|PASS|SKIP):) +(\S+)/.exec(line) ?? [];
    const [, outcome, path = "", note] = /^(ok|FAIL) *\t(\S+)(.*)/.exec(line) ?? [];
    if (test) {
      current = test;
      if (verdict === "FAIL") failed.push(test);
    } else if (outcome) {
      const name = path.slice(path.lastIndexOf("/") + 1);
      if (note?.includes("failed]")) failures.push({ name, body: compiled.splice(0), ran: false });
      else if (outcome === "FAIL")
        for (const failure of ofPackage(name, failed, bodies, current)) failures.push(failure);
      [bodies, failed, current] = [new Map(), [], outsideTests];
    } else if (current === outsideTests && /^\S+\.go:\d+:\d+: |^\t(have|want) /.test(line)) {
      compiled.push(line);
    } else if (!/^(FAIL|PASS|exit status \d+)$|^(goroutine |created by |\? )|^[\w./-]+\(.*\)$/.test(line)) {
      const body = bodies.get(current) ?? [];
      bodies.set(current, body);
      body.push(line);
    }
  }
  return failures;
}

function ofPackage(name: string, failed: string[], bodies: Map<string, string[]>, last: string): Failure[] {
  // A timeout or an exit ends the package without a verdict on any test.
  if (failed.length === 0) return [{ name, body: bodies.get(last) ?? [], ran: false }];
  const parents = new Set(failed.map((test) => test.replace(/\/?[^/]*$/, "")));
  return failed
    .filter((test) => bodies.has(test) || !parents.has(test))
    .map((test) => ({ name: `${name}.${test}`, body: bodies.get(test) ?? [], ran: true }));
}
