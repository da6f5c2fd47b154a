import { describeEvent, isFailure, localTime, stepOf } from "../../task/describe.ts";
import type { TaskEntry } from "../../task/fold.ts";
import type { Paint } from "./output.ts";

/** Returns a function that gives each event its line. Requests are numbered as `loa log --context` takes them. */
export function eventLines(paint: Paint): (event: TaskEntry) => string {
  let requests = 0;
  return (event) => {
    const step = stepOf(event);
    let text = describeEvent(event);
    if (event.type === "request") text = text.replace(/^Request/, `Request ${++requests}`);
    const place = `${String(event.seq).padStart(5)}  ${localTime(event.time).slice(11)}  ${step === undefined ? "" : `${step}  `}`;
    return `${paint("dim", place)}${paint(isFailure(event) ? "red" : "plain", text)}\n`;
  };
}
