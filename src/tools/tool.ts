import type * as z from "zod/mini";
import { isDiskFull, messageOf, UserError } from "../base/user-error.ts";
import type { Checkpoints } from "../files/checkpoints.ts";
import { StoreFault } from "../files/store.ts";
import type { McpTool } from "../mcp/connection.ts";
import type { Memory } from "../memory/memory.ts";
import type { Jobs } from "../shell/jobs.ts";
import type { CallResult, CommandResult } from "../task/events.ts";
import type { Proposal } from "../task/plan-edit.ts";
import type { Seen } from "./files/seen.ts";

/** What a tool is given. Whatever needs approval or a journal entry goes through the engine's functions here. */
export interface ToolContext {
  root: string;
  memory: Memory;
  checkpoints: Checkpoints;
  jobs: Jobs;
  /** Whether commands run in a sandbox, where nothing outlives its shell. */
  confined: boolean;
  skills: Map<string, Skill>;
  mcp: {
    describe(server: string): Promise<{ tools: McpTool[]; instructions?: string }>;
    call(server: string, tool: string, input: Record<string, unknown>): Promise<CommandResult>;
  };
  /** How long the result's text may be. */
  maxChars: number;
  /** How much more the results of this reply may hold, for a call that does the work of several. */
  replyChars: number;
  seen(path: string): Seen;
  /** Tests for the files that the step is meant to work on, if these are not all. */
  isInScope?(path: string): boolean;
  /** Throws if the step may not make this write. */
  refuseIfForbidden(write: Write): void;
  artifactFile(name: string): string;
  saveArtifact(name: string, content: string): void;
  outputFile(output: number): string;
  runCommand(command: string, timeoutSeconds?: number): Promise<CommandResult>;
  changePlan(edit: Proposal): Promise<string>;
  askPerson(question: string): Promise<string>;
}

export interface Skill {
  description: string;
  /** The real path of its SKILL.md. */
  file: string;
  /** Its author keeps it out of the prompt, for when the user names it. */
  unlisted: boolean;
}

export interface ToolResult extends Omit<CallResult, "views"> {
  /** The numbered lines in `text`, which the model may now edit by number. */
  shown?: { path: string; start: number; end: number }[];
  /** Edits for the engine to approve, record and apply. They are made even if others failed and `ok` is false. */
  writes?: Write[];
}

/** `before` is what the tool read, or null for a new file. A write can be undone, and cannot remove a file. */
export interface Write {
  path: string;
  before: Uint8Array | null;
  after: Uint8Array;
}

export interface Tool<Input extends z.ZodMiniObject = z.ZodMiniObject> {
  name: string;
  description: string;
  input: Input;
  /** What it can do to the project, which decides its approval. `none` touches only the task or Loa's memory. */
  effect: "read" | "edit" | "command" | "none";
  /** A refusal thrown here goes back to the model as a failed result. */
  run(input: z.output<Input>, context: ToolContext): Promise<ToolResult> | ToolResult;
}

/**
 * A new tool also needs a line at the end of `TOOLS` in tools.ts, and a row in presentation.ts.
 *
 *     export const ping = defineTool({
 *       name: "ping", description: "Answer.", input: z.object({}), effect: "none",
 *       run: () => ({ ok: true, text: "Here.", ...briefly("ping", "Loa") }),
 *     });
 */
export const defineTool = <Input extends z.ZodMiniObject>(tool: Tool<Input>): Tool<Input> => tool;

/** A result's line for the terminal (`brief`), and what follows the verb on the page (`subject`): `briefly("read", "a.py")`. */
export const briefly = (verb: string, subject: string) => ({ brief: `${verb} ${subject}`, subject });

/** The result of a call that was refused. */
export const failure = (tool: string, text: string): ToolResult => ({
  ok: false,
  text,
  ...briefly(`${tool} failed:`, text.split("\n", 1)[0]?.slice(0, 120) ?? ""),
});

export const pathsOf = (files: { path: string }[]): string[] => files.map(({ path }) => path);

/** Whether a fault is the model's to work around, as a file that cannot be read is, and a full disk is not. */
export const isRefusal = (error: unknown): boolean =>
  (error instanceof UserError || (error instanceof Error && "syscall" in error)) &&
  !isDiskFull(error) &&
  !(error instanceof StoreFault);

/** What the model is told of a refusal. Any other error is thrown again. */
export function refusalText(error: unknown): string {
  if (isRefusal(error)) return messageOf(error);
  throw error;
}

/** The result, or undefined if the work fails in a way that `isExpected`. */
function unless<T>(isExpected: (error: unknown) => boolean, work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    if (isExpected(error)) return undefined;
    throw error;
  }
}

export const unlessRefused = <T>(work: () => T) => unless(isRefusal, work);
export const unlessUserError = <T>(work: () => T) => unless((error) => error instanceof UserError, work);
