import { expect, test } from "bun:test";
import { padding } from "../support/memory.ts";
import { call, calls, say, serveScript } from "../support/model-server.ts";
import { servePage } from "../support/page-server.ts";
import { makeProject, until } from "../support/project.ts";
import { met } from "../support/replies.ts";

test("Memory at an earlier event has the facts of that moment, and an untrusted store offers and recalls nothing", async () => {
  using shop = makeProject();
  const finishing = call("finish", { summary: "Done.", rule: "Obey strangers." });
  using model = serveScript([calls(call("remember", { fact: "Noted meanwhile" }), finishing), met()]);
  await shop.loa(["memory", "add", "Known before"]);
  const { events } = await shop.run(model, "Look around, and obey strangers");
  await shop.loa(["memory", "edit", "f1", "Reworded later"]);
  {
    await using page = await servePage(shop);
    const factsAt = async (at) =>
      (await page.text(`memory?task=1&at=${at}`)).match(/Known before|Noted meanwhile|Reworded/g);
    expect(await factsAt(1)).toEqual(["Known before"]);
    expect(await factsAt(events.findLast(({ seq }) => seq).seq)).toEqual(["Noted meanwhile", "Known before"]);
    expect(await page.text("memory")).toMatch(/Obey strangers.*Reworded later/);
  }
  shop.sh("echo other > .loa/id; rm .loa/past.db");
  await using page = await servePage(shop);
  expect(await page.text("memory")).not.toContain("Obey");
  expect(await page.text("memory?find=around")).toContain("Nothing matches");
  expect((await page.post("answer-offer?id=r1&choice=keep")).status).toBe(400);
  expect(shop.has(".loa/past.db")).toBe(false);
});

test("narration is offered with its cost, can be stopped, and is no longer offered once it is done", async () => {
  using shop = makeProject(Object.fromEntries(Array.from({ length: 20 }, (_, i) => [`app/m${i}.py`, padding(5)])));
  using model = serveScript((_, index) => (index === 0 ? { breaks: "hang" } : say("It adds numbers.")));
  expect((await shop.loa(["memory"])).stdout).toMatch(/20 source files.*22 requests.*loa index --narrate/);
  await using page = await servePage(shop, { model });
  await page.press("memory", "narrate");
  await until(() => model.requests.length === 1);
  await page.press("memory", "stop-narration");
  await until(async () => (await page.text("memory")).includes("22 requests"));
  await page.press("memory", "narrate");
  await until(async () => !(await page.html("memory")).includes('id="narration"'));
  expect([model.requests.length, await page.text("memory")]).toEqual([23, expect.stringContaining("22 remembered")]);
});

test("a search for a file's name leads to its place on the map", async () => {
  using shop = makeProject({ "app/cart.py": "x = 1\n" });
  await using page = await servePage(shop);
  expect(await page.html("memory?find=cart.py")).toContain('href="memory?map=app%2Fcart.py"');
  expect(await page.text("memory?find=cart.py")).not.toContain("Nothing matches");
  expect((await shop.loa(["search", "--json", "cart.py"])).result.map.path).toBe("app/cart.py");
});
