/** A task's files and records. Whatever a model or a command wrote goes out as text or as a download. */
import { type Context, Hono } from "hono";
import { UserError } from "../base/user-error.ts";
import { bodyOf } from "../context/blocks.ts";
import { exportLines } from "../engine/record/export.ts";
import { blocksOf, requestAt } from "../engine/record/replay.ts";
import { findTask } from "../engine/tasks.ts";
import { keptFile } from "./data/kept-files.ts";
import { exportHtml } from "./export-html.ts";
import { numberIn } from "./query.ts";
import type { ServerState } from "./server-state.ts";

const INERT = { "content-security-policy": "default-src 'none'; sandbox" };
const AS_TEXT = { ...INERT, "content-type": "text/plain; charset=utf-8" };

const asDownload = (name: string) => ({
  ...INERT,
  "content-type": "application/octet-stream",
  "content-disposition": `attachment; filename*=UTF-8''${encodeURIComponent(name.toWellFormed()).replace(/['()*]/g, "_")}`,
});

export function downloads(serverState: ServerState): Hono {
  const routes = new Hono();
  const taskOf = (c: Context) => findTask(serverState.project, c.req.query("task"));
  routes.get("/output", (c) => {
    const file = serverState.project.outputFile(taskOf(c), numberIn(c.req.query("number")) ?? 0);
    return new Response(keptFile(file), { headers: AS_TEXT });
  });
  routes.get("/artifact", (c) => {
    const { task } = serverState.log(taskOf(c));
    const name = c.req.query("name") ?? "";
    if (!task.artifacts.has(name)) throw new UserError(`Task ${task.id} has no such artifact. Its report lists them.`);
    return new Response(keptFile(serverState.project.artifactFile(task.id, name)), { headers: asDownload(name) });
  });
  routes.get("/request", (c) => {
    const { journal } = serverState.project;
    const [task, seq] = [taskOf(c), numberIn(c.req.query("request")) ?? 0];
    return c.json(bodyOf(blocksOf(journal, task, seq), requestAt(journal, task, seq).params));
  });
  routes.get("/export", async (c) => {
    const { project } = serverState;
    const { task } = serverState.log(taskOf(c));
    const format = c.req.query("format") === "jsonl" ? "jsonl" : "html";
    const text =
      format === "jsonl"
        ? [...exportLines(project, task.id)].join("")
        : exportHtml(project, task.id, await serverState.verifier.verify(project.journal, task));
    return new Response(text, { headers: asDownload(`loa-task-${task.id}.${format}`) });
  });
  return routes;
}
