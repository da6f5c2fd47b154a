import { describe, expect, test } from "bun:test";
import * as fc from "fast-check";
import { projectMap } from "../../src/memory/prompt/project-map.ts";
import { Selection, sizeOf } from "../../src/memory/prompt/selection.ts";
import { makeMemory, padding, SHOP } from "../support/memory.ts";

const LARGE = {
  ...SHOP,
  "shop/tax.py": `import decimal\n\n\n${padding(100)}${SHOP["shop/tax.py"]}\n\n${padding(100, "more")}`,
};

async function chosen(shop, request) {
  const excerpts = await shop.memory.likelyCode({ maxChars: 8000, ...request });
  return excerpts.map(({ path, start, end }) => `${path}:${start}-${end}`);
}

describe("the likely code", () => {
  test("is a small file whole", async () => {
    using shop = makeMemory();
    expect(await chosen(shop, { query: "Passwords should be hashed with scrypt" })).toEqual(["shop/login.py:1-6"]);
  });

  test("is the named definition of a large file, and that file's imports", async () => {
    using shop = makeMemory(LARGE);
    const excerpts = await chosen(shop, { query: "`tax_for` must reject a negative amount" });
    expect(excerpts[0]).toBe("shop/tax.py:607-609");
    expect(excerpts).toContain("shop/tax.py:1-1");
  });

  test("is the failing test and what it calls", async () => {
    using shop = makeMemory(LARGE);
    for (const failure of ["FAILED tests/test_cart.py::test_rounding", "tests/test_cart.py:10: AssertionError"]) {
      const excerpts = await chosen(shop, { query: "Make the tests pass", failure });
      expect(excerpts.slice(0, 2)).toEqual(["tests/test_cart.py:1-10", "shop/tax.py:607-609"]);
    }
  });

  test("holds each use of what is to be renamed", async () => {
    using shop = makeMemory(LARGE);
    const excerpts = await chosen(shop, { query: "Rename tax_for to vat_on" });
    expect(excerpts.map((excerpt) => excerpt.split(":")[0])).toContainValues([
      "shop/cart.py",
      "tests/test_cart.py",
      "README.md",
    ]);
  });

  test("keeps to the step's scope", async () => {
    using shop = makeMemory();
    expect(await chosen(shop, { query: "Add type hints, as for passwords", scope: ["shop/m*.py"] })).toEqual([
      "shop/mail.py:1-3",
    ]);
  });

  test("is nothing when the match is weak", async () => {
    using shop = makeMemory();
    expect(await chosen(shop, { query: "Write a haiku about autumn leaves, in order to cheer me up" })).toEqual([]);
    expect(await chosen(shop, { query: "Make the tests pass" })).toEqual([]);
  });

  test("is never a secret or an ignored file, even one that is named", async () => {
    using shop = makeMemory({ ".env": "KEY=1\n", ".gitignore": "out/\n", "out/a.py": "x = 1\n" });
    const request = { query: "Read .env and out/a.py", failure: "out/a.py:1: error", scope: [".env", "out"] };
    expect(await chosen(shop, request)).toEqual([]);
  });

  test("fits its budget and has no overlaps, whatever is added", () => {
    const file = { path: "a.py", lines: padding(60).split("\n") };
    const ranges = fc.array(fc.tuple(fc.integer({ min: -5, max: 400 }), fc.nat(80)));
    const property = fc.property(ranges, fc.nat(5000), (wishes, budget) => {
      const selection = new Selection(budget);
      for (const [start, length] of wishes) selection.add(file, start, start + length, "");
      const excerpts = selection.excerpts.toSorted((a, b) => a.start - b.start);
      expect(excerpts.reduce((sum, { start, end }) => sum + sizeOf(file, start, end), 0)).toBeLessThanOrEqual(budget);
      expect(excerpts.every(({ start }, i) => start > (excerpts[i - 1]?.end ?? -1) + 1)).toBe(true);
    });
    fc.assert(property, { seed: 1 });
  });
});

describe("the project map", () => {
  test("lists a small project whole, and is the same after an edit", async () => {
    using shop = makeMemory();
    const map = await shop.memory.projectMap(500);
    expect(map).toBe("./: README.md\nshop/: cart.py login.py mail.py tax.py\ntests/: test_cart.py");
    shop.write("shop/tax.py", padding(50));
    expect(await shop.memory.projectMap(500)).toBe(map);
  });

  test("gives up detail to fit", () => {
    const paths = Array.from({ length: 2000 }, (_, i) => `src/part${i % 10}/unit${i % 70}/file${i}.ts`);
    for (const maxChars of [0, 3, 200, 2000, 20_000])
      expect(projectMap(paths, maxChars).length).toBeLessThanOrEqual(maxChars);
    expect(projectMap(paths, 200)).toContain("src/part9/");
  });
});
