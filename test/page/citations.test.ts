import { expect, test } from "bun:test";
import { BROWSER, inspect, launch, newProfile } from "../support/browser.ts";
import { calls, serveScript } from "../support/model-server.ts";
import { servePage } from "../support/page-server.ts";
import { makeProject } from "../support/project.ts";
import { create, finish, met } from "../support/replies.ts";
import { follow, sees } from "./steps.ts";

const CART = `${"# A note.\n".repeat(20)}def total(price, tax):\n    return price + tax  # <b>\n${"\n".repeat(300)}`;
const REPORT = `# The cart

## Sums
\`total\` (src/cart.py:21-22) adds the tax to the price,
and src/__init__.py:1 exports it. A cache could go in \`src/cache.py\`.

| Part | Where |
| --- | --- |
| The sum | [its body](src/cart.py#L22) |
| Everything | \`src/cart.py\` ${"holds the sum and little else, and ".repeat(9)}no more |
`;

test.skipIf(!BROWSER)("a report is rendered, and a citation opens the code as it was", async () => {
  using shop = makeProject({ "src/cart.py": CART, "src/__init__.py": "from .cart import total\n", "other.py": "" });
  using model = serveScript([
    calls(create("CART.md", REPORT), create("artifact:cart.md", REPORT), finish("It adds, at `src/cart.py:22`.")),
    met(),
  ]);
  expect((await shop.run(model, "Report on the cart")).exit).toBe(0);
  shop.write("src/cart.py", "gone\n");
  await using server = await servePage(shop, { model });
  await using browser = await launch();
  await using profile = await newProfile(browser);
  const page = await profile.open(server.url);
  expect(await page.locator(".markdown a").allTextContents()).toEqual([
    "src/cart.py:22",
    "src/cart.py:21-22",
    "src/__init__.py:1",
    "its body",
    "src/cart.py",
  ]);
  const linesOfCell = await page.getByRole("cell", { name: "Everything" }).evaluate((cell) => {
    const range = new Range();
    range.selectNodeContents(cell);
    return range.getClientRects().length;
  });
  expect(linesOfCell).toBe(1);
  expect(await inspect(page, "cited-report")).toEqual([]);

  await follow(page, "src/cart.py:21-22");
  await sees(page, "it has changed since");
  expect(await page.locator(".cited code").allTextContents()).toEqual(CART.split("\n").slice(20, 22));
  expect([await inspect(page, "cited"), profile.faults]).toEqual([[], []]);
  expect(await server.html("report?task=1&artifact=cart.md")).toContain(">src/cart.py:21-22</a>");
  expect(await server.text("cited?task=1&key=other.py")).toContain("has no such citation");
  expect(await server.html("export?task=1")).not.toContain("cited?");
});
