import { tryTinyTask } from "../../engine/trial.ts";
import { diagnose } from "../../model/diagnose.ts";
import { duration } from "../../task/describe.ts";
import { defineCommand, EXIT } from "../command.ts";
import { ensureServer, warnOfRetry } from "../connect.ts";
import { painter, write } from "../terminal/output.ts";

export const doctorCommand = defineCommand({
  usage: "doctor",
  help: `The task runs in a scratch folder, and no command of the model's is run. None of your code is sent.

Examples:
  loa doctor
  loa doctor --reasoning off
  loa doctor --base-url localhost:11434 --model qwen3-coder`,
  async run({ settings }) {
    await ensureServer(settings, true);
    const paint = painter(1);
    const show = (ok: boolean, check: string, detail: string) =>
      write(1, `${paint(ok ? "green" : "red", ok ? "✓" : "✗")} ${check.padEnd(12)}${paint("plain", detail)}\n`);
    // The first finding waits for the model's reply, which can take minutes.
    const limit = duration(settings.model_timeout_seconds * 1000);
    write(1, paint("dim", `  Testing ${settings.base_url}, with one call to the model. It has ${limit} to reply…\n`));
    const failed: string[] = [];
    for await (const { check, ok, detail } of diagnose(settings, { onProgress: warnOfRetry })) {
      show(ok, check, detail);
      if (!ok) failed.push(check);
    }
    if (failed.some((check) => check !== "tools" && check !== "window")) return EXIT.usage;
    write(1, paint("dim", "  Trying a tiny task…\n"));
    let hasThought = false;
    const trial = await tryTinyTask(settings, (progress) => {
      warnOfRetry(progress);
      if (progress.kind !== "reasoning" || hasThought) return;
      hasThought = true;
      write(1, paint("dim", "  The model is thinking, which can take minutes. --reasoning off is quicker.\n"));
    });
    show(trial.ok, "task", trial.detail);
    if (trial.way) show(true, "asking", trial.way);
    if (failed.includes("window")) return EXIT.usage;
    return trial.ok ? EXIT.done : EXIT.notDone;
  },
});
