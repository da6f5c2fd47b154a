import { describe, expect, test } from "bun:test";
import * as fc from "fast-check";
import { projectMap } from "../../src/memory/prompt/project-map.ts";
import { listedSize, Selection } from "../../src/memory/prompt/selection.ts";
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

  test("is a file that is named with an @ before it", async () => {
    using shop = makeMemory(LARGE);
    expect(await chosen(shop, { query: "Zzz in @README.md" })).toEqual(["README.md:1-3"]);
  });

  test("is the named definition of a large file, and no more of it", async () => {
    using shop = makeMemory(LARGE);
    const excerpts = await chosen(shop, { query: "`tax_for` must reject a negative amount" });
    expect(excerpts.filter((each) => each.startsWith("shop/tax.py"))).toEqual(["shop/tax.py:607-609"]);
  });

  test("is a long function from its head, though only its tail matches", async () => {
    const body = "    total = step(total)\n".repeat(80);
    using shop = makeMemory({ "a.py": `def settle(total):\n${body}    refund_overdue_invoice()\n\n\n${padding(90)}` });
    expect(await chosen(shop, { query: "An overdue invoice gets a refund twice" })).toEqual(["a.py:1-82"]);
  });

  test("is one paragraph of a function too long to show, with the line that names the function", async () => {
    const body = "    total = step(total)\n".repeat(600);
    using shop = makeMemory({ "a.py": `def settle(total):\n${body}    refund_overdue_invoice()\n` });
    const excerpts = await chosen(shop, { query: "An overdue invoice gets a refund twice" });
    expect(excerpts).toEqual([expect.stringMatching(/^a.py:(5[7-9]\d|60\d)-602$/), "a.py:1-1"]);
  });

  test("is the method that the named class inherits", async () => {
    const type = (head) => `class ${head}:\n    def load(self):\n        return 1\n\n\n${padding(60)}`;
    using shop = makeMemory({
      "a.py": type("Other"),
      "b.py": type("Basket"),
      "c.py": "class Cart(Basket):\n    x = 1\n",
    });
    const excerpts = await chosen(shop, { query: "Cart.load() is slow" });
    expect(excerpts[0]).toBe("b.py:1-3");
    expect(excerpts).not.toContain("a.py:1-3");
  });

  test("is each place of a flag that is named, however it is spelt there", async () => {
    using shop = makeMemory({
      "options.py": `${padding(60)}def declare(parser):\n    parser.flag("--dry-run")\n`,
      "run.py": `${padding(60)}def go(options):\n    return options.dry_run\n`,
    });
    const excerpts = await chosen(shop, { query: "Add --pretend, which works like\n--dry-run" });
    expect(excerpts).toContainAllValues(["options.py:361-362", "run.py:361-362"]);
  });

  test("is the place where a named page speaks of a named flag", async () => {
    const other = "Add a pretend option to the list of options.\n\n".repeat(200);
    using shop = makeMemory({ "guide.md": `${other}Try --dry-run first.\n` });
    const excerpts = await chosen(shop, { query: "Add --pretend beside --dry-run, also in guide.md" });
    expect(excerpts[0]).toMatch(/^guide.md:\d+-401$/);
  });

  test("is chosen by the request when a step's goal only names a file", async () => {
    using shop = makeMemory(LARGE);
    const item = "Round the value added tax down to whole cents, whatever the amount and whoever may be paying for it.";
    const query = Array.from({ length: 7 }, (_, i) => `${i + 1}. ${item}`).join("\n");
    const step = { query: "shop/tax.py", background: query, scope: ["shop/tax.py"] };
    expect(await chosen(shop, step)).toEqual(["shop/tax.py:607-609"]);
  });

  test.each(["Item 2", "the receipts"])("is about the item of the request that a step takes: %s", async (query) => {
    using shop = makeMemory();
    const background = "Two things.\n1. Salt each password digest.\n2. Email the customer receipts for an order.";
    expect(await chosen(shop, { query, background })).toEqual(["shop/mail.py:1-3"]);
  });

  test("is the failing test and what it calls", async () => {
    using shop = makeMemory(LARGE);
    for (const failure of ["FAILED tests/test_cart.py::test_rounding", "tests/test_cart.py:10: AssertionError"]) {
      const excerpts = await chosen(shop, { query: "Make the tests pass", failure });
      expect(excerpts.slice(0, 2)).toEqual(["tests/test_cart.py:1-10", "shop/tax.py:607-609"]);
    }
  });

  test.each([
    ["py", ["test_a.py:1", "a.py:1", "b.py:1", "c.py:1", "test_b.py:1", "d.py:1"]],
    ["js", ["c.js:1", "b.js:1", "a.js:1", "a.test.js:1", "d.js:1"]],
  ])("is the innermost code of the first trace, in the order of its language: %s", async (_, places) => {
    using shop = makeMemory(Object.fromEntries(places.map((place) => [place.split(":")[0], "z = 1\n"])));
    const excerpts = await chosen(shop, { query: "Make it pass", failure: places.join("\n"), isNamedOnly: true });
    expect(excerpts.slice(0, 2).map((excerpt) => excerpt[0])).toEqual(["c", "b"]);
  });

  test.each(["Rename tax_for to vat_on", "Benenne `tax_for` in `vat_on` um", "把tax_for改名为vat_on"])(
    "holds each use of a name that stands beside a new one: %s",
    async (query) => {
      using shop = makeMemory(LARGE);
      const excerpts = await chosen(shop, { query });
      expect(excerpts.map((excerpt) => excerpt.split(":")[0])).toContainValues([
        "shop/cart.py",
        "tests/test_cart.py",
        "README.md",
      ]);
    },
  );

  test("holds the uses in files that rank low, and none when they are too many to show", async () => {
    const users = (count) =>
      Object.fromEntries(Array.from({ length: count }, (_, i) => [`m${i}.py`, `${padding(40)}tax_for(${i})\n`]));
    using shop = makeMemory({ ...LARGE, ...users(24) });
    const usersShown = async () =>
      (await chosen(shop, { query: "Rename `tax_for` to `vat_on`" })).filter((each) => /^m\d/.test(each));
    expect(await usersShown()).toHaveLength(24);
    for (const [path, text] of Object.entries(users(40))) shop.write(path, text);
    expect(await usersShown()).toEqual([]);
  });

  test("holds the definition and the odd mentions of a name with too many calls to show", async () => {
    using shop = makeMemory({ ...LARGE, "many.py": `${"tax_for(1)\n".repeat(40)}HOOKS = ["tax_for"]\n` });
    const query = "Rename the helper tax_for(amount) to vat_on(amount)";
    const excerpts = await shop.memory.likelyCode({ query, maxChars: 8000 });
    expect(excerpts.map(({ path, start, reason }) => `${path}:${start} ${reason}`)).toEqual([
      "shop/tax.py:607 named in the request",
      "many.py:41 uses tax_for",
      "README.md:3 uses tax_for",
    ]);
    expect(excerpts.at(-1)?.allUses).toEqual({ name: "tax_for", butCalls: true });
  });

  test("takes a line that returns a name for no import of it", async () => {
    using shop = makeMemory({ ...LARGE, "many.py": `${"tax_for(1)\n".repeat(40)}def pick():\n    return tax_for\n` });
    const excerpts = await shop.memory.likelyCode({ query: "Rename tax_for to vat_on", maxChars: 8000 });
    expect(excerpts).toContainEqual(expect.objectContaining({ path: "many.py", end: 42, reason: "uses tax_for" }));
  });

  test("does not promise every use when a fold hides one", async () => {
    const manual = `    """Tax.\n\n${"    Some more words about it.\n".repeat(70)}    See tax_for.\n    """\n`;
    using shop = makeMemory({
      "a.py": `def tax_for(x):\n${manual}${"    x += 1\n".repeat(20)}    return x\n`,
      "b.py": "tax_for(1)\n",
    });
    const excerpts = await shop.memory.likelyCode({ query: "Rename tax_for to vat_on", maxChars: 8000 });
    expect(excerpts.at(-1)).toMatchObject({ path: "b.py", reason: "uses tax_for" });
    expect(excerpts.filter(({ allUses }) => allUses)).toEqual([]);
  });

  test("is not every use when the request brings no new name", async () => {
    using shop = makeMemory(LARGE);
    const excerpts = await shop.memory.likelyCode({ query: "tax_for crashes after renaming a shop", maxChars: 8000 });
    expect(excerpts.map(({ path }) => path)).not.toContain("README.md");
  });

  test("holds each place of the code that is quoted", async () => {
    const file = `${padding(100)}if x is None: pass\n`;
    using shop = makeMemory({ "a.py": file, "b.py": file, "c.py": file });
    expect(await chosen(shop, { query: "Replace every `x is None` with a helper" })).toEqual([
      "a.py:601-601",
      "b.py:601-601",
      "c.py:601-601",
    ]);
  });

  test.each([
    "Tidy tax.py lines 120-145",
    "Tidy shop/tax.py:120-145.",
    "Tidy `tax.py` (lines 120–145)",
    "Tidy lines 120 to 145 of shop/tax.py.",
    "Tidy shop/tax.py#L120-L145",
  ])("is the lines named in: %s", async (query) => {
    using shop = makeMemory(LARGE);
    expect((await chosen(shop, { query }))[0]).toBe("shop/tax.py:120-145");
  });

  test.each([
    ["Tidy app/[id]/page.tsx:2-3", "app/[id]/page.tsx"],
    ["Tidy `my app/page.tsx` lines 2 to 3", "my app/page.tsx"],
  ])("is in the file meant, whatever its path holds: %s", async (query, path) => {
    using shop = makeMemory({ "app/page.tsx": "a();\n", [path]: "b();\n".repeat(400) });
    expect(await chosen(shop, { query })).toEqual([`${path}:2-3`]);
  });

  test("is the start of a range that does not fit", async () => {
    using shop = makeMemory(LARGE);
    expect((await chosen(shop, { query: "Tidy tax.py lines 143-1100" }))[0]).toMatch(/^shop\/tax.py:143-[56]\d\d$/);
  });

  test("is a file that is named, whatever is said of it", async () => {
    using shop = makeMemory({ ...SHOP, "server.py": "def serve():\n    listen(8080)\n" });
    const query = "Users cannot change the port without modifying server.py";
    expect(await chosen(shop, { query })).toEqual(["server.py:1-2"]);
  });

  test("is the named method, and not its namesakes", async () => {
    const type = (name) =>
      `class ${name}:\n    def convert(self, value):\n        return decode(value)\n\n\n${padding(80, name)}`;
    using shop = makeMemory({ "types.py": ["Choice", "Path", "Range"].map(type).join("") });
    expect(await chosen(shop, { query: "Choice.convert must decode the value" })).toEqual(["types.py:1-3"]);
  });

  test("is a definition named by a plain word in a tiny project", async () => {
    using shop = makeMemory({ "calc.py": "def add(a, b):\n    return a - b\n" });
    expect(await chosen(shop, { query: "Fix add" })).toEqual(["calc.py:1-2"]);
  });

  test.each([
    ["test/a.test.js", 'const f = require("../lib/money");', "lib/money.js"],
    ["test/a.test.ts", 'import f from "../lib/money.js";', "lib/money.ts"],
    ["test/a.test.js", 'const f = require("..");', "index.js"],
    ["tests/test_a.py", "from lib import money as f", "src/lib/money.py"],
    ["test/a_test.rb", 'require_relative "../lib/money"', "lib/money.rb"],
  ])("is the one source file that the failing test imports: %s, %s", async (path, line, source) => {
    using shop = makeMemory({ ...SHOP, [path]: `${line}\nf(1)\n`, [source]: "z = 1\n" });
    expect(await chosen(shop, { query: "Make it pass", failure: `${path}:2: no` })).toContain(`${source}:1-1`);
  });

  test("is not code that shares words with a test runner's output, when the test cannot reach it", async () => {
    using shop = makeMemory({
      "a.test.js": 'const f = require("./money");\nf(1);\n',
      "money.js": "module.exports = (n) => n;\n",
      "app.js": "function report(stack, duration, operator) {\n  return [stack, duration, operator];\n}\n",
    });
    const failure = "a.test.js:2:1\n duration: 2\n operator: ==\n stack: none";
    expect(await chosen(shop, { query: "Make the tests pass", failure })).toEqual(["a.test.js:1-2", "money.js:1-1"]);
  });

  test.each(["a.py, ", "a.", "a_b ", "--a ", "`x y` ", " \n", "- a\n", "a", "lines 1 ", "/[a", "'a "])(
    "is chosen soon for a huge request made of %j",
    async (piece) => {
      using shop = makeMemory();
      const started = performance.now();
      await chosen(shop, { query: piece.repeat(100_000 / piece.length) });
      expect(performance.now() - started).toBeLessThan(3000);
    },
  );

  test("has no lock file, and of a table only the rows that match", async () => {
    const rows = Array.from({ length: 600 }, (_, i) => `    ${i}: "${i === 30 ? "teapot brewing" : "other"}",\n`);
    using shop = makeMemory({
      "codes.py": `CODES = {\n${rows.join("")}}\n`,
      "package-lock.json": '{ "lodash": "upgrade" }\n',
    });
    expect(await chosen(shop, { query: "Upgrade lodash, also in package-lock.json" })).toEqual([]);
    expect(await chosen(shop, { query: "Reword teapot brewing" })).toEqual(["codes.py:25-48"]);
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
    const file = { path: "a.py", lines: padding(60).split("\n"), folds: [] };
    const ranges = fc.array(fc.tuple(fc.integer({ min: -5, max: 400 }), fc.nat(80)));
    const property = fc.property(ranges, fc.nat(5000), (wishes, budget) => {
      const selection = new Selection(budget);
      for (const [start, length] of wishes) selection.add(file, start, start + length, "");
      const excerpts = selection.excerpts.toSorted((a, b) => a.start - b.start);
      expect(excerpts.reduce((sum, { start, end }) => sum + listedSize(file, start, end), 0)).toBeLessThanOrEqual(
        budget,
      );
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
