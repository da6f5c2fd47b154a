import { expect, test } from "bun:test";
import { shortTitles } from "../../views/task/short-titles.ts";

const ENDS = [
  "cart.py, use whole cents",
  "cart.py, test the totals",
  "tax.py, use whole cents",
  "tax.py, test the totals",
];

test.each([
  [ENDS.map((end) => `In src/shop/orders/${end}`), ENDS.map((end) => `In …/${end}`)],
  [
    ["Replace every call of request() in the client", "Replace every call of request() in the client tests"],
    ["Replace every call of request() in the client", "Replace … tests"],
  ],
  [
    ["Add the tests for carts", "Add the tests for taxes", "Explain the change in the guide and the README"],
    ["Add the tests for carts", "Add the tests for taxes", "Explain the change in the guide and the README"],
  ],
  [
    ["购物车", "发票"].map((name) => `${"把价格改为整数分".repeat(5)}${name}`),
    ["把价格改为整数分…购物车", "把价格改为整数分…发票"],
  ],
])("long titles keep what tells them apart: %j", (titles, short) => expect(shortTitles(titles)).toEqual(short));
