import { expect, test } from "bun:test";
import { call, calls, serveScript } from "../support/model-server.ts";
import { LOA, makeProject, until } from "../support/project.ts";
import { met, patch } from "../support/replies.ts";

test("`loa run` offers a rule: unattended it waits for no answer, and in a terminal one key keeps it", async () => {
  using shop = makeProject();
  using model = serveScript((body) =>
    body.response_format ? met() : call("finish", { summary: "Noted.", rule: "Use tabs." }),
  );
  expect((await shop.loa(["run", "Always use tabs"], { model })).stdout).toMatch(/Use tabs.*loa memory keep r1/s);
  expect((await shop.loa(["memory", "--json"])).result.project).toEqual([]);

  let shown = "";
  const data = (_, bytes) => {
    shown += Buffer.from(bytes);
  };
  const env = shop.environment({ model, env: { TERM: "xterm" } });
  await using child = Bun.spawn([LOA, "run", "Always use tabs"], { cwd: shop.root, env, terminal: { data } });
  await until(() => shown.includes("k keeps it"));
  child.terminal.write("k");
  expect(await child.exited).toBe(0);
  expect((await shop.loa(["memory", "--json"])).result.project).toMatchObject([{ text: "Use tabs.", source: "rule" }]);
});

test("a rule is offered though the summary is made of some of its words", async () => {
  using shop = makeProject({ "a.py": '"x"\n' });
  const rule = "always use single quotes in tests";
  using model = serveScript([
    calls(patch("a.py", '"x"', "'x'"), call("finish", { summary: "Single quotes.", rule })),
    met(),
  ]);
  const { stdout } = await shop.loa(["run", `From now on ${rule}. Change the new test accordingly.`], { model });
  expect(stdout).toContain(`Keep this as a rule for later tasks?\n  ${rule}`);
});
