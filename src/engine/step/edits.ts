/** The engine's part of an edit: the secrets in its arguments, the step's limits, the approval and the write. */
import { constants } from "node:fs";
import { UserError } from "../../base/user-error.ts";
import { isRecord } from "../../config/kinds.ts";
import { unifiedDiff } from "../../files/diff.ts";
import { foldersMadeFor } from "../../files/folders.ts";
import { pathsFilter } from "../../files/glob.ts";
import { statIfThere } from "../../files/paths.ts";
import { scanFiles } from "../../files/scan.ts";
import { decode, splitLines } from "../../files/text.ts";
import type { Change } from "../../files/types.ts";
import { MASK } from "../../secrets/mask.ts";
import type { StepState } from "../../task/state.ts";
import { projectPath, readProjectText } from "../../tools/files/open.ts";
import { type Tool, type ToolResult, unlessRefused, type Write } from "../../tools/tool.ts";
import { asksFor, permitCall } from "../approvals.ts";
import { applyChanges } from "../effects.ts";
import type { Run } from "../run.ts";
import { type CallSite, questionKey, refuseIfOvertaken } from "./call-site.ts";

export const UNCOPYABLE = `${MASK} stands for a secret, which you cannot copy. Leave its line where it is.`;

/** Applies what an edit tool proposes. A refusal is thrown for the model to read. */
export async function applyEdit(
  run: Run,
  site: CallSite,
  tool: Tool,
  { ok, text, writes = [] }: ToolResult,
): Promise<void> {
  const { step, call } = site;
  if (step.kind === "planning") throw new UserError("Nothing can change while you plan. Make it a step of the plan.");
  if (run.task.readOnly)
    throw new UserError('This task is read-only. Put what you found in finish, or in "artifact:NAME".');
  for (const write of writes) refuseUnfit(run, step, write);
  if (asksFor(run, tool)) {
    const diff = writes.map(({ path, before, after }) => unifiedDiff(path, before && decode(before), decode(after)));
    await permitCall(run, step.spec.id, questionKey(site), tool.name, run.mask(diff.join("")));
  }
  await run.checks.startBaselines(step, { mayAsk: true });
  await run.effects.exclusively(() => {
    refuseIfOvertaken(run, site);
    const { project, log } = run;
    const named = writes.map((write) => changeFor(run, write));
    const changes = [...named, ...throughHardLinks(run, named)];
    const folders = foldersMadeFor(
      project.root,
      named.map(({ path }) => path),
    );
    const skipped = applyChanges(project, log, {
      type: "editing",
      step: step.spec.id,
      call: call.id,
      changes,
      folders,
      ...(!ok && { unfinished: run.mask(text) }),
    });
    if (skipped.length > 0) {
      const others = named.length > skipped.length ? `\nThe other files were changed: ${text}` : "";
      throw new UserError(
        `${skipped.join(", ")} could not be written: it is not permitted, or something is in the way.${others}`,
      );
    }
  });
}

export function refuseUnfit(
  { project, task, mask, secrets }: Run,
  { spec, parent, file }: StepState,
  { path, before, after }: Write,
): void {
  if (spec.scope && !(spec.scope.length > 0 && pathsFilter(project.root, spec.scope)(path))) {
    throw new UserError(
      `${path} is unchanged: it is outside this step's scope (${spec.scope.join(", ")}). If it must change, add a step with update_plan.`,
    );
  }
  if (parent !== undefined && path !== file && task.steps.has(`${parent}:${path}`)) {
    throw new UserError(`${path} is unchanged: another step takes care of it. Yours is ${file}.`);
  }
  const marks = (text: string) => text.split(MASK).length;
  const old = before ? decode(before) : "";
  if (marks(decode(after)) > marks(old) && mask(old) !== old) {
    throw new UserError(
      `${path} is unchanged: [redacted] stands for a secret, which this would erase. Edit around it.`,
    );
  }
  if (secrets.copiedMarks(decode(after)) > secrets.copiedMarks(old))
    throw new UserError(`${path} is unchanged: ${UNCOPYABLE}`);
}

/** A file's other names change with it. Undo must know, since a command may part them later. */
function throughHardLinks({ project: { root, checkpoints } }: Run, changes: Change[]): Change[] {
  const linked = new Map<number, Change>();
  for (const change of changes) {
    const stats = change.before && statIfThere(`${root}/${change.path}`);
    if (stats && stats.nlink > 1) linked.set(stats.ino, change);
  }
  if (linked.size === 0) return [];
  const named = new Set(changes.map(({ path }) => path));
  return [...scanFiles(root)].flatMap(({ path, ino }) => {
    const change = named.has(path) ? undefined : linked.get(ino);
    return change && checkpoints.stateOf(path)?.hash === change.before?.hash ? { ...change, path } : [];
  });
}

/** The file is looked at again here, since an approval or a check may have taken any time. */
function changeFor({ project: { checkpoints } }: Run, { path, before, after }: Write): Change {
  const now = checkpoints.stateOf(path);
  if (now?.hash !== (before ? checkpoints.put(before) : undefined)) {
    throw new UserError(`Nothing changed: ${path} was changed by someone else meanwhile. Read it again.`);
  }
  const mode = now?.mode ?? constants.S_IFREG | (0o666 & ~process.umask());
  return { path, before: now, after: { hash: checkpoints.put(after), mode } };
}

/** A secret of a file, and what the model was shown before it on its line. */
interface Hidden {
  lead: string;
  secret: string;
}

/**
 * Lets the model edit a line that has a secret in it, by typing the mark that it was shown.
 * The file's own secret takes the place of each mark in the arguments that follows the same text as it does there.
 * A mark that fits no secret, or two, stays, and the edit is then refused if it would erase one.
 */
export function unmasked<Input>(run: Run, input: Input): Input {
  if (!isRecord(input) || !JSON.stringify(input).includes(MASK)) return input;
  const headers = Array.from(String(input.edits).matchAll(/^@@ (\S*[./]\S*)/gm), ([, path]) => path);
  const [path, another] = new Set([input.path, ...headers].filter((path) => typeof path === "string"));
  // A secret is never carried from one file to another.
  const hidden = path && !another ? hiddenIn(run, path) : [];
  const restored = (line: string) =>
    line.replaceAll(MASK, (mark, at: number) => {
      const lead = line.slice(0, at).trimStart();
      const [secret, other] = new Set(hidden.flatMap((one) => (lead && one.lead.endsWith(lead) ? one.secret : [])));
      return secret && !other ? secret : mark;
    });
  const entries = Object.entries(input).map(([name, value]) => [
    name,
    typeof value === "string" ? value.split("\n").map(restored).join("\n") : value,
  ]);
  return Object.fromEntries(entries);
}

function hiddenIn({ project: { root }, mask }: Run, path: string): Hidden[] {
  // If the path is refused, the tool says what is wrong with it.
  const text = decode(unlessRefused(() => readProjectText(root, projectPath(root, path, "write"))) ?? new Uint8Array());
  const lines = splitLines(text);
  return splitLines(mask(text)).flatMap((shown, index) => {
    if (!shown.includes(MASK)) return [];
    const parts = shown.split(MASK);
    const pattern = new RegExp(`^${parts.map((part) => RegExp.escape(part)).join("(.+?)")}$`, "s");
    const [, ...secrets] = pattern.exec(lines[index] ?? "") ?? [];
    return secrets.map((secret, at) => ({ lead: parts.slice(0, at + 1).join(MASK), secret }));
  });
}
