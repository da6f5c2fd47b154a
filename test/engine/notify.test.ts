import { expect, test } from "bun:test";
import { say, serveScript } from "../support/model-server.ts";
import { makeProject } from "../support/project.ts";
import { finish, met, shell } from "../support/replies.ts";

test("the command hears of each wait and ending, and the details stay text", async () => {
  using shop = makeProject();
  using model = serveScript([shell("make"), finish("$(touch hit) `touch hit`\nok"), met()]);
  const env = { LOA_NOTIFY: 'echo "$LOA_TASK|$LOA_STATUS|$LOA_REQUEST|$LOA_MESSAGE" >> ~/heard' };
  await shop.loa(["run", '"; touch hit #'], { model, env });
  await shop.loa(["resume", "--yes"], { model, env });
  expect(shop.sh("cat ~/heard")).toBe(
    '1|waiting|"; touch hit #|run make\n1|done|"; touch hit #|$(touch hit) `touch hit` ok\n',
  );
  expect(shop.has("hit")).toBe(false);
});

test("a repository's command does not run untrusted", async () => {
  using shop = makeProject({ ".loa.json": '{"notify": "touch hit"}' });
  using model = serveScript([say("Hello."), met()]);
  expect([(await shop.run(model, "Hi")).exit, shop.has("hit")]).toEqual([0, false]);
});

test("a command that hangs is ended with its children, and the task is still done", async () => {
  using shop = makeProject();
  using model = serveScript([say("Hello."), met()]);
  const { exit, events, result } = await shop.run(model, "Hi", "--notify", "sleep 600 & echo $! > ~/pid; wait");
  expect([exit, result.status, events.at(-2).text]).toEqual([0, "done", expect.stringContaining("ended after 10 s")]);
  expect(shop.sh("grep -s '^State:.*sleeping' /proc/$(cat ~/pid)/status")).toBe("");
}, 20_000);
