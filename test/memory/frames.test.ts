import { expect, test } from "bun:test";
import { importFrames } from "../../src/memory/frames/exchange.ts";
import { supersedes } from "../../src/memory/frames/supersede.ts";
import { makeMemory } from "../support/memory.ts";

const add = (shop, text, more = {}) => shop.memory.frames.add({ text, source: "person", ...more });
const first = async (shop) => (await shop.memory.frames.list())[0];
const recalled = async (shop, query, paths = [], maxChars = 1000) =>
  (await shop.memory.framesFor({ query, paths, maxChars })).map(({ text }) => text);

test("a fact said twice is one entry, and a newer choice replaces it", async () => {
  using shop = makeMemory();
  using other = makeMemory();
  await add(shop, "Use npm");
  await add(shop, "use npm.");
  await add(shop, "Use tabs");
  expect((await add(shop, "Use pnpm")).replaced).toEqual(["use npm."]);
  expect(await recalled(shop, "anything")).toEqual(["Use pnpm", "Use tabs"]);
  expect(await recalled(other, "pnpm")).toEqual([]);
});

test.each([
  ["This project now uses pnpm instead of npm", "Use npm", true],
  ["Install packages with pnpm", "Install packages with npm", true],
  ["We moved from npm to pnpm last spring", "Use npm", true],
  ["The timeout is 60 seconds", "The timeout is 30 seconds", true],
  ["Never mock the database", "Mock the database", true],
  ["Migration 14 is slow", "Migration 12 is slow", false],
  ["Never edit files in vendor", "Never edit files in generated", false],
  ["The docs site is built with yarn", "The server is deployed with npm", false],
  ["Use npm in web", "Use pnpm in server", false],
  ["Use yarn in web", "Use npm", false],
  ["npm test needs Docker running", "Use npm", false],
  ["Ports must be 2 apart", "Ports must be closed", false],
])("“%s” replaces “%s”: %p", (newer, older, expected) => expect(supersedes(newer, older)).toBe(expected));

test("a frame goes stale with its definition, not with the rest of the file, and can be confirmed", async () => {
  using shop = makeMemory();
  const { id } = await add(shop, "Totals include tax", { path: "shop/cart.py", symbol: "total" });
  shop.sh("sed -i 's/self.items.append(item)/pass/; 1i # new' shop/cart.py");
  expect(await first(shop)).toMatchObject({ symbol: "Cart.total", stale: false });
  shop.sh("sed -i 's/ + tax_for(net)//' shop/cart.py");
  expect((await first(shop)).stale).toBe(true);
  await shop.memory.frames.confirm(id);
  expect((await first(shop)).stale).toBe(false);
});

test.each([
  ["a file", "shop/cart.py", "mv shop/cart.py basket.py", "basket.py", false],
  [
    "a file that was also edited",
    "shop/cart.py",
    "mv shop/cart.py basket.py; echo 'x = 1' >> basket.py",
    "basket.py",
    true,
  ],
  ["a page", "README.md", "mv README.md INTRO.md", "INTRO.md", false],
  ["a folder", "shop", "mv shop store", "store", false],
])("a frame follows the rename of %s", async (_, path, command, moved, stale) => {
  using shop = makeMemory();
  await add(shop, "Handle with care", { path });
  shop.sh(command);
  expect(await shop.memory.framesFor({ query: "x", paths: [moved], maxChars: 500 })).toMatchObject([
    { path: moved, stale },
  ]);
});

test("a frame whose file is deleted stays where it was, stale", async () => {
  using shop = makeMemory();
  await add(shop, "Handle with care", { path: "shop/tax.py" });
  shop.sh("rm shop/tax.py");
  expect(await first(shop)).toMatchObject({ path: "shop/tax.py", stale: true });
});

test("frames outlast the index", async () => {
  using shop = makeMemory();
  await add(shop, "Rates change each April", { path: "shop/tax.py" });
  shop.reopen();
  shop.sh("rm .loa/index.db");
  expect(await first(shop)).toMatchObject({ text: "Rates change each April", stale: false });
});

test("an anchored frame is recalled by its path or its words, in any script, within the budget", async () => {
  using shop = makeMemory();
  const [rates, pay] = ["Rates change each April", "检查订单状态后调用retryPay"];
  await add(shop, rates, { path: "shop/tax.py" });
  await add(shop, pay, { path: "shop/mail.py" });
  expect(await recalled(shop, "Log in faster", ["shop/login.py"])).toEqual([]);
  expect(await recalled(shop, "Log in faster", ["shop/tax.py"])).toEqual([rates]);
  for (const query of ["订单", "retryPay"]) expect(await recalled(shop, query)).toEqual([pay]);
  expect(await recalled(shop, "April", ["shop/tax.py", "shop/mail.py"], 50)).toEqual([rates]);
});

test("what cannot be a frame is refused with a reason", async () => {
  using shop = makeMemory({ ".env": "A=1\n", "a.py": "x = 1\n" });
  await expect(add(shop, " \n")).rejects.toThrow("empty");
  await expect(add(shop, "x".repeat(1001))).rejects.toThrow("Shorten");
  for (const path of [".env", "../x", "b.py"]) await expect(add(shop, "x", { path })).rejects.toThrow("is not a file");
  await expect(add(shop, "x", { path: "a.py", symbol: "y" })).rejects.toThrow("does not define y");
  expect(() => shop.memory.frames.forget("f9")).toThrow("no frame f9");
});

test("an import says which facts it replaced, and which sources there are", async () => {
  using shop = makeMemory();
  await add(shop, "Use pnpm");
  expect((await importFrames(shop.memory.frames, "frames:\n- text: Use npm")).replaced).toEqual(["Use pnpm"]);
  await expect(importFrames(shop.memory.frames, "frames:\n- text: a\n  source: me")).rejects.toThrow(
    "person, model or",
  );
});
