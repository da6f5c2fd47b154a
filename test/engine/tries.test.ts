import { expect, test } from "bun:test";
import { call, calls } from "../support/model-server.ts";
import { servePage } from "../support/page-server.ts";
import { until } from "../support/project.ts";
import { create, finish, patch, promptOf } from "../support/replies.ts";
import { CART, CHECK, MENDED, makeCart, narrowly, returns, routesOf, serveWays, UNITTEST } from "./cart.ts";

const TASK = ["run", "--yes", "--json", "--mode", "fast", "Fix total() in cart.py"];
const TESTS = ["--check", UNITTEST];
/** It passes one of the two tests. */
const HALF_RIGHT = "12";

const isFresh = ({ messages }) => !messages.some(({ role }) => role === "assistant");

/** A model that makes these tries in turn, and has no idea how to repair one. */
function serveTries(tries, options) {
  let next = 0;
  return serveWays(
    { tools: (body) => (isFresh(body) ? tries[Math.min(next++, tries.length - 1)] : finish()) },
    options,
  );
}

test("after a repair and a rollback, fresh tries have the first prompt again, and leave nothing behind", async () => {
  using shop = makeCart();
  const before = shop.tree();
  const litter = calls(create("notes/idea.txt", "Multiply.\n"), returns("price * tax"));
  using model = serveTries([litter, returns("price / tax"), litter, returns("price + tax")]);
  const { exit, events } = await shop.loa([...TASK, ...CHECK], { model });

  expect([exit, routesOf(events)]).toEqual([0, ["repair", "rollback", "retry", "retry"]]);
  const [first, , third, fourth] = model.requests.filter(isFresh);
  expect([third.messages, fourth.messages]).toEqual([first.messages, first.messages]);
  expect([first.temperature, third.temperature]).toEqual([undefined, 1]);
  expect([shop.tree(), shop.has("notes")]).toEqual([{ ...before, "cart.py": MENDED }, false]);
  await shop.loa(["undo"]);
  expect(shop.tree()).toEqual(before);
});

test.each([
  [undefined, 4],
  ["1", 1],
  ["6", 6],
])("with tries set to %p, a model that never gets there has %i", async (tries, expected) => {
  using shop = makeCart();
  using model = serveTries([returns("price * tax")]);
  const { exit } = await shop.loa([...TASK, ...CHECK], { model, env: tries && { LOA_TRIES: tries } });
  expect([exit, model.requests.filter(isFresh).length]).toEqual([1, expected]);
});

test("work that took many turns is not tried again and again", async () => {
  using shop = makeCart();
  const turns = [call("read_file", { path: "cart.py" }), call("search", { query: "total" }), returns("price * tax")];
  using model = serveWays({
    tools: ({ messages }) => turns[messages.filter(({ role }) => role === "assistant").length] ?? finish(),
  });
  const { events } = await shop.loa([...TASK, ...CHECK], { model });
  expect(routesOf(events)).toEqual(["repair", "rollback", "fail"]);
});

test("the best try is kept, as the report and the page say, and undo takes it back", async () => {
  using shop = makeCart();
  using model = serveTries([returns(HALF_RIGHT), returns("price * tax"), returns("0")]);
  const { exit, stdout } = await shop.loa([...TASK.filter((word) => word !== "--json"), ...TESTS], {
    model,
    env: { LOA_TRIES: "3" },
  });
  const told = "The work took 3 tries. Try 1 came closest, and is the one that is kept.";
  expect([exit, shop.read("cart.py")]).toEqual([1, CART.replace("price - tax", HALF_RIGHT)]);
  expect(stdout).toContain(told);
  expect(stdout).toContain("12 != 1");

  await using page = await servePage(shop, { model });
  expect(await page.text("?task=1")).toContain(told);
  await shop.loa(["undo"]);
  expect(shop.read("cart.py")).toBe(CART);
});

test("a person's save during the tries is not overwritten by the best try", async () => {
  using shop = makeCart();
  const saved = `${CART}# Mine.\n`;
  using model = serveWays({
    tools(body, count) {
      if (count === 0) return returns(HALF_RIGHT);
      if (isFresh(body)) shop.write("cart.py", saved);
      return finish();
    },
  });
  const { exit } = await shop.loa([...TASK, ...TESTS], { model, env: { LOA_TRIES: "2" } });
  expect([exit, shop.read("cart.py")]).toEqual([1, saved]);
});

test("a kill in the middle of the tries loses neither their count nor the best", async () => {
  using shop = makeCart();
  const values = [HALF_RIGHT, "price * tax", undefined, "0"];
  using model = serveWays({
    narrow: (body, count) => (values[count] ? narrowly(values[count], body) : { breaks: "hang" }),
  });
  const options = { model, env: { LOA_TRIES: "3" } };
  const { child, ended } = shop.spawn([...TASK, ...TESTS], options);
  await until(() => model.asked("narrow").length === 3);
  child.kill("SIGKILL");
  await ended;
  expect(shop.read("cart.py")).toBe(CART);

  const { exit } = await shop.loa(["resume", "--yes"], options);
  expect(model.asked("narrow")[3]).toEqual(model.asked("narrow")[2]);
  expect([exit, model.asked("narrow").length]).toEqual([1, 4]);
  expect(shop.read("cart.py")).toBe(CART.replace("price - tax", HALF_RIGHT));
  await shop.loa(["undo"]);
  expect(shop.read("cart.py")).toBe(CART);
});

test("after the narrow tries, the model goes on with tools from the best of them", async () => {
  using shop = makeCart();
  using model = serveWays({
    tools: (_, count) =>
      count < 2 ? call("invent", { count }) : calls(patch("cart.py", "return 12", "return price + tax"), finish()),
    narrow: (body, count) => narrowly([HALF_RIGHT, "0"][count], body),
  });
  const { exit } = await shop.loa([...TASK, ...TESTS], { model, env: { LOA_TRIES: "2" } });
  expect([exit, shop.read("cart.py")]).toEqual([0, MENDED]);
  expect(promptOf(model.requests.at(-1))).toContain("3|    return 12");
});

test("model_escalating takes over what the first model could not do, from clean files and with its own reasoning", async () => {
  using shop = makeCart();
  const big = (body) => (body.model === "big" ? "price + tax" : "price * tax");
  using model = serveWays(
    { tools: (body) => (isFresh(body) ? returns(big(body)) : finish()) },
    { models: ["small", "big"] },
  );
  const env = { LOA_MODEL: "small", LOA_MODEL_ESCALATING: "big", LOA_REASONING_ESCALATING: "high", LOA_TRIES: "2" };
  const { exit, stdout } = await shop.loa(["run", "--yes", "Fix total() in cart.py", ...CHECK], { model, env });

  expect([exit, shop.read("cart.py")]).toEqual([0, MENDED]);
  expect(model.requests.filter(isFresh).map((body) => [body.model, body.reasoning_effort])).toEqual([
    ["small", undefined],
    ["small", undefined],
    ["big", "high"],
  ]);
  expect(stdout).toContain("The stronger model took it over.");
});

test("when the stronger model fails too, the task ends", async () => {
  using shop = makeCart();
  using model = serveTries([returns("price * tax")], { models: ["small", "big"] });
  const env = { LOA_MODEL: "small", LOA_MODEL_ESCALATING: "big", LOA_TRIES: "2" };
  const { exit } = await shop.loa([...TASK, ...CHECK], { model, env });
  expect([exit, model.requests.filter(isFresh).map((body) => body.model)]).toEqual([
    1,
    ["small", "small", "big", "big"],
  ]);
});

test("each step of a plan has its own tries, which leave the steps before it alone", async () => {
  const plan = `goal: Mend the cart
steps:
- {id: note, goal: Write the note, check: test -f note.txt}
- {id: sum, goal: Fix total() in cart.py, needs: [note], check: "${CHECK[1]}"}`;
  using shop = makeCart({ "../plan.yaml": plan });
  const note = calls(create("note.txt", "Mended.\n"), finish());
  using model = serveTries([note, returns("1"), returns("2"), returns("price + tax")]);
  const { exit, stdout } = await shop.loa(["run", "--yes", "--plan", "../plan.yaml"], { model });
  expect([exit, shop.read("cart.py"), shop.has("note.txt")]).toEqual([0, MENDED, true]);
  expect(stdout).toContain("Step sum took 3 tries.");
});
