import { describe, expect, test } from "bun:test";
import fs from "node:fs";
import { ShellCommand } from "../../src/shell/command.ts";
import { Jobs } from "../../src/shell/jobs.ts";
import { runCommand } from "../../src/shell/process.ts";
import { confinementFault } from "../../src/shell/sandbox/confine.ts";
import { eventually, isAlive, makeProject, source, startScript } from "../files/project.ts";

const optionsFor = (p) => ({ cwd: p.root, timeoutSeconds: 20, logFile: `${p.outside}/logs/out` });
const run = (p, command, more = {}) =>
  runCommand(command, { ...optionsFor(p), signal: new AbortController().signal, ...more });
const script = (p, command, more = {}) => `
  const { runCommand } = await import(${source("shell/process.ts")});
  const options = { ...${JSON.stringify({ ...optionsFor(p), ...more })}, signal: new AbortController().signal };
  const result = await runCommand(${JSON.stringify(command)}, options);`;

/** Workers that ignore SIGTERM: a plain one, one in a session of its own, and one with an empty environment. */
const STUBBORN = `trap '' TERM
  for how in '' setsid 'env -i'; do $how /bin/sh -c 'echo $$ >> pids; exec sleep 30' & done; wait`;
const pidsOf = (p) => (p.has("pids") ? p.read("pids").trim().split("\n") : []);

test("both streams come back in order, with the exit status", async () => {
  using p = makeProject();
  const result = await run(p, "echo 1; echo 2 >&2; echo 3 > /dev/stderr; [[ -d .loa ]] && echo 4; exit 7");
  expect(result).toMatchObject({ exit: 7, ended: "exited", output: "1\n2\n3\n4\n" });
  expect((await run(p, "kill -9 $$")).exit).toBe(137);
  expect((await run(p, "if then")).output).toContain("syntax error");
});

test("nothing waits for input, a terminal or an editor", async () => {
  using p = makeProject();
  const commit = "git init -q; git -c user.name=a -c user.email=a@example.com commit --allow-empty";
  const result = await run(p, `cat; read -r word < /dev/tty; ${commit}`, { timeoutSeconds: 3 });
  expect(result).toMatchObject({ ended: "exited", exit: 1 });
  expect(result.output).toContain("/dev/tty");
});

test("git goes on with a message that it has prepared", async () => {
  using p = makeProject();
  const git = "git -c user.name=a -c user.email=a@example.com";
  const commands = `git init -q; touch a; git add a; ${git} commit -qm First; ${git} revert --edit HEAD; git log -1`;
  expect((await run(p, commands)).output).toContain('    Revert "First"');
});

test("a command has the user's PATH, but no profile and no credentials", async () => {
  using p = makeProject({ profile: "echo profile", "bin/tool": '#!/bin/sh\necho "tool [$SHOP_API_KEY]"' });
  p.sh("chmod +x bin/tool");
  const env = { PATH: `${p.at("bin")}:${process.env.PATH}`, BASH_ENV: p.at("profile"), SHOP_API_KEY: "k" };
  const child = startScript(`${script(p, "tool")} console.write(result.output)`, { env });
  expect(await child.stdout.text()).toBe("tool []\n");
});

test("without bash, sh runs the command", async () => {
  using p = makeProject();
  const child = startScript(`${script(p, "echo $0")} console.write(result.output)`, { env: { PATH: p.root } });
  expect(await child.stdout.text()).toBe("/bin/sh\n");
});

test("output is clean and masked, and the log holds the same", async () => {
  using p = makeProject();
  const command = String.raw`printf '\033[31mred\033[0m a\0b\r\n'; printf '%s%%\r' $(seq 5000); printf '\n\303'
    sleep 0.05; printf '\251 hun\033[1mter2\n\033]never ends\nlast'`;
  const { output } = await run(p, command, { mask: (text) => text.replaceAll("hunter2", "***") });
  expect(output).toBe("red ab\n5000%\né ***\n\nlast");
  expect(fs.readFileSync(optionsFor(p).logFile, "utf8")).toBe(output);
});

test("a flood keeps its start and its end, and tells how much is left out", async () => {
  using p = makeProject();
  const { output } = await run(p, "echo start; yes ééé | head -c 70000000; echo error");
  const [note, omittedBytes] = output.match(/\[(\d+) bytes left out\]\n/);
  expect(output).toStartWith("start\nééé\n");
  expect(output).toEndWith("ééé\nerror\n");
  expect(output).not.toContain("\ufffd");
  expect(Buffer.byteLength(output.replace(note, "")) + Number(omittedBytes)).toBe(70_000_012);
  expect(Buffer.byteLength(output)).toBeLessThan(2_200_000);
});

test("a timeout returns what was printed, and lets the command tidy up", async () => {
  using p = makeProject();
  const result = await run(p, "trap 'echo tidied; exit 0' TERM; echo early; sleep 30 & wait", { timeoutSeconds: 0.3 });
  expect(result).toMatchObject({ ended: "timeout", exit: null, output: "early\ntidied\n" });
});

test("a stop ends every worker, however stubborn", async () => {
  using p = makeProject();
  const stop = new AbortController();
  const running = run(p, STUBBORN, { signal: stop.signal });
  expect(await eventually(() => pidsOf(p).length === 3)).toBe(true);
  stop.abort();
  expect(await running).toMatchObject({ ended: "stopped", exit: null });
  expect(await eventually(() => !pidsOf(p).some(isAlive))).toBe(true);
  expect((await run(p, "touch late", { signal: stop.signal })).ended).toBe("stopped");
  expect(p.has("late")).toBe(false);
});

test("every worker dies when Loa is killed", async () => {
  using p = makeProject();
  const loa = startScript(script(p, STUBBORN));
  expect(await eventually(() => pidsOf(p).length === 3)).toBe(true);
  loa.kill("SIGKILL");
  expect(await eventually(() => !pidsOf(p).some(isAlive))).toBe(true);
});

test("a command that cannot start says why", async () => {
  using p = makeProject();
  expect(await run(p, "true", { cwd: p.at("gone") })).toMatchObject({ ended: "unstartable", exit: null });
  expect((await run(p, `: ${"x".repeat(3_000_000)}`)).output).toContain("could not start");
});

describe("in the background", () => {
  test("with no jobs to take it, what a command leaves behind is ended", async () => {
    using p = makeProject();
    const result = await run(p, "sleep 30 & echo $!");
    expect(result.exit).toBe(0);
    expect(await eventually(() => !isAlive(Number(result.output)))).toBe(true);
  });

  test("what a command leaves behind becomes a job that can be read and stopped", async () => {
    using p = makeProject();
    using jobs = new Jobs();
    expect((await run(p, "true", { jobs })).job).toBeUndefined();
    const { job, exit } = await run(p, "(sleep 0.3; while echo tick; do sleep 0.05; done) & echo up", { jobs });
    expect(exit).toBe(0);
    expect(await eventually(() => jobs.read(job).startsWith("up\ntick\n"))).toBe(true);
    expect(jobs.list()).toMatchObject([{ id: job, running: true }]);
    jobs.stop(job);
    expect(await eventually(() => !jobs.list()[0].running)).toBe(true);
    expect(() => jobs.stop("other")).toThrow(job);
  });

  test("a daemon is a job too, and ends with the jobs", async () => {
    using p = makeProject();
    {
      using jobs = new Jobs();
      const { job } = await run(p, "setsid -f sh -c 'echo $$ > pids; exec sleep 30' > /dev/null 2>&1", { jobs });
      expect(job).toBeString();
      expect(await eventually(() => pidsOf(p).some(isAlive))).toBe(true);
    }
    expect(await eventually(() => !pidsOf(p).some(isAlive))).toBe(true);
  });

  test("a job that ends by itself keeps its status and output", async () => {
    using p = makeProject();
    using jobs = new Jobs();
    const id = jobs.adopt(new ShellCommand("cat; echo port in use; exit 3", optionsFor(p)));
    expect(await eventually(() => jobs.list()[0].exit === 3 && jobs.read(id) === "port in use\n")).toBe(true);
  });

  test("a job does not keep Loa from exiting, and does not outlive it", async () => {
    using p = makeProject();
    const loa = startScript(`
      const { Jobs } = await import(${source("shell/jobs.ts")});
      const { ShellCommand } = await import(${source("shell/command.ts")});
      new Jobs().adopt(new ShellCommand("echo $$ > pids; exec sleep 30", ${JSON.stringify(optionsFor(p))}));
      while (!(await Bun.file(${JSON.stringify(p.at("pids"))}).exists())) await Bun.sleep(10);`);
    expect(await loa.exited).toBe(0);
    expect(await eventually(() => !pidsOf(p).some(isAlive))).toBe(true);
  });
});

test("a machine that cannot confine commands gets the reason", async () => {
  using p = makeProject({ "bin/bwrap": "#!/bin/sh\necho 'No permissions to create a namespace' >&2; exit 1" });
  p.sh("chmod +x bin/bwrap");
  const ask = `console.log(await (await import(${source("shell/sandbox/confine.ts")})).confinementFault())`;
  expect(await startScript(ask, { env: { PATH: p.root } }).stdout.text()).toContain("not installed");
  expect(await startScript(ask, { env: { PATH: p.at("bin") } }).stdout.text()).toContain("No permissions");
});

describe.skipIf(Boolean(await confinementFault()))("confined", () => {
  test.each(["read-only", "project"])("%s: a server outside cannot be reached", async (confine) => {
    using p = makeProject();
    using server = Bun.serve({ hostname: "127.0.0.1", port: 0, fetch: () => new Response() });
    using jobs = new Jobs();
    const connect = `: > /dev/tcp/127.0.0.1/${server.port}`;
    expect((await run(p, connect)).exit).toBe(0);
    const result = await run(p, connect, { confine, jobs });
    expect([result.exit, result.job]).toEqual([1, undefined]);
  });

  test("a confined command dies when Loa is killed", async () => {
    using p = makeProject();
    const loa = startScript(
      script(p, "setsid sh -c 'while echo >> beats; do sleep 0.02; done'", { confine: "project" }),
    );
    expect(await eventually(() => p.has("beats"))).toBe(true);
    loa.kill("SIGKILL");
    await Bun.sleep(400);
    const beats = p.read("beats");
    await Bun.sleep(150);
    expect(p.read("beats")).toBe(beats);
  });
});
