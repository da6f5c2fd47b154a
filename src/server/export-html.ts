import { basename } from "node:path";
import { exportedReport } from "../../views/exported.tsx";
import { stepName } from "../../views/task/shown.ts";
import { fileDiffs } from "../engine/changes/file-diffs.ts";
import type { Project } from "../engine/project.ts";
import { verify } from "../engine/record/replay.ts";
import { liveStatus } from "../engine/tasks.ts";
import { redactor } from "../secrets/mask.ts";
import type { TaskEvent } from "../task/events.ts";
import { foldAll } from "../task/fold.ts";
import { artifactText, changedLines, changesByStep, concernsOf, shownOf } from "./task-data.ts";

/** A task's report as one HTML file. Secrets are masked first: markup or a cut could split one beyond recognition. */
export function exportHtml(project: Project, id: string, verification = verify(project.journal, id)): string {
  const { journal } = project;
  const mask = redactor(project.root, project.settings);
  const masked = <T>(data: T): T =>
    JSON.parse(JSON.stringify(data), (_, value) => (typeof value === "string" ? mask(value) : value));

  const task = foldAll(id, journal.read<TaskEvent>(id).map(masked));
  const concerns = concernsOf(task);
  const cited = new Set(task.audit?.verdicts.map(({ output }) => output));
  const results = journal
    .ofType<TaskEvent & { type: "command_ended" }>("command_ended", id)
    .map(({ result }) => result);
  const steps = changesByStep(project, task).map(({ step, changes }) => ({
    name: stepName(task, step),
    files: changes
      .toSorted((a, b) => Number(concerns.has(b.path)) - Number(concerns.has(a.path)))
      .flatMap((change) =>
        fileDiffs(project, [change]).map((diff) => ({
          diff: masked(diff),
          lines: changedLines(project, [change]),
          note: concerns.get(change.path)?.note,
        })),
      ),
  }));
  const artifacts = [...task.artifacts]
    .filter(([, { step }]) => step)
    .map(([name, { bytes }]) => masked({ name, bytes, text: artifactText(project, id, name) }));
  return exportedReport({
    shown: { ...shownOf(project, task, liveStatus(project, task)), frozen: true },
    project: basename(project.root),
    verification,
    outputs: masked(results.filter(({ output }) => cited.has(output))),
    steps,
    artifacts,
  });
}
