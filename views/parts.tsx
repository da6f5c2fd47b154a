/** Small pieces that every screen uses. */
import type { Child } from "hono/jsx";
import { localTime } from "../src/task/describe.ts";
import { figure } from "./words/figures.ts";

export interface LineCount {
  added: number;
  removed: number;
}

/** Characters that would hide or reorder what a person is asked to approve are spelt out. */
export const visible = (text: string): string =>
  text.replace(/[^\P{Cc}\n\t]|\p{Cf}/gu, (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`);

export const current = (isCurrent: boolean, as: "true" | "page" = "true") => (isCurrent ? as : undefined);

export const ChangedLines = ({ lines }: { lines?: LineCount }) =>
  lines ? (
    <span class="lines">
      <span class="good">+{figure(lines.added)}</span> <span class="bad">−{figure(lines.removed)}</span>
    </span>
  ) : null;

const TIME_PARTS = { day: [0, 10], clock: [11, 16], second: [11, 19], full: [0, 16] };

/** In the server's time zone at first; the page's script puts it into the browser's. */
export const Time = ({ at, as }: { at: number; as: keyof typeof TIME_PARTS }) => (
  <time datetime={new Date(at).toISOString()} data-as={as}>
    {localTime(at).slice(...TIME_PARTS[as])}
  </time>
);

/** Text in which `backticks` mark code. */
export const TextWithCode = ({ text }: { text: string }) => (
  <>{text.split(/`([^`\n]+)`/).map((part, index) => (index % 2 ? <code>{part}</code> : part))}</>
);

/** A section's title, a quiet note beside it, and its actions at the far end. */
export const Heading = (props: { title: Child; note?: Child; id?: string; children?: Child }) => (
  <div class="heading" id={props.id}>
    <h2>{props.title}</h2>
    {props.note && <span class="quiet">{props.note}</span>}
    <span class="actions">{props.children}</span>
  </div>
);

/** A form that is one button. */
export const ActionButton = (props: { to: string; id?: string; kind?: string; label?: string; children: Child }) => (
  <form method="post" action={props.to} class="action" id={props.id}>
    <button type="submit" class={props.kind} aria-label={props.label}>
      {props.children}
    </button>
  </form>
);

export const Field = ({ label, hint, children }: { label: string; hint?: Child; children: Child }) => (
  // biome-ignore lint/a11y/noLabelWithoutControl: the control is the child
  <label class="field">
    <span>{label}</span>
    {children}
    {hint && <small>{hint}</small>}
  </label>
);

export const Pane = (props: { title: Child; aside?: Child; id?: string; children: Child }) => (
  <div class="pane" id={props.id}>
    <div class="pane-head">
      <span>{props.title}</span>
      <small>{props.aside}</small>
    </div>
    {props.children}
  </div>
);

export const Empty = ({ children }: { children: Child }) => <p class="empty">{children}</p>;

/** A row of a list of files. What it holds stands at the far end. */
export const FileLink = (props: { path: string; href: string; isChosen: boolean; children: Child }) => (
  <a class="item" href={props.href} title={props.path} aria-current={current(props.isChosen)}>
    <span class="cut-off">{props.path}</span>
    {props.children}
  </a>
);

export const Quote = ({ who, children }: { who: string; children: Child }) => (
  <div class="says">
    <span class="quiet">{who}</span>
    {children}
  </div>
);
