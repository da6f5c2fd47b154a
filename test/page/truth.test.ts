import { Database } from "bun:sqlite";
import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { BROWSER, inspect, launch, NARROW, NO_BROWSER, newProfile, WIDE } from "../support/browser.ts";
import { call, calls, serveScript } from "../support/model-server.ts";
import { servePage } from "../support/page-server.ts";
import { makeProject, until } from "../support/project.ts";
import { create, finish, met, patch, shell, stepIn } from "../support/replies.ts";
import { click, comesInSight, enter, stepsOn } from "./steps.ts";

describe.skipIf(!BROWSER)(BROWSER ? "the page says what happened" : NO_BROWSER, () => {
  let browser, profile, page;
  beforeAll(async () => {
    browser = await launch();
    profile = await newProfile(browser);
    page = await profile.context.newPage();
  });
  afterAll(() => browser.close());

  const open = (server, address) => page.goto(`${server.origin}/${address}&token=${server.token}`);
  const { sees, press, follow } = stepsOn(() => page);
  const textOf = (selector) => page.locator(selector).innerText();
  const exported = async (shop, format) => (await shop.loa(["export", "--format", format])).stdout;
  /** What the terminal and each export say of the latest task. */
  const reportsOf = (shop) =>
    Promise.all([
      shop.loa(["replay"]).then(({ stdout }) => stdout),
      ...["html", "markdown", "junit"].map((format) => exported(shop, format)),
    ]);
  /** Checks the screen only when pictures are taken: the journey's test holds the same screens to the same rules. */
  const look = async (name) => process.env.LOA_SHOTS && expect(await inspect(page, name)).toEqual([]);

  describe("of a proved task", () => {
    const held = new AsyncDisposableStack();
    let shop, server;
    beforeAll(async () => {
      shop = held.use(makeProject({ "a.txt": "old\n", "lib/b.txt": "kept\n", "lib/c.txt": "spare\n" }));
      using model = serveScript([
        calls(patch("a.txt", "old", 'a "wrong" turn'), create("d.txt", "stray\n"), finish()),
        finish(),
        calls(call("remember", { fact: "Prices are in cents." }), patch("a.txt", "old", "new"), finish()),
      ]);
      await shop.run(model, "Renew a.txt", "--check", "grep -q new a.txt && grep -q kept lib/b.txt");
      server = held.use(await servePage(shop));
    });
    afterAll(() => held.disposeAsync());

    test("a rolled-back attempt shows what it had changed", async () => {
      await open(server, "plan?task=1");
      await follow(/Attempt 1/);
      await sees('a "wrong" turn', "#rolled-back");
      await look("rolled-back");
      await follow(/^d.txt \+1/);
      await sees("stray", "#rolled-back");
    });

    test("the log's filter searches whole events, and its boxes empty with it", async () => {
      await open(server, "log?task=1");
      const box = page.getByLabel("Find text");
      await box.fill('A "WRONG" turn');
      await page.getByLabel("Filter by kind").selectOption("reply");
      await box.press("Enter");
      await sees(/^1 event$/);
      expect(await textOf("#events")).toContain("wrong");
      await look("log-found");
      await page.getByLabel("Failures only").check();
      await box.press("Enter");
      await sees("No event matches.");
      await follow("Log", "#tabs");
      await sees("Task (auto)");
      expect(await box.inputValue()).toBe("");
      expect(await page.getByLabel("Filter by kind").inputValue()).toBe("");
      expect(await page.getByLabel("Failures only").isChecked()).toBe(false);
    });

    test("Next stays Next under the keyboard, and a phone shows why a block was sent", async () => {
      for (const [address, name, headings] of [
        ["context?task=1", "Previous", ["Request 2", "Request 1"]],
        [undefined, "Next", ["Request 2", "Request 3"]],
        ["plan?task=1&at=1", "Next event", ["Replay at event 2 ", "Replay at event 3 "]],
      ]) {
        if (address) await open(server, address);
        await page.getByRole("link", { name, exact: true }).focus();
        for (const heading of headings) {
          await enter(page);
          await page.locator("#request-head h2, #replay strong").filter({ hasText: heading }).waitFor();
          expect(await page.evaluate("document.activeElement.textContent")).toBe(name);
        }
      }

      await page.setViewportSize(NARROW);
      await open(server, "context?task=1&layer=step");
      const reasons = await page
        .locator("#layer-step .reason")
        .evaluateAll((all) => all.map((one) => one.clientWidth > 200 && one.scrollWidth <= one.clientWidth));
      expect(new Set(reasons)).toEqual(new Set([true]));
      await look("reasons");
      await page.setViewportSize(WIDE);
    });

    test("an undo leaves the verdict as it stood, and says that the work was taken back", async () => {
      await shop.loa(["undo"]);
      await open(server, "report?task=1");
      expect(await page.locator(".criteria .verdict").allTextContents()).toEqual(["Proved"]);
      await look("undone");
      for (const report of [await textOf("main"), ...(await reportsOf(shop))]) {
        expect(report).toContain("The work was taken back by an undo.");
        expect(report).toContain("failed before, passed afterwards");
        expect(report).not.toMatch(/not been audited|No file changed/);
      }
      // A redo writes the files again, and they are as the audit saw them.
      await shop.loa(["redo"]);
      await page.reload();
      expect(await textOf("#notices")).toBe("");
    });

    test("files that have changed since the verdicts are named", async () => {
      shop.sh("rm lib/c.txt");
      await page.reload();
      await sees("may no longer hold: a file removed from lib/.");
      shop.write("a.txt", "broken\n");
      shop.write("lib/b.txt", "broken\n");
      await page.reload();
      await look("changed-since");
      for (const report of [await textOf("main"), ...(await reportsOf(shop))])
        expect(report).toContain("its verdicts may no longer hold: a.txt, lib/b.txt.");
    });

    test("an altered row is named: in the memory, or in no more than its type", async () => {
      await sees(/record verified at \d\d:\d\d/);
      using journal = new Database(`${shop.root}/.loa/journal.db`);
      journal.run("pragma busy_timeout = 10000");
      journal.run("update events set body = replace(body, 'cents', 'euros') where stream = 'memory'");
      await page.reload();
      await sees("The record was altered. Event 1 of the memory stream was changed.");
      expect(await shop.loa(["replay"])).toMatchObject({ exit: 1, stdout: expect.stringContaining("memory stream") });

      for (const list of [await server.text("memory"), (await shop.loa(["memory"])).stderr])
        expect(list).toContain("Event 1 of the memory stream was changed.");

      journal.run("update events set type = 'noted' where stream = '1' and seq = 2");
      await page.reload();
      await look("altered");
      const log = (await shop.loa(["log"])).stderr;
      for (const report of [await textOf("main"), log, ...(await reportsOf(shop))])
        expect(report).toContain("Event 2 was changed.");
    });
  });

  test("like steps can be told apart, the one that asks is on screen, and none claims a check it lacks", async () => {
    const names = ["carts", "coupons", "invoices", "refunds", "returns", "taxes", "totals"];
    const steps = names.map((id) => ({ id, goal: `In src/shop/orders/${id}.py, use whole cents` }));
    using shop = makeProject({ "README.md": "A shop\n" });
    using model = serveScript((body) => {
      if (body.response_format) return met();
      const step = stepIn(body);
      if (!step) return call("update_plan", { criteria: [{ text: "Prices are in cents" }], steps });
      return calls(step === "totals" ? shell("touch totals") : create(step, "1\n"), finish());
    });
    await using server = await servePage(shop, { model });
    await server.post("start", { text: "Use cents", mode: "planned" });
    await open(server, "plan?task=1");
    await press("Approve");
    await sees("Step 7 asks to run a command");

    expect((await page.locator(".node .two-lines").allTextContents()).slice(0, 7)).toEqual(
      names.map((name) => `In …/${name}.py, use whole cents`),
    );
    for (const viewport of [{ ...NARROW, height: 780 }, WIDE]) {
      await page.setViewportSize(viewport);
      await comesInSight(page.locator("#steps a.diamond").filter({ visible: true }));
    }
    await look("asking");
    await press("Allow once");
    await sees("Done, as judged");
    await page.reload();
    expect(await page.locator(".node", { hasText: "Left to the audit" }).count()).toBe(7);
    expect(await page.locator(".node.tick").count()).toBe(0);
    await look("left-to-audit");

    // The last step names no needs, so it is given the results of the six before it.
    const { seq } = (await shop.loa(["log", "--json"])).events.findLast(
      ({ type, step }) => type === "request" && step === "totals",
    );
    expect(await server.text(`context?task=1&request=${seq}&layer=step`)).toMatch(/Result of taxes.*Left out Nothing/);

    // The audit holds again once every undo is redone, in whatever order.
    for (const action of ["undo", "redo"])
      for (const id of names.slice(0, 2)) expect((await server.post(`${action}?task=1&step=${id}`)).status).toBe(303);
    expect(await server.text("report?task=1")).toMatch(/Done, as judged.*1 judged/);
  });

  test("a command that a crash cut off is interrupted, with the file that it wrote", async () => {
    using shop = makeProject({ "a.txt": "old\n" });
    using model = serveScript([shell("echo half > out.txt; sleep 60")]);
    const { child, ended } = shop.spawn(["run", "--yes", "Write out.txt"], { model });
    await until(() => shop.has("out.txt") && shop.read("out.txt"));
    child.kill("SIGKILL");
    await ended;
    const said = "was interrupted, and its outcome is unknown. Changed since it began: out.txt.";
    for (const report of await reportsOf(shop)) {
      expect(report).toContain(said);
      expect(report).not.toContain("No file changed");
    }

    await using server = await servePage(shop);
    await open(server, "plan?task=1");
    await sees("Changed out.txt");
    await sees("Interrupted, outcome unknown");
    await sees(said);
    await sees("1 file", "#status");
    await look("interrupted");
  });

  test("a changed mode, byte or line ending is shown, and an error's export has its reason and attachments", async () => {
    using shop = makeProject({
      "run.sh": "true\n",
      "menu.txt": Buffer.from("caf\xe9\n", "latin1"),
      "dos.txt": "one\ntwo\n",
      "end.txt": "last\n",
    });
    using model = serveScript([
      shell("chmod 750 run.sh; printf 'caf\\350\\n' > menu.txt; sed -i 's/$/\\r/' dos.txt; printf last > end.txt"),
      { status: 401, error: "The key has expired" },
    ]);
    shop.sh("chmod 644 run.sh");
    await using server = await servePage(shop, { model, env: { LOA_PERMISSIONS_MODE: "allow_all" } });
    await server.post("start", { text: "Tidy up", files: new File(["Use tabs.\n"], "brief.txt") });
    await open(server, "report?task=1");
    await page.locator("#notices .fault").waitFor();
    const reason = await textOf("#notices .fault");
    for (const [path, shown] of [
      ["run.sh", /mode 644 → 750/i],
      ["menu.txt", /caf\\xE9.*caf\\xE8/s],
      ["end.txt", /final line ending removed.*no line ending/is],
      ["dos.txt", /line endings LF → CRLF.*one\s*CRLF/is],
    ]) {
      await click(page.locator("#file-list").getByRole("link", { name: path }).last());
      await sees(path, "#chosen .pane-head");
      expect(await textOf("#chosen")).toMatch(shown);
    }
    await look("endings");
    expect(await server.text("context?task=1")).toContain("tokens · no reply");

    const [replay, html, markdown] = await reportsOf(shop);
    for (const report of [replay, html, markdown]) expect(report).toMatch(/mode 644 → 750/);
    expect(markdown).toMatch(/\*\*open\*\*.*`menu.txt` \+1 −1.*Attached\s+- `brief.txt`/s);
    await page.goto("about:blank");
    await page.setContent(html);
    for (const text of [reason, "brief.txt", "Use tabs."]) expect(await textOf("main")).toContain(text);
  });

  test("no screen broke the content policy or a script", () => expect(profile.faults).toEqual([]));
});
