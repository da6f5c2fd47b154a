import { retry } from "../../engine/actions.ts";
import { openTask } from "../../engine/tasks.ts";
import { statusOf } from "../../task/report.ts";
import { defineCommand } from "../command.ts";
import { connect } from "../connect.ts";
import { DRIVE_FLAGS, drive, report } from "../drive.ts";
import { projectToChange } from "../open.ts";

export const command = defineCommand({
  usage: "resume [TASK]",
  maxArgs: 1,
  flags: {
    step: { value: "ID", description: "Try only this failed step again; for one file, STEP:PATH" },
    ...DRIVE_FLAGS,
  },
  help: "Examples:\n  loa resume\n  loa resume 7 --step callers:src/api/orders.ts",
  async run(invocation) {
    const { settings, args, flags } = invocation;
    using project = projectToChange(invocation);
    const log = openTask(project, args[0]);
    if (statusOf(log.task) === "done" && flags.step === undefined) return await report(project, log.task, flags.json);
    const endpoint = await connect(settings, { mayAsk: !flags.yes && !flags.json });
    retry(project, log, flags.step);
    return await drive(project, log, endpoint, flags);
  },
});
