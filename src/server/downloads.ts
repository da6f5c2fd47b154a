/** Responses that are no screen. Whatever a model or a command wrote goes out as text or as a download. */
import { Hono } from "hono";
import { isSecretPath } from "../config/secrets.ts";
import { UserError } from "../config/user-error.ts";
import { bodyOf } from "../context/blocks.ts";
import { exportLines } from "../engine/export.ts";
import { blocksOf, requestAt } from "../engine/replay.ts";
import { findTask } from "../engine/tasks.ts";
import { keptFile } from "./data/kept-files.ts";
import type { Desk } from "./desk.ts";
import { exportHtml } from "./export-html.ts";
import { whole } from "./query.ts";

const PATHS_OFFERED = 8;
const INERT = { "content-security-policy": "default-src 'none'; sandbox" };
const AS_TEXT = { ...INERT, "content-type": "text/plain; charset=utf-8" };

const asDownload = (name: string) => ({
  ...INERT,
  "content-type": "application/octet-stream",
  "content-disposition": `attachment; filename*=UTF-8''${encodeURIComponent(name.toWellFormed()).replace(/['()*]/g, "_")}`,
});

export function downloads(desk: Desk): Hono {
  const routes = new Hono();
  routes.get("/output", (c) => {
    const file = desk.project.outputFile(
      findTask(desk.project, c.req.query("task")),
      whole(c.req.query("number")) ?? 0,
    );
    return new Response(keptFile(file), { headers: AS_TEXT });
  });
  routes.get("/artifact", (c) => {
    const { task } = desk.log(findTask(desk.project, c.req.query("task")));
    const name = c.req.query("name") ?? "";
    if (!task.artifacts.has(name)) throw new UserError(`Task ${task.id} has no such artifact. Its report lists them.`);
    return new Response(keptFile(desk.project.artifactFile(task.id, name)), { headers: asDownload(name) });
  });
  routes.get("/request", (c) => {
    const { journal } = desk.project;
    const [task, seq] = [findTask(desk.project, c.req.query("task")), whole(c.req.query("request")) ?? 0];
    return c.json(bodyOf(blocksOf(journal, task, seq), requestAt(journal, task, seq).params));
  });
  routes.get("/export", async (c) => {
    const { project } = desk;
    const { task } = desk.log(findTask(project, c.req.query("task")));
    const format = c.req.query("format") === "jsonl" ? "jsonl" : "html";
    const text =
      format === "jsonl"
        ? [...exportLines(project, task.id)].join("")
        : exportHtml(project, task.id, await desk.verifier.verify(project.journal, task));
    return new Response(text, { headers: asDownload(`loa-task-${task.id}.${format}`) });
  });
  routes.get("/paths", async (c) => {
    const typed = (c.req.query("like") ?? "").toLowerCase();
    if (desk.project.readonly) return c.json([]);
    const paths = await desk.project.memory.withIndex(async ({ files }) => files.map(({ path }) => path));
    if (desk.project.memory.progress().phase !== "idle") desk.index();
    const beginsName = (path: string) => Number(`/${path.toLowerCase()}`.includes(`/${typed}`));
    const found = paths
      .filter((path) => path.toLowerCase().includes(typed) && !isSecretPath(path))
      .sort((a, b) => beginsName(b) - beginsName(a) || a.length - b.length);
    return c.json(found.slice(0, PATHS_OFFERED));
  });
  return routes;
}
