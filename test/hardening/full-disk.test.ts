import { expect, test } from "bun:test";
import { makeProject } from "../support/project.ts";

const inNamespace = (script: string, ...args: string[]) => ["unshare", "-rm", "sh", "-c", script, "sh", ...args];
const canMount = Bun.which("unshare") && Bun.spawnSync(inNamespace("mount -t tmpfs small /mnt")).success;

test.if(Boolean(canMount))("a full disk pauses the task with files intact, and it resumes once there is room", () => {
  using disk = makeProject();
  const script = 'mount -t tmpfs -o size=16m small "$1" && export TMPDIR="$1" && shift && exec "$@"';
  const play = [process.execPath, `${import.meta.dir}/full-disk.ts`, "0:0", "1:100", "3:30"];
  const { stdout, stderr } = Bun.spawnSync(inNamespace(script, disk.root, ...play));
  expect([stderr.toString(), stdout.toString()]).toEqual(["", "3 of 3 paused\n"]);
});
