/** How each criterion is known, followed by the model's own summary. */
import type { Child } from "hono/jsx";
import type { Verification } from "../../src/engine/record/replay.ts";
import { auditTakenBack, lastAudit } from "../../src/task/audit.ts";
import { count, flagged, headline } from "../../src/task/describe.ts";
import type { Flag, Verdict } from "../../src/task/events.ts";
import type { Criterion } from "../../src/task/plan.ts";
import { describeTries, summaryOf, verdictsOf } from "../../src/task/report.ts";
import type { Task } from "../../src/task/state.ts";
import { Markdown } from "../code/markdown.tsx";
import { Icon } from "../icons.tsx";
import { Heading, Quote, TextWithCode } from "../parts.tsx";
import { cacheShare, joined } from "../words/figures.ts";
import { hasEnded, linkIn, type ShownTask, VERDICTS, worstFirst } from "./shown.ts";

/** What stands at the end of a verdict's row, for the check's output with this number. */
type Output = (output: number) => Child;

const LINES_UNFOLDED = 4;

export function Criteria(props: { shown: ShownTask; record: Child; output?: Output; folds?: boolean }) {
  const { shown, record, output, folds } = props;
  const { task } = shown;
  const audit = lastAudit(task);
  const note = !audit
    ? hasEnded(shown)
      ? "not checked"
      : "checked when the work ends"
    : auditTakenBack(task)
      ? "as they stood before the undo"
      : "as the last audit found them";
  // A flag on a file stands with that file's diff.
  const flags = audit?.flags.filter(({ command }) => command) ?? [];
  const summary = claimOf(task);
  const tries = describeTries(task);
  return (
    <section id="criteria">
      <Heading {...(task.audit?.isAnswer ? { title: "Answer", note: "not graded" } : { title: "Criteria", note })}>
        <small class="wide">
          {modelWork(task)} · {record}
        </small>
      </Heading>
      <div class="criteria">
        {audit || hasEnded(shown)
          ? worstFirst(verdictsOf(task)).map((verdict) => <VerdictRow verdict={verdict} output={output} />)
          : task.plan.criteria.map((criterion) => <OpenRow criterion={criterion} />)}
      </div>
      {flags.length > 0 && (
        <Quote who="Look at">
          <div>
            {flags.map((flag) => (
              <FlagLine flag={flag} />
            ))}
          </div>
        </Quote>
      )}
      {task.status === "not_done" && hasEnded(shown) && task.reason && (
        <Quote who="Why it ended">
          <p class="text">
            <TextWithCode text={task.reason} />
          </p>
        </Quote>
      )}
      {tries.length > 0 && (
        <Quote who="Tries">
          <p class="text">{tries.join(" ")}</p>
        </Quote>
      )}
      {summary && <Summary summary={summary} folds={folds && task.planned} />}
    </section>
  );
}

/** A plan has a summary for each step, and a long plan's would push the changes out of sight. */
function Summary({ summary, folds }: { summary: string; folds?: boolean }) {
  const lines = summary.split("\n").length;
  const text = <Markdown text={summary} />;
  return (
    <Quote who="Model says">
      {folds && lines > LINES_UNFOLDED ? (
        <details>
          <summary>
            <TextWithCode text={headline(summary)} /> <u>Show all {lines} lines</u>
          </summary>
          {text}
        </details>
      ) : (
        text
      )}
    </Quote>
  );
}

/** The model's summary. Failed steps and those with `for_each` are left out, since Loa wrote their results. */
export const claimOf = (task: Task): string =>
  summaryOf({
    ...task,
    steps: new Map([...task.steps].filter(([, { status, children }]) => status !== "failed" && !children)),
  });

export function VerdictRow({ verdict, output }: { verdict: Verdict; output?: Output }) {
  const { label, shape, tone } = VERDICTS[verdict.status];
  const { text, check, evidence } = verdict;
  return (
    <div class="criterion">
      <span class={`verdict ${tone}`}>
        <Icon shape={shape} />
        {label}
      </span>
      <span>
        <TextWithCode text={headline(text, 300)} />
      </span>
      <span>
        {check && !text.includes(check) && <code>{check}</code>}{" "}
        <span class="quiet">
          <TextWithCode text={check ? evidence : `No check; ${evidence}`} />
        </span>
      </span>
      <span>{verdict.output !== undefined && output?.(verdict.output)}</span>
    </div>
  );
}

export const FlagLine = ({ flag }: { flag: Flag }) => (
  <p>
    <Icon shape="flag" /> <code>{flagged(flag)}</code> {flag.detail}
  </p>
);

export const OpenRow = ({ criterion: { text, check } }: { criterion: Criterion }) => (
  <div class="criterion">
    <span class="verdict quiet">
      <Icon shape="ring" />
      Open
    </span>
    <span>
      <TextWithCode text={headline(text, 300)} />
    </span>
    <span>
      {check ? !text.includes(check) && <code>{check}</code> : <span class="quiet">No check; it will be judged</span>}
    </span>
    <span />
  </div>
);

export function recordNote(verification?: Verification): string {
  if (!verification) return "record not verified yet";
  return verification.faults.length > 0 ? "record altered" : "record verified";
}

function modelWork(task: Task): string {
  const share = cacheShare(task);
  return joined(count(task.requests.length, "request"), share && `${share} cached`);
}

export const outputLink =
  (shown: ShownTask): Output =>
  (number) => (
    <a href={linkIn(shown, "output", { number })} target="_blank" rel="noopener">
      Output
    </a>
  );
