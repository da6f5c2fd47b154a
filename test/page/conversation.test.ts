import { Database } from "bun:sqlite";
import { expect, test } from "bun:test";
import { BROWSER, inspect, launch, NO_BROWSER, newProfile } from "../support/browser.ts";
import { call, calls, say, serveScript } from "../support/model-server.ts";
import { servePage } from "../support/page-server.ts";
import { makeProject } from "../support/project.ts";
import { finish, met, patch } from "../support/replies.ts";
import { comesInSight, follow, press, sees, send } from "./steps.ts";

test.skipIf(!BROWSER)(
  BROWSER ? "a session reads as one conversation, with one diff and one undo" : NO_BROWSER,
  async () => {
    using shop = makeProject({ "tax.py": "RATE = 19\n" });
    shop.sh(
      "git init -q; git config user.name A; git config user.email a@example.org; git add .; git commit -qm Start",
    );
    using model = serveScript([
      say("The rate is **19** percent."),
      say("It is set in `tax.py`."),
      calls(patch("tax.py", "19", "20"), finish("Raised it to 20.")),
      met(),
      call("ask_user", { question: "How much higher?" }),
      calls(patch("tax.py", "20", "21"), finish("Raised it to 21.")),
      met(),
    ]);
    await using server = await servePage(shop, { model });
    await using browser = await launch();
    const profile = await newProfile(browser);
    const page = await profile.open(server.url);
    const readOnly = page.getByLabel("Read-only");

    await readOnly.check();
    await send(page, "What is the rate?");
    await sees(page, "The rate is 19 percent.", "#conversation");
    await sees(page, "Answered", "#state");
    expect(await page.locator("#app").innerText()).toMatch(/^(?!.*(Done|criteri)).*Answered/s);
    await send(page, "Where?");
    await sees(page, "Answered", "#top:has-text('Where?')");
    expect(await readOnly.isChecked()).toBe(true);
    await readOnly.uncheck();
    await send(page, "Raise it");
    await sees(page, "Done, as judged", "#reply-3");
    expect(await readOnly.isChecked()).toBe(false);
    await send(page, "Higher");
    await page.getByLabel("Your answer").fill("By one");
    const broken = await inspect(page, "conversation-asks");
    await press(page, "Answer");
    await sees(page, "Done, as judged", "#reply-4");
    expect(await page.locator("#conversation :is(.text, .markdown, .item .cut-off)").allInnerTexts()).toEqual([
      ...["What is the rate?", "The rate is 19 percent.", "Where?", "It is set in tax.py."],
      ...["Raise it", "Raised it to 20.", "tax.py"],
      ...["Higher", "How much higher?", "By one", "Raised it to 21.", "tax.py"],
    ]);

    const changed = () => page.locator("#chosen :is(.removed, .added) > :last-child").allTextContents();
    await follow(page, "tax.py", "#reply-3");
    await page.locator("#reply-3 #chosen").waitFor();
    expect(await changed()).toEqual(["RATE = 19", "RATE = 20"]);
    broken.push(...(await inspect(page, "conversation")));
    await follow(page, "Net diff");
    await page.locator("#session-diff").waitFor();
    expect(await changed()).toEqual(["RATE = 19", "RATE = 21"]);

    await follow(page, "Undo session…");
    await press(page, "Undo 1 file");
    expect(shop.read("tax.py")).toBe("RATE = 19\n");
    await press(page, "Redo session");
    const [, ...commit] = (await page.locator("#session-total code").innerText()).split(" ");
    expect((await shop.loa(commit)).exit).toBe(0);
    expect(shop.sh("git show HEAD:tax.py; git rev-list --count HEAD")).toBe("RATE = 21\n2\n");
    await page.reload();
    await sees(page, "Nothing is left to commit", "#session-total");

    using journal = new Database(`${shop.root}/.loa/journal.db`);
    journal.run("pragma busy_timeout = 10000");
    journal.run("update events set body = replace(body, 'percent', 'euros') where stream = '1'");
    await page.reload();
    await sees(page, "The record was altered.", "#reply-1");
    expect([...broken, ...profile.faults]).toEqual([]);
  },
);

test.skipIf(!BROWSER)("a long answer reads whole as it is written, and what follows it is in sight", async () => {
  const long = `**Begun.**\n\n${Array.from({ length: 60 }, (_, index) => `- Point ${index}`).join("\n")}`;
  using shop = makeProject({ "tax.py": "RATE = 19\n" });
  using model = serveScript([
    { text: long, breaks: "hang" },
    call("finish", { summary: long, rule: "Leave tax.py alone." }),
    { status: 401, error: "The key has expired" },
  ]);
  await using server = await servePage(shop, { model });
  await using browser = await launch();
  const profile = await newProfile(browser);
  const page = await profile.open(server.url);

  await page.getByLabel("Read-only").check();
  await send(page, "Finance owns tax.py, so leave it alone. What is in it?");
  for (const tab of ["Plan", "Conversation"]) {
    await follow(page, tab, "#tabs");
    await sees(page, "Point 59");
    await sees(page, /^Begun\.$/, ".markdown strong");
  }

  await press(page, "Stop");
  await sees(page, "Stopped", "#state");
  await press(page, "Resume");
  await sees(page, "Answered", "#state");
  await page.evaluate("scrollTo(0, 0)");
  await comesInSight(page.getByRole("button", { name: "Keep as a rule" }));
  const broken = await inspect(page, "conversation-offer");

  await send(page, "And the rest?");
  await sees(page, "Error", "#state");
  expect(await page.locator("main").getByText("The key has expired").count()).toBe(1);
  await page.evaluate("scrollTo(0, 0)");
  await send(page, "In brief.");
  await comesInSight(page.getByText("Your message is saved, and waits for Resume."));
  expect([...broken, ...profile.faults]).toEqual([]);
});
