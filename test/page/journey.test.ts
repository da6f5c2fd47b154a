import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { BROWSER, inspect, launch, NARROW, NO_BROWSER, newProfile, WIDE } from "../support/browser.ts";
import { serveScript } from "../support/model-server.ts";
import { servePage } from "../support/page-server.ts";
import { makeProject, until } from "../support/project.ts";
import { promptOf } from "../support/replies.ts";
import { FILES, MAKE_DATA, migration } from "./migration.ts";
import { click, enter, equalsFreshLoad, hasTitle, send, stepsOn } from "./steps.ts";

describe.skipIf(!BROWSER)(BROWSER ? "from the first run to undo" : NO_BROWSER, () => {
  const held = new AsyncDisposableStack();
  const broken = [];
  let shop, model, profile, page, original;

  const { sees, press, follow } = stepsOn(() => page);
  const look = async (name) => broken.push(...(await inspect(page, name)));

  /** Saves a picture for docs/images, in a window that is tall enough for the whole graph. */
  async function picture(name) {
    if (!process.env.LOA_SHOTS) return;
    await page.setViewportSize({ ...WIDE, height: 960 });
    await page.screenshot({ path: `${process.env.LOA_SHOTS}/${name}.png`, caret: "initial" });
    await page.setViewportSize(WIDE);
  }

  beforeAll(async () => {
    shop = held.use(makeProject(FILES));
    original = shop.tree();
    model = held.use(serveScript(migration(), { models: ["local-coder"], apiKey: "sesame-12345" }));
    const server = held.use(await servePage(shop));
    const browser = held.adopt(await launch(), (one) => one.close());
    profile = await newProfile(browser);
    page = await profile.open(server.url);
  });
  afterAll(() => held.disposeAsync());

  test("the first run tests an endpoint, says what is wrong, and saves one that works", async () => {
    expect(page.url()).toEndWith("/setup");
    await page.getByLabel("Address").fill(model.url);
    await press("Test");
    await page.getByRole("img", { name: "Failed" }).waitFor();
    await page.getByLabel(/^Key/).fill("sesame-12345");
    await press("Test");
    await sees("32,768 tokens");
    await look("setup");
    await press("Use this model");
    await sees("Connected · local-coder, 32k", "nav");
    await look("new");
  });

  test("the composer names paths, keeps a draft, and starts a planned task", async () => {
    await page.locator("#message").pressSequentially("Look at @ord");
    await page.getByRole("button", { name: "src/api/orders.ts" }).waitFor();
    await page.keyboard.press("Enter");
    await page.getByLabel("Mode").selectOption("planned");
    await page.reload();
    expect(await page.locator("#message").inputValue()).toBe("Look at src/api/orders.ts ");
    await send(page, "Keep prices in whole cents");
    await sees("Loa proposes a plan of 6 steps");
    await hasTitle(page, "Waiting for you");
    await sees("sh scripts/seed.sh", "#waits");
    await sees("3 criteria open", "#status");
    await look("proposed");
  });

  test("an invalid plan says why and keeps the text; a valid one is previewed", async () => {
    await follow(/^Edit$/);
    const plan = page.getByLabel("The plan file");
    const yaml = await plan.inputValue();
    await plan.fill(yaml.replace("- cents", "- nowhere"));
    await press("Save and approve");
    await sees(/line \d+: step "totals" needs "nowhere"/);
    expect(await plan.inputValue()).toContain("nowhere");
    await plan.fill(yaml.replace("Round tax", "Round tax per line"));
    await press("Preview");
    await sees("Round tax per line", "#preview");
    await look("edit-plan");
    await press("Save and approve");
  });

  test("a rollback folds to its lesson, and two key presses reach the approval", async () => {
    await sees("Step 4 asks to run a command");
    await page.reload();
    await page.keyboard.press("Tab");
    await page.keyboard.press("Enter");
    expect(await page.evaluate("document.activeElement.textContent")).toBe("Allow once");
    await enter(page);
    await sees(MAKE_DATA, "#waits");
    for (const text of ["Rolled back", "Failed, exit 1", "data/prices.csv is missing", "4 files"]) {
      await sees(text);
    }
    await page.evaluate("document.activeElement.blur()");
    await until(() => page.locator(".graph").evaluate((graph) => graph.scrollHeight === graph.clientHeight));
    await look("running");
    await picture("page");
  });

  test("a step is edited and the task steered while it waits", async () => {
    await follow(/Explain the change/);
    await follow("Edit step");
    await page.getByLabel("Goal").fill("Rewrite the guide");
    await look("edit-step");
    await press("Save");
    await sees("edited once");
    await send(page, "Keep the guide short.");
    await sees("Queued", "#dock");
    await press("Allow once");
    await sees("Done, as judged");
    expect(promptOf(model.requests.findLast((body) => promptOf(body).includes("# Your step: guide")))).toMatch(
      /Keep the guide short.*Rewrite the guide/s,
    );
  });

  test("the report opens by itself, worst first, and the live page equals a fresh load", async () => {
    await sees("record verified");
    expect(await page.locator(".criteria .verdict").allTextContents()).toEqual(["Judged", "Proved", "Proved"]);
    await equalsFreshLoad(page, "main");
    await follow("src/api/orders.ts");
    await page.locator("#chosen mark", { hasText: "toCents" }).first().waitFor();
    await look("report");
    await picture("report");
    await follow(/Show \d+ unchanged lines/);
    await sees("FIELD_6");
    await follow("upgrade.md");
    await sees("is gone.", "#chosen");
  });

  test("every request, memory, the log and a replay can be read", async () => {
    await follow("Plan");
    await follow(/Convert sample data/);
    await sees("Allowed by you");
    await look("step");
    await follow("dev/seed.ts");
    await sees("Call: patch_file");
    await click(page.locator("#layer-step a").first());
    await follow(/^Result of tax/);
    await sees("Tax rounds", "#block");
    await look("context");
    await follow("Memory");
    await sees("May be out of date: its code has changed");
    await look("memory");
    await press("Still true");
    await page.getByText("May be out of date:").waitFor({ state: "detached" });
    await follow("Log");
    await page.getByLabel("Failures only").check();
    await press("Filter");
    expect(page.url()).toContain("failures=on");
    await follow(/The step starts afresh/);
    await look("log");
    await follow("Replay from here");
    await sees(/Replay at event/);
    expect(await page.locator("main form").count()).toBe(0);
    await look("replay");
    await follow("Back to now");
  });

  test("undo previews, keeps a person's edit, and can be redone", async () => {
    const migrated = shop.tree();
    shop.write("docs/guide.md", `Mine\n\n${shop.read("docs/guide.md")}`);
    await follow("Undo…");
    await sees("your later edits stay");
    await look("undo");
    await press(/^Undo \d+ files/);
    await sees("Undone");
    expect(shop.tree()).toEqual({ ...original, "docs/guide.md": `Mine\n\n${FILES["docs/guide.md"]}` });
    await follow("Redo…");
    await press(/^Redo \d+ files/);
    await sees("Done, as judged");
    expect(shop.tree()).toEqual({ ...migrated, "docs/guide.md": `Mine\n\n${migrated["docs/guide.md"]}` });
  });

  test("settings show their sources but never the key, and a phone gets the rail as a page", async () => {
    await follow("Settings", "#rail");
    await sees("LOA_EMBEDDING_MODEL");
    expect(await page.content()).not.toContain("sesame");
    await look("settings");
    await page.setViewportSize(NARROW);
    await follow("Tasks");
    await sees("Keep prices in", "nav");
    await look("tasks");
    await page.setViewportSize(WIDE);
  });

  test("no screen broke an accessibility rule or the content policy", () => {
    expect(broken).toEqual([]);
    expect(profile.faults).toEqual([]);
  });
});
