/** A task's report as one file, which fetches nothing and runs nothing. */
import { raw } from "hono/html";
import { describeNoChange } from "../src/engine/record/caveats.ts";
import { EXPORT_MARK } from "../src/engine/record/export-mark.ts";
import type { Verification } from "../src/engine/record/replay.ts";
import type { ShownDiff } from "../src/engine/record/shown-diff.ts";
import { count, headline } from "../src/task/describe.ts";
import { reasonOf } from "../src/task/report.ts";
import { Diff } from "./code/diff.tsx";
import { Icon, Sprite } from "./icons.tsx";
import stylesheet from "./page.css" with { type: "text" };
import { ChangedLines, Empty, Heading, type LineCount, Pane, Quote, TextWithCode, Time } from "./parts.tsx";
import { Caveats } from "./task/caveats.tsx";
import { Criteria, recordNote } from "./task/criteria.tsx";
import { hasEnded, type ShownTask } from "./task/shown.ts";
import { StatusLine } from "./task/status.tsx";
import { Waiting } from "./task/waiting.tsx";
import { size } from "./words/figures.ts";

interface Exported {
  shown: ShownTask;
  project: string;
  verification: Verification;
  /** The digest of each check that a verdict rests on. */
  outputs: { command: string; digest: string }[];
  steps: { name: string; files: { diff: ShownDiff; lines?: LineCount; note?: string }[] }[];
  artifacts: { name: string; bytes: number; isAttached: boolean; text?: string }[];
}

const ROWS_A_FILE = 3000;

export function exportedReport(report: Exported): string {
  const styleHash = Bun.CryptoHasher.hash("sha256", stylesheet, "base64");
  return `<!doctype html>\n${EXPORT_MARK}\n${(
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <meta http-equiv="content-security-policy" content={`default-src 'none'; style-src 'sha256-${styleHash}'`} />
        <title>{`${headline(report.shown.task.request, 60)} · Loa`}</title>
        <style>{raw(stylesheet)}</style>
      </head>
      <body>
        <Sprite />
        <Report {...report} />
      </body>
    </html>
  )}\n`;
}

/** Why the task is not at its end, and whatever else the page says above every tab. */
function Notices({ shown }: { shown: ShownTask }) {
  const { task, state, caveats = [] } = shown;
  const reason = !hasEnded(shown) && reasonOf(task);
  return (
    <>
      {reason && (
        <p class={state === "error" ? "fault" : "notice"}>
          <span>
            <TextWithCode text={reason} />
          </span>
        </p>
      )}
      <Waiting shown={shown} />
      <Caveats texts={[...caveats, ...task.warnings]} />
    </>
  );
}

function Report({ shown, project, verification, outputs, steps, artifacts }: Exported) {
  const { task } = shown;
  const title = headline(task.request);
  return (
    <main class="exported">
      <header>
        <p class="quiet">
          Loa · {project} · task {task.id} · <Time at={task.startedAt} as="full" />
        </p>
        <h1>{title}</h1>
        <StatusLine shown={shown} />
      </header>
      <Notices shown={shown} />
      {title !== task.request && <p class="text">{task.request}</p>}
      {task.userMessages.map((text) => (
        <Quote who="Person says">
          <p class="text">{text}</p>
        </Quote>
      ))}
      <Criteria shown={shown} record={recordNote(verification)} />
      {outputs.map(({ command, digest }) => (
        <Pane title={<code>$ {command}</code>}>
          <div class="pre">{digest || "(no output)"}</div>
        </Pane>
      ))}
      <Heading title="Changes" note={task.planned && "by step"} />
      {steps.length === 0 && <Empty>{describeNoChange(task, shown.state)}.</Empty>}
      {steps.map(({ name, files }) => (
        <>
          {task.planned && <h3>{name}</h3>}
          {files.map(({ diff, lines, note }) => (
            <Pane
              title={
                <>
                  <code>{diff.path}</code> <ChangedLines lines={lines} />
                </>
              }
              aside={note}
            >
              <Diff diff={diff} most={ROWS_A_FILE} />
            </Pane>
          ))}
        </>
      ))}
      {artifacts.length > 0 && <Heading title="Artifacts" />}
      {artifacts.map(({ name, bytes, isAttached, text }) => (
        <Pane title={<code>{name}</code>} aside={`${isAttached ? "attached · " : ""}${size(bytes)}`}>
          {text === undefined ? (
            <Empty>Not shown: it is binary, large or gone, or may hold secrets.</Empty>
          ) : (
            <div class="pre">{text}</div>
          )}
        </Pane>
      ))}
      <Heading title="Record" />
      {verification.faults.map((fault) => (
        <p class="bad">
          <Icon shape="cross" /> {fault}
        </p>
      ))}
      <p class="quiet">
        {count(verification.events, "event")}, ending in <code>{verification.head}</code>
      </p>
    </main>
  );
}
