import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { BROWSER, inspect, launch, NO_BROWSER, newProfile } from "../support/browser.ts";
import { call, serveScript } from "../support/model-server.ts";
import { servePage } from "../support/page-server.ts";
import { makeProject, until } from "../support/project.ts";
import { promptOf } from "../support/replies.ts";
import { comesInSight, enter, follow, press, secondClick, sees, send, settled } from "./steps.ts";

const HANG = { breaks: "hang" };
const READS = call("read_file", { path: "notes.txt" });

describe.skipIf(!BROWSER)(BROWSER ? "the page's forms" : NO_BROWSER, () => {
  let browser;
  beforeAll(async () => {
    browser = await launch();
  });
  afterAll(() => browser.close());

  /** A project whose settings file names a scripted model, and one of its screens in a browser. */
  async function open(screen, { files, script = () => HANG, models, settings } = {}) {
    const held = new AsyncDisposableStack();
    const shop = held.use(makeProject(files));
    const model = held.use(serveScript(script, { models }));
    const file = `${shop.home}/.config/loa/config.json`;
    mkdirSync(`${shop.home}/.config/loa`, { recursive: true });
    const store = (values) => writeFileSync(file, JSON.stringify({ base_url: model.url, ...values }));
    store(settings);
    const server = held.use(await servePage(shop));
    const profile = held.use(await newProfile(browser));
    const page = await profile.open(`${server.origin}/${screen}?token=${server.token}`);
    held.defer(() => expect(profile.faults).toEqual([]));
    const saved = () => JSON.parse(readFileSync(file, "utf8"));
    return { shop, model, server, page, file, store, saved, [Symbol.asyncDispose]: () => held.disposeAsync() };
  }

  const holds = (field, value) => until(async () => (await field.inputValue()) === value, `a field with ${value}`);
  const focusOf = (page) => page.evaluate("document.activeElement.id");

  test("a model that the server lacks shows the fault beside Save, with the focus still there", async () => {
    await using loa = await open("settings", { models: ["coder"] });
    const { page } = loa;
    await sees(page, "Connected · coder", "nav");
    await page.locator("[name=model]").fill("codr");
    await page.locator("#save").press("Enter");
    await sees(page, /^Saved/);
    await sees(page, 'has no model "codr"', "#save-bar");
    expect(await page.locator("#health").innerText()).toMatch(/^(?!.*Connected).*has no model "codr"/s);
    await comesInSight(page.locator("#outcome"));
    expect(await focusOf(page)).toBe("save");
    expect(await inspect(page, "settings-fault")).toEqual([]);

    await page.locator("[name=model]").fill("coder");
    expect(await page.locator("#outcome").innerText()).toBe("");
    await page.keyboard.press("Enter");
    await sees(page, "Connected · coder", "nav");
    expect(await focusOf(page)).toBe("setting-model");
  });

  test("Settings saves only what was changed, keeps line breaks, and asks before it replaces another's change", async () => {
    const project_instructions = "Use tabs.\n\nNever push.";
    await using loa = await open("settings", { settings: { project_instructions } });
    const { page, server, store, saved } = loa;
    const elsewhere = { project_instructions, permissions: { mode: "ask_all" } };
    await page.locator("[name=concurrency]").fill("2");
    store(elsewhere);
    await press(page, "Save");
    await sees(page, /^Saved/);
    expect(saved()).toMatchObject({ ...elsewhere, concurrency: 2 });

    await page.locator("[name=project_instructions]").fill("Mine,\non two lines.");
    await server.post("settings", { project_instructions: "Theirs.", tries: "3" });
    await holds(page.locator("[name=tries]"), "3");
    await press(page, "Save");
    await sees(page, "project_instructions was changed elsewhere to “Theirs.”");
    expect(saved().project_instructions).toBe("Theirs.");
    expect(await inspect(page, "settings-conflict")).toEqual([]);
    await press(page, "Save mine anyway");
    await sees(page, /^Saved/);
    expect(saved()).toMatchObject({ project_instructions: "Mine,\non two lines.", tries: 3 });
  });

  test("a bad setting is marked in the form and can be mended there, and a broken file hides no form", async () => {
    await using loa = await open("settings");
    const { page, store, saved, file } = loa;
    writeFileSync(file, '{"tries":');
    await page.reload();
    await sees(page, "is not valid JSON", "#values");
    store({ concurrency: "many", tries: 0 });
    await page.reload();
    await sees(page, "must be a whole number", "#setting-concurrency-row");
    expect(await page.locator("[name=concurrency]").inputValue()).toBe("many");
    expect(await inspect(page, "settings-bad")).toEqual([]);
    await page.locator("[name=concurrency]").fill("2");
    await press(page, "Save");
    await sees(page, /^Saved/);
    await page.locator("[name=tries]").fill("none");
    await press(page, "Save");
    await sees(page, "Not saved: tries must be", "#outcome");
    expect([saved().concurrency, await page.locator("[name=tries]").inputValue()]).toEqual([2, "none"]);
  });

  test("Setup shows no result for an address or a model that was not tested, and stores no key", async () => {
    const slow = Promise.withResolvers();
    await using loa = await open("setup", { models: ["small", "large"], script: [READS, () => slow.promise] });
    const { page, model } = loa;
    const tested = page.locator("#tested");
    await page.getByLabel(/^Key/).fill("sesame-12345");
    await press(page, "Test");
    await page.locator("[name=model]").selectOption("large");
    await press(page, "Test");
    await sees(page, "Use this model");
    await page.locator("[name=model]").selectOption("small");
    expect(await tested.locator(".finding, button").count()).toBe(0);

    await page.getByRole("button", { name: "Test" }).click();
    await until(() => model.requests.length === 2);
    await page.getByLabel("Address").fill(`${model.url}/sesame`);
    expect(await tested.innerHTML()).toBe("");
    slow.resolve(READS);
    await settled(page);
    expect(await tested.innerHTML()).toBe("");
    expect(await page.evaluate("JSON.stringify([localStorage, sessionStorage])")).not.toContain("sesame");
  });

  test("drafts outlast a node, a tab, a reload, a replan and Approve", async () => {
    const propose = (...goals) =>
      call("update_plan", {
        criteria: [{ text: "It works" }],
        steps: goals.map((goal) => ({ id: goal.toLowerCase(), goal })),
      });
    const script = [
      propose("Alpha", "Beta"),
      propose("Alpha", "Beta", "Gamma"),
      call("ask_user", { question: "Which colour?" }),
      HANG,
    ];
    await using loa = await open("new", { script });
    const { page, server, model } = loa;
    const [feedback, goal, answer] = ["What should change", "Goal", "Your answer"].map((name) =>
      page.getByRole("textbox", { name, exact: true }),
    );
    await page.getByLabel("Mode").selectOption("planned");
    await send(page, "Paint it");
    await page.getByText("Ask for changes…").click();
    await page.keyboard.type("Fewer steps");
    await follow(page, /Beta/);
    await follow(page, "Edit step");
    await goal.fill("Beta, but better");
    await follow(page, "Log");
    await sees(page, "Beta, but better", "#unsent");
    await page.reload();
    await follow(page, "Go back to it");
    await holds(goal, "Beta, but better");

    await server.press("plan?task=1", "choice=no", { text: "More steps" });
    await sees(page, "a plan of 3 steps");
    await holds(feedback, "Fewer steps");
    await press(page, "Approve");
    await answer.fill("Blue");
    await holds(goal, "Beta, but better");
    await sees(page, "Fewer steps", "#unsent");
    expect(await inspect(page, "unsent")).toEqual([]);
    await press(page, "Move to the message");
    await holds(page.locator("#message"), "Fewer steps");

    await follow(page, "Cancel");
    await holds(answer, "Blue");
    await press(page, "Answer");
    await until(() => model.requests.length === 4);
    expect(promptOf(model.requests[3])).toContain("Blue");
    await page.locator("#message").fill("");
    await until(() => page.evaluate("localStorage.length === 0"));
  });

  test("an answer that loses a race stays on the screen, with the reason", async () => {
    await using loa = await open("new", {
      script: (_, index) => (index ? HANG : call("ask_user", { question: "Which?" })),
    });
    const { page, server } = loa;
    await server.post("start", { text: "Paint it" });
    await page.goto(`${server.origin}/plan?task=1`);
    await page.route("**/answer?*", async (route) => {
      await server.press("plan?task=1", "choice=yes", { text: "Red" });
      await page.locator("#waits").waitFor({ state: "detached" });
      await route.continue();
    });
    await page.getByLabel("Your answer").fill("Blue");
    await press(page, "Answer");
    await sees(page, /answered/, "#refused");
    await sees(page, "Blue", "#unsent");
  });

  test("what is typed while a message is on its way is kept, and no update lands in the middle of a click", async () => {
    await using loa = await open("new");
    const { page, server, model } = loa;
    await send(page, "Paint it");
    await until(() => model.requests.length === 1);
    await page.route("**/steer?*", async (route) => {
      await page.keyboard.type("And quickly");
      await route.continue();
    });
    await send(page, "In blue.");
    await sees(page, /^Queued In blue\.$/, "#dock");
    expect(await page.locator("#message").inputValue()).toBe("And quickly");

    // With the clock held, the press lasts for as long as the test needs.
    await page.clock.setFixedTime(Date.now());
    await page.getByRole("link", { name: "Log" }).hover();
    await page.mouse.down();
    await server.post("halt?task=1&how=stop");
    await until(async () => (await server.text("plan?task=1")).includes("Resume"));
    for (let asked = 0; asked < 2; asked++) await page.waitForRequest("**/live?*");
    expect(await page.locator("#state").innerText()).toBe("Running");
    await page.mouse.up();
    await sees(page, "Failures only");
    await sees(page, "Stopped", "#state");
  });

  test("a double click forgets one fact and does not pause what it resumed, and an edit's Save keeps the place", async () => {
    await using loa = await open("memory");
    const { page, server } = loa;
    for (const text of ["Fact one.", "Fact two."]) await server.post("remember", { text });
    await page.reload();
    const sent = [];
    page.on("request", (request) => request.method() === "POST" && sent.push(new URL(request.url()).pathname));
    await press(page, "Forget");
    await sees(page, "1 remembered");
    await secondClick(page.getByRole("button", { name: "Forget" }));
    await follow(page, "Edit");
    await page.getByLabel("The fact").fill("Fact three.");
    await page.getByRole("button", { name: "Save" }).press("Enter");
    await settled(page);
    await until(async () => (await focusOf(page)).startsWith("frame-"));

    await server.post("start", { text: "Think for ever" });
    await page.goto(`${server.origin}/plan?task=1`);
    await press(page, "Stop");
    await press(page, "Resume");
    await secondClick(page.getByRole("button", { name: "Pause" }));
    await press(page, "Stop");
    await page.getByRole("button", { name: "Resume" }).waitFor();
    expect(sent).toEqual(["/forget-frame", "/edit-frame", "/halt", "/resume", "/halt"]);
  });

  test("@ names a path with a space or brackets so that the model gets the file, and the task can be searched for", async () => {
    const files = {
      "docs/my notes.md": "MARK_ONE\n",
      "docs/my other.md": "",
      "app/[id]/page.tsx": "const MARK_TWO = 2;\n",
    };
    await using loa = await open("new", { files, settings: { memory_top_k: 2 } });
    const { page, server, model } = loa;
    for (const [typed, path] of [
      ["Compare @my no", "docs/my notes.md"],
      ["with @[id", "app/[id]/page.tsx"],
    ]) {
      await page.locator("#message").pressSequentially(typed);
      await page.getByRole("button", { name: path }).waitFor();
      await page.keyboard.press("Enter");
    }
    const request = "Compare `docs/my notes.md` with app/[id]/page.tsx";
    expect(await page.locator("#message").inputValue()).toBe(`${request} `);
    await enter(page);
    await until(() => model.requests.length === 1);
    expect(["MARK_ONE", "MARK_TWO"].filter((mark) => !promptOf(model.requests[0]).includes(mark))).toEqual([]);

    await server.post("start", { text: "Tidy up\nthe Größe table" });
    const listed = page.locator("#sessions a");
    await listed.nth(1).waitFor();
    expect(await listed.nth(1).innerText()).toMatch(/^Compare .*page\.tsx\sTask 1 · \d\d:\d\d$/);
    expect(
      await listed.nth(1).evaluate((link) => [...link.children].some((part) => part.scrollWidth > part.clientWidth)),
    ).toBe(false);
    for (const [words, found] of [
      ["größe TIDY", "Task 2"],
      ["1", "Task 1"],
      ["absent", "No task matches"],
    ]) {
      await page.getByLabel("Search tasks").fill(words);
      await enter(page);
      await until(
        async () => (await page.locator("#sessions").innerText()).match(/Task \d|No task matches/g)?.join() === found,
      );
    }
    expect(await focusOf(page)).toBe("search-tasks");
  });
});
