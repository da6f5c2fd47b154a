/** The Report tab: criteria, then changes by step with one file's diff, then artifacts. */
import type { Verification } from "../../src/engine/replay.ts";
import type { StepState } from "../../src/task/state.ts";
import { Diff, type DiffProps } from "../code/diff.tsx";
import { Markdown } from "../code/markdown.tsx";
import { Icon } from "../icons.tsx";
import type { Params } from "../links.ts";
import { current, Empty, Heading, type LineCount, Lines, Pane } from "../parts.tsx";
import { figure, size } from "../words/figures.ts";
import { Criteria, outputLink } from "./criteria.tsx";
import { linkIn, nameOf, numberOf, type Shown } from "./shown.ts";

export interface FileGroup {
  /** With no step, these are the files to look at first. */
  step?: StepState;
  files: { path: string; lines?: LineCount; note?: string; flagged?: boolean }[];
  /** How many files follow those listed, and where the list goes on. */
  more: number;
  next: number;
}

export interface ReportProps {
  shown: Shown;
  verification?: Verification;
  groups: FileGroup[];
  /** Which group's list is unfolded, and from where. Choosing a file keeps these. */
  kept: Params;
  diff?: DiffProps & { step?: string; lines?: LineCount; note?: string; madeIn?: { step?: string; request?: number } };
  artifact?: { name: string; text?: string };
}

export function ReportTab(props: ReportProps) {
  const { shown, verification, groups } = props;
  const record = !verification
    ? "record not verified yet"
    : verification.faults[0]
      ? "record altered"
      : "record verified";
  const hasFiles = groups.length > 0 || shown.task.artifacts.size > 0;
  return (
    <>
      <Criteria
        shown={shown}
        folds
        output={outputLink(shown)}
        record={
          <a class={verification?.faults[0] && "bad"} href={linkIn(shown, "log")}>
            {record}
          </a>
        }
      />
      <section id="changes">
        <Heading title="Changes" note={shown.task.planned && "by step"} />
        {groups.length === 0 && <Empty>{shown.state === "undone" ? "All are taken back." : "No file changed."}</Empty>}
        {hasFiles && (
          <div class="split files">
            <FileList {...props} />
            <Chosen {...props} />
          </div>
        )}
      </section>
    </>
  );
}

function FileList({ shown, groups, kept, diff, artifact }: ReportProps) {
  const { task } = shown;
  const to = (params: Params) => linkIn(shown, "report", { ...kept, ...params });
  return (
    <div id="file-list" class="file-list">
      {groups.map(({ step, files, more, next }) => (
        <div id={`group-${Bun.hash(step?.spec.id ?? "")}`}>
          <h3 class="cut-off">{!step ? "Look at these first" : task.planned ? nameOf(task, step) : "All files"}</h3>
          {files.map(({ path, lines, note, flagged }) => (
            <a
              class="item"
              href={to({ step: step?.spec.id, file: path })}
              title={path}
              aria-current={current(path === diff?.diff.path && step?.spec.id === diff.step)}
            >
              <span class="cut-off">{path}</span>
              {note ? (
                <small class={flagged ? "flagged cut-off" : undefined}>
                  {flagged && <Icon shape="flag" />} {note}
                </small>
              ) : (
                <Lines lines={lines} />
              )}
            </a>
          ))}
          {more > 0 && (
            <a class="item quiet" href={to({ group: step?.spec.id ?? "+first", first: next })}>
              {figure(more)} more
            </a>
          )}
        </div>
      ))}
      {task.artifacts.size > 0 && (
        <div>
          <h3>Artifacts</h3>
          {[...task.artifacts].map(([name, { step, bytes }]) => (
            <a class="item" href={to({ artifact: name })} aria-current={current(name === artifact?.name)}>
              <span class="cut-off">{name}</span>
              <small>{`${step ? "" : "attached · "}${size(bytes)}`}</small>
            </a>
          ))}
        </div>
      )}
    </div>
  );
}

function Chosen({ shown, kept, diff, artifact }: ReportProps) {
  const { task } = shown;
  if (artifact) {
    const { name, text } = artifact;
    const download = (
      <a href={linkIn(shown, "artifact", { name })} download="">
        Download
      </a>
    );
    return (
      <Pane id="chosen" title={<code>{name}</code>} aside={download}>
        {text === undefined ? (
          <Empty>Not shown: it is binary or large.</Empty>
        ) : name.endsWith(".md") ? (
          <Markdown text={text} />
        ) : (
          <div class="pre">{text}</div>
        )}
      </Pane>
    );
  }
  if (!diff) return null;
  const { path, before, after } = diff.diff;
  const { step = "", request } = diff.madeIn ?? {};
  const number = task.planned && numberOf(task, step);
  const origin = request && (
    <a href={linkIn(shown, "context", { request, block: "reply" })}>
      Made in {number ? `step ${number}, ` : ""}request {task.requests.findIndex(({ seq }) => seq === request) + 1}
    </a>
  );
  const title = (
    <>
      <code>{path}</code> <Lines lines={diff.lines} />{" "}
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
      <Diff
        {...diff}
        linkTo={(params) => linkIn(shown, "report", { ...kept, step: diff.step, file: path, ...params })}
      />
    </Pane>
  );
}
