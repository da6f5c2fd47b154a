import { describe, expect, test } from "bun:test";
import * as fc from "fast-check";
import { circlesIn } from "../../src/memory/map/circles.ts";
import { mapOf } from "../../src/memory/map/modules.ts";
import { mapAsText } from "../../src/memory/map/text.ts";
import { layOutMap } from "../../views/map/layout.ts";
import { makeMemory, padding, SHOP } from "../support/memory.ts";

const pairs = fc.array(fc.tuple(fc.nat(13), fc.nat(13)), { maxLength: 30 });
const graphOf = (ends) => ({
  files: Array.from({ length: 14 }, (_, i) => ({ path: `m${i}/a.py`, lines: 10 })),
  imports: ends.filter(([a, b]) => a !== b).map(([a, b]) => ({ from: `m${a}/a.py`, to: `m${b}/a.py` })),
  isPartial: false,
});

describe("a map", () => {
  test("has two files in one circle exactly if each leads to the other", () => {
    const property = fc.property(pairs, (ends) => {
      const { files, imports } = graphOf(ends);
      const leads = (start, goal) => {
        const reached = new Set([start]);
        for (const node of reached) for (const { from, to } of imports) if (from === node) reached.add(to);
        return reached.has(goal);
      };
      const circles = circlesIn(imports);
      for (const { path } of files.slice(1)) {
        const together = circles.some((circle) => circle.includes(path) && circle.includes("m0/a.py"));
        expect(together).toBe(leads(path, "m0/a.py") && leads("m0/a.py", path));
      }
    });
    fc.assert(property, { seed: 1 });
  });

  test("finds a circle that is too long for recursion", () => {
    const ring = Array.from({ length: 50_000 }, (_, i) => ({ from: `${i}`, to: `${(i + 1) % 50_000}` }));
    expect(circlesIn(ring).map(({ length }) => length)).toEqual([50_000]);
  });

  test("is drawn with each module in a place of its own, whatever uses what", () => {
    const property = fc.property(pairs, (ends) => {
      const layout = layOutMap(mapOf(graphOf([[0, 1], ...ends])).modules);
      expect(new Set(layout.places.map(({ x, y }) => `${x} ${y}`)).size).toBe(14);
      expect(layout.width).toBeLessThan(1000);
    });
    fc.assert(property, { seed: 1, numRuns: 30 });
  });

  test("of a flat folder has its largest files, and one module for the rest, which closes no circle", () => {
    const files = Array.from({ length: 500 }, (_, i) => ({ path: `src/f${i}.py`, lines: i + 1 }));
    const imports = [
      { from: "src/f0.py", to: "src/f499.py" },
      { from: "src/f499.py", to: "src/f1.py" },
    ];
    const { modules, circles } = mapOf({ files, imports, isPartial: false });
    expect([modules.length, circles]).toEqual([30, []]);
    expect(modules.slice(0, 2)).toMatchObject([{ path: "src", files: 471 }, { path: "src/f471.py" }]);
    expect(mapOf({ files, imports, isPartial: false }, "src").modules).toHaveLength(500);
  });

  test("gives up detail to fit", () => {
    const map = mapOf(graphOf(Array.from({ length: 196 }, (_, i) => [i % 14, Math.floor(i / 14)])));
    expect(mapAsText(map, [], 900)).toContain("m9/ (1 file, 10 lines)\n  uses m0, m1, m2 and 10 more");
    for (const most of [50, 300, 900]) expect(mapAsText(map, [], most).length).toBeLessThanOrEqual(most);
  });
});

describe("search", () => {
  test("gives only the matching lines of a long definition", async () => {
    using shop = makeMemory({ "a.py": `def settle(x):\n${"    x += 1\n".repeat(40)}` });
    expect(await shop.text("settle")).toBe("a.py\nin settle (1-41)\n1|def settle(x):");
  });

  test.each([
    [
      "through a package's index, and not namesakes, comments or the language's own methods",
      {
        "a.py": 'from kit import clean, Box\ndef order(d):\n    # unused()\n    return clean(d.get("unused"))\n',
        "kit/__init__.py": "from .text import *\n",
        "kit/text.py": "def clean(x): pass\ndef unused(): pass\nclass Box:\n    def get(self): pass\n",
        "old/text.py": "def clean(x): pass\n",
      },
      "order uses clean (kit/text.py:1).",
    ],
    [
      "in its own class first",
      { "a.ts": "class A {\n  load() {}\n}\nclass B {\n  load() {}\n  order() { this.load(); }\n}\n" },
      "B.order uses B.load (line 5).",
    ],
    [
      "in its package",
      {
        "a/a.go": "package a\nfunc order() { pay() }\n",
        "a/b.go": "package a\nfunc pay() {}\n",
        "b/b.go": "package b\nfunc pay() {}\n",
      },
      "order uses pay (a/b.go:2).",
    ],
    [
      "past a prototype",
      { "a.c": '#include "b.h"\nvoid order() { pay(); }\n', "b.h": "void pay();\n", "b.c": "void pay() {}\n" },
      "order uses pay (b.c:1).",
    ],
  ])("finds what a definition uses %s", async (_, files, note) => {
    using shop = makeMemory(files);
    expect((await shop.memory.search("order", { patienceMs: Infinity })).notes).toEqual([note]);
  });

  test.each(["shop/cart.py", "cart.py"])("for the file %s gives its imports and its users", async (query) => {
    using shop = makeMemory();
    expect(await shop.text(query)).toBe("shop/cart.py (15 lines)\n  uses shop/tax.py\n  used by tests/test_cart.py");
  });

  test("for a file of a package gives the others that it needs", async () => {
    using shop = makeMemory({ "a.go": "package a\nvar x = pay()\n", "b.go": "package a\nfunc pay() {}\n" });
    expect(await shop.text("a.go")).toContain("uses, with no import of its own, b.go");
  });

  test("for a folder gives its modules, and for a word that is a folder's name does not", async () => {
    using shop = makeMemory();
    expect(await shop.text("shop/")).toStartWith("shop/cart.py (15 lines)\n  uses shop/tax.py\nshop/login.py");
    expect(await shop.text(".")).toEndWith("shop/tax.py (6 lines)");
    expect((await shop.memory.search("shop")).map).toBeUndefined();
  });
});

describe("a first prompt", () => {
  async function chosen(shop, request) {
    // A prompt waits for the index only so long.
    await shop.memory.index();
    const excerpts = await shop.memory.likelyCode({ maxChars: 7000, ...request });
    return excerpts.map(({ path, start, end }) => `${path}:${start}-${end}`);
  }
  const long = (text) => `${text}\n\n${padding(100)}`;
  const CALLS = {
    "bill.py": long("from money import squash\n\n\ndef print_bill(x):\n    return squash(x)\n"),
    "money.py": long("def squash(n):\n    return int(n)\n"),
    "old.py": long("def squash(n):\n    return n\n"),
  };

  test("has the function that the named one calls", async () => {
    using shop = makeMemory(CALLS);
    expect(await chosen(shop, { query: "print_bill loses the cents" })).toEqual(["bill.py:4-5", "money.py:1-2"]);
  });

  test("has the function that the failing one calls", async () => {
    using shop = makeMemory(CALLS);
    const failure = 'File "bill.py", line 5';
    expect(await chosen(shop, { query: "Make it pass", failure })).toEqual(["bill.py:4-5", "money.py:1-2"]);
  });

  test.each(["Let the Ledger round down", "Add Ledger.close()"])(
    "has the class that is named, and not its unused copy: %s",
    async (query) => {
      const ledger = long("class Ledger:\n    def post(self):\n        return 1\n");
      using shop = makeMemory({
        "a_frozen/ledger.py": `# The Ledger: let it round down, add and close.\n${ledger}`,
        "books/ledger.py": ledger,
        "door.py": long("class Door:\n    def close(self):\n        return 1\n"),
        "main.py": long("from books.ledger import Ledger\n"),
      });
      const excerpts = await chosen(shop, { query });
      expect(excerpts[0]).toBe("books/ledger.py:1-3");
      expect(excerpts.join()).not.toContain("a_frozen");
    },
  );

  test("takes a file's name for no function, and a folder's for no file", async () => {
    using shop = makeMemory({
      "setup.py": "x = 1\n",
      "io.py": long("def setup():\n    pass\n"),
      "a/kit/__init__.py": "y = 1\n",
    });
    expect(await chosen(shop, { query: "Leave a/kit/ and setup.py alone", isNamedOnly: true })).toEqual([
      "setup.py:1-1",
    ]);
  });

  test("has a long named file whole beside a short one", async () => {
    using shop = makeMemory({ "a.md": "Some line of text.\n".repeat(400), "b.md": "Short.\n" });
    expect(await chosen(shop, { query: "Compare a.md with b.md", spareChars: 9000 })).toEqual([
      "a.md:1-400",
      "b.md:1-1",
    ]);
  });

  test("has the lines of a step's long file that spell its goal, and no stranger's method", async () => {
    using shop = makeMemory({
      "a.py": `${padding(100)}def last():\n    logger.debug(1)\n`,
      "b.py": "class Reply:\n    def info(self):\n        pass\n",
    });
    const request = { query: "Replace logger.debug( with logger.info(", scope: ["a.py"], shown: [], isNamedOnly: true };
    expect(await chosen(shop, request)).toEqual(["a.py:602-602"]);
  });

  test("has no guess that is a package's metadata or a bare comment", async () => {
    const words = "Overdue invoices get a refund twice";
    using shop = makeMemory({ ...SHOP, "PKG-INFO": `${words}\n`, "notes.py": `# ${words}\n\n${padding(60)}` });
    expect(await chosen(shop, { query: words })).toEqual([]);
  });
});

test("a second process that stores the same test file late keeps what the first has parsed of it", async () => {
  const text = "import a\n";
  using shop = makeMemory({ "a.py": "x = 1\n", "tests/test_a.py": text });
  await shop.memory.codeMap();
  const imports = await shop.memory.withIndex(async (index) => {
    const file = index.files.find(({ path }) => path === "tests/test_a.py");
    index.update([{ ...file, text }], [], (words) => words);
    return index.storedHeader(file.path)?.imports;
  });
  expect(imports).toMatchObject([{ module: "a" }]);
});
