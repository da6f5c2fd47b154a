import { UserError } from "../../base/user-error.ts";
import { storeIsTrusted } from "../../config/trust.ts";
import { heldFiles } from "../../engine/changes/held-files.ts";
import type { Project } from "../../engine/project.ts";
import { findTask, listTasks, openTask } from "../../engine/tasks.ts";
import { deleteTasks, releaseReserve } from "../../engine/upkeep.ts";
import { isInHistory } from "../../git/history.ts";
import { count, headline, someOf } from "../../task/describe.ts";
import type { TaskEvent } from "../../task/events.ts";
import { defineCommand, EXIT } from "../command.ts";
import { projectToChange } from "../open.ts";
import { isTerminal, print, warn } from "../terminal/output.ts";

const DAY_MS = 24 * 3600 * 1000;

export const deleteCommand = defineCommand({
  usage: "delete TASK… | --keep N | --older-than DAYS",
  args: { most: Infinity },
  flags: {
    keep: { value: "N", isNumber: true, description: "Delete all but the latest N tasks" },
    "older-than": { value: "DAYS", isNumber: true, description: "Delete the tasks that started before then" },
    "dry-run": { description: "Show what would be deleted" },
  },
  help: `A deleted task's record, output and artifacts are gone, and it cannot be undone or resumed.
What you said in it is no longer recalled. Your files, other tasks, and the facts and rules in memory stay.
If a task holds the only copy of a file, Loa names the file and, on a terminal, asks first.

Examples:
  loa delete 3 4
  loa delete --older-than 30 --dry-run`,
  async run(invocation) {
    const { root, args, flags } = invocation;
    const { keep, "older-than": days } = flags;
    const [areNamed, areChosen] = [args.length > 0, Boolean(keep ?? days)];
    if (areNamed === areChosen) {
      throw new UserError("Either name the tasks, or choose them with --keep or --older-than. `loa tasks` lists them.");
    }
    // On a full disk, even opening the journal takes room.
    if (!flags["dry-run"] && storeIsTrusted(root)) releaseReserve(root);
    using project = projectToChange(invocation);
    const tasks = listTasks(project);
    const old = tasks.slice(keep).filter(({ startedAt }) => startedAt < Date.now() - (days ?? 0) * DAY_MS);
    const ids = areNamed ? [...new Set(args.map((id) => findTask(project, id)))] : old.map(({ id }) => id);
    const rows = tasks.flatMap(({ id, request }) =>
      ids.includes(id) ? `${id.padStart(4)}  ${headline(request, 70)}${reportsOf(project, id)}` : [],
    );
    const what = count(ids.length, "task");
    const warnings = onlyCopyWarnings(project, ids);
    for (const text of warnings) warn(text);
    if (flags["dry-run"]) return print([...rows, `This would delete ${what}.`].join("\n"));
    if (warnings.length > 0 && isTerminal(0) && isTerminal(1) && !confirm(`Delete ${what} all the same?`)) {
      print("Nothing was deleted.");
      return EXIT.notDone;
    }
    const freed = await deleteTasks(project, ids);
    return print([...rows, `Deleted ${what}, and freed ${(freed / 2 ** 20).toFixed(1)} MiB.`].join("\n"));
  },
});

/** The reports that go with a task, for its row. */
function reportsOf({ journal }: Project, id: string): string {
  const saved = journal.ofType<TaskEvent & { type: "artifact_saved" }>("artifact_saved", id);
  const names = new Set(saved.flatMap(({ step, name }) => (step === undefined ? [] : name)));
  return names.size > 0 ? ` (with ${someOf([...names], 5)})` : "";
}

function onlyCopyWarnings(project: Project, ids: string[]): string[] {
  const heldBy = heldFiles(project);
  return ids.flatMap((id) => {
    const held = heldBy(openTask(project, id).task);
    const readers = held.map(
      ({ hash }) =>
        () =>
          project.checkpoints.get(hash),
    );
    const inGit = isInHistory(project.root, readers);
    const onlyCopies = held.filter((_, index) => !inGit[index]);
    return [...Map.groupBy(onlyCopies, ({ how }) => (how === "undone" ? "redo" : "undo"))].map(([command, files]) => {
      const paths = files.map(({ path }) => path);
      return `Task ${id} holds the only copy of: ${someOf(paths, 20)}. Until it is deleted, \`loa ${command} ${id}\` brings that back.`;
    });
  });
}
