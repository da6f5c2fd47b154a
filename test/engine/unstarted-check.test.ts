/** A check that the shell cannot start goes to the person before the model. */
import { expect, test } from "bun:test";
import { calls, serveScript } from "../support/model-server.ts";
import { servePage } from "../support/page-server.ts";
import { makeProject, until } from "../support/project.ts";
import { create, finish, met, patch, promptOf, shell } from "../support/replies.ts";

const FIX = calls(patch("a.txt", "old", "new"), finish());

/** Starts a task on the page, where a person is present. */
async function start(shop, model, request, check) {
  const server = await servePage(shop, { model, env: { LOA_PERMISSIONS_MODE: "allow_all" } });
  await server.post("start", { text: request, checks: check });
  const shows = (text) => until(async () => (await server.text("report?task=1")).includes(text), text);
  return { ...server, shows };
}

test("the command that the person types takes its place, and proves the work", async () => {
  using shop = makeProject({ "a.txt": "old\n" });
  using model = serveScript([FIX]);
  await using page = await start(shop, model, "Renew, so that `gerp -q new a.txt` passes", "gerp -q new a.txt");
  await page.shows("gerp: command not found");
  expect(model.requests).toEqual([]);
  await shop.loa(["answer", "grep -q new a.txt"]);
  await page.shows("failed before, passed afterwards");
  expect(promptOf(model.requests[0])).toContain("Loa runs `grep -q new a.txt`");
});

test("a refusal stops the task, and after Resume a script that was put in place has a baseline", async () => {
  using shop = makeProject({ "a.txt": "old\n" });
  using model = serveScript([FIX]);
  await using page = await start(shop, model, "Renew", "bash verify.sh");
  await page.shows("This check cannot start");
  await shop.loa(["answer", "no"]);
  await page.shows("Provide what it lacks, then resume.");
  shop.write("verify.sh", "grep -q new a.txt\n");
  expect((await shop.loa(["resume"], { model })).stdout).toContain("failed before, passed afterwards");
});

test("nobody is asked about a script that the request names", async () => {
  using shop = makeProject();
  using model = serveScript([calls(create("build.sh", "true\n"), shell("chmod +x build.sh"), finish()), met()]);
  await using page = await start(shop, model, "Write build.sh.", "./build.sh");
  await page.shows("Done, as judged");
  expect(await page.text("log?task=1")).not.toContain("cannot start");
});

test("an unattended run is warned before the first request, and goes on", async () => {
  using shop = makeProject({ "a.txt": "old\n" });
  using model = serveScript([FIX, finish()]);
  const { events, exit } = await shop.run(model, "Renew", "--check", "nmp test");
  const order = events.filter(({ type }) => ["warned", "request", "asked"].includes(type));
  expect([exit, order.map(({ type }) => type)]).toEqual([1, ["warned", "request", "request"]]);
  expect(order[0].text).toContain("nmp: command not found");
});
