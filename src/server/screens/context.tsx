/** The Context tab: a task's requests, rebuilt from the journal. */

import { Empty } from "../../../views/parts.tsx";
import { type ContextProps, ContextTab } from "../../../views/task/context.tsx";
import type { Bar } from "../../../views/task/context-charts.tsx";
import { type Block, bytesOf, textOf } from "../../context/blocks.ts";
import { blocksOf, requestAt } from "../../engine/record/replay.ts";
import { capLine } from "../../files/text.ts";
import { type Journal, type JournalEntry, sha256 } from "../../journal/journal.ts";
import { count, someOf } from "../../task/describe.ts";
import type { RequestSent, Snippet, TaskEvent } from "../../task/events.ts";
import { planSteps, type Task, viewsIn } from "../../task/state.ts";
import { numberIn } from "../query.ts";
import { replyEventsOf } from "../reply-events.ts";
import { inTab } from "./task.tsx";

const DEFAULT_TOKENS_A_BYTE = 1 / 4;
const MAX_SHOWN_CHARS = 100_000;

type Pane = ContextProps["pane"];

/** If the server reports no cached tokens, the step's previous request counts as cached, unless this one is smaller. */
function barsOf({ requests }: Task): Bar[] {
  const last = new Map<string | undefined, number>();
  let rate = DEFAULT_TOKENS_A_BYTE;
  return requests.map(({ seq, step, role, bytes, usage, estimatedCached }, index) => {
    if (usage?.prompt) rate = usage.prompt / bytes;
    const tokens = Math.round(bytes * rate);
    const before = (role !== "evaluating" && last.get(step)) || 0;
    if (role !== "evaluating") last.set(step, tokens);
    const cached = Math.min(tokens, usage?.cached ?? estimatedCached ?? (before <= tokens ? before : 0));
    return { seq, number: index + 1, step, tokens, cached };
  });
}

export const contextScreen = inTab("context", ({ project: { journal } }, shown, query) => {
  const { task } = shown;
  const bars = barsOf(task);
  const bar = bars.find(({ seq }) => seq === numberIn(query.request)) ?? bars.at(-1);
  if (!bar) return <Empty>No request has been sent yet.</Empty>;
  const request = requestAt(journal, task.id, bar.seq);
  const usage = task.requests[bar.number - 1]?.usage;
  const blocks = blocksOf(journal, task.id, bar.seq);
  const replyEvents = replyEventsOf(journal, task, request);
  const index = Math.min(numberIn(query.block) ?? Infinity, blocks.length - 1);
  const block = query.block === "reply" || query.block === "changes" ? query.block : String(index);
  const previous = bars[bar.number - 2];
  const pane =
    block === "reply"
      ? replyPane(replyEvents)
      : block === "changes"
        ? changesPane(previous ? blocksOf(journal, task.id, previous.seq) : [], blocks, bar.number)
        : blockPane(journal, task, blocks[index], bar.number);
  const rowOf = (one: Block) => {
    const isReply = "message" in one && one.message.role === "assistant";
    return { ...one, isReply, tokens: (bar.tokens * bytesOf([one])) / request.bytes };
  };
  const props: ContextProps = {
    shown,
    bars,
    bar,
    window: request.window,
    reserve: Number(request.params.max_tokens ?? request.params.max_completion_tokens) || 0,
    isCacheEstimated: typeof usage?.cached !== "number",
    isAnswered: usage !== undefined,
    isSizeEstimated: !usage?.prompt,
    firstTokenMs: replyEvents[0]?.type === "reply" ? replyEvents[0].reply.firstTokenMs : undefined,
    blocks: blocks.map(rowOf),
    leftOut: leftOut(journal, task, request, blocks),
    layer: query.layer ?? blocks[Number(block)]?.layer,
    block,
    pane: { ...pane, parts: pane.parts.map((part) => ({ ...part, text: capLine(part.text, MAX_SHOWN_CHARS) })) },
  };
  return <ContextTab {...props} />;
});

function replyPane(events: TaskEvent[]): Pane {
  const parts = events.flatMap((event) => {
    if (event.type === "noted") return [{ label: "Loa's note", text: event.text }];
    if (event.type === "call_finished") return [{ label: `Result: ${event.result.brief}`, text: event.result.text }];
    if (event.type !== "reply") return [];
    const { reasoning, text, calls } = event.reply;
    return [
      { label: "Reasoning", text: reasoning?.text ?? "" },
      { label: "Text", text },
      ...calls.map((call) => ({ label: `Call: ${call.name}`, text: call.fault ?? call.arguments })),
    ];
  });
  const filled = parts.filter(({ text }) => text);
  return {
    title: "Reply",
    note: "and its results",
    parts: filled.length > 0 ? filled : [{ text: "No reply has come." }],
  };
}

function changesPane(before: Block[], now: Block[], number: number): Pane {
  const without = (blocks: Block[], others: Block[]) => {
    const known = new Set(others.map(textOf));
    return blocks.filter((block) => !known.has(textOf(block)));
  };
  const [gone, added] = [without(before, now), without(now, before)];
  const parts = added.map((block) => ({ label: `New in ${block.layer}: ${block.title}`, text: textOf(block) }));
  return {
    title: "What changed",
    note: `since request ${number - 1}`,
    aside: `${count(added.length, "block")} new, ${gone.length} gone`,
    parts: gone.length > 0 ? [{ label: "Gone", text: gone.map(({ title }) => title).join("\n") }, ...parts] : parts,
  };
}

function blockPane(journal: Journal, task: Task, block: Block | undefined, number: number): Pane {
  const hash = sha256(JSON.stringify(block ?? null));
  const first = journal.ofType<RequestSent>("request", task.id).findIndex(({ blocks }) => blocks.includes(hash)) + 1;
  return {
    title: block?.title ?? "",
    note: "exactly as sent",
    aside: first < number ? `first sent in request ${first}` : "new in this request",
    parts: [{ text: block ? textOf(block) : "" }],
  };
}

/** "140 of the 152 lines of a.md", for each file of which the snippets hold only a part. */
const partlyShown = (code: Snippet[]): string[] =>
  [...Map.groupBy(code.flatMap(viewsIn), ({ path }) => path)].flatMap(([path, views]) => {
    const total = views[0]?.of ?? 0;
    const rest = views.reduce((left, { start, end }) => left - (end - start + 1), total);
    return rest > 0 ? `${rest} of the ${count(total, "line")} of ${path}` : [];
  });

function leftOut(journal: Journal, task: Task, request: JournalEntry<RequestSent>, blocks: Block[]): string[] {
  const { seq, step: id = "", role } = request;
  if (role === "evaluating") return ["all of the executor's turns and reasoning"];
  const step = task.steps.get(id);
  const attempts = step?.attempts.filter((attempt) => attempt.seq < seq) ?? [];
  const dropped = journal
    .ofType<TaskEvent & { type: "compacted" }>("compacted", task.id)
    .findLast((event) => event.step === id && event.seq < seq && event.seq > (attempts.at(-1)?.seq ?? 0));
  const titles = new Set(blocks.map(({ title }) => title));
  const untold = planSteps(task).filter(
    ({ spec, result, endedSeq = seq }) => result && endedSeq < seq && !titles.has(`Result of ${spec.id}`),
  );
  const cut = partlyShown(attempts.at(-1)?.code ?? []);
  return [
    dropped && `the first ${count(dropped.keepFrom, "turn")}, but for breadcrumbs`,
    attempts.length > 1 && `${count(attempts.length - 1, "earlier attempt")}, but for the lesson`,
    untold.length > 0 && `the results of ${count(untold.length, "step")}`,
    cut.length > 0 && `from the first prompt, ${someOf(cut, 5)}`,
  ].flatMap((text) => text || []);
}
