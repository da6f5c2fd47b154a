/** The built executable serving a throwaway project, on a port of its own. */
import { LOA, type makeProject, type Options } from "./project.ts";

export type PageServer = Awaited<ReturnType<typeof servePage>>;

export async function servePage(project: ReturnType<typeof makeProject>, options: Options & { args?: string[] } = {}) {
  const { args = ["--addr", "127.0.0.1:0"] } = options;
  const child = Bun.spawn([LOA, ...args], { cwd: project.root, env: project.environment(options), stderr: "inherit" });
  let printed = "";
  const reading = (async () => {
    for await (const chunk of child.stdout) printed += Buffer.from(chunk).toString();
  })();
  while (!/token=\w+\n/.test(printed)) {
    if (child.exitCode !== null) throw new Error(`Loa did not start: ${printed}`);
    await Bun.sleep(5);
  }
  const [url = "", origin = "", token = ""] = printed.match(/(http:\S+)\/\?token=(\w+)/) ?? [];

  const request = (path: string, init: RequestInit = {}) =>
    fetch(`${origin}/${path}`, {
      redirect: "manual",
      ...init,
      headers: { authorization: `Bearer ${token}`, ...init.headers },
    });
  function post(path: string, fields: Record<string, string | File | string[]> = {}) {
    const body = new FormData();
    for (const [name, values] of Object.entries(fields)) for (const value of [values].flat()) body.append(name, value);
    return request(path, { method: "POST", body });
  }
  const html = async (path: string) => (await request(path)).text();

  return {
    url,
    origin,
    token,
    pid: child.pid,
    printed: () => printed,
    request,
    post,
    html,
    /** A screen's words, without its markup. */
    text: async (path: string) => (await html(path)).replace(/<[^>]*>/g, " ").replace(/\s+/g, " "),
    /** Sends the form on a screen whose address holds `part`. */
    async press(path: string, part: string, fields?: Record<string, string>) {
      const actions = [...(await html(path)).matchAll(/action="([^"]*)"/g)].map(([, to = ""]) =>
        to.replaceAll("&amp;", "&"),
      );
      const action = actions.find((to) => to.includes(part));
      if (!action) throw new Error(`${path} has no form for ${part}, only: ${actions.join(" ")}`);
      return post(action, fields);
    },
    async stop() {
      child.kill("SIGTERM");
      await reading;
      return child.exited;
    },
    async [Symbol.asyncDispose]() {
      child.kill("SIGKILL");
      await child.exited;
    },
  };
}
