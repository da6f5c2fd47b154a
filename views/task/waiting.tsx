/** The one card for what waits: a command, another call, a plan or a question. */
import type { Child } from "hono/jsx";
import { count, duration, headline } from "../../src/task/describe.ts";
import type { PlanQuestion } from "../../src/task/events.ts";
import { checksOf } from "../../src/task/plan.ts";
import { describeConflict } from "../../src/task/plan-merge.ts";
import { causeOfReplan, describeFiles, finishedStep } from "../../src/task/proposal.ts";
import { type Asked, type Task, unanswered } from "../../src/task/state.ts";
import { Markdown } from "../code/markdown.tsx";
import { ActionButton, Heading, TextWithCode, visible } from "../parts.tsx";
import { joined } from "../words/figures.ts";
import { isHalted } from "./held.tsx";
import { linkIn, type ShownTask, stepNumber } from "./shown.ts";
import { filesLink } from "./step-files.tsx";
import { UnstartedCheck } from "./unstarted-check.tsx";

const MAX_CAUSE_CHARS = 2000;

export function Waiting({ shown }: { shown: ShownTask }) {
  const [asked, ...others] = unanswered(shown.task);
  if (!asked) return null;
  const { task, now } = shown;
  const { question } = asked;
  const number = task.planned && asked.step && stepNumber(task, asked.step);
  const who = number ? `Step ${number}` : "Loa";
  const minutes = Math.floor((now - asked.time) / 60_000);
  const age = minutes < 1 ? "just now" : `${minutes < 60 ? `${minutes} min` : duration(now - asked.time)} ago`;
  return (
    <section id="waits" class="card" aria-label="What waits for you">
      <Heading
        title={titleOf(task, question, who)}
        note={question.kind === "command" && question.why && `“${question.why}”`}
      >
        <small id="age">{joined(shown.isLive && age, others.length > 0 && `${others.length} more after this`)}</small>
      </Heading>
      {/* A new question gets new elements, so that neither focus nor a typed reason carries over to it. */}
      <div id={`asked-${Bun.hash(asked.id)}`} class="stack tight">
        <Question shown={shown} asked={asked} />
      </div>
      {isHalted(shown) && !shown.frozen && (
        <small>The task is not running. An answer is saved, and waits for Resume.</small>
      )}
    </section>
  );
}

function titleOf(task: Task, question: Asked["question"], who: string): string {
  if (question.kind === "command")
    return question.isUnstarted ? "This check cannot start" : `${who} asks to run a command`;
  if (question.kind === "call") return `${who} asks to use ${question.tool}`;
  if (question.kind === "question") return `${who} has a question`;
  const { steps } = question.plan;
  const finished = steps.filter(({ id }) => finishedStep(task, id)).length;
  return `Loa proposes a plan of ${count(steps.length, "step")}${finished > 0 ? `, ${finished} finished already` : ""}`;
}

function Question({ shown, asked }: { shown: ShownTask; asked: Asked }) {
  const { id, question } = asked;
  const to = (choice: string) => linkIn(shown, "answer", { id, choice });
  const Choices = (props: { yes: string; no: string; hint: string; children?: Child }) =>
    shown.frozen ? null : (
      <div class="buttons">
        <ActionButton to={to("yes")} kind="primary">
          {props.yes}
        </ActionButton>
        {props.children}
        <details class="fold">
          <summary class="button">{props.no}…</summary>
          <form class="buttons" method="post" action={to("no")}>
            <input name="text" placeholder={props.hint} aria-label={props.hint} autocomplete="off" />
            <button type="submit">{props.no}</button>
          </form>
        </details>
      </div>
    );
  const allowOrDeny = { yes: "Allow once", no: "Deny", hint: "Why not, for the model (optional)" };

  switch (question.kind) {
    case "command":
      if (question.isUnstarted) return <UnstartedCheck shown={shown} command={question.command} to={to} />;
      return (
        <>
          {question.warning && <p class="bad">{question.warning}</p>}
          <div class="card-row">
            <code class="command">{visible(question.command)}</code>
            <Choices {...allowOrDeny}>
              {question.rules.length > 0 && <ActionButton to={to("always")}>Always in this project</ActionButton>}
            </Choices>
          </div>
          {question.rules.length > 0 && (
            <small>
              Always saves the rule <code>{visible(question.rules.join(", "))}</code>
            </small>
          )}
        </>
      );
    case "call":
      return (
        <>
          <section class="pre detail" aria-label="The call" tabindex={0}>
            {visible(question.detail.replaceAll("\r\n", "\n"))
              .split(/^/m)
              .map((line) => (
                <span class={{ "+": "good", "-": "bad" }[line[0] as string]}>{line}</span>
              ))}
          </section>
          <Choices {...allowOrDeny} />
        </>
      );
    case "plan":
      return (
        <>
          <Cause shown={shown} asked={asked} />
          <Proposal shown={shown} question={question} />
          <Choices yes="Approve" no="Ask for changes" hint="What should change">
            <a class="button" href={linkIn(shown, "edit-plan")}>
              Edit
            </a>
          </Choices>
        </>
      );
    case "question":
      return (
        <>
          <Markdown text={question.text} />
          {!shown.frozen && (
            <form class="buttons" method="post" action={to("yes")}>
              <input name="text" placeholder="Your answer" aria-label="Your answer" autocomplete="off" required />
              <button type="submit" class="primary">
                Answer
              </button>
              <button type="submit" formaction={to("decide")} formnovalidate>
                Let Loa decide
              </button>
            </form>
          )}
        </>
      );
  }
}

/** For a plan that is made anew: which step failed, and why. */
function Cause({ shown, asked }: { shown: ShownTask; asked: Asked }) {
  const cause = causeOfReplan(shown.task, asked);
  if (!cause) return null;
  const { spec, kind } = cause.step;
  // Its number would be that of another step in the proposal.
  const name = kind === "work" ? `The step “${headline(spec.goal)}”` : "The work so far";
  return (
    <>
      <p>
        <a href={linkIn(shown, "plan", { step: spec.id, view: "failed" })}>{name}</a> <span class="bad">failed</span>,
        so the rest is planned anew.
      </p>
      <section class="pre detail" aria-label="Why it failed" tabindex={0}>
        {visible(cause.why.slice(0, MAX_CAUSE_CHARS).toWellFormed())}
      </section>
    </>
  );
}

/** Approving a plan approves its checks, so each of them is here in full. */
function Proposal({ shown, question }: { shown: ShownTask; question: PlanQuestion }) {
  const { plan, files = [], overruled = [] } = question;
  const checks = [...new Set(checksOf(plan))];
  return (
    <dl>
      <dt>Done when</dt>
      <dd>
        {plan.criteria.map(({ text }) => (
          <p>
            <TextWithCode text={text} />
          </p>
        ))}
      </dd>
      {files.map((sample) => (
        <>
          <dt>Step {plan.steps.findIndex(({ id }) => id === sample.step) + 1}</dt>
          <dd>
            Runs for {visible(describeFiles(sample))}
            {!shown.replay && [" · ", <a href={filesLink(shown, sample.step)}>See or skip files</a>]}
          </dd>
        </>
      ))}
      {overruled.length > 0 && (
        <>
          <dt>Your edits</dt>
          <dd>
            {overruled.map((conflict) => (
              <p>{describeConflict(conflict)}</p>
            ))}
          </dd>
        </>
      )}
      {checks.length > 0 && (
        <>
          <dt>It will run</dt>
          <dd>
            {checks.map((check) => (
              <p>
                <code>{visible(check)}</code>
              </p>
            ))}
          </dd>
        </>
      )}
    </dl>
  );
}
