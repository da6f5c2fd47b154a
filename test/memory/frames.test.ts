import { expect, test } from "bun:test";
import { importFrames } from "../../src/memory/frames/exchange.ts";
import { makeMemory } from "../support/memory.ts";

const add = (shop, text, more = {}) => shop.memory.frames.add({ text, source: "person", ...more });
const first = async (shop) => (await shop.memory.frames.list())[0];
const recalled = async (shop, query, paths = [], maxChars = 1000) =>
  (await shop.memory.framesFor({ query, paths, maxChars })).map(({ text }) => text);

test("only the very same fact is one entry, and a project's facts are its own", async () => {
  using shop = makeMemory();
  using other = makeMemory();
  for (const text of ["Use npm", " Use  npm", "Use pnpm"]) await add(shop, text);
  expect(await recalled(shop, "anything")).toEqual(["Use pnpm", "Use npm"]);
  expect(await recalled(other, "pnpm")).toEqual([]);
});

const GAINS_METHOD = `printf '\\n    # Empties it.\\n    def clear(self):\\n        self.items = list(os.sep)\\n' >> shop/cart.py
  sed -i 's/import tax_for/import RATE, tax_for/; 1a import os' shop/cart.py`;
const CHANGES_ADD = "sed -i 's/self.items.append(item)/pass/' shop/cart.py";

test.each([
  ["a file that gains a method", "Holds the items", {}, GAINS_METHOD, false],
  ["a class that gains a method", "Holds the items", { symbol: "Cart" }, GAINS_METHOD, false],
  ["a file whose method changes", "Holds the items", {}, CHANGES_ADD, true],
  ["a class whose method changes", "Holds the items", { symbol: "Cart" }, CHANGES_ADD, true],
  ["a file whose import changes", "Holds the items", {}, "sed -i 's/shop.tax/shop.vat/' shop/cart.py", true],
  ["a method that it names, when another changes", "`total` includes tax", {}, CHANGES_ADD, false],
  ["a method that it names, when that changes", "`add` keeps the order", {}, CHANGES_ADD, true],
  ["a folder that gains a file", "The domain", { path: "shop" }, "touch shop/new.py", false],
  ["a folder that loses a file", "The domain", { path: "shop" }, "rm shop/mail.py", true],
])("whether a frame is stale, on %s", async (_, text, anchor, command, stale) => {
  using shop = makeMemory();
  await add(shop, text, { path: "shop/cart.py", ...anchor });
  shop.sh(command);
  expect((await first(shop)).stale).toBe(stale);
});

test("a frame goes stale with its definition, not with the rest of the file, and can be confirmed", async () => {
  using shop = makeMemory();
  const id = await add(shop, "Totals include tax", { path: "shop/cart.py", symbol: "total" });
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
    "mv shop/cart.py basket.py; sed -i 's/append/insert/' basket.py",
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
  expect(() => shop.memory.frames.forget("f9")).toThrow("no fact or rule f9");
});

test("an import replaces nothing, and says which sources there are", async () => {
  using shop = makeMemory();
  await add(shop, "Use pnpm");
  await importFrames(shop.memory.frames, "frames:\n- text: Use npm");
  expect(await recalled(shop, "anything")).toEqual(["Use npm", "Use pnpm"]);
  await expect(importFrames(shop.memory.frames, "frames:\n- text: a\n  source: me")).rejects.toThrow(
    "person, model, narration or rule",
  );
});
