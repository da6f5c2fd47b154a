import { describe, expect, spyOn, test } from "bun:test";
import { readFileSync } from "node:fs";
import { renderResult } from "../../src/memory/search/results.ts";
import { makeMemory, padding, SHOP } from "../support/memory.ts";

describe("exact search", () => {
  test("a name gives its definition first, then each use under the definition that holds it", async () => {
    using shop = makeMemory();
    expect(await shop.text("tax_for")).toBe(`shop/tax.py
in tax_for (4-6)
4|def tax_for(amount):
5|    """Value added tax, rounded to cents."""
6|    return round(amount * RATE, 2)

shop/cart.py
2|from shop.tax import tax_for
in Cart.total (12-15)
15|        return net + tax_for(net)

tests/test_cart.py
2|from shop.tax import tax_for
in test_rounding (9-10)
10|    assert tax_for(0.04) == 0.01

README.md
3|To install it, run the bootstrap script. Prices include tax: see tax_for.

tax_for uses RATE (line 1).`);
  });

  test("a definition with no keyword comes before a file that uses it more", async () => {
    using shop = makeMemory({
      "A.java": `class A {\n  void run() {\n${"    new Z().settle();\n".repeat(9)}  }\n}\n`,
      "Z.java": "class Z {\n  void settle() {}\n}\n",
    });
    expect(await shop.paths("settle", { patienceMs: 0 })).toEqual(["Z.java", "A.java"]);
  });

  test.each([
    "hash_password|send_receipt",
    "hash_password\\|send_receipt",
    "def (hash|send)_\\w+",
    "(?i)^DEF (HASH|SEND)",
  ])("%s is read as a regex without being called one", async (query) => {
    using shop = makeMemory();
    expect((await shop.paths(query)).sort()).toEqual(["shop/login.py", "shop/mail.py"]);
  });

  test("text that occurs as written is not read as a regex", async () => {
    using shop = makeMemory({ "a.py": "x = items[a-z]\n", "b.py": "itemsq = 1\n" });
    expect(await shop.paths("items[a-z]")).toEqual(["a.py"]);
    expect(await shop.paths("items[a-z]", { regex: true })).toEqual(["b.py"]);
  });

  test("a broken regex is tried as text, and another letter case is a last resort", async () => {
    using shop = makeMemory();
    expect(await shop.text("tax_for(net", { regex: true })).toMatch(/15\|.*\n\nNot a valid regex/);
    expect(await shop.text("HASH_PASSWORD")).toMatch(/4\|def hash_password.*\n\nFound only in another letter case/s);
  });

  test("a regex that matches nothing says so", async () => {
    using shop = makeMemory();
    expect(await shop.text("zebra\\d", { regex: true })).toStartWith("No match.");
  });

  test("no punctuation is a syntax error", async () => {
    using shop = makeMemory();
    for (const query of [
      'a.b("c")?',
      '"',
      "*",
      "(",
      "a AND",
      "NEAR(x y) z",
      "col:x",
      "\\",
      "' or 1 --",
      "\0 \ud800 x",
      "^",
      "—— ，",
    ]) {
      expect((await shop.memory.search(query)).files).toBeArray();
    }
  });

  test("a regex that is slow on long lines still ends soon, and finds what lies deep in one", async () => {
    using shop = makeMemory({ "a.min.js": `${"abc def, ".repeat(20_000)}x = needle` });
    const started = performance.now();
    expect(await shop.paths("\\w+.*needle")).toEqual(["a.min.js"]);
    expect(performance.now() - started).toBeLessThan(10_000);
  });

  test("a BOM, CRLF and an odd name change nothing", async () => {
    using shop = makeMemory({ "dé jà/[id] x.py": "\ufeffdef first():\r\n    return marker\r\n" });
    expect(await shop.text("^def first|marker$", { regex: true, path: "dé jà/[id] x.py" })).toBe(
      "dé jà/[id] x.py\nin first (1-2)\n1|def first():\n2|    return marker",
    );
  });

  test("path takes a folder, a file or a glob, written in any way", async () => {
    using shop = makeMemory();
    for (const path of ["tests", "./tests/", "tests/test_cart.py", "test_*.py", `${shop.root}/tests`]) {
      expect(await shop.paths("tax_for", { path })).toEqual(["tests/test_cart.py"]);
    }
    expect(await shop.text("tax_for", { path: ".." })).toStartWith("No file to search");
  });

  test("a name with its owner gives that definition first, though no line spells it so", async () => {
    using shop = makeMemory({ ...SHOP, "a.py": "cart.total()\n" });
    const definition = `shop/cart.py
in Cart.total (12-15)
12|    def total(self):
13|        """Sum the prices, with tax."""
14|        net = sum(item.price for item in self.items)
15|        return net + tax_for(net)

`;
    expect(await shop.text("Cart::total")).toStartWith(definition);
    expect(await shop.text("Cart.total")).toStartWith(`${definition}No line spells`);
    shop.write("b.py", "f = Cart.total\n");
    expect(await shop.text("Cart.total")).toBe(
      `${definition}b.py\n1|f = Cart.total\n\nCart.total uses tax_for (shop/tax.py:4).`,
    );
  });

  test("a name that is not there says so first, and shows only names like it", async () => {
    using shop = makeMemory();
    expect(await shop.text("hashPasswords")).toMatch(
      /^No exact match.*\n\nshop\/login.py\nin hash_password \(4-6\)\n4\|def hash_password.*$/,
    );
    expect(await shop.text("stored_price_digest")).toBe("No match. Ignored files and secrets are not searched.");
  });

  test("a description is ranked though it has brackets or no spaces", async () => {
    using shop = makeMemory({ ...SHOP, "pay.js": "// 检查订单状态后调用retryPay\n" });
    expect((await shop.paths("who derives the digest() that is stored"))[0]).toBe("shop/login.py");
    expect(await shop.paths("如何检查订单状态？")).toEqual(["pay.js"]);
  });

  test("a long result names each definition briefly", async () => {
    using shop = makeMemory({ "a.py": padding(20) });
    expect(await shop.text("return y")).toStartWith("a.py\nin filler_0 (1-4)\n4|    return y\nin filler_1\n10|");
    expect(await shop.text("filler")).toContain("\n7|def filler_1(x):\n13|def filler_2(x):\n");
  });

  test("a result that is cut keeps the definition's line before the comments above it", async () => {
    using shop = makeMemory({
      "a.go": `package a\n\n${"// Settle is described at some length here.\n".repeat(60)}func Settle() {}\n`,
    });
    expect(renderResult(await shop.memory.search("Settle"), 500).text).toContain("63|func Settle() {}");
  });

  test("a file's name finds the file", async () => {
    using shop = makeMemory({ ...SHOP, "web/login.py": "x = 1\n" });
    expect(await shop.text("login.py")).toMatch(/Files of this name: (?=.*shop\/login.py)(?=.*web\/login.py)/);
  });

  test("a long result fits its limit, reports exactly the lines that it shows, and counts the rest", async () => {
    const files = Object.fromEntries(Array.from({ length: 80 }, (_, i) => [`m${i}.py`, padding(20)]));
    using shop = makeMemory({ ...files, "m0.py": `filler = "${"x".repeat(5000)}"\n` });
    const { text, shown } = renderResult(await shop.memory.search("filler"), 2000);
    const numbered = text.match(/^\d+\|.*/gm) ?? [];
    expect(text.length).toBeLessThanOrEqual(2000);
    expect(text).toContain(`Left out: ${(79 * 20 + 1 - numbered.length).toLocaleString("en")} matching lines`);
    expect(shown.map(({ path, start }) => `${start}|${shop.read(path).split("\n")[start - 1]}`)).toEqual(
      numbered.filter((line) => !line.includes("characters …")),
    );
  });

  test("an empty or an enormous query is refused", async () => {
    using shop = makeMemory();
    await expect(shop.memory.search(" ")).rejects.toThrow("empty");
    await expect(shop.memory.search("x ".repeat(60_000))).rejects.toThrow("Shorten");
  });
});

describe("ranked search", () => {
  test("a description finds a definition by the stems of its name and its documentation", async () => {
    using shop = makeMemory();
    expect(await shop.text("where are passwords hashed")).toStartWith("shop/login.py\nin hash_password (4-6)\n4|");
  });

  test("tests and docs rank lower, unless they are asked for", async () => {
    using shop = makeMemory();
    expect((await shop.paths("rounding of tax"))[0]).toBe("shop/tax.py");
    expect((await shop.paths("tests of tax rounding"))[0]).toBe("tests/test_cart.py");
    expect((await shop.paths("how to install and bootstrap"))[0]).toBe("README.md");
  });

  test("a stack trace from another machine leads to its innermost frame", async () => {
    using shop = makeMemory({ ...SHOP, "shop/outer.py": padding(3), "shop/within.py": padding(3) });
    const trace =
      'It crashes\n  File "/srv/app/shop/outer.py", line 2\n  File "C:\\app\\shop\\within.py", line 3\nTypeError';
    expect((await shop.paths(trace)).slice(0, 2)).toEqual(["shop/within.py", "shop/outer.py"]);
  });

  test("words that occur as written are listed, even deep in a generated file", async () => {
    using shop = makeMemory({ ...SHOP, "fr.po": `${"# x\n".repeat(500)}msgstr "Votre panier est vide"\n` });
    expect(await shop.text("ive the stored dig")).toContain("5|");
    expect(await shop.text("Votre panier est vide")).toContain('501|msgstr "Votre panier est vide"');
  });

  test("a script without spaces is found by its words, and so is a name inside it", async () => {
    using shop = makeMemory({ ...SHOP, "pay.js": "// 检查订单状态后调用retryPay\nfunction check() {}\n" });
    for (const query of ["订单", "retryPay", "订单 检查", "retry the pay"])
      expect((await shop.paths(query))[0]).toBe("pay.js");
  });
});

describe("the index", () => {
  test("follows edits, renames and deletions with no watcher", async () => {
    using shop = makeMemory();
    await shop.memory.index();
    shop.sh("mv shop/login.py shop/auth.py; rm shop/mail.py; sed -i '1i # one\\n# two' shop/auth.py");
    expect(await shop.text("where are passwords hashed")).toStartWith("shop/auth.py\nin hash_password (6-8)\n6|");
    expect(await shop.paths("email the customer a receipt")).toEqual([]);
  });

  test("holds no secret, ignored file or link, and does hold dot folders", async () => {
    using shop = makeMemory({
      ".env": "TOKEN=zebrasecret\n",
      ".env.example": "TOKEN=zebraexample\n",
      "web/.gitignore": "out/\n",
      "web/out/a.js": "zebraignored\n",
      ".github/ci.yml": "name: zebraci\n",
    });
    shop.sh("ln -s .env notes.txt; ln -s . loop; mkfifo pipe");
    await shop.memory.index();
    expect((await shop.paths("zebra")).sort()).toEqual([".env.example", ".github/ci.yml"]);
    expect(await shop.text("zebrasecret")).toBe("No match. Ignored files and secrets are not searched.");
    expect(await shop.paths("zebra", { path: ".env" })).toEqual([]);
    expect(readFileSync(shop.indexFile, "latin1")).not.toMatch(/rasecret|raignor/);
  });

  test.each([
    ["overwritten", "echo garbage-garbage-garbage > .loa/index.db"],
    ["cut short", "truncate -s 9000 .loa/index.db"],
    ["holed", "head -c 40000 /dev/zero | tr '\\0' x | dd of=.loa/index.db bs=4096 seek=1 conv=notrunc"],
    ["of another format", "printf '\\0\\0\\7\\7' | dd of=.loa/index.db bs=1 seek=60 conv=notrunc"],
  ])("is rebuilt when it is %s", async (_, damage) => {
    using shop = makeMemory();
    await shop.memory.index();
    shop.reopen();
    shop.sh(damage);
    shop.memory.start();
    expect((await shop.paths("where are passwords hashed"))[0]).toBe("shop/login.py");
  });

  test("is rebuilt when it is deleted while open", async () => {
    using shop = makeMemory();
    await shop.memory.index();
    shop.sh("rm .loa/index.db*; echo 'def refund_order(): pass' > shop/refund.py");
    expect((await shop.paths("refunding orders"))[0]).toBe("shop/refund.py");
  });

  test("names a file that stalls the parser, and still finds its words", async () => {
    using shop = makeMemory({ ...SHOP, "bad.js": `// zebra crossing\n${"/*a".repeat(150_000)}` });
    expect((await shop.memory.index()).faults).toEqual([expect.stringContaining("bad.js stalls the parser")]);
    expect((await shop.paths("crossing zebras"))[0]).toBe("bad.js");
  });

  test("does not start a batch again when a scan comes in the middle of it", async () => {
    using shop = makeMemory(Object.fromEntries(Array.from({ length: 20 }, (_, i) => [`m${i}.py`, padding(300)])));
    const parsed = spyOn(await import("../../src/syntax/outline.ts"), "survey");
    shop.memory.start();
    while (parsed.mock.calls.length < 2) await Bun.sleep(1);
    await shop.memory.index();
    expect(parsed).toHaveBeenCalledTimes(20);
    parsed.mockRestore();
  });

  test("answers while it is being built, and goes on after a restart", async () => {
    const files = Object.fromEntries(Array.from({ length: 150 }, (_, i) => [`m${i}.py`, padding(300)]));
    using shop = makeMemory({ ...files, "zz.txt": "the needle\n" });
    shop.memory.start();
    expect(await shop.paths("needle", { patienceMs: 0 })).toEqual(["zz.txt"]);
    while (shop.memory.progress().done === 0) await Bun.sleep(1);
    const { phase, done, total } = shop.memory.progress();
    expect([phase, total]).toEqual(["words", 151]);
    shop.reopen();
    await shop.memory.withIndex(async () => expect(shop.memory.progress().total).toBe(151 - done));
    expect(await shop.memory.index()).toMatchObject({ files: 151, definitions: 45_000 });
  });
});

test("a test's definitions are known after indexing, before any search", async () => {
  using shop = makeMemory({ "tests/test_tax.py": "def test_rate():\n    pass\n" });
  await shop.memory.index();
  expect(await shop.memory.withIndex(async (index) => index.file("tests/test_tax.py")?.outlined)).toBe(1);
});
