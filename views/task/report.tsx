/** The Report tab: criteria, then changes by step with one file's diff, then artifacts. */
import { describeNoChange } from "../../src/engine/record/caveats.ts";
import type { StepState } from "../../src/task/state.ts";
import { Diff, type DiffProps } from "../code/diff.tsx";
import { Report, WithReport } from "../code/markdown.tsx";
import { Icon } from "../icons.tsx";
import type { LinkParams } from "../links.ts";
import { ChangedLines, Empty, FileLink, Heading, type LineCount, Pane, Time } from "../parts.tsx";
import { figure, size } from "../words/figures.ts";
import { Criteria, outputLink, recordNote } from "./criteria.tsx";
import { linkIn, type ShownTask, stepName, stepNumber } from "./shown.ts";

export interface FileGroup {
  /** With no step, these are the files to look at first. */
  step?: StepState;
  files: { path: string; lines?: LineCount; note?: string; flagged?: boolean }[];
  /** How many files follow those listed, and where the list goes on. */
  more: number;
  next: number;
}

/** A group's name in an address. No step can have the id "+first". */
export const groupName = (step?: StepState): string => step?.spec.id ?? "+first";

export interface ReportProps {
  shown: ShownTask;
  groups: FileGroup[];
  /** Which group's list is unfolded, and from where. Choosing a file keeps these. */
  kept: LinkParams;
  diff?: DiffProps & { step?: string; lines?: LineCount; note?: string; madeIn?: { step?: string; request?: number } };
  artifact?: { name: string; text?: string };
}

export function ReportTab(props: ReportProps) {
  const { shown, groups } = props;
  const { verification } = shown;
  const hasFiles = groups.length > 0 || shown.task.artifacts.size > 0;
  return (
    <>
      <Criteria
        shown={shown}
        folds
        output={outputLink(shown)}
        record={
          <a class={verification?.faults[0] && "bad"} href={linkIn(shown, "log")}>
            {recordNote(verification)}
            {verification?.faults.length === 0 && [" at ", <Time at={verification.time} as="clock" />]}
          </a>
        }
      />
      <section id="changes">
        <Heading title="Changes" note={shown.task.planned && "by step"} />
        {groups.length === 0 && <Empty>{describeNoChange(shown.task, shown.state)}.</Empty>}
        {hasFiles && (
          <div class="split files">
            <FileList {...props} />
            {props.artifact ? <Artifact shown={shown} {...props.artifact} /> : <ChosenDiff {...props} />}
          </div>
        )}
      </section>
    </>
  );
}

function FileList({ shown, groups, kept, diff, artifact }: ReportProps) {
  const { task } = shown;
  const to = (params: LinkParams) => linkIn(shown, "report", { ...kept, ...params });
  return (
    <div id="file-list" class="file-list">
      {groups.map(({ step, files, more, next }) => (
        <div id={`group-${Bun.hash(step?.spec.id ?? "")}`}>
          <h3 class="cut-off">{!step ? "Look at these first" : task.planned ? stepName(task, step) : "All files"}</h3>
          {files.map(({ path, lines, note, flagged }) => (
            <FileLink
              path={path}
              href={to({ step: step?.spec.id, file: path })}
              isChosen={path === diff?.diff.path && step?.spec.id === diff.step}
            >
              {note ? (
                <small class={flagged ? "plain-text cut-off" : undefined}>
                  {flagged && <Icon shape="flag" />} {note}
                </small>
              ) : (
                <ChangedLines lines={lines} />
              )}
            </FileLink>
          ))}
          {more > 0 && (
            <a class="item quiet" href={to({ group: groupName(step), first: next })}>
              {figure(more)} more
            </a>
          )}
        </div>
      ))}
      {task.artifacts.size > 0 && (
        <div>
          <h3>Artifacts</h3>
          {[...task.artifacts].map(([name, { step, bytes }]) => (
            <FileLink path={name} href={to({ artifact: name })} isChosen={name === artifact?.name}>
              <small>{`${step ? "" : "attached · "}${size(bytes)}`}</small>
            </FileLink>
          ))}
        </div>
      )}
    </div>
  );
}

function Artifact({ shown, name, text }: { shown: ShownTask; name: string; text?: string }) {
  const download = (
    <a href={linkIn(shown, "artifact", { name })} download="">
      Download
    </a>
  );
  return (
    <Pane id="chosen" title={<code>{name}</code>} aside={download}>
      {text === undefined ? (
        <Empty>Not shown: it is binary, large or gone.</Empty>
      ) : name.endsWith(".md") ? (
        <Report text={text} />
      ) : (
        <div class="pre">{text}</div>
      )}
    </Pane>
  );
}

function ChosenDiff({ shown, kept, diff }: ReportProps) {
  if (!diff) return null;
  const { task } = shown;
  const { path, before, after } = diff.diff;
  const { step = "", request } = diff.madeIn ?? {};
  const number = task.planned && stepNumber(task, step);
  const origin = request && (
    <a href={linkIn(shown, "context", { request, block: "reply" })}>
      Made in {number ? `step ${number}, ` : ""}request {task.requests.findIndex(({ seq }) => seq === request) + 1}
    </a>
  );
  const title = (
    <>
      <code>{path}</code> <ChangedLines lines={diff.lines} />{" "}
      <small>{before === null ? "new" : after === null && "deleted"}</small>
    </>
  );
  return (
    <Pane id="chosen" title={title} aside={origin}>
      {diff.note && (
        <p class="pane-note">
          <Icon shape="flag" /> {diff.note}
        </p>
      )}
      <WithReport diff={diff.diff}>
        <Diff
          {...diff}
          linkTo={(params) => linkIn(shown, "report", { ...kept, step: diff.step, file: path, ...params })}
        />
      </WithReport>
    </Pane>
  );
}
