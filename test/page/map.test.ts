import { expect, test } from "bun:test";
import { BROWSER, inspect, launch, newProfile } from "../support/browser.ts";
import { LAYERED } from "../support/layered.ts";
import { servePage } from "../support/page-server.ts";
import { makeProject, until } from "../support/project.ts";
import { follow, sees } from "./steps.ts";

test.skipIf(!BROWSER)(
  "memory opens on the map, a module opens to its files, and a file to its frame and code",
  async () => {
    using shop = makeProject(LAYERED);
    await shop.loa(["memory", "add", "Sums are whole cents", "--path", "src/cart/total.ts"]);
    await using server = await servePage(shop);
    await using browser = await launch();
    await using profile = await newProfile(browser);
    const page = await profile.open(server.url);
    await follow(page, "Project memory", "#rail");
    await page.getByText("A circle: cart, store use one another.").waitFor();
    // A map is drawn while the project is still being indexed, and completed afterwards.
    await until(async () => (await page.locator("#map svg .edge").count()) === 2);
    expect(await inspect(page, "map")).toEqual([]);

    await follow(page, "cart/", "#map svg");
    await follow(page, "total.ts");
    await sees(page, "export function total() {}");
    const facts = /Sums are whole cents\s+Uses\s+\S*store\/rows.ts\s+Used by\s+\S*web\/page.ts/;
    await until(async () => facts.test(await page.locator("#map").innerText()));
    expect(await inspect(page, "map-file")).toEqual([]);
    expect(profile.faults).toEqual([]);
  },
);

test("the map opens no secret, no ignored file and nothing outside the project", async () => {
  const hidden = "x = 'kept-from-view'\n";
  using shop = makeProject({
    "a.py": "x = '<b>'\n",
    ".env": hidden,
    ".gitignore": "out\n",
    "out/a.py": hidden,
    "../b.py": hidden,
  });
  await using server = await servePage(shop);
  expect(await server.html("memory?map=a.py")).toContain("&lt;b&gt;");
  for (const path of [".env", "out/a.py", "../b.py"])
    expect(await server.html(`memory?map=${path}`)).not.toContain("kept-from-view");
});
