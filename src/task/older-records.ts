/** Earlier releases stored some facts only as sentences. Nothing else reads a sentence that Loa wrote. */

import { parseJson } from "../config/kinds.ts";
import type { AllUses, CallResult, Failure, Flag, Snippet } from "./events.ts";

export const headlineOf = ({ headline, findings }: Failure): string => headline ?? findings.replace(/:\n.*/s, "");

/** A flag's `path` once held the command whose tests it was about, or was empty. */
export function withCommand({ path, ...flag }: Flag): Flag {
  if (!path) return flag;
  return flag.kind === "tests-fail" || flag.kind === "fewer-tests" ? { ...flag, command: path } : { ...flag, path };
}

export const allUsesOf = ({ allUses, reason }: Snippet): AllUses[] =>
  allUses ??
  Array.from(reason.matchAll(/^(holds|mentions) (.*)/gm), ([, how, name = ""]) => ({
    name,
    butCalls: how === "mentions",
  }));

export function withSubject(tool: string, result: CallResult): CallResult {
  const { ok, brief } = result;
  if (result.subject !== undefined) return { ...result };
  if (!ok) return { ...result, subject: brief.replace(`${tool} failed: `, "") };
  const [, paths, added, removed] = brief.match(/^(?:edited|created) (.*) \+(\d+) -(\d+)$/s) ?? [];
  if (paths) return { ...result, subject: paths, lines: { added: Number(added), removed: Number(removed) } };
  const subject = brief.replace(/^(read|search|remember|saved|asked:) /, "");
  return { ...result, subject: tool === "remember" ? String(parseJson(subject) ?? subject) : subject };
}
