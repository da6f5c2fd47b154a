/**
 * A throwaway project with a home of its own, in which the built executable runs as it does for a user.
 *
 *   using shop = makeProject({ "a.py": "x = 1\n" });
 *   const { exit, result } = await shop.run(model, "Make x 2", "--check", "grep -q 2 a.py");
 */
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";

export const LOA = process.env.LOA_BIN ?? join(import.meta.dir, "../../dist/loa");

export interface Options {
  model?: { url: string };
  env?: Record<string, string>;
  stdin?: string;
}

export function makeProject(files: Record<string, string | Uint8Array> = {}) {
  const top = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "loa-test-")));
  const [root, home] = [join(top, "shop"), join(top, "home")];
  for (const folder of [root, home]) fs.mkdirSync(folder);
  const started: Bun.Subprocess[] = [];

  function write(path: string, content: string | Uint8Array): void {
    fs.mkdirSync(dirname(join(root, path)), { recursive: true });
    fs.writeFileSync(join(root, path), content);
  }
  for (const [path, content] of Object.entries(files)) write(path, content);

  const environment = ({ model, env }: Options = {}) => ({
    PATH: process.env.PATH ?? "",
    HOME: home,
    LOA_EMBEDDING_MODEL: "none",
    ...(model && { LOA_BASE_URL: model.url }),
    ...env,
  });

  function spawn(args: string[], options: Options = {}) {
    const stdin = options.stdin === undefined ? "ignore" : Buffer.from(options.stdin);
    const child = Bun.spawn([LOA, ...args], { cwd: root, env: environment(options), stdin, stderr: "pipe" });
    started.push(child);
    const ended = Promise.all([child.exited, child.stdout.text(), child.stderr.text()]).then(
      ([exit, stdout, stderr]) => {
        const lines = args.includes("--json") ? stdout.split("\n").filter((line) => line.endsWith("}")) : [];
        const events = lines.map((line) => JSON.parse(line));
        return { exit, stdout, stderr, events, result: events.at(-1) };
      },
    );
    return { child, ended };
  }

  const loa = (args: string[], options?: Options) => spawn(args, options).ended;

  return {
    root,
    home,
    write,
    environment,
    spawn,
    loa,
    /** `loa run --yes --json` against a model. */
    run: (model: { url: string }, ...args: string[]) => loa(["run", "--yes", "--json", ...args], { model }),
    read: (path: string) => fs.readFileSync(join(root, path), "utf8"),
    has: (path: string) => fs.existsSync(join(root, path)),
    sh: (command: string) =>
      Bun.spawnSync(["bash", "-c", command], { cwd: root, env: environment() }).stdout.toString(),
    /** Every file but Loa's own and git's, with its content. */
    tree: () =>
      Object.fromEntries(
        [...new Bun.Glob("**").scanSync({ cwd: root, dot: true })]
          .filter((path) => !/^\.(loa|git)\//.test(path))
          .sort()
          .map((path) => [path, fs.readFileSync(join(root, path), "latin1")]),
      ),
    [Symbol.dispose](): void {
      for (const child of started) child.kill("SIGKILL");
      fs.rmSync(top, { recursive: true, force: true, maxRetries: 3 });
    },
  };
}

export async function until(condition: () => unknown, what = String(condition)): Promise<void> {
  for (const deadline = Date.now() + 20_000; !(await condition()); await Bun.sleep(20)) {
    if (Date.now() > deadline) throw new Error(`Gave up waiting for: ${what}`);
  }
}
