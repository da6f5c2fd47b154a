/** One attempt at a step. Folded, it shows only its lesson. */

import { count, describeNarrow, describeQuestion, headline } from "../../src/task/describe.ts";
import { headlineOf } from "../../src/task/older-records.ts";
import type { Attempt, StepState } from "../../src/task/state.ts";
import { Icon } from "../icons.tsx";
import type { LinkParams } from "../links.ts";
import { ChangedLines, TextWithCode, visible } from "../parts.tsx";
import { answerLine, type CallRow, callRows, ROUTES } from "./call-rows.ts";
import { type RolledBack, RolledBackChanges } from "./rolled-back.tsx";
import { isAtWork, linkIn, rollbackOf, type ShownTask } from "./shown.ts";
import { Writing } from "./writing.tsx";

/** The newest turns are shown, from a multiple of this, so that a new turn only adds a line. */
const TURNS = 10;

interface Props {
  shown: ShownTask;
  step: StepState;
  attempt: Attempt;
  index: number;
  isOpen: boolean;
  first?: number;
  failedAt: number[];
  rolledBack?: RolledBack;
}

const linkTo = ({ shown, step, index }: Props, params: LinkParams) =>
  linkIn(shown, "plan", { step: step.spec.id, attempt: index + 1, ...params });

export function AttemptView(props: Props) {
  const { attempt, index, isOpen, rolledBack } = props;
  const { turns, failures, seq } = attempt;
  const failure = failures.at(-1);
  return (
    <div id={`attempt-${seq}`} class="part">
      <a id={`attempt-${seq}-head`} class="part-head" href={linkTo(props, isOpen ? { attempt: 0 } : {})}>
        <Icon shape={isOpen ? "down" : "right"} />
        <strong>Attempt {index + 1}</strong>
        <span class="quiet">{attempt.narrow ? describeNarrow(attempt.narrow) : count(turns.length, "turn")}</span>
        <span class="end quiet">
          {attempt.rolledBack && <Icon shape="back" />} {fateOf(props)}
        </span>
      </a>
      {!isOpen && failure && (
        <p class="quiet">
          <TextWithCode text={headline(headlineOf(failure), 200)} />
        </p>
      )}
      {isOpen && <Turns {...props} />}
      {isOpen && <Now {...props} />}
      {isOpen && rolledBack && <RolledBackChanges {...rolledBack} to={(params) => linkTo(props, params)} />}
    </div>
  );
}

/** What became of an attempt that is over. */
function fateOf({ shown, step, attempt, index }: Props): string | undefined {
  if (step.restored === index + 1) return "Kept as the best";
  const rollback = rollbackOf(shown.task, step, index);
  if (rollback) return rollback.redone ? "Rolled back, then redone" : ROUTES.rollback;
  const failure = attempt.failures.at(-1);
  return failure && attempt !== step.attempts.at(-1) ? ROUTES[failure.route] : undefined;
}

function Turns(props: Props) {
  const { shown, attempt } = props;
  const { turns, seq } = attempt;
  const first = props.first ?? Math.max(0, Math.floor(turns.length / TURNS) - 1) * TURNS;
  const last = first + 2 * TURNS;
  const failedAt = props.failedAt.filter((at) => at > seq);
  const jump = (to: number, text: string) => (
    <a class="quiet" href={linkTo(props, { first: to })}>
      {text}
    </a>
  );
  return (
    <>
      {first > 0 && (
        <p id={`earlier-${seq}`}>
          {jump(Math.max(0, first - 2 * TURNS), count(first, "earlier turn"))}
          {first > 2 * TURNS && [" · ", jump(0, "First turns")]}
        </p>
      )}
      <div id={`calls-${seq}`}>
        {callRows(shown, attempt, failedAt, first, last).map((row) => (
          <Call shown={shown} row={row} />
        ))}
      </div>
      {last < turns.length && <p id={`later-${seq}`}>{jump(last, count(turns.length - last, "later turn"))}</p>}
    </>
  );
}

/** What follows the turns: answers that belong to no call, the check that runs, and what the model is writing. */
function Now({ shown, step, attempt }: Props) {
  const { task } = shown;
  const { inDoubt } = task;
  const started = attempt.open && inDoubt && "command" in inDoubt ? inDoubt.command : undefined;
  const check = started && !started.call && (started.step ?? step.spec.id) === step.spec.id && started;
  const doing = attempt.open && shown.doing.find((one) => one.step === step.spec.id);
  const turns = step.attempts.flatMap(({ turns }) => turns);
  const ofCalls = new Set(turns.flatMap((turn) => turn.calls.map((call) => call.asked)));
  const otherAnswers = [...task.asked.values()].filter(
    (asked) => asked.answer && (asked.step ?? "main") === step.spec.id && !ofCalls.has(asked.id),
  );
  return (
    <div id={`now-${attempt.seq}`}>
      {attempt === step.attempts.at(-1) &&
        otherAnswers.map((asked) => (
          <div class="call">
            <span>Asked</span>
            <span>{describeQuestion(asked.question)}</span>
            <small>{answerLine(asked)}</small>
          </div>
        ))}
      {check && (
        <div class="call">
          <span>Check</span>
          <code>{headline(check.command, 200)}</code>
          <span class="quiet">{isAtWork(shown) ? "Running" : "Interrupted"}</span>
        </div>
      )}
      {doing && (
        <div class="call">
          <span>Model</span>
          <Writing {...doing} />
        </div>
      )}
    </div>
  );
}

function Call({ shown, row }: { shown: ShownTask; row: CallRow }) {
  const { id, verb, text, isCode, request, outcome, lines, output, tail, answer, changed } = row;
  const words = isCode ? <code>{visible(text)}</code> : <TextWithCode text={text} />;
  return (
    <div id={`call-${id}`} class="call">
      <span>{verb}</span>
      {request ? <a href={linkIn(shown, "context", { request, block: "reply" })}>{words}</a> : <span>{words}</span>}
      {output === undefined ? (
        <span class={outcome?.tone}>{outcome?.text ?? <ChangedLines lines={lines} />}</span>
      ) : (
        <a class={outcome?.tone} href={linkIn(shown, "output", { number: output })} target="_blank" rel="noopener">
          {outcome?.text}
        </a>
      )}
      {answer && <small>{answer}</small>}
      {changed && <small>Changed {changed}</small>}
      {tail && <div class="pre">{tail}</div>}
    </div>
  );
}
