import { expect, test } from "bun:test";
import { BROWSER, inspect, launch, NO_BROWSER, newProfile } from "../support/browser.ts";
import { SHOP } from "../support/memory.ts";
import { call, serveScript } from "../support/model-server.ts";
import { servePage } from "../support/page-server.ts";
import { makeProject } from "../support/project.ts";
import { met } from "../support/replies.ts";
import { stepsOn } from "./steps.ts";

test.skipIf(!BROWSER)(
  BROWSER ? "a rule is kept, facts are replaced and brought back, and search finds all" : NO_BROWSER,
  async () => {
    using shop = makeProject(SHOP);
    using model = serveScript([call("finish", { summary: "Understood.", rule: "Leave tax.py alone." }), met()]);
    await shop.run(model, "Finance owns tax_for in tax.py, so leave it alone");
    await shop.loa(["memory", "add", "Do not mock tax_for in tests", "--path", "shop/mail.py"]);
    shop.sh("rm shop/mail.py");
    await using server = await servePage(shop, { model });
    await using browser = await launch();
    await using profile = await newProfile(browser);
    const page = await profile.open(server.url);
    const { follow, press, sees } = stepsOn(() => page);

    await sees("Leave tax.py alone.", "#rule-offers");
    expect(await inspect(page, "rule-offer")).toEqual([]);
    await press("Add to AGENTS.md");
    await page.locator("#rule-offers").waitFor({ state: "detached" });
    expect(shop.read("AGENTS.md")).toBe("- Leave tax.py alone.\n");

    await follow("Project memory", "#rail");
    await follow("Edit", "#memos");
    await page.getByLabel("The fact").fill("Do not mock tax_for");
    await press("Save");
    await sees("(gone)", "#memos");
    await page.getByLabel("Add a fact").fill("Mock tax_for in unit tests");
    await press("Remember");
    await sees("Do not mock", "#chosen");
    expect(await inspect(page, "memory-alike")).toEqual([]);
    await press("Replace this");
    await page.getByText("1 forgotten or replaced").click();
    await press("Bring back");
    await sees("Do not mock", "#memos");

    await page.getByLabel("Search memory").fill("tax_for");
    await press("Search");
    await sees("def tax_for(amount):", "#found-code");
    await sees("Mock tax_for", "#memos");
    await sees("Finance owns", "#memos");
    expect(await inspect(page, "memory-search")).toEqual([]);
    await press("Make it a rule");
    await sees("kept by you", "#memos");
    expect(profile.faults).toEqual([]);
  },
);
