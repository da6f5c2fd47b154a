/** What a call of the model's did, in a line and a few below it. */
import type { Project } from "../../engine/project.ts";
import { describeChange, shownDiff } from "../../engine/record/shown-diff.ts";
import type { Change } from "../../files/types.ts";
import { redactor } from "../../secrets/mask.ts";
import { endingOf, passed } from "../../task/commands.ts";
import { count, describeQuestion, duration, headline } from "../../task/describe.ts";
import type { CallResult, CommandResult } from "../../task/events.ts";
import type { CallState, Task } from "../../task/state.ts";
import { isEdit } from "../../tools/tools.ts";
import { diffRows } from "./diffs.ts";
import { cutTo, firstLines, withoutTabs, wrap } from "./layout.ts";
import type { Paint } from "./output.ts";
import { logFileOf } from "./report.ts";

const FILES_SHOWN = 5;
const DIFF_ROWS = 14;
const OUTPUT_ROWS = { passed: 3, failed: 8 };
const ERROR_LINES = 3;

export class CallView {
  #mask?: (text: string) => string;

  constructor(
    private readonly project: Project,
    private readonly task: Task,
    private readonly paint: Paint,
  ) {}

  call(call: CallState, result: CallResult, width: number): string[] {
    const asked = this.task.asked.get(call.asked ?? "");
    const refused = !result.ok && asked?.answer?.allow === false && asked.question;
    if (refused) {
      const text =
        refused.kind === "plan" ? "The plan goes back to the model." : `refused: ${describeQuestion(refused)}`;
      return wrap(this.paint("dim", `  ○ ${text}`), width);
    }
    if (call.command) return this.command(call.command, width);
    const edits = this.changes(call.changes ?? [], width);
    if (result.ok) return edits.length > 0 ? edits : wrap(this.paint("dim", `  • ${result.brief}`), width);
    if (result.isHeld)
      return wrap(
        this.paint("dim", "  ○ A change waits until the model has read what you once said about its file."),
        width,
      );
    if (this.task.readOnly && isEdit(call) && !call.arguments.includes("artifact:"))
      return wrap(this.paint("dim", "  ○ An edit was not made, since this task is read-only."), width);
    const lines = (call.unfinished ?? result.text).trim().split("\n").slice(0, ERROR_LINES);
    const [first, ...rest] = lines.map((line) => headline(line, 400));
    const detail = rest.map((line) => this.paint("dim", `    ${line}`));
    return [...edits, ...wrap([this.paint("red", `  ✗ ${call.name}: ${first}`), ...detail].join("\n"), width)];
  }

  /** A command, the end of its output, and how it ended. */
  command(result: CommandResult, width: number): string[] {
    const { paint } = this;
    const isPassed = passed(result);
    const ending = paint(
      isPassed ? "dim" : "red",
      `(${isPassed ? "" : `${endingOf(result)}, `}${duration(result.ms)})`,
    );
    return [
      ...wrap(
        `  ${paint(isPassed ? "green" : "red", "$")} ${paint("plain", headline(result.command, 300))} ${ending}`,
        width,
      ),
      ...this.output(result, width),
    ];
  }

  /** The end of a command's output, and where the rest is. */
  output(result: CommandResult, width: number): string[] {
    const lines = result.digest.split("\n").filter((line) => line.trim());
    const shown = lines.slice(-OUTPUT_ROWS[passed(result) ? "passed" : "failed"]);
    const whole = shown.length < lines.length || result.partial ? [`… ${logFileOf(this.task, result)} has it all`] : [];
    return [...whole, ...shown].map((line) => cutTo(this.paint("dim", `    ${withoutTabs(line)}`), width));
  }

  /** A short diff of each of the first few files. A log may keep it, so secrets are masked. */
  changes(changes: Change[], width: number): string[] {
    const { paint, project } = this;
    const files = changes.slice(0, FILES_SHOWN).flatMap((change) => {
      this.#mask ??= redactor(project.root, project.settings);
      const verb = change.before ? "edited" : "created";
      const title = `  ${paint("green", "•")} ${paint("plain", `${verb} ${change.path}`)} ${paint("dim", describeChange(project, change))}`;
      const rows = diffRows(shownDiff(project, change, this.#mask), 1, width, paint)
        .take(DIFF_ROWS + 2)
        .toArray();
      return [...wrap(title, width), ...firstLines(rows, DIFF_ROWS, () => paint("dim", "    …"))];
    });
    const more = changes.length - FILES_SHOWN;
    return more > 0 ? [...files, paint("dim", `  • and ${count(more, "more file")}`)] : files;
  }
}
