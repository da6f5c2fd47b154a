/** One step: what it is to do, its attempts or files, its changes and its verdict. */
import { count, flagged } from "../../src/task/describe.ts";
import { childrenOf, isFinished, type StepState } from "../../src/task/state.ts";
import { Diff, type DiffProps } from "../code/diff.tsx";
import { Markdown } from "../code/markdown.tsx";
import { Icon } from "../icons.tsx";
import type { LinkParams } from "../links.ts";
import { ActionButton, ChangedLines, Empty, FileLink, Heading, type LineCount, Pane, Quote } from "../parts.tsx";
import { figure } from "../words/figures.ts";
import { AttemptView } from "./attempt.tsx";
import { FlagLine, outputLink, VerdictRow } from "./criteria.tsx";
import { lookOfStep } from "./nodes.ts";
import type { RolledBack } from "./rolled-back.tsx";
import { linkIn, type ShownTask, stepName, stepTitle } from "./shown.ts";
import { Request, Spec } from "./spec.tsx";

export interface StepDetails {
  step: StepState;
  /** The attempt that is unfolded, from 1, and where a long list of turns or files starts. */
  attempt: number;
  first?: number;
  changes: { count: number; lines?: LineCount; files: { path: string; lines?: LineCount }[] };
  /** The file whose diff is unfolded. */
  diff?: DiffProps;
  canRedo: boolean;
  /** The events at which it failed. */
  failedAt: number[];
  /** What the unfolded attempt had changed, if that was rolled back. */
  rolledBack?: RolledBack;
}

const FILES_A_PAGE = 50;
const ATTENTION = ["failed", "running", "undone", "pending", "skipped", "done", "superseded"];

export function StepView({ shown, ...details }: StepDetails & { shown: ShownTask }) {
  const { task, frozen, isLive, state } = shown;
  const { step, changes, canRedo } = details;
  const { id } = step.spec;
  const to = (params: LinkParams) => linkIn(shown, "plan", { step: id, ...params });
  const isAlone = !task.planned && step.kind === "whole" && id === "main";
  const mayAct = !frozen && !isLive && task.planned;
  const before = step.baseline ?? task.baselines.get(step.spec.check ?? "");
  return (
    <section id="step" class="step">
      <Heading id="step-head" title={isAlone ? "The work" : stepName(task, step)} note={isAlone && "one step, no plan"}>
        {step.parent && <a href={to({ step: step.parent })}>All files</a>}
        {!frozen && state !== "done" && step.kind === "work" && !step.parent && !isFinished(step) && (
          <a href={linkIn(shown, "edit-step", { step: id })}>Edit step</a>
        )}
        {mayAct && step.status === "failed" && (
          <ActionButton to={linkIn(shown, "resume", { step: id })}>Try again</ActionButton>
        )}
        {mayAct && canRedo && <a href={linkIn(shown, "redo", { step: id })}>Redo step…</a>}
        {mayAct && changes.count > 0 && <a href={linkIn(shown, "undo", { step: id })}>Undo step…</a>}
      </Heading>
      {step.kind === "work" ? (
        <Spec shown={shown} spec={step.spec} before={before} />
      ) : (
        <Request shown={shown} step={step} />
      )}
      {step.children && <Files shown={shown} step={step} first={details.first ?? 0} />}
      {step.attempts.map((attempt, index) => (
        <AttemptView
          shown={shown}
          step={step}
          attempt={attempt}
          index={index}
          isOpen={index + 1 === details.attempt}
          first={details.first}
          failedAt={details.failedAt}
          rolledBack={details.rolledBack}
        />
      ))}
      {changes.count > 0 && <Changes {...details} to={to} />}
      {step.kind !== "planning" && <Verdicts shown={shown} step={step} />}
    </section>
  );
}

/** The files of a `for_each` step, failures first. */
function Files({ shown, step, first }: { shown: ShownTask; step: StepState; first: number }) {
  const children = childrenOf(shown.task, step).sort(
    (a, b) => ATTENTION.indexOf(a.status) - ATTENTION.indexOf(b.status),
  );
  const next = first + FILES_A_PAGE;
  return (
    <div id="files" class="list">
      {children.slice(first, next).map((child) => {
        const { shape, note } = lookOfStep(shown, child);
        return (
          <a
            id={`file-${Bun.hash(child.spec.id)}`}
            class={`item ${shape}`}
            href={linkIn(shown, "plan", { step: child.spec.id })}
          >
            <Icon shape={shape} />
            <span class="cut-off">{stepTitle(child)}</span>
            <small>{note}</small>
          </a>
        );
      })}
      {next < children.length && (
        <a class="item quiet" href={linkIn(shown, "plan", { step: step.spec.id, first: next })}>
          {figure(children.length - next)} more
        </a>
      )}
    </div>
  );
}

function Changes({ changes, diff, to }: StepDetails & { to(params: LinkParams): string }) {
  return (
    <div id="step-changes" class="part">
      <a id="step-total" class="part-head" href={to({ file: diff ? undefined : changes.files[0]?.path })}>
        <Icon shape={diff ? "down" : "right"} />
        <strong>Changes</strong>
        <span class="quiet">{count(changes.count, "file")}</span>
        <span class="end">
          <ChangedLines lines={changes.lines} />
        </span>
      </a>
      {diff &&
        changes.count > 1 &&
        changes.files.map(({ path, lines }) => (
          <FileLink path={path} href={to({ file: path })} isChosen={path === diff.diff.path}>
            <ChangedLines lines={lines} />
          </FileLink>
        ))}
      {diff && changes.count > changes.files.length && <Empty>The report lists them all.</Empty>}
      {diff && (
        <Pane id="step-diff" title={<code>{diff.diff.path}</code>}>
          <Diff {...diff} linkTo={(params) => to({ file: diff.diff.path, ...params })} />
        </Pane>
      )}
    </div>
  );
}

function Verdicts({ shown, step }: { shown: ShownTask; step: StepState }) {
  const { verdicts, flags, result, status, spec } = step;
  const isCurrent = status !== "running" && status !== "pending";
  const { shape, note } = lookOfStep(shown, step);
  const isChecked = spec.check || (step.kind === "whole" && shown.task.plan.criteria.some(({ check }) => check));
  const pending = `not yet: ${isChecked ? "the check runs when the step finishes" : "it will be judged"}`;
  return (
    <div id="verdict" class="part">
      <div class="part-head">
        <Icon shape={isCurrent ? shape : "ring"} />
        <strong class={isCurrent ? undefined : "quiet"}>Verdict</strong>
        <span class="quiet">{isCurrent ? note : pending}</span>
      </div>
      {isCurrent && verdicts.map((verdict) => <VerdictRow verdict={verdict} output={outputLink(shown)} />)}
      {isCurrent &&
        flags
          .filter(flagged)
          .slice(0, 10)
          .map((flag) => <FlagLine flag={flag} />)}
      {status === "done" && result?.summary && !step.children && (
        <Quote who="Model says">
          <Markdown text={result.summary} />
        </Quote>
      )}
    </div>
  );
}
