/** Turns a reply's calls of other agents' tools, and the edits that it writes as text, into calls of Loa's tools. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { isRecord, parseJson } from "../../config/kinds.ts";
import { NOTHING_RAN, PARTLY_RAN } from "../../context/prompts.ts";
import { namedPlaces } from "../../memory/search/query.ts";
import { callsAmidProse } from "../../model/leaked-calls.ts";
import { newCallId } from "../../model/reply.ts";
import type { Call, Reply } from "../../model/types.ts";
import { languageOf } from "../../syntax/languages.ts";
import type { Snippet, Understanding } from "../../task/events.ts";
import type { Attempt, StepState } from "../../task/state.ts";
import { inLoasTerms, type PlainCall } from "../../tools/aliases.ts";
import { projectPath, versionOf } from "../../tools/files/open.ts";
import { unlessRefused } from "../../tools/tool.ts";
import { isEdit, parseCall, toolSpecsOf } from "../../tools/tools.ts";
import { parsePatch, parseWrittenEdits } from "../../tools/written/parse.ts";
import { type Candidates, callsFor } from "../../tools/written/to-calls.ts";
import type { Run } from "../run.ts";
import { faultOf } from "./fault.ts";

export type UnderstoodReply = Understanding & { reply: Reply };

/** The endings of a reply that count as a slip, which is a mistake in using the tools. */
const SLIPS: Reply["end"][] = ["unparsed", "copying", "talking", "malformed", "repetition"];

/** What is left of a call whose name is missing, or whose JSON is beyond repair. */
const BROKEN_CALL = /["']arguments["']: ?\{/;

export const asCall = ({ name, input }: PlainCall): Call => ({
  id: newCallId(),
  name,
  arguments: JSON.stringify(input),
});

/** The call with its arguments parsed, or nothing if they are no JSON object. */
function asPlainCall({ name, arguments: json }: Pick<Call, "name" | "arguments">): PlainCall[] {
  const input = parseJson(json);
  return isRecord(input) ? [{ name, input }] : [];
}

/** The reply to a request that offered tools. */
export async function understand(run: Run, step: StepState, attempt: Attempt, given: Reply): Promise<UnderstoodReply> {
  const candidates = candidatesOf(run, step, attempt);
  const calls = (await Promise.all(given.calls.map((call) => translated(call, candidates)))).flat();
  const reply = { ...given, calls };
  const isMalformed = given.end === "complete" && calls.some((call) => !isWellFormed(run, call));
  const slips = Number(isMalformed || SLIPS.includes(given.end));
  const asGiven = { reply, slips: slips || undefined };
  // Beside a call that does something, text only explains.
  if (run.task.readOnly || step.kind === "planning" || calls.some(({ name }) => name !== "finish")) return asGiven;

  const written = await writtenCalls(run, given.text, candidates);
  const needsEdit = !hasEditedLately(attempt) && (await faultOf(run, step, given.text)) !== undefined;
  if (needsEdit && written.calls.length > 0) {
    const note = written.isIncomplete ? PARTLY_RAN : undefined;
    return { reply: { ...reply, calls: [...written.calls.map(asCall), ...calls] }, slips: slips + 1, note };
  }
  if (needsEdit && written.looksLikeWork) return { reply, slips: 1, objection: NOTHING_RAN };
  // This may be an answer that suggests an edit. The model is asked once which it is.
  const wasTold = attempt.turns.some(({ objection }) => objection);
  return written.calls.length > 0 && !wasTold ? { ...asGiven, objection: NOTHING_RAN } : asGiven;
}

/** Whether files have changed since the checks last ran. Code in a reply then only describes that change. */
export const hasEditedLately = ({ turns, failures }: Attempt): boolean =>
  turns.slice(failures.at(-1)?.turns ?? 0).some(({ calls }) => calls.some(({ changes }) => changes?.length));

/** The edits in a text. A command in it is never among them. */
export async function writtenCalls(run: Run, text: string, candidates: Candidates) {
  const specs = toolSpecsOf(run.task);
  const callsIn = (part: string) => callsAmidProse(part, specs);
  const quoted = callsIn(text).flatMap(asPlainCall).flatMap(inLoasTerms);
  const edits = quoted.some(isEdit)
    ? []
    : parseWrittenEdits(text).filter((edit) => edit.kind !== "code" || callsIn(edit.code).length === 0);
  const found = await callsFor(edits, candidates);
  const calls = [...(await withoutPatchTexts(quoted.filter(isEdit), candidates)), ...found.calls];
  const isIncomplete = found.isIncomplete || quoted.some((call) => !isEdit(call) && call.name !== "finish");
  const distinct = [...new Map(calls.map((call) => [JSON.stringify(call), call])).values()];
  const looksLikeWork = isIncomplete || edits.length > 0 || BROKEN_CALL.test(text);
  return { ...found, calls: distinct, isIncomplete, looksLikeWork };
}

/** A call in Loa's terms. One that already is keeps its text, so that the server's cache holds. */
async function translated(call: Call, candidates: Candidates): Promise<Call[]> {
  const given = asPlainCall(call);
  const calls = await withoutPatchTexts(given.flatMap(inLoasTerms), candidates);
  if (Bun.deepEquals(calls, given)) return [call];
  return calls.map((one, index) => ({ ...call, ...asCall(one), ...(index === 0 && { id: call.id }) }));
}

/** `edits` that are a diff or SEARCH/REPLACE blocks become a call for each hunk. */
async function withoutPatchTexts(calls: PlainCall[], candidates: Candidates): Promise<PlainCall[]> {
  const replaced = calls.map(async (call) => {
    const { edits, path, old } = call.input;
    // In Loa's own script, such text is the content of a file.
    if (call.name !== "patch_file" || typeof edits !== "string" || old || /^\s*@@ ?[^-\s]/.test(edits)) return call;
    const found = await callsFor(parsePatch(edits, typeof path === "string" ? path : undefined), candidates);
    return found.calls.length > 0 && !found.isIncomplete ? found.calls : call;
  });
  return (await Promise.all(replaced)).flat();
}

function isWellFormed({ task }: Run, call: Call): boolean {
  const input = unlessRefused(() => parseCall(task, call))?.input;
  // A model that fills in every argument gives an edit in two ways at once.
  return input !== undefined && !(input.edits && input.old);
}

export function candidatesOf(run: Run, step: StepState, { views, briefing, code }: Attempt): Candidates {
  const { project, task } = run;
  const open = (named: string) => {
    const path = unlessRefused(() => projectPath(project.root, named, "write"));
    return path ? versionOf(project.checkpoints, path) : undefined;
  };
  let shown: Candidates["shown"] | undefined;
  return {
    get shown() {
      shown ??= [...views.keys()].flatMap((path) => open(path) ?? []);
      return shown;
    },
    open,
    missing: missingFiles(run, step, code),
    wanted: [step.spec.goal, briefing, ...task.userMessages].join("\n"),
  };
}

/** The source files that a step names and that do not exist. `code` shows which of them lie in a folder. */
export function missingFiles({ project }: Run, { spec }: StepState, code: Snippet[]): string[] {
  const named = [...(spec.scope ?? []), ...namedPlaces(spec.goal).map(({ path }) => path)];
  const isElsewhere = (path: string) => code.some((one) => one.path.endsWith(`/${path}`));
  return [...new Set(named)].filter(
    (path) => languageOf(path) && !path.includes("*") && !existsSync(join(project.root, path)) && !isElsewhere(path),
  );
}
