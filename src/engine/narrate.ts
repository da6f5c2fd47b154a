/** Has the model say what each source file is for, then each folder from its files, then the project from its folders. */
import { dirname } from "node:path";
import { kindOf, readText } from "../memory/files.ts";
import { structuralFrame } from "../memory/frames/structure.ts";
import type { Endpoint } from "../model/endpoint.ts";
import { MAX_INPUT_CHARS, Narrator } from "./narrator.ts";
import type { Project } from "./project.ts";

export interface Narration {
  /** Files and folders dealt with, of all. */
  done: number;
  total: number;
  written: number;
  /** Paths about which the model gave no usable answer. The next run tries them again. */
  skipped: string[];
  /** The task that it is standing aside for. */
  waitingFor?: string;
}

/** Less than this explains itself. */
const MIN_FILE_CHARS = 200;
const PROJECT = ".";

/** Each frame is saved as it is written, and one that is still fresh is not asked for again, so a run can be resumed. */
export async function narrate(
  project: Project,
  endpoint: Endpoint,
  onProgress: (state: Narration) => void,
): Promise<Narration> {
  const { memory, root, settings } = project;
  const info = await endpoint.describe(settings.model_crawling ?? settings.model);
  const files = await memory.withIndex(async (index) =>
    index.files
      .filter(({ path, size }) => size >= MIN_FILE_CHARS && kindOf(path) === "source")
      .map(({ path }) => path)
      .sort(),
  );
  const folders = childrenByFolder(files);
  const known = new Map(
    (await memory.frames.list())
      .filter(({ source }) => source === "narration")
      .map((frame) => [frame.path ?? PROJECT, frame]),
  );
  const state: Narration = { done: 0, total: files.length + folders.size, written: 0, skipped: [] };
  const narrator = new Narrator(project, endpoint, info, (waitingFor) => onProgress({ ...state, waitingFor }));
  const notes = new Map<string, { text: string; time: number }>();

  async function update(path: string, newestPart: number, material: () => Promise<string | undefined>): Promise<void> {
    const frame = known.get(path);
    if (frame && !frame.stale && frame.time >= newestPart) notes.set(path, frame);
    else {
      // Taken before the model is asked, so that a file saved meanwhile leaves the frame stale.
      const hash = await memory.frames.hashAt(path);
      const input = await material();
      const text = input && (await narrator.ask(input));
      if (text && (path === PROJECT || (await memory.frames.hashAt(path)))) {
        notes.set(path, { text, time: Date.now() });
        await memory.frames.add({ text, path, hash, source: "narration" });
        state.written++;
      } else if (input) state.skipped.push(path);
    }
    state.done++;
    onProgress(state);
  }

  for (const path of files) {
    await update(path, 0, async () => {
      const text = readText(root, path);
      return text && `File ${await structuralFrame(path, text)}\n\n${text}`;
    });
  }
  for (const [folder, children] of folders) {
    const parts = children.flatMap((path) => {
      const note = notes.get(path);
      return note ? [{ path, ...note }] : [];
    });
    const [only] = parts;
    // A folder of one thing is that thing.
    const isPlain = only && parts.length === 1 && folder !== PROJECT;
    if (isPlain) notes.set(folder, only);
    const newest = Math.max(0, ...parts.map(({ time }) => time));
    await update(folder, newest, async () => (only && !isPlain ? folderMaterial(folder, parts) : undefined));
  }
  return state;
}

function folderMaterial(folder: string, parts: { path: string; text: string }[]): string {
  const width = Math.max(120, MAX_INPUT_CHARS / parts.length);
  const lines = parts.map(({ path, text }) => `${path}: ${text}`.slice(0, width));
  return [folder === PROJECT ? "Project" : `Folder ${folder}`, ...lines].join("\n");
}

/** Each folder with what is directly in it. A folder comes after the folders in it, and the project comes last. */
function childrenByFolder(files: string[]): Map<string, string[]> {
  const paths = new Set(files);
  for (const path of paths) if (dirname(path) !== PROJECT) paths.add(dirname(path));
  const depth = (folder: string) => (folder === PROJECT ? 0 : folder.split("/").length);
  return new Map([...Map.groupBy(paths, (path) => dirname(path))].sort(([a], [b]) => depth(b) - depth(a)));
}
