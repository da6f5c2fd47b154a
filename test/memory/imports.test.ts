import { expect, test } from "bun:test";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { makeMemory } from "../support/memory.ts";

const edgesOf = async (shop) => (await shop.memory.codeMap()).imports.map(({ from, to }) => `${from} > ${to}`);
const empty = (...paths) => Object.fromEntries(paths.map((path) => [path, "\n"]));

/** For each language: a file, its text, the files that it imports, and other files that the project holds. */
const CASES = [
  [
    "src/shop/web/views.py",
    `import json, shop.tax as tax
from . import forms, TITLE
from ..cart import *
from shop.db import (models,)
def late():
    from shop import mail  # import shop.unused
    return "import shop.unused"
`,
    empty(...["cart", "db/models", "mail", "tax", "web/__init__", "web/forms"].map((name) => `src/shop/${name}.py`)),
    empty(...["__init__", "db/__init__", "unused", "web/json"].map((name) => `src/shop/${name}.py`)),
  ],
  ["tools/run.py", "import helper, other\n", empty("tools/helper.py"), empty("elsewhere/other.py")],
  [
    "app/main.tsx",
    `\uFEFFimport type { A } from "./a.js";\r
export * from "./b";\r
import c = require("../c");
import { d } from "@/d";
import { e } from "@shop/kit/e";
import "#f";
import "react";
// import "./unused";
const g = await import("./g.mjs");
`,
    empty("app/a.ts", "app/b/index.tsx", "app/g.mts", "c.d.ts", "kit/src/parts/e.ts", "lib/d.ts", "lib/f.ts"),
    {
      ...empty("app/a.js", "app/unused.ts", "react.ts"),
      "tsconfig.json": '{ // Aliases\n "compilerOptions": { "paths": { "@/*": ["./lib/*"], "odd": 7 }, } }',
      "package.json": '{ "name": null, "imports": { "#f": "./lib/f.ts" } }',
      "kit/package.json": '{ "name": "@shop/kit", "exports": { "./*": { "import": "./dist/parts/*.js" } } }',
    },
  ],
  [
    "test/a.js",
    'const shop = require(".."), data = require("./data"); log("./unused");\n',
    empty("lib/shop.js", "test/data.json"),
    { ...empty("test/unused.js"), "package.json": '{ "main": "lib/shop" }' },
  ],
  [
    "cmd/main.go",
    `package main
import (
  "fmt"
  "shop.test/m/go-cart"
  t "shop.test/m/tax"
  _ "shop.test/m/driver"
)
func main() { fmt.Println(cart.Total(), t.Rate) } // cart.Clear()
`,
    {
      "driver/a.go": "package driver\n",
      "go-cart/total.go": "package cart\nfunc Total() {}\n",
      "tax/rate.go": "package tax\nconst Rate = 1\n",
    },
    {
      "go.mod": "module shop.test/m\n",
      "go-cart/clear.go": "package cart\nfunc Clear() {}\nfunc (b Box) Total() {}\n",
      "tax/a.go": "package tax\n",
    },
  ],
  [
    "shop/src/web/views.rs",
    `mod parts;
use std::fmt;
use super::forms::Form;
use crate::{cart::{self, Cart as C}, Error};
use shop_kit::money::*;
mod tests { use super::*; }
`,
    empty(
      "kit/src/money.rs",
      "shop/src/cart/mod.rs",
      "shop/src/lib.rs",
      "shop/src/web/forms.rs",
      "shop/src/web/views/parts.rs",
    ),
    {
      ...empty("kit/src/lib.rs", "shop/src/web.rs", "shop/src/fmt.rs"),
      "kit/Cargo.toml": '[package]\nname = "shop-kit"\n',
    },
  ],
  [
    "Main.java",
    "import java.util.List;\nimport static shop.Tax.rate;\nimport shop.cart.*;\nclass Main { Cart c; /* Box */ }\n",
    { "a/Cart.java": "package shop.cart;\nclass Cart {}\n", "b/Tax.java": "package shop;\nclass Tax {}\n" },
    { "a/Box.java": "package shop.cart;\nclass Box {}\n", "c/List.java": "package shop;\nclass List {}\n" },
  ],
  [
    "Main.kt",
    "import shop.taxFor as vat\nimport shop.cart.*\nfun main() { total() }\n",
    { "Sums.kt": "package shop.cart\nfun total() = 1\n", "Taxes.kt": "package shop\nfun taxFor() = 1\n" },
    { "Other.kt": "package shop.cart\nfun clear() = 1\n" },
  ],
  [
    "Main.cs",
    "using System;\nusing Shop.Carts;\nusing T = Shop.Tax;\nclass Main { Cart c; }\n",
    { "Cart.cs": "namespace Shop.Carts { class Cart {} }\n", "Tax.cs": "namespace Shop;\nclass Tax {}\n" },
    { "Box.cs": "namespace Shop.Carts { class Box {} }\n" },
  ],
  [
    "web/main.php",
    "<?php\nuse Shop\\{Cart, Money\\Tax as T};\nuse function Shop\\total;\nrequire_once __DIR__ . '/../boot.php';\n",
    {
      "boot.php": "<?php\n",
      "src/Cart.php": "<?php namespace Shop; class Cart {}\n",
      "src/Tax.php": "<?php namespace Shop\\Money; class Tax {}\n",
      "src/sums.php": "<?php namespace Shop; function total() {}\n",
    },
    { "src/Box.php": "<?php namespace Shop; class Box {}\n" },
  ],
  [
    "src/main.c",
    '#include <time.h>\n#include <shop/cart.h>\n#include "tax.h"\n#ifdef A\n#include "util/log.h"\n#endif\n',
    empty("include/shop/cart.h", "lib/util/log.h", "src/tax.h"),
    empty("lib/tax.h", "src/time.h"),
  ],
  [
    "lib/shop.rb",
    'require "json"\nrequire "shop/cart"\nrequire_relative "shop/tax"\nautoload :Mail, "shop/mail"\n',
    empty("lib/shop/cart.rb", "lib/shop/mail.rb", "lib/shop/tax.rb"),
    empty("lib/shop/json.rb"),
  ],
  [
    "bin/run.sh",
    'source "$(dirname "$0")/a.sh"\n. "$ROOT/lib/b.sh"\ncat c.sh\n',
    empty("bin/a.sh", "lib/b.sh"),
    empty("bin/c.sh"),
  ],
];

test.each(CASES)(
  "the imports of %s lead to the project's files, and to no others",
  async (path, text, imported, others) => {
    using shop = makeMemory({ [path]: text, ...imported, ...others });
    expect(await edgesOf(shop)).toEqual(Object.keys(imported).map((to) => `${path} > ${to}`));
  },
);

test("the map follows an edit, and a file that comes or goes under an old import", async () => {
  using shop = makeMemory({ "a.py": "import b\n", "c.py": "\n" });
  expect(await edgesOf(shop)).toEqual([]);
  shop.write("b.py", "import c\n");
  expect(await edgesOf(shop)).toEqual(["a.py > b.py", "b.py > c.py"]);
  shop.write("a.py", "import c, sys\n");
  expect(await edgesOf(shop)).toEqual(["a.py > c.py", "b.py > c.py"]);
  rmSync(join(shop.root, "c.py"));
  shop.reopen();
  expect(await edgesOf(shop)).toEqual([]);
});
