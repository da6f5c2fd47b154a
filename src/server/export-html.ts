import { basename } from "node:path";
import { exportedReport } from "../../views/exported.tsx";
import { stepName } from "../../views/task/shown.ts";
import { isSecretPath } from "../config/secrets.ts";
import type { Project } from "../engine/project.ts";
import { caveatsOf } from "../engine/record/caveats.ts";
import { verify } from "../engine/record/replay.ts";
import { shownDiff } from "../engine/record/shown-diff.ts";
import { liveStatus } from "../engine/tasks.ts";
import { redactor } from "../secrets/mask.ts";
import { lastAudit } from "../task/audit.ts";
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
  const cited = new Set(lastAudit(task)?.verdicts.map(({ output }) => output));
  const results = journal
    .ofType<TaskEvent & { type: "command_ended" }>("command_ended", id)
    .map(({ result }) => result);
  const steps = changesByStep(project, task).map(({ step, changes }) => ({
    name: stepName(task, step),
    files: changes
      .toSorted((a, b) => Number(concerns.has(b.path)) - Number(concerns.has(a.path)))
      .map((change) => ({
        diff: shownDiff(project, change, mask),
        lines: changedLines(project, [change]),
        note: concerns.get(change.path)?.note,
      })),
  }));
  const artifacts = [...task.artifacts].map(([name, { step, bytes }]) =>
    masked({ name, bytes, isAttached: !step, text: isSecretPath(name) ? undefined : artifactText(project, id, name) }),
  );
  const status = liveStatus(project, task);
  return exportedReport({
    shown: { ...shownOf(project, task, status), frozen: true, caveats: masked(caveatsOf(project, task, status, mask)) },
    project: basename(project.root),
    verification,
    outputs: masked(results.filter(({ output }) => cited.has(output))),
    steps,
    artifacts,
  });
}
