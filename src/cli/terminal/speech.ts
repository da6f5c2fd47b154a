import { parseJson } from "../../config/kinds.ts";
import { summaryOf } from "../../task/report.ts";
import { planSteps, type Task } from "../../task/state.ts";
import { renderMarkdown, splitSettled } from "./markdown.ts";
import type { Screen } from "./screen.ts";

/** The `summary` in a call's arguments, of which only the start may have come. */
const SUMMARY = /"summary"\s*:\s*"((?:[^"\\]|\\u[\da-f]{4}|\\[^u])*)/i;

export function summaryIn(json: string): string {
  const summary = parseJson(`"${json.match(SUMMARY)?.[1]?.replaceAll("\n", "\\n") ?? ""}"`);
  return typeof summary === "string" ? summary : "";
}

/** Whether one of the texts that were shown holds this one, as whole lines. */
export const isAmong = (shown: string[], text: string): boolean =>
  !text.trim() || shown.some((one) => `\n${one.trim()}\n`.includes(`\n${text.trim()}\n`));

/** The model's own account of a task, or nothing if all of it is among the texts that were shown. */
export function unshownSummary(task: Task, shown: string[]): string {
  const steps = planSteps(task).filter(({ children }) => !children);
  const parts = task.planned ? steps.map(({ result }) => result?.summary ?? "") : [summaryOf(task)];
  return parts.every((part) => isAmong(shown, part)) ? "" : summaryOf(task);
}

/**
 * What the model says in one reply, written to the screen as it comes: its text, and then its summary.
 * Models repeat themselves, so each is held back for as long as it is only what was just said.
 */
export class Speech {
  /** All that it has shown. */
  said = "";
  #text = "";
  #summary = "";
  /** The end of it, which is not on the screen for good yet. */
  #open = "";
  #hasBegun = false;

  constructor(
    private readonly screen: Screen,
    /** What the model said last before this. */
    private readonly earlier = "",
  ) {}

  addText(piece: string): void {
    this.#text += piece;
    if (this.said) this.#add(piece);
    else if (!this.earlier.includes(this.#text)) this.#add(this.#text);
  }

  /** Takes the whole summary so far. */
  setSummary(summary: string): void {
    const isRepeated = [this.earlier, this.#text].some((text) => text.includes(summary.trim()));
    if (isRepeated || !summary.startsWith(this.#summary)) return;
    this.#add(this.#summary ? summary.slice(this.#summary.length) : `\n\n${summary}`);
    this.#summary = summary;
  }

  preview(width: number): string[] {
    const rows = renderMarkdown(this.#open, width);
    return rows.length === 0 || this.#hasBegun || this.screen.endsInGap ? rows : ["", ...rows];
  }

  end(): void {
    if (!this.said && !isAmong([this.earlier], this.#text)) this.#add(this.#text);
    this.#write(this.#open);
    this.#open = "";
    if (this.#hasBegun) this.screen.gap();
  }

  #add(piece: string): void {
    this.said += piece;
    this.#open += piece.replaceAll("\r", "");
    if (!piece.includes("\n")) return;
    const [settled, open] = splitSettled(this.#open);
    this.#open = open;
    this.#write(settled);
  }

  #write(markdown: string): void {
    if (!markdown.trim()) return;
    if (!this.#hasBegun) this.screen.gap();
    this.#hasBegun = true;
    this.screen.lines(renderMarkdown(markdown, this.screen.width));
    if (/\n\s*\n$/.test(markdown)) this.screen.gap();
  }
}
