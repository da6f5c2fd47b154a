/** An earlier task's conversation with the model, and whether a request may still begin with it. */
import { type Block, textOf } from "../../context/blocks.ts";
import { type PromptInput, systemBlocks } from "../../context/head.ts";
import { sha256 } from "../../journal/journal.ts";
import type { Carried } from "../../task/events.ts";
import type { Model } from "../inference/model.ts";
import type { Run } from "../run.ts";
import { UPKEEP } from "../tasks.ts";

export interface Conversation {
  blocks: Block[];
  carried: Omit<Carried, "blocks">;
}

/** Undefined if one of its blocks is lost or damaged. */
export function storedConversation({ project }: Run, carried: Carried): Conversation | undefined {
  const texts = carried.blocks.map((hash) => project.journal.block(hash) ?? "");
  const isWhole = texts.every((text, index) => sha256(text) === carried.blocks[index]);
  return isWhole ? { blocks: texts.map((text): Block => JSON.parse(text)), carried } : undefined;
}

/** Whether the conversation says nothing that the next request must not, and lacks nothing that only its start could say. */
export function stillHolds(
  run: Run,
  model: Model,
  promptInput: PromptInput,
  { blocks, carried }: Conversation,
): boolean {
  // An old map lacks only the files that were made since, and most of those the conversation made itself.
  const opening = (all: Block[]) =>
    all.filter(({ layer, title }) => layer === "fixed" || (layer === "project" && title !== "Map"));
  const pictures = [...(promptInput.images?.values() ?? [])].flatMap((picture) => picture?.url ?? []);
  return (
    carried.model === model.info.name &&
    lastRevision(run) < carried.since &&
    Bun.deepEquals(opening(blocks), opening(systemBlocks(promptInput))) &&
    Bun.deepEquals(
      blocks.flatMap((block) => ("image" in block ? block.image.url : [])),
      pictures,
    ) &&
    // What was no secret then may be one now.
    blocks.map(textOf).every((text) => run.mask(text) === text)
  );
}

/** When something that an earlier request may have said was last reworded, forgotten, undone, redone or deleted. */
function lastRevision({ task, log, project }: Run): number {
  const { journal } = project;
  const deletions = ["task_deleted", "undo_dropped"].flatMap((type) => journal.ofType(type, UPKEEP));
  const written = journal.ofType<{ fact: { id: string } }>("frame_written");
  const rewritten = [...Map.groupBy(written, ({ fact }) => fact.id).values()].flatMap((versions) => versions.slice(1));
  // An edit in any task may be of past work that was recalled.
  const forgotten = ["frame_forgotten", "memory_edited"].flatMap((type) => journal.ofType(type));
  const times = [
    ...[...log.syncSession(), task].map(({ revisedAt }) => revisedAt),
    ...[...deletions, ...rewritten, ...forgotten].map(({ time }) => time),
  ];
  return times.reduce((latest, time) => Math.max(latest, time), 0);
}
