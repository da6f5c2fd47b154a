/** Tells an export from the project's own files, so that one which is saved among them counts as no change to the work. */
import { closeSync, openSync, readSync } from "node:fs";

/** A line near the start of every report. HTML, Markdown and XML all take it for a comment. */
export const EXPORT_MARK = "<!-- Exported by Loa -->";

/** JSON lines have no comments, but their first is always a task's first event. */
const RECORD_START = /^\{"task":"\d+","seq":1,"time":\d+,"hash":"/;
const HEAD_BYTES = 1024;

export function isExport(file: string): boolean {
  using cleanup = new DisposableStack();
  const bytes = Buffer.alloc(HEAD_BYTES);
  const head = bytes.toString("utf8", 0, readSync(cleanup.adopt(openSync(file, "r"), closeSync), bytes));
  return head.includes(`\n${EXPORT_MARK}\n`) || RECORD_START.test(head);
}
