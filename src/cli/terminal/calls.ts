/** What a call of the model's did, in a line and a few below it. */
import { fileDiffs } from "../../engine/changes/file-diffs.ts";
import type { Project } from "../../engine/project.ts";
import { questionKey } from "../../engine/step/call-site.ts";
import type { Change } from "../../files/types.ts";
import { redactor } from "../../secrets/mask.ts";
import { endingOf, passed } from "../../task/commands.ts";
import { count, describeQuestion, duration, headline } from "../../task/describe.ts";
import type { CallResult, CommandResult, Question } from "../../task/events.ts";
import type { CallState, Task, Turn } from "../../task/state.ts";
import { describeSize, diffRows } from "./diffs.ts";
import { cutTo, firstLines, withoutTabs, wrap } from "./layout.ts";
import type { Paint } from "./output.ts";
import { logFileOf } from "./report.ts";

const FILES_SHOWN = 5;
const DIFF_ROWS = 14;
const OUTPUT_ROWS = { passed: 3, failed: 8 };
const ERROR_LINES = 3;

/** The question about this call that was answered with no, if any. */
function refusedFor(task: Task, turn: Turn, call: CallState): Question | undefined {
  const key = questionKey({ turn, call });
  return task.asked.values().find(({ id, answer }) => id.split(" ")[0] === key && answer?.allow === false)?.question;
}

export class CallView {
  #mask?: (text: string) => string;

  constructor(
    private readonly project: Project,
    private readonly task: Task,
    private readonly paint: Paint,
  ) {}

  call(turn: Turn, call: CallState, result: CallResult, width: number): string[] {
    const refused = !result.ok && refusedFor(this.task, turn, call);
    if (refused) {
      const text =
        refused.kind === "plan" ? "The plan goes back to the model." : `refused: ${describeQuestion(refused)}`;
      return wrap(this.paint("dim", `  ○ ${text}`), width);
    }
    if (call.command) return this.command(call.command, width);
    const edits = this.changes(call.changes ?? [], width);
    if (result.ok) return edits.length > 0 ? edits : wrap(this.paint("dim", `  • ${result.brief}`), width);
    const lines = (call.unfinished ?? result.text).trim().split("\n").slice(0, ERROR_LINES);
    const [first, ...rest] = lines.map((line) => headline(line, 400));
    const detail = rest.map((line) => this.paint("dim", `    ${line}`));
    return [...edits, ...wrap([this.paint("red", `  ✗ ${call.name}: ${first}`), ...detail].join("\n"), width)];
  }

  /** A command, the end of its output, and how it ended. */
  command(result: CommandResult, width: number): string[] {
    const { paint } = this;
    const [isPassed, lines] = [passed(result), result.digest.split("\n").filter((line) => line.trim())];
    const shown = lines.slice(-OUTPUT_ROWS[isPassed ? "passed" : "failed"]);
    const ending = paint(
      isPassed ? "dim" : "red",
      `(${isPassed ? "" : `${endingOf(result)}, `}${duration(result.ms)})`,
    );
    const whole = shown.length < lines.length || result.partial ? [`… ${logFileOf(this.task, result)} has it all`] : [];
    return [
      ...wrap(
        `  ${paint(isPassed ? "green" : "red", "$")} ${paint("plain", headline(result.command, 300))} ${ending}`,
        width,
      ),
      ...[...whole, ...shown].map((line) => cutTo(paint("dim", `    ${withoutTabs(line)}`), width)),
    ];
  }

  /** A short diff of each of the first few files. A log may keep it, so secrets are masked. */
  changes(changes: Change[], width: number): string[] {
    const { paint, project } = this;
    const masked = (text: string | null) => {
      this.#mask ??= redactor(project.root, project.settings);
      return text && this.#mask(text);
    };
    const files = fileDiffs(project, changes.slice(0, FILES_SHOWN)).flatMap((file) => {
      const verb = file.before === null ? "created" : "edited";
      const title = `  ${paint("green", "•")} ${paint("plain", `${verb} ${file.path}`)} ${paint("dim", describeSize(file))}`;
      const diff = { ...file, before: masked(file.before), after: masked(file.after) };
      const rows = diffRows(diff, 1, width, paint)
        .take(DIFF_ROWS + 2)
        .toArray();
      return [...wrap(title, width), ...firstLines(rows, DIFF_ROWS, () => paint("dim", "    …"))];
    });
    const more = changes.length - FILES_SHOWN;
    return more > 0 ? [...files, paint("dim", `  • and ${count(more, "more file")}`)] : files;
  }
}
