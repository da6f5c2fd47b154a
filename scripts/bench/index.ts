/**
 * Times the index on a copy of a project, beside `ctags -R`: `bun scripts/bench/index.ts FOLDER [COPIES] [QUERY]`.
 * With COPIES, the project is that many copies side by side, and embedding is left out: equal cards are embedded once.
 */
import { appendFileSync, cpSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const [source, copies = "1", query = "how are passwords hashed"] = process.argv.slice(2);
if (!source) throw new Error("Usage: bun scripts/bench/index.ts FOLDER [COPIES] [QUERY]");
const loa = process.env.LOA_BIN ?? join(import.meta.dir, "../../dist/loa");
const top = mkdtempSync(join(tmpdir(), "loa-bench-"));
const root = join(top, "project");

interface Cost {
  wall: number;
  cpu: number;
  mebibytes: number;
}

/** The memory and CPU time of a process and its children, as of now. Pages that they share count once (PSS). */
function sample(pid: number): { kilobytes: number; childSeconds: number } {
  try {
    const read = (id: number | string, file: string) => readFileSync(`/proc/${id}/${file}`, "utf8");
    const children = read(pid, `task/${pid}/children`).split(" ").filter(Boolean);
    const kilobytes = [pid, ...children].map((id) => Number(/^Pss:\s*(\d+)/m.exec(read(id, "smaps_rollup"))?.[1] ?? 0));
    const seconds = children.map((id) => Number(read(id, "schedstat").split(" ")[0]) / 1e9);
    return { kilobytes: kilobytes.reduce((a, b) => a + b), childSeconds: seconds.reduce((a, b) => a + b, 0) };
  } catch {
    return { kilobytes: 0, childSeconds: 0 }; // It ended meanwhile.
  }
}

/** Runs a command to its end, or until `until` settles. */
async function measure(command: string[], env: Record<string, string> = {}, until?: Promise<void>): Promise<Cost> {
  const started = performance.now();
  const child = Bun.spawn(command, {
    cwd: root,
    env: { PATH: process.env.PATH, HOME: top, ...env },
    stdout: "ignore",
    stderr: "ignore",
  });
  let [kilobytes, childSeconds] = [0, 0];
  const sampler = setInterval(() => {
    const now = sample(child.pid);
    [kilobytes, childSeconds] = [Math.max(kilobytes, now.kilobytes), Math.max(childSeconds, now.childSeconds)];
  }, 50);
  const status = await Promise.race([child.exited, ...(until ? [until.then(() => 0)] : [])]);
  const wall = (performance.now() - started) / 1000;
  clearInterval(sampler);
  child.kill("SIGKILL");
  await child.exited;
  if (status !== 0) throw new Error(`${command.join(" ")} ended with status ${status}`);
  return {
    wall,
    cpu: Number(child.resourceUsage()?.cpuTime.total ?? 0) / 1e6 + childSeconds,
    mebibytes: kilobytes / 1024,
  };
}

async function median(run: () => Promise<Cost>): Promise<Cost> {
  const costs: Cost[] = [];
  for (let i = 0; i < 5; i++) costs.push(await run());
  return costs.sort((a, b) => a.wall - b.wall)[2] as Cost;
}

/** From launch until a model server gets the first prompt. */
async function firstRequest(): Promise<Cost> {
  const { promise, resolve } = Promise.withResolvers<void>();
  const fetch = (request: Request) => {
    if (request.url.endsWith("/chat/completions")) resolve();
    return Response.json({ data: [{ id: "model", max_model_len: 32_768 }] });
  };
  await using server = Bun.serve({ hostname: "127.0.0.1", port: 0, fetch });
  return await measure([loa, "run", "--yes", "--read-only", query], { LOA_BASE_URL: `${server.url}v1` }, promise);
}

const forget = () => rmSync(join(root, ".loa"), { recursive: true, force: true });

try {
  for (let i = 0; i < Number(copies); i++) {
    cpSync(source, copies === "1" ? root : join(root, `copy${i}`), {
      recursive: true,
      filter: (path) => !/\/\.(loa|git)$/.test(path),
    });
  }
  const ctags = await median(() => measure(["ctags", "-R", "-f", join(top, "tags")]));
  const row = (name: string, { wall, cpu, mebibytes }: Cost) =>
    console.log(
      `| ${name} | ${wall.toFixed(2)} s | ${cpu.toFixed(2)} s | ${(wall / ctags.wall).toFixed(2)} | ${mebibytes.toFixed(0)} MiB |`,
    );
  const search = (query: string, env = {}) => measure([loa, "search", query, "--json"], env);

  console.log("| | Wall | CPU | Wall ÷ ctags | Peak memory |\n| --- | --- | --- | --- | --- |");
  row("`ctags -R`", ctags);
  row("Cold, until a task's first request", await firstRequest());
  forget();
  row("Cold, until searchable", await search(query));
  row("Warm search, by words", await median(() => search(query)));
  const { results } = await Bun.$`${loa} search ${query} --json`.cwd(root).env({ HOME: top }).json();
  if (!results[0]) throw new Error(`Nothing matches "${query}". Give a query that suits this project.`);
  row("Warm search for a name", await median(() => search(results[0].symbol?.split(".").at(-1) ?? "password")));
  if (copies === "1") {
    forget();
    row("Cold, until all is embedded", await measure([loa, "index"]));
    row("Warm search, by words and meaning", await median(() => search(query)));
  }
  const edit = () => appendFileSync(join(root, results[0].path), "\n");
  row("The same, just after an edit", await median(() => Promise.try(edit).then(() => search(query))));
} finally {
  rmSync(top, { recursive: true, force: true });
}
