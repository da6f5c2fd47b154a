/** The line under a task's title: its state, steps, criteria, files and time. */
import { describeNoChange } from "../../src/engine/record/caveats.ts";
import { auditTakenBack } from "../../src/task/audit.ts";
import { count, duration } from "../../src/task/describe.ts";
import { isFinished, planSteps, unanswered } from "../../src/task/state.ts";
import { Icon } from "../icons.tsx";
import { ChangedLines, Time } from "../parts.tsx";
import { hasEnded, lookOf, type ShownTask, VERDICTS, worstFirst } from "./shown.ts";

const MARKS = 12;

export function StatusLine({ shown }: { shown: ShownTask }) {
  const { task, state, isLive, files, lines, doing, now } = shown;
  const { label, shape } = lookOf(state, task.audit);
  const steps = planSteps(task);
  const halting = isLive && task.halt && (task.halt === "stop" ? "Stopping" : "Pausing after this turn");
  return (
    <div class="status" id="status">
      <span class={`pill ${shape}`} id="state" role="status">
        <Icon shape={shape} />
        {halting || (state === "waiting" && !shown.frozen ? <a href="#waits">{label}</a> : label)}
      </span>
      {task.planned && state !== "undone" && (
        <span>
          {steps.filter(isFinished).length} of {count(steps.length, "step")} done
        </span>
      )}
      {state !== "undone" && !auditTakenBack(task) && <Marks shown={shown} />}
      <span>
        {files > 0 ? count(files, "file") : describeNoChange(task, state)} {files > 0 && <ChangedLines lines={lines} />}
      </span>
      <span class="quiet wide" id="clock">
        {duration(Math.max(0, now - task.startedAt))}
        {hasEnded(shown) && (
          <>
            {" · ended "}
            <Time at={now} as="clock" />
          </>
        )}
      </span>
      <span class="quiet" id="doing">
        {doing[0]?.activity}
      </span>
    </div>
  );
}

function Marks({ shown: { task } }: { shown: ShownTask }) {
  if (task.audit?.isAnswer) return null;
  const verdicts = worstFirst(task.audit?.verdicts ?? []);
  const [proposed] = unanswered(task).flatMap(({ question }) => (question.kind === "plan" ? question.plan : []));
  const shapes = task.audit
    ? verdicts.map(({ status }) => VERDICTS[status].shape)
    : (proposed ?? task.plan).criteria.map(() => "ring" as const);
  const tally = [...Map.groupBy(verdicts, ({ status }) => status)].map(([status, all]) => `${all.length} ${status}`);
  return (
    <span class="marks">
      {shapes.slice(0, MARKS).map((shape) => (
        <Icon shape={shape} />
      ))}
      <span>{tally.join(", ") || `${count(shapes.length, "criterion", "criteria")} open`}</span>
    </span>
  );
}
