import { expect, test } from "bun:test";
import { mkdirSync, symlinkSync } from "node:fs";
import { COMMANDS } from "../../src/cli/commands.ts";
import { say, serveScript } from "../support/model-server.ts";
import { LOA, makeProject, until } from "../support/project.ts";
import { met } from "../support/replies.ts";

const SHELLS = {
  bash: { argv: ["bash", "--norc", "-i"], load: "source <(loa completions bash)" },
  zsh: { argv: ["zsh", "-f", "-i"], load: "autoload -U compinit; compinit -u -D; source <(loa completions zsh)" },
  fish: { argv: ["fish", "--no-config", "-i"], load: "loa completions fish | source" },
};

/** What is typed before Tab, and the line that results. */
const LINES = [
  ["rep", "replay"],
  ["-C . run --workt", "-C . run --worktree"],
  ["run --mode pl", "run --mode planned"],
  ["export --format=ju", "export --format=junit"],
  ["run --plan my-", "run --plan my-plan.yaml"],
  ["undo ", "undo 1"],
  ["memory forg", "memory forget"],
  ["config set permissions.mode allo", "config set permissions.mode allow_all"],
];

for (const [name, { argv, load }] of Object.entries(SHELLS)) {
  const isAbsent = !Bun.which(name);
  test.skipIf(isAbsent)(`Tab completes in ${name}${isAbsent ? " (it is not installed)" : ""}`, async () => {
    using shop = makeProject({ "my-plan.yaml": "" });
    using model = serveScript([say("Hello."), met()]);
    await shop.run(model, "Hi: $(touch hit)");
    mkdirSync(`${shop.home}/bin`);
    symlinkSync(LOA, `${shop.home}/bin/loa`);
    let screen = "";
    const shell = Bun.spawn(argv, {
      cwd: shop.root,
      env: shop.environment({ env: { PATH: `${shop.home}/bin:${process.env.PATH}`, TERM: "xterm" } }),
      terminal: {
        cols: 200,
        data(terminal, bytes) {
          screen += Buffer.from(bytes);
          // Newer versions of fish wait for the terminal to name itself.
          if (Buffer.from(bytes).includes("\x1b[0c")) terminal.write("\x1b[?1;2c");
        },
      },
    });
    using _ending = { [Symbol.dispose]: () => shell.kill("SIGKILL") };
    shell.terminal.write(`${load}; touch ready\r`);
    await until(() => shop.has("ready"));
    for (const [index, [typed, line]] of LINES.entries()) {
      // Ctrl-A goes to the start, so that the completed line is printed and not run.
      shell.terminal.write(`loa ${typed}\t\x01echo \x05 > out; mv out ${index}.out\r`);
      await until(() => shop.has(`${index}.out`), screen);
      expect(shop.read(`${index}.out`)).toBe(`loa ${line}\n`);
    }
    expect(shop.has("hit")).toBe(false);
  });
}

test("each command has examples, which use only flags that it has", async () => {
  using shop = makeProject();
  const settings = (await shop.loa(["--help"])).stdout.match(/(?<=^ +(-\w, )?)--[a-z-]+/gm);
  for (const [name, { load }] of COMMANDS) {
    const { help = "", flags = {} } = await load();
    expect([name, help]).toEqual([name, expect.stringContaining("Example")]);
    const used = (help.match(new RegExp(`  loa ${name} [^|\`\\n]*`, "g")) ?? []).join(" ").match(/--[a-z-]+/g) ?? [];
    expect(used.filter((flag) => !(flag.slice(2) in flags || settings.includes(flag)))).toEqual([]);
  }
});
