import { storeIsTrusted } from "../../config/trust.ts";
import { UserError } from "../../config/user-error.ts";
import { releaseReserve } from "../../engine/full-disk.ts";
import { findTask, listTasks } from "../../engine/tasks.ts";
import { deleteTasks } from "../../engine/upkeep.ts";
import { count, headline } from "../../task/describe.ts";
import { defineCommand, wholeNumber } from "../command.ts";
import { projectToChange } from "../open.ts";
import { print } from "../terminal/output.ts";

const DAY_MS = 24 * 3600 * 1000;

export const command = defineCommand({
  usage: "delete TASK… | --keep N | --older-than DAYS",
  maxArgs: Infinity,
  flags: {
    keep: { value: "N", description: "Delete all but the latest N tasks" },
    "older-than": { value: "DAYS", description: "Delete the tasks that started before then" },
    "dry-run": { description: "Show what would be deleted" },
  },
  help: `A deleted task's record, output and artifacts are gone, and it cannot be undone or resumed.
Your files, other tasks and Loa's memory stay as they are.

Examples:
  loa delete 3 4
  loa delete --older-than 30 --dry-run`,
  async run(invocation) {
    const { root, args, flags } = invocation;
    const [keep, days] = [wholeNumber("keep", flags.keep), wholeNumber("older-than", flags["older-than"])];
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
      ids.includes(id) ? `${id.padStart(4)}  ${headline(request, 70)}` : [],
    );
    const what = count(ids.length, "task");
    if (flags["dry-run"]) return print([...rows, `This would delete ${what}.`].join("\n"));
    const freed = await deleteTasks(project, ids);
    return print([...rows, `Deleted ${what}, and freed ${(freed / 2 ** 20).toFixed(1)} MiB.`].join("\n"));
  },
});
