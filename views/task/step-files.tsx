/** The files of a `for_each` step, for a person to look through and to skip some. */
import type { ListedFile } from "../../src/engine/for-each.ts";
import { count, headline } from "../../src/task/describe.ts";
import { globsOf, type Step } from "../../src/task/plan.ts";
import type { StepState } from "../../src/task/state.ts";
import { ActionButton, Empty, Heading, visible } from "../parts.tsx";
import { figure } from "../words/figures.ts";
import { lookOfStep } from "./nodes.ts";
import { linkIn, type ShownTask } from "./shown.ts";

const FILES_A_PAGE = 100;

export const filesLink = (shown: ShownTask, step: string, first?: number): string =>
  linkIn(shown, "plan", { step, view: "files", first });

const maySkip = (own?: StepState) => own?.status !== "done" && own?.status !== "skipped";

export function StepFiles(props: { shown: ShownTask; step: Step; files: ListedFile[]; first: number }) {
  const { shown, step, files, first } = props;
  const mayAct = !shown.frozen && shown.state !== "done";
  const next = first + FILES_A_PAGE;
  return (
    <section id="step-files">
      <Heading title={headline(step.goal)} note={`${count(files.length, "file")} of ${globsOf(step).join(", ")}`}>
        {first > 0 && <a href={filesLink(shown, step.id, Math.max(0, first - FILES_A_PAGE))}>Earlier files</a>}
        {next < files.length && <a href={filesLink(shown, step.id, next)}>{figure(files.length - next)} more</a>}
        <a href={linkIn(shown, "plan", { step: step.id })}>Back to the plan</a>
      </Heading>
      {files.length === 0 && <Empty>No file matches now.</Empty>}
      <div class="list">
        {files.slice(first, next).map(({ path, own }) => (
          <div id={`listed-${Bun.hash(path)}`} class="item">
            <span class="cut-off" title={path}>
              {visible(path)}
            </span>
            <span class="actions">
              {own && <a href={linkIn(shown, "plan", { step: own.spec.id })}>{lookOfStep(shown, own).note}</a>}
              {mayAct && maySkip(own) && <Skip shown={shown} step={step.id} file={path} />}
            </span>
          </div>
        ))}
      </div>
    </section>
  );
}

const Skip = ({ shown, step, file }: { shown: ShownTask; step: string; file: string }) => (
  <ActionButton to={linkIn(shown, "skip-file", { step, file })} label={`Skip ${file}`}>
    Skip
  </ActionButton>
);

/** The file of a step that works on one, with the way to skip it, or why it was skipped. */
export function OwnFile({ shown, own }: { shown: ShownTask; own: StepState }) {
  const { spec, parent = "", file = "", skippedBy, result } = own;
  return (
    <div class="buttons">
      <code>{visible(file)}</code>
      {skippedBy && (
        <span>{skippedBy === "person" ? "You skipped it." : `The model skipped it: ${result?.summary}`}</span>
      )}
      <span class="actions">
        {!shown.frozen && maySkip(own) && <Skip shown={shown} step={parent} file={file} />}
        {!shown.frozen && !shown.isLive && skippedBy && (
          <ActionButton to={linkIn(shown, "resume", { step: spec.id })}>Do it after all</ActionButton>
        )}
      </span>
    </div>
  );
}
