/** What narration would cover, and whether it is worth offering. It takes no model and reads no file. */
import { dirname } from "node:path";
import { kindOf, type ProjectFile } from "../memory/files.ts";
import type { Frame } from "../memory/frames/frames.ts";
import { count, duration } from "../task/describe.ts";
import type { Project } from "./project.ts";

export interface NarrationOffer {
  /** The source files that have no narration, or a stale one. */
  files: number;
  requests: number;
  tokensIn: number;
  tokensOut: number;
}

export const PROJECT = ".";
export const MAX_INPUT_CHARS = 8000;
/** A shorter file needs no note. */
const MIN_FILE_CHARS = 200;
/** A model can simply read fewer files than this. */
const LEAST_FILES = 20;
const CHARS_A_TOKEN = 3.4;
/** What a request takes beside its material, and a note of two sentences. */
const TOKENS = { question: 100, note: 60 };
/** A local model's usual speed, in tokens a second. */
const SPEED = { in: 300, out: 30 };

export const filesToNarrate = (files: ProjectFile[]): ProjectFile[] =>
  files.filter(({ path, size }) => size >= MIN_FILE_CHARS && kindOf(path) === "source");

/** Each folder with what is directly in it. A folder comes after the folders in it, and the project comes last. */
export function childrenByFolder(files: string[]): Map<string, string[]> {
  const paths = new Set(files);
  for (const path of paths) if (dirname(path) !== PROJECT) paths.add(dirname(path));
  const depth = (folder: string) => (folder === PROJECT ? 0 : folder.split("/").length);
  return new Map([...Map.groupBy(paths, (path) => dirname(path))].sort(([a], [b]) => depth(b) - depth(a)));
}

/** Narration is offered while many source files lack it. `frames` are all frames, checked against the disk. */
export async function narrationOffer({ memory }: Project, frames: Frame[]): Promise<NarrationOffer | undefined> {
  const fresh = new Set(frames.flatMap(({ source, stale, path }) => (source === "narration" && !stale ? [path] : [])));
  const all = await memory.withIndex(async (index) => filesToNarrate(index.files));
  const files = all.filter(({ path }) => !fresh.has(path));
  if (files.length < LEAST_FILES) return undefined;
  const affected = childrenByFolder(files.map(({ path }) => path));
  const folders = [...childrenByFolder(all.map(({ path }) => path))].filter(
    ([folder, children]) => affected.has(folder) && (children.length > 1 || folder === PROJECT),
  );
  const requests = files.length + folders.length;
  const chars = files.reduce((sum, { size }) => sum + Math.min(size, MAX_INPUT_CHARS), 0);
  // Each note is read again for the folder above it.
  const tokensIn = Math.round(chars / CHARS_A_TOKEN) + requests * (TOKENS.question + TOKENS.note);
  return { files: files.length, requests, tokensIn, tokensOut: requests * TOKENS.note };
}

export function describeNarrationOffer({ files, requests, tokensIn, tokensOut }: NarrationOffer): string {
  const minutes = Math.ceil((tokensIn / SPEED.in + tokensOut / SPEED.out) / 60);
  const time = minutes < 60 ? `${minutes} min` : duration(minutes * 60_000);
  const tokens = count(Math.ceil((tokensIn + tokensOut) / 1000) * 1000, "token");
  return [
    `The model can describe ${count(files, "source file")}, which helps it to plan.`,
    `That takes ${count(requests, "request")} and about ${tokens},`,
    `or ${time} at ${SPEED.in} tokens read and ${SPEED.out} written a second.`,
  ].join(" ");
}
