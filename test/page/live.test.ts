import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { BROWSER, IS_FIREFOX, inspect, launch, NO_BROWSER, newProfile, PLAIN_HOST } from "../support/browser.ts";
import { calls, say, serveScript } from "../support/model-server.ts";
import { servePage } from "../support/page-server.ts";
import { makeProject, until } from "../support/project.ts";
import { create, finish, promptOf, shell } from "../support/replies.ts";
import { LONG_TASK, longTask } from "./long-task.ts";
import { bufferingProxy, tunnelTo } from "./proxies.ts";
import { equalsFreshLoad, follow, hasTitle, press, secondClick, sees, send } from "./steps.ts";

describe.skipIf(!BROWSER)(BROWSER ? "the live page" : NO_BROWSER, () => {
  let browser;
  beforeAll(async () => {
    browser = await launch();
  });
  afterAll(() => browser.close());

  test("behind a plain-HTTP name, a silent tunnel is noticed, and afterwards the page equals a fresh load", async () => {
    const reply = Promise.withResolvers();
    using shop = makeProject();
    using model = serveScript([() => reply.promise, say('{"reason":"Made.","verdict":"met"}')]);
    await using server = await servePage(shop, { model });
    using tunnel = await tunnelTo(server.origin);
    await using profile = await newProfile(browser);
    await profile.context.clock.install();
    const page = await profile.open(`http://${PLAIN_HOST}:${tunnel.port}/?token=${server.token}`);
    await send(page, "Make a");
    await sees(page, /reading about/);

    tunnel.silence(true);
    reply.resolve(calls(create("a", "1\n"), finish()));
    await until(async () => (await server.text("")).includes("Judged"));
    await until(() => page.clock.runFor(5000).then(() => page.locator("#lost").innerText()));
    expect(await page.locator("#lost").innerText()).toMatch(/^Disconnected since \d\d:\d\d/);
    expect(await page.locator("#state").isVisible()).toBe(false);
    tunnel.silence(false);
    await until(() => page.clock.runFor(500).then(() => page.locator("#criteria").isVisible()));
    await equalsFreshLoad(page, "#app");
  });

  test("under a buffering proxy's prefix, login, actions, events and a deep link work", async () => {
    using shop = makeProject();
    using model = serveScript([shell("touch a"), finish(), say('{"reason":"Made.","verdict":"met"}')]);
    await using server = await servePage(shop, { model });
    using proxy = bufferingProxy(server.origin, "/tools/loa/");
    await using profile = await newProfile(browser);
    const page = await profile.open(proxy.url);
    await page.getByLabel("Token").fill(server.token);
    await page.keyboard.press("Enter");
    await send(page, "Make a");
    await press(page, "Allow once");
    await sees(page, "Done, as judged");
    await follow(page, "Context");
    expect(page.url()).toBe(`${proxy.url}context?task=1`);
    await page.reload();
    await sees(page, "exactly as sent");
    expect(profile.faults).toEqual([]);
  });

  test("ten tabs all load and stay current, and Stop works in the oldest and the newest", async () => {
    using shop = makeProject();
    using model = serveScript(() => ({ breaks: "hang" }));
    await using server = await servePage(shop, { model });
    await server.post("start", { text: "Think for ever" });
    await using profile = await newProfile(browser);
    const tabs = [];
    while (tabs.length < 10) tabs.push(await profile.open(server.url));
    await press(tabs[0], "Stop");
    await press(tabs[9], "Resume");
    await press(tabs[9], "Stop");
    await sees(tabs[9], "Stopped", "#state");
    // A tab may never have shown that the task ran again, so only newer news proves that it is current.
    await server.post("steer?task=1", { text: "The last word" });
    await Promise.all(tabs.map((tab) => sees(tab, "The last word")));
    await hasTitle(tabs[4], "Stopped");
  });

  test("the Enter that confirms an input method sends nothing; a refused form keeps its text and files", async () => {
    using shop = makeProject();
    using model = serveScript(() => ({ breaks: "hang" }));
    await using server = await servePage(shop, { model });
    await using profile = await newProfile(browser);
    const page = await profile.open(`${server.origin}/memory?token=${server.token}`);
    const devtools = !IS_FIREFOX && (await profile.context.newCDPSession(page));
    // Only Chromium lets a test send this key as an input method does. Elsewhere the page's handlers get its event.
    const confirm = () =>
      devtools
        ? devtools.send("Input.dispatchKeyEvent", {
            type: "keyDown",
            key: "Enter",
            text: "\r",
            windowsVirtualKeyCode: 229,
          })
        : page.locator(":focus").dispatchEvent("keydown", { key: "Enter", keyCode: 229 });
    const sent = [];
    page.on("request", (request) => /find=|start/.test(request.url()) && sent.push(request.url()));
    await page.getByLabel("Search memory").fill("日本");
    await confirm();
    await follow(page, "New task", "#rail");
    await page.locator("#message").fill("日本語");
    await confirm();
    const file = { name: "a.txt", mimeType: "text/plain", buffer: Buffer.from("a") };
    await page.locator("input[type=file]").setInputFiles([file, file]);
    expect(sent).toEqual([]);
    await page.keyboard.press("Enter");
    await sees(page, "Two attachments are named a.txt");
    expect(await page.locator("#message").inputValue()).toBe("日本語");
    await page.getByRole("button", { name: "Remove a.txt" }).last().click();
    await page.keyboard.press("Enter");
    await sees(page, "Attached");
    expect(await page.locator("#message").inputValue()).toBe("");
  });

  test("dropped and pasted files and an @ path reach the task, also after a change of tab", async () => {
    using shop = makeProject({ "lib/view.js": "export const marker = 1;\n" });
    using model = serveScript(() => ({ breaks: "hang" }));
    await using server = await servePage(shop, { model });
    await using profile = await newProfile(browser);
    const page = await profile.open(server.url);
    const give = (how, name) =>
      page.evaluate(
        ([how, name]) => {
          const data = new DataTransfer();
          data.items.add(new File([how], name));
          // Firefox takes no files from a script in a real clipboard event, so this is a plain one.
          const event = new Event(how, { bubbles: true, cancelable: true });
          Object.assign(event, { dataTransfer: data, clipboardData: data });
          document.getElementById("message").dispatchEvent(event);
        },
        [how, name],
      );
    await give("drop", "<b>spec.txt");
    await page.locator("#message").pressSequentially("Look at @lib/view.js");
    await page.getByRole("button", { name: "lib/view.js" }).waitFor();
    await page.keyboard.type(" please\n");
    await sees(page, /reading about/);
    await until(() => model.requests.length === 1);
    expect(promptOf(model.requests[0])).toContain("marker = 1");
    expect(shop.read(".loa/artifacts/1/<b>spec.txt")).toBe("drop");

    await give("paste", "image.png");
    await follow(page, "Log");
    await sees(page, "Failures only");
    await give("paste", "image.png");
    expect(await inspect(page, "attached")).toEqual([]);
    await send(page, "Like these");
    await sees(page, "Queued");
    expect(shop.sh("cat .loa/artifacts/1/pasted-*.png")).toBe("pastepaste");
    expect(await page.locator("#attached button").count()).toBe(0);
  });

  test("Enter takes a path that fits what was typed, although a slow connection has not brought the new list", async () => {
    using shop = makeProject({ "a.js": "", "lib/view.js": "" });
    using model = serveScript([]);
    await using server = await servePage(shop, { model });
    await using profile = await newProfile(browser);
    const page = await profile.open(server.url);
    await page.locator("#message").pressSequentially("Look at @");
    await page.getByRole("button", { name: "a.js" }).waitFor();
    await page.route("**/paths?*", () => {});
    await page.keyboard.type("vie\n");
    expect(await page.locator("#message").inputValue()).toBe("Look at lib/view.js ");
  });

  test("a double click allows one command, and a plan that is being typed outlasts another's edit", async () => {
    using shop = makeProject({
      "plan.yaml": "goal: All\nsteps:\n- {id: a, goal: A}\n- {id: b, goal: B, needs: [a]}\n",
    });
    using model = serveScript([calls(shell("touch one"), shell("touch two"))]);
    await shop.loa(["run", "--plan", "plan.yaml"], { model });
    await using server = await servePage(shop, { model });
    await using profile = await newProfile(browser);
    const page = await profile.open(`${server.origin}/edit-plan?task=1&token=${server.token}`);
    await page.getByLabel("The plan file").fill("goal: half a thou");
    await page.getByLabel("The plan file").blur();
    await server.post("edit-step?task=1&step=b&verb=change", { goal: "From elsewhere", needs: "a" });
    await sees(page, "From elsewhere");
    expect(await page.getByLabel("The plan file").inputValue()).toBe("goal: half a thou");

    const sent = [];
    page.on("request", (request) => request.url().includes("/answer") && sent.push(request.url()));
    await press(page, "Allow once");
    await sees(page, "touch two", "#waits");
    await secondClick(page.getByRole("button", { name: "Allow once" }));
    await page.reload();
    expect([sent.length, shop.has("one"), shop.has("two")]).toEqual([1, true, false]);
  });

  test("a long task with a huge diff opens folded, and keeps the scroll and the draft while it streams", async () => {
    const TURNS = 1000;
    const last = Promise.withResolvers();
    const turn = longTask(TURNS);
    using shop = makeProject();
    using model = serveScript(
      (body, index) => {
        if (index === 0) return shell("seq 20000 > numbers.txt");
        return index === TURNS - 5 ? last.promise.then(() => turn(body, index)) : turn(body, index);
      },
      { keepRequests: false },
    );
    await using server = await servePage(shop, { model });
    const run = shop.spawn(["run", "--yes", "--json", ...LONG_TASK.args], { model, env: LONG_TASK.env });
    // One wait for all the turns would run out on a busy machine.
    for (let turns = 50; turns < TURNS; turns += 50) await until(() => model.totals.calls >= turns);
    await using profile = await newProfile(browser);
    const page = await profile.open(`${server.origin}/plan?task=1&token=${server.token}`);
    await sees(page, `Part ${TURNS - 6} is next.`);
    await page.locator("#message").fill("half a thou");
    await page.evaluate("scrollTo(0, 100)");
    last.resolve();
    await sees(page, "Every part is written.");
    expect([await page.evaluate("scrollY"), await page.locator("#message").inputValue()]).toEqual([100, "half a thou"]);
    expect((await run.ended).events.length).toBeGreaterThan(5000);

    const broken = await inspect(page, "long-plan");
    await follow(page, "First turns");
    await sees(page, "seq 20000");
    // Others are answered while a long record is verified. If this process is held up, it misses that, and tries again.
    await until(async () => {
      let isVerified = false;
      const verifying = server.post("verify?task=1").then(() => (isVerified = true));
      for (let asked = 0; asked < 3; asked++) await server.request("output?task=1&number=1");
      const wereAnswered = !isVerified;
      await verifying;
      return wereAnswered;
    }, "answers during a verification");
    for (const [tab, text] of [
      ["Report", "19,700 more rows"],
      ["Report", "record verified"],
      ["Context", "of 1,000"],
      ["Log", /page \d+ of/],
    ]) {
      await follow(page, tab, "#tabs");
      await sees(page, text);
      expect((await page.content()).length).toBeLessThan(150_000);
      if (process.env.LOA_SHOTS) broken.push(...(await inspect(page, `long-${tab}`)));
    }
    expect([...broken, ...profile.faults]).toEqual([]);
  }, 240_000);
});
