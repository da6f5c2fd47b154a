/** A task's report as JUnit XML, which CI systems draw. It has a failure or an error exactly when the task is neither done nor answered. */

import { redactor } from "../../secrets/mask.ts";
import { auditTakenBack } from "../../task/audit.ts";
import { headline } from "../../task/describe.ts";
import { isAnswer, summaryOf, verdictsOf } from "../../task/report.ts";
import { isFinished, lastFailure, planSteps, type Task } from "../../task/state.ts";
import type { Project } from "../project.ts";
import { liveStatus } from "../tasks.ts";
import { caveatsOf, describeStep } from "./caveats.ts";
import { EXPORT_MARK } from "./export-mark.ts";
import { describeFaults, verify } from "./replay.ts";

interface Case {
  group: string;
  name: string;
  fault?: "failure" | "error" | "skipped";
  detail: string;
}

/** XML cannot hold these at all, even escaped. */
const NOT_XML = /[^\P{Cc}\t\n\r]|[\ufffe\uffff]/gu;

export function junitReport(project: Project, task: Task): string {
  const mask = redactor(project.root, project.settings);
  const xml = (text: string) => Bun.escapeHTML(text.toWellFormed().replace(NOT_XML, "\ufffd"));
  const title = (text: string) => xml(headline(mask(text), 200));
  const cases = casesOf(project, task, mask);
  const counted = (fault: Case["fault"]) => cases.filter((one) => one.fault === fault).length;
  const totals = `tests="${cases.length}" failures="${counted("failure")}" errors="${counted("error")}" time="${(task.updatedAt - task.startedAt) / 1000}"`;
  const timestamp = new Date(task.startedAt).toISOString().slice(0, 19);
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    EXPORT_MARK,
    `<testsuites name="Loa" ${totals}>`,
    `  <testsuite name="${title(task.request)}" ${totals} skipped="${counted("skipped")}" timestamp="${timestamp}">`,
    ...cases.map(({ group, name, fault, detail }) => {
      const tag = fault ?? "system-out";
      const inner = `<${tag}${fault ? ` message="${title(detail)}"` : ""}>${xml(mask(detail))}</${tag}>`;
      return `    <testcase classname="${group}" name="${title(name)}">${inner}</testcase>`;
    }),
    "  </testsuite>",
    "</testsuites>",
  ].join("\n");
}

function casesOf(project: Project, task: Task, mask: (text: string) => string): Case[] {
  const status = liveStatus(project, task);
  const hasEnded = status === "done" || status === "not_done";
  const isTakenBack = auditTakenBack(task) !== undefined;
  const labelOf = (verdict: string) =>
    isTakenBack ? `${verdict}, then taken back` : hasEnded || task.audit ? verdict : "open";
  const criteria = verdictsOf(task).map(
    ({ status: verdict, text, check, evidence }): Case => ({
      group: "loa.criteria",
      name: text,
      fault: isTakenBack ? "skipped" : verdict !== "unmet" ? undefined : hasEnded ? "failure" : "skipped",
      detail: `${labelOf(verdict)}: ${evidence}${check ? `\n$ ${check}` : ""}`,
    }),
  );
  const steps = (task.planned ? planSteps(task) : []).map((step): Case => {
    const hasFailed = step.status === "failed" && status !== "done";
    return {
      group: "loa.steps",
      name: `${step.spec.id}: ${step.spec.goal}`,
      fault: isFinished(step) ? undefined : hasFailed ? "failure" : "skipped",
      detail:
        (hasFailed && lastFailure(step)?.findings) ||
        (step.status !== "undone" && step.result?.summary) ||
        describeStep(step, status),
    };
  });
  const outcome: Pick<Case, "fault" | "detail"> = isAnswer(task)
    ? { fault: "skipped", detail: `answered, and not graded: ${summaryOf(task)}` }
    : status === "done"
      ? { detail: summaryOf(task) }
      : {
          fault: hasEnded ? "failure" : "error",
          detail: [status.replace("_", " "), task.reason].filter(Boolean).join(": "),
        };
  const caveats = [
    ...describeFaults(verify(project.journal, task.id).faults),
    ...caveatsOf(project, task, status, mask),
  ];
  const whole: Case = {
    group: "loa.task",
    name: "The task is done",
    fault: outcome.fault,
    detail: [outcome.detail, ...caveats].join("\n"),
  };
  return [whole, ...criteria, ...steps];
}
