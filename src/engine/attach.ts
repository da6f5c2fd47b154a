import { UserError } from "../base/user-error.ts";
import { steer } from "./actions.ts";
import type { Project } from "./project.ts";
import type { TaskLog } from "./task-log.ts";
import { type Attachment, refuseUnfitAttachments } from "./tasks.ts";

/** Steers a task, and gives it files that it may read from then on. */
export function steerWithFiles(project: Project, log: TaskLog, text: string, files: Attachment[]): void {
  refuseUnfitAttachments(project, files);
  const taken = files.find(({ name }) => log.task.artifacts.has(name));
  if (taken) throw new UserError(`This task has a file named ${taken.name} already. Rename yours.`);
  const named = files.length > 0 ? `\n(attached: ${files.map(({ name }) => `artifact:${name}`).join(", ")})` : "";
  // The files are in place before the words are on the record, since another process may read these at once.
  for (const { name, bytes } of files) project.writeArtifact(log.task.id, name, bytes);
  steer(log, (text + named).trim());
  log.record(...files.map(({ name, bytes }) => ({ type: "artifact_saved" as const, name, bytes: bytes.length })));
}
