/** What is fetched beside the screens: a task's files and records, and the paths that the composer offers. */
import { type Context, Hono } from "hono";
import { UserError } from "../base/user-error.ts";
import { bodyOf } from "../context/blocks.ts";
import { exportLines } from "../engine/record/export.ts";
import { blocksOf, requestAt } from "../engine/record/replay.ts";
import { findTask } from "../engine/tasks.ts";
import { exportHtml } from "./export-html.ts";
import { numberIn } from "./query.ts";
import type { ServerState } from "./server-state.ts";
import { storedFile } from "./task-data.ts";

/** Whatever a model or a command wrote goes out as text or as a download, and can run nothing. */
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
  routes.get("/paths", async (c) => c.json(await pathsLike(serverState, c.req.query("like"))));
  routes.get("/output", (c) => {
    const file = serverState.project.outputFile(taskOf(c), numberIn(c.req.query("number")) ?? 0);
    return new Response(storedFile(file), { headers: AS_TEXT });
  });
  routes.get("/artifact", (c) => {
    const { task } = serverState.log(taskOf(c));
    const name = c.req.query("name") ?? "";
    if (!task.artifacts.has(name)) throw new UserError(`Task ${task.id} has no such artifact. Its report lists them.`);
    return new Response(storedFile(serverState.project.artifactFile(task.id, name)), { headers: asDownload(name) });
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

const PATHS_OFFERED = 8;

/** What the composer offers after an `@`: first the paths in which a name begins with the text, and the shortest. */
async function pathsLike(serverState: ServerState, text = ""): Promise<string[]> {
  if (serverState.project.readonly) return [];
  const { memory } = serverState.project;
  const paths = await memory.recentPaths();
  if (memory.progress().phase !== "idle") serverState.index();
  const typed = text.toLowerCase();
  const { first = [], rest = [] } = Object.groupBy(
    paths.filter((path) => path.toLowerCase().includes(typed)),
    (path) => (`/${path.toLowerCase()}`.includes(`/${typed}`) ? "first" : "rest"),
  );
  return [first, rest].flatMap((some) => some.sort((a, b) => a.length - b.length)).slice(0, PATHS_OFFERED);
}
