/** The Log tab: a line for each event, with filters, and the result of verifying the chain. */
import { describeFaults } from "../../src/engine/record/replay.ts";
import { count } from "../../src/task/describe.ts";
import { Icon } from "../icons.tsx";
import type { LinkParams } from "../links.ts";
import { ActionButton, current, Empty, Heading, Pane, TextWithCode, Time } from "../parts.tsx";
import { figure } from "../words/figures.ts";
import { PageLink } from "./page-link.tsx";
import { linkIn, type ShownTask, topSteps } from "./shown.ts";

export const EVENTS_A_PAGE = 200;

export interface LogLine {
  seq: number;
  time: number;
  kind: string;
  step?: string;
  text: string;
  failed: boolean;
  /** The words around the text that is sought, if that is in the event and not in its line. */
  excerpt?: string;
}

interface LogProps {
  shown: ShownTask;
  filters: { kind?: string; step?: string; failures?: string; text?: string };
  kinds: string[];
  /** This page's lines, out of `matches`. */
  lines: LogLine[];
  matches: number;
  page: number;
  /** The event that is unfolded, as it is stored. */
  chosen?: { seq: number; json: string };
}

export function LogTab(props: LogProps) {
  const { shown, filters, lines, matches, page, chosen } = props;
  const to = (params: LinkParams) => linkIn(shown, "log", { ...filters, page, ...params });
  const pages = Math.ceil(matches / EVENTS_A_PAGE);
  return (
    <>
      <RecordNotice {...props} />
      <Filters {...props} />
      <section id="log">
        <Heading id="log-head" title={count(matches, "event")} note={pages > 1 && `page ${page} of ${figure(pages)}`}>
          {pages > 1 && (
            <>
              <PageLink href={page > 1 && to({ page: 1 })}>First</PageLink>
              <PageLink href={page > 1 && to({ page: page - 1 })}>Earlier</PageLink>
              <PageLink href={page < pages && to({ page: page + 1 })}>Later</PageLink>
              <PageLink href={page < pages && to({ page: undefined })}>Last</PageLink>
            </>
          )}
        </Heading>
        {matches === 0 && <Empty>No event matches.</Empty>}
        <div id="events" class="rows">
          {lines.map(({ seq, time, step, text, failed, excerpt }) => (
            <>
              <a
                id={`event-${seq}`}
                class="event"
                href={to({ event: seq === chosen?.seq ? undefined : seq })}
                aria-current={current(seq === chosen?.seq)}
              >
                <span class="quiet">{seq}</span>
                <span class="quiet wide">
                  <Time at={time} as="second" />
                </span>
                <span class="quiet wide cut-off">{step}</span>
                <span>
                  {failed && <Icon shape="cross" label="Failure" />} <TextWithCode text={text} />
                  {excerpt && <small>…{excerpt}…</small>}
                </span>
              </a>
              {seq === chosen?.seq && (
                <Pane title={`Event ${seq}`} aside={<a href={linkIn(shown, "plan", { at: seq })}>Replay from here</a>}>
                  <div class="pre">{chosen.json}</div>
                </Pane>
              )}
            </>
          ))}
        </div>
      </section>
    </>
  );
}

function RecordNotice({ shown }: LogProps) {
  const { verification } = shown;
  const { events = 0, requests = 0, head = "", faults = [] } = verification ?? {};
  return (
    <div id="verified" class="notice">
      <span>
        <Icon shape={!verification ? "ring" : faults[0] ? "cross" : "tick"} />{" "}
        {!verification
          ? "The record is not verified yet."
          : (describeFaults(faults)[0] ??
            `Record verified: ${count(events, "event")} chained, ${count(requests, "request")} rebuilt.`)}
      </span>
      {verification && (
        <span class="quiet">
          as of <Time at={verification.time} as="full" />
        </span>
      )}
      {head && <code class="quiet wide">{head.slice(0, 12)}</code>}
      <span class="actions">
        <ActionButton to={linkIn(shown, "verify")}>{verification ? "Verify again" : "Verify"}</ActionButton>
        <a href={linkIn(shown, "plan", { at: 1 })}>Replay</a>
        <a href={linkIn(shown, "export", { format: "jsonl" })} download="">
          Download
        </a>
      </span>
    </div>
  );
}

function Filters({ shown, filters, kinds }: LogProps) {
  const { task, replay } = shown;
  const steps = topSteps(task).map(({ spec }) => spec.id);
  const Select = ({ name, any, all }: { name: "kind" | "step"; any: string; all: string[] }) => (
    <select id={`filter-${name}`} name={name} aria-label={`Filter by ${name}`}>
      <option value="">{any}</option>
      {all.map((value) => (
        <option selected={value === filters[name]}>{value}</option>
      ))}
    </select>
  );
  return (
    <form id="filters" class="buttons" action="log" autocomplete="off">
      <input type="hidden" name="task" value={task.id} />
      {replay && <input type="hidden" name="at" value={replay.at} />}
      <input type="search" name="text" value={filters.text} placeholder="Find text" aria-label="Find text" />
      <Select name="kind" any="Any kind" all={kinds} />
      <Select name="step" any="Any step" all={steps} />
      <label class="choice">
        <input type="checkbox" name="failures" checked={Boolean(filters.failures)} />
        Failures only
      </label>
      <button type="submit">Filter</button>
      {Object.values(filters).some(Boolean) && (
        <a class="button" href={linkIn(shown, "log")}>
          Clear
        </a>
      )}
    </form>
  );
}
