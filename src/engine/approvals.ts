/** Which actions wait for a person. */

import { UserError } from "../base/user-error.ts";
import { isSecretPath } from "../config/secrets.ts";
import { standingRules } from "../config/trust.ts";
import { isPrivate } from "../files/paths.ts";
import { sha256 } from "../journal/journal.ts";
import { assessCommand } from "../risk/assess.ts";
import { matchesRules } from "../risk/rules.ts";
import type { Answer, Question } from "../task/events.ts";
import type { Tool } from "../tools/tool.ts";
import { holdingsOf } from "./changes/last-copies.ts";
import { ask } from "./person.ts";
import type { RunContext } from "./run-context.ts";

export function asksFor(
  { settings: { permissions } }: RunContext,
  { name, effect }: Pick<Tool, "name" | "effect">,
): boolean {
  if (effect === "none" || permissions.mode === "allow_all") return false;
  return permissions.mode === "ask_all" || permissions.ask_for.includes(name);
}

/** What to ask before a command runs, if anything. One that destroys or shows secrets is asked for in every mode. */
function questionFor(run: RunContext, command: string, why?: string): Question | undefined {
  const { root } = run.project;
  const { destructive, secret, rules } = assessCommand(command, root, holdingsOf(run.project, run.task));
  const warning =
    destructive ?? (secret && `It reads ${secret}, which may hold secrets; the search tool leaves such files out.`);
  const routine = run.settings.sandbox || !asksFor(run, { name: "execute_shell", effect: "command" });
  if (!warning && (routine || matchesRules(command, standingRules(root)))) return undefined;
  return { kind: "command", command, rules, warning, why };
}

/** Throws, for the model to read, unless the command may run. */
export async function permitCommand(
  run: RunContext,
  step: string,
  key: string,
  command: string,
  why?: string,
): Promise<void> {
  const question = questionFor(run, command, why);
  if (question) refuseIfDenied(await ask(run, key, question, step));
}

type McpCall = { server: string; tool: string; command: string; input: unknown };

const textsIn = (value: unknown): string[] =>
  typeof value === "string" ? [value] : typeof value === "object" ? Object.values(value ?? {}).flatMap(textsIn) : [];

/** The same for a call of an MCP server's tool, which `command` spells out. */
export async function permitMcpCall(run: RunContext, step: string, key: string, call: McpCall): Promise<void> {
  const { server, tool, command, input } = call;
  // No plain shell command has this form, so the two kinds of rule cannot allow each other's calls.
  const rule = `mcp(${server}: ${tool})`;
  const guarded = textsIn(input).find(
    (word) => !word.includes("\n") && (isSecretPath(word) || word.split("/").slice(0, -1).some(isPrivate)),
  );
  const warning = guarded && `It names ${guarded}, which the file tools leave alone.`;
  const asks = ["mcp", "execute_shell"].some((name) => asksFor(run, { name, effect: "command" }));
  if (!warning && (!asks || standingRules(run.project.root).includes(rule))) return;
  const why = `a tool of the MCP server ${server}`;
  refuseIfDenied(await ask(run, key, { kind: "command", command, rules: [rule], warning, why }, step));
}

/** The same for a call of another tool. The id holds `detail`, so an answer covers only what was shown. */
export async function permitCall(
  run: RunContext,
  step: string,
  key: string,
  tool: string,
  detail: string,
): Promise<void> {
  refuseIfDenied(await ask(run, `${key} ${sha256(detail).slice(0, 12)}`, { kind: "call", tool, detail }, step));
}

function refuseIfDenied({ allow, text, by }: Answer): void {
  if (allow) return;
  throw new UserError(
    by === "person" ? `The user refused this. ${text ?? "Find another way."}` : `Refused: ${text} Find another way.`,
  );
}

/** Whether a check may run. A person is asked once in a task. Undefined if that is needed and `mayAsk` is not set. */
export async function permitCheck(run: RunContext, command: string, mayAsk = true): Promise<boolean | undefined> {
  const { task, settings, frontEnd } = run;
  const id = `check ${sha256(command).slice(0, 12)}`;
  const answer = task.asked.get(id)?.answer;
  if (answer) return answer.allow;
  if (task.approved.has(command) || settings.checks.includes(command)) return true;
  const question = questionFor(run, command, "to check the work, before and after the change");
  if (!question) return true;
  return mayAsk || frontEnd.person === "yes" ? (await ask(run, id, question)).allow : undefined;
}
