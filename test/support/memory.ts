/** A throwaway project with its `Memory` open in this process. */
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { KEYS, type Settings } from "../../src/config/keys.ts";
import { Journal } from "../../src/journal/journal.ts";
import { Memory } from "../../src/memory/memory.ts";
import { renderResult } from "../../src/memory/search/results.ts";
import type { SearchOptions } from "../../src/memory/search/search.ts";
import { makeProject } from "./project.ts";

export const SHOP = {
  "shop/cart.py": `"""The shopping cart."""
from shop.tax import tax_for


class Cart:
    def __init__(self):
        self.items = []

    def add(self, item):
        self.items.append(item)

    def total(self):
        """Sum the prices, with tax."""
        net = sum(item.price for item in self.items)
        return net + tax_for(net)
`,
  "shop/tax.py": `RATE = 0.2


def tax_for(amount):
    """Value added tax, rounded to cents."""
    return round(amount * RATE, 2)
`,
  "shop/login.py": `import hashlib


def hash_password(password, salt):
    """Derive the stored digest of a password."""
    return hashlib.pbkdf2_hmac("sha256", password, salt, 600000)
`,
  "shop/mail.py": `def send_receipt(address, order):
    """Email the customer a copy of the order."""
    return smtp.deliver(address, order)
`,
  "tests/test_cart.py": `from shop.cart import Cart
from shop.tax import tax_for


def test_empty():
    assert Cart().items == []


def test_rounding():
    assert tax_for(0.04) == 0.01
`,
  "README.md": "# Shop\n\nTo install it, run the bootstrap script. Prices include tax: see tax_for.\n",
};

/** `count` Python functions that have nothing to do with anything. */
export const padding = (count: number, name = "filler") =>
  Array.from(
    { length: count },
    (_, i) => `def ${name}_${i}(x):\n    y = x + ${i}\n    y *= 2\n    return y\n\n\n`,
  ).join("");

export function makeMemory(files: Record<string, string | Uint8Array> = SHOP, given: Partial<Settings> = {}) {
  const project = makeProject(files);
  const store = join(project.root, ".loa");
  mkdirSync(store);
  const journal = new Journal(join(store, "journal.db"));
  const open = (more: Partial<Settings>) => {
    const defaults = { embedding_model: "none", memory_top_k: KEYS.memory_top_k.default, headers: {} };
    return new Memory({ root: project.root, store, journal, settings: { ...defaults, ...given, ...more } as Settings });
  };
  const self = {
    ...project,
    indexFile: join(store, "index.db"),
    memory: open({}),
    /** As a new process would have it. */
    reopen(more: Partial<Settings> = {}) {
      self.memory[Symbol.dispose]();
      self.memory = open(more);
    },
    paths: async (query: string, options?: SearchOptions) =>
      (await self.memory.search(query, options)).files.map(({ path }) => path),
    text: async (query: string, options?: SearchOptions) =>
      renderResult(await self.memory.search(query, { patienceMs: Infinity, ...options }), 8000).text,
    [Symbol.dispose]() {
      self.memory[Symbol.dispose]();
      journal[Symbol.dispose]();
      project[Symbol.dispose]();
    },
  };
  return self;
}
