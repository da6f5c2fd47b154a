/** Tells a person when a check may fail only because Loa withholds a secret variable from it. */

import { resolve } from "node:path";
import { packageScripts, textOrEmpty } from "../../checks/test-runs/detect.ts";
import { childEnvironment } from "../../config/secrets.ts";
import type { CommandResult } from "../../task/events.ts";
import type { RunContext } from "../run-context.ts";

const FILES_READ = 20;

export function warnOfWithheld(run: RunContext, { command, output, digest }: CommandResult): void {
  const { project, task, settings } = run;
  const given = { ...childEnvironment(), ...Object.fromEntries(settings.check_variables.map((name) => [name, ""])) };
  const withheld = Object.keys(process.env).filter((name) => !(name in given) && !name.startsWith("LOA_"));
  if (withheld.length === 0) return;

  // A check may fail without naming what it missed, so its scripts and the files in its trace are read too.
  const called = `${command} ${packageScripts(project.root)[command.split(" ").at(-1) ?? ""] ?? ""}`;
  const paths = [...new Set(`${called} ${digest}`.match(/[\w./-]+\.[a-z]+\b|\.\/[\w/-]+/g))].slice(0, FILES_READ);
  const files = [...paths, ...(/\bmake\b/.test(called) ? ["Makefile"] : [])].map((path) => resolve(project.root, path));
  const text = [called, ...[project.outputFile(task.id, output), ...files].map(textOrEmpty)].join("\n");
  // Libraries for settings often give a variable's name in small letters.
  const isNamed = (name: string) =>
    new RegExp(`\\b${RegExp.escape(name)}\\b`, name.includes("_") ? "i" : "").test(text);
  const wanted = withheld.filter(isNamed).sort();
  if (wanted.length === 0) return;
  run.warnOnce(
    `\`${command}\` fails, and may need ${wanted.join(", ")}, which Loa withholds as secret. To pass it on, add it to the setting check_variables: --check-variables ${wanted.join(",")}`,
  );
}
