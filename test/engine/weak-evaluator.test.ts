import { expect, test } from "bun:test";
import { calls } from "../support/model-server.ts";
import { finish, lastOf, met, patch, promptOf, unmet } from "../support/replies.ts";
import { CART, excused, MENDED, makeCart, narrowly, REQUEST, returns, routesOf, serveWays, UNITTEST } from "./cart.ts";

const OLD_FAILURE = {
  "test_ship.py":
    "import unittest\n\n\nclass Ship(unittest.TestCase):\n    def test_days(self):\n        self.assertEqual(1, 2)\n",
};

const run = (shop, model, request) =>
  shop.loa(["run", "--yes", "--json", "--mode", "fast", request], { model, env: { LOA_TRIES: "2" } });
const once = (reply) => (_, count) => (count === 0 ? reply : finish());

test("an agreeable evaluator cannot pass work while a test of the requested fault fails", async () => {
  using shop = makeCart();
  using model = serveWays({ tools: once(returns("12")) });
  const { exit, result } = await run(shop, model, REQUEST);
  expect([exit, result.reason]).toEqual([1, expect.stringContaining("test_total_of_a_gift")]);
});

test("a finish that changed nothing is sent back, unless the evaluator excuses the tests", async () => {
  using shop = makeCart();
  using model = serveWays({ tools: (_, count) => (count === 0 ? finish("Fixed.") : returns("price + tax")) });
  const { exit } = await run(shop, model, REQUEST);
  expect([exit, model.ways]).toEqual([0, ["tools", "judge", "judge", "tools", "judge"]]);
  expect(lastOf(model.requests[3])).toContain("No file was changed");
});

test("a model that only ever claims success does not get exit 0", async () => {
  using shop = makeCart();
  using model = serveWays({ tools: () => finish("Fixed.") });
  expect((await run(shop, model, REQUEST)).exit).toBe(1);
});

test("an evaluator that slips with tools cannot excuse the failing tests either", async () => {
  using shop = makeCart();
  using model = serveWays({
    narrow: (body) => narrowly("price * tax", body),
    judge: excused,
  });
  const { exit } = await run(shop, model, `The sums are wrong. Fix them. Tests: \`${UNITTEST}\``);
  expect([exit, model.asked("narrow").length, model.asked("judge")]).toEqual([1, 2, []]);
});

test("an old failure elsewhere does not block", async () => {
  using shop = makeCart(OLD_FAILURE);
  using model = serveWays({ tools: once(returns("price + tax")) });
  const { exit } = await run(shop, model, REQUEST);
  expect([exit, shop.read("cart.py"), model.ways]).toEqual([0, MENDED, ["tools", "judge"]]);
});

test("nor does one in the same file, for a request about another function", async () => {
  using shop = makeCart();
  using model = serveWays({
    tools: once(calls(patch("cart.py", "title", "upper"), finish())),
    judge: excused,
  });
  const { exit } = await run(shop, model, `Make label() in cart.py shout. Tests: \`${UNITTEST}\``);
  expect([exit, shop.read("cart.py")]).toEqual([0, CART.replace("title", "upper")]);
  expect(promptOf(model.asked("judge")[0])).toContain("Tests that still fail");
});

test("work that turned failing tests green is not rolled back on the evaluator's word", async () => {
  using shop = makeCart();
  using model = serveWays({ tools: once(returns("price + tax")), judge: () => unmet("I dislike it.") });
  const { exit, result, events } = await run(shop, model, REQUEST);
  expect([exit, shop.read("cart.py"), routesOf(events)]).toEqual([1, MENDED, ["repair", "fail"]]);
  expect(result.reason).toContain("so the work is kept");
});

test("green work that the model spoils to please the evaluator is put back", async () => {
  using shop = makeCart();
  const replies = [returns("price + tax"), returns("0", "price + tax")];
  using model = serveWays({ tools: (_, count) => replies[count] ?? finish(), judge: () => unmet("Return nothing.") });
  const { exit } = await run(shop, model, REQUEST);
  expect([exit, shop.read("cart.py")]).toEqual([1, MENDED]);
});

test("a model that slips with tools is not asked to judge what the quoted tests prove", async () => {
  using shop = makeCart();
  using model = serveWays({ narrow: (body) => narrowly("price + tax", body), judge: () => unmet("I dislike it.") });
  const { exit, result } = await run(shop, model, REQUEST);
  expect([exit, shop.read("cart.py"), model.asked("judge")]).toEqual([0, MENDED, []]);
  expect(result.criteria).toMatchObject([{ text: `\`${UNITTEST}\` passes`, status: "proved" }]);
});

test("where an old failure leaves no proof, a narrow try that turned its tests green is kept against that judge", async () => {
  using shop = makeCart(OLD_FAILURE);
  using model = serveWays({ narrow: (body) => narrowly("price + tax", body), judge: () => unmet("I dislike it.") });
  const { exit } = await run(shop, model, REQUEST);
  expect([exit, shop.read("cart.py"), model.asked("narrow").length]).toEqual([1, MENDED, 1]);
});

test("no work is rolled back for a missing verdict, which is asked for once more without thinking", async () => {
  using shop = makeCart();
  const thought = { reasoning: "Let me weigh this.", finish: "length" };
  using model = serveWays({ tools: once(returns("price + tax")), judge: (_, count) => (count < 2 ? thought : met()) });
  const { exit, result } = await shop.run(model, "Make cart.py add the tax");
  expect([exit, shop.read("cart.py"), result.reason]).toEqual([1, MENDED, expect.stringContaining("no verdict")]);
  expect(model.asked("judge").map(({ reasoning_effort }) => reasoning_effort)).toEqual([undefined, "none"]);
});
