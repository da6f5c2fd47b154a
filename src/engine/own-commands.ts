/** Commands that the person runs themselves, and whose output the model may see. */
import { digestOutput } from "../checks/digest/digest.ts";
import { redactor } from "../secrets/mask.ts";
import type { Project } from "./project.ts";
import type { TaskLog } from "./task-log.ts";

const DIGEST_CHARS = 3000;

export interface OwnCommand {
  command: string;
  /** Null if a signal ended it. */
  exit: number | null;
  output: string;
}

/** Attaches a command's output to the session's latest task, running or ended. The next request shows a digest of it. */
export function recordOwnCommand(project: Project, log: TaskLog, { command, exit, output }: OwnCommand): void {
  const { root, settings } = project;
  const mask = redactor(root, settings);
  const whole = mask(output);
  const digest = digestOutput(whole, { passed: exit === 0, maxChars: DIGEST_CHARS, root }).trimEnd();
  log.decide(({ id, ownCommands }) => {
    const name = `command-${id}-${ownCommands.length + 1}.log`;
    project.writeArtifact(id, name, whole);
    const ran = { command: mask(command), exit, digest };
    return [{ type: "artifact_saved", name, bytes: Buffer.byteLength(whole), ran }];
  });
}
