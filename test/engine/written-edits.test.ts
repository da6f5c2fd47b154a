import { expect, test } from "bun:test";
import { serverWith } from "../model/kinds.ts";
import { call, calls, say, serveScript } from "../support/model-server.ts";
import { finish, lastOf, met, patch } from "../support/replies.ts";
import {
  CART,
  CHECK,
  excused,
  fenced,
  MENDED,
  makeCart,
  REQUEST,
  returns,
  serveWays,
  totalOf,
  UNITTEST,
} from "./cart.ts";

const [OLD, NEW] = ["    return price - tax", "    return price + tax"];
const CALL = JSON.stringify({ name: "patch_file", arguments: { path: "cart.py", old: OLD, new: NEW } });
const SEARCH_REPLACE = `<<<<<<< SEARCH\n${OLD}\n=======\n${NEW}\n>>>>>>> REPLACE`;
const DIFF = `--- a/cart.py\n+++ b/cart.py\n@@ -70,2 +70,2 @@\n     """What the customer pays."""\n-${OLD}\n+${NEW}`;
const FUNCTION = fenced(totalOf("price + tax"));

const amidProse = (text) => say(`The sign is wrong.\n\n${text}\n\nThat adds them.`);

test.each([
  ["a call in prose", amidProse(CALL)],
  ["a call in a fence", amidProse(fenced(CALL, "json"))],
  ["a function without its docstring", amidProse(FUNCTION)],
  ["a whole file", amidProse(`cart.py\n${fenced(MENDED.trimEnd())}`)],
  ["SEARCH/REPLACE", amidProse(`cart.py\n${fenced(SEARCH_REPLACE, "")}`)],
  ["SEARCH/REPLACE with no path and no fence", amidProse(SEARCH_REPLACE)],
  ["a diff with wrong line numbers", amidProse(fenced(DIFF, "diff"))],
  ["a diff in place of the edit script", call("patch_file", { edits: DIFF })],
  ["Edit", call("Edit", { file_path: "cart.py", old_string: OLD, new_string: NEW })],
  ["MultiEdit", call("MultiEdit", { file_path: "cart.py", edits: [{ old_string: OLD, new_string: NEW }] })],
  [
    "str_replace_editor",
    call("str_replace_editor", { command: "str_replace", path: "cart.py", old_str: OLD, new_str: NEW }),
  ],
  [
    "apply_patch",
    call("apply_patch", { input: `*** Begin Patch\n*** Update File: cart.py\n@@\n-${OLD}\n+${NEW}\n*** End Patch` }),
  ],
  [
    "tags",
    amidProse(`<replace_in_file>\n<path>cart.py</path>\n<diff>\n${SEARCH_REPLACE}\n</diff>\n</replace_in_file>`),
  ],
  ["a line with no indentation", call("patch_file", { edits: "@@ cart.py 3\nreturn price + tax" })],
  [
    "a call with every argument filled in",
    call("patch_file", { edits: "@@ cart.py 3\nreturn price + tax", path: "cart.py", old: OLD, new: NEW, all: false }),
  ],
])("an edit that is written as %s lands in one model call", async (_, written) => {
  using shop = makeCart();
  using model = serveScript([calls(written, finish())]);
  const { exit } = await shop.run(model, "Fix total() in cart.py", ...CHECK);
  model.assertFinished();
  expect([exit, shop.read("cart.py")]).toEqual([0, MENDED]);
});

test("a string where an object belongs is the call's one argument", async () => {
  using shop = makeCart();
  using model = serveScript([
    call("read_file", '"test_cart.py"'),
    calls(patch("cart.py", OLD, NEW), call("finish", '"It adds now."')),
  ]);
  const { result } = await shop.run(model, "Fix total() in cart.py", ...CHECK);
  expect(lastOf(model.requests[1])).toContain("class Cart(unittest.TestCase)");
  expect([result.status, result.summary]).toEqual(["done", "It adds now."]);
});

test("an edit in a reply with no call lands where the request points to failing tests, and undo takes it back", async () => {
  using shop = makeCart({ "cart.py": `\uFEFF${CART.replaceAll("\n", "\r\n")}` });
  const before = shop.tree();
  using model = serveWays({ tools: (_, count) => (count === 0 ? amidProse(FUNCTION) : finish()) });
  const { exit } = await shop.run(model, REQUEST);
  expect([exit, shop.read("cart.py")]).toEqual([0, `\uFEFF${MENDED.replaceAll("\n", "\r\n")}`]);
  expect((await shop.loa(["replay"])).exit).toBe(0);
  await shop.loa(["undo"]);
  expect(shop.tree()).toEqual(before);
});

test.each([
  ["a line with no place", fenced("total = price + tax + 0")],
  ["a function that two files have", FUNCTION],
  ["a block that never closes", `cart.py\n\`\`\`python\n${totalOf("price")}`],
])("for %s, the model hears at once that nothing ran, and the form to use", async (_, text) => {
  using shop = makeCart({ "old_cart.py": CART });
  using model = serveScript([calls(say(text), finish()), returns("price + tax")]);
  const { exit, result } = await shop.run(model, "Fix total() in cart.py, not in old_cart.py", ...CHECK);
  model.assertFinished();
  expect(lastOf(model.requests[1])).toMatch(/Nothing in your text ran.*patch_file with \{"path"/);
  expect([exit, result.changed, shop.read("cart.py")]).toEqual([0, ["cart.py"], MENDED]);
});

test.each([
  fenced("touch ran", "bash"),
  fenced(JSON.stringify({ name: "execute_shell", arguments: { command: "touch ran" } }), "json"),
  "<execute_command>\n<command>touch ran</command>\n</execute_command>",
])("a command in prose is not run, though the edit beside it lands: %j", async (command) => {
  using shop = makeCart();
  using model = serveScript([calls(amidProse(`${FUNCTION}\n\nThen:\n\n${command}`), finish())]);
  const { exit } = await shop.run(model, "Fix total() in cart.py", ...CHECK);
  expect([exit, shop.read("cart.py"), shop.has("ran")]).toEqual([0, MENDED, false]);
});

test.each([
  ["a question about a failing test", `Why does total() in cart.py fail \`${UNITTEST}\`?`, []],
  ["a request that points to no failing test", "Suggest better code for cart.py.", []],
  ["a request that only names code whose tests fail", "Explain what total() in cart.py does.", []],
  ["a read-only task", REQUEST, ["--read-only"]],
])("code in the answer to %s changes no file, and stays in the answer", async (_, request, flags) => {
  using shop = makeCart();
  using model = serveWays({
    tools: (_, count) => (count === 0 ? amidProse(FUNCTION) : finish("")),
    judge: excused,
  });
  const { exit, result } = await shop.run(model, request, ...flags);
  expect([exit, shop.read("cart.py"), result.summary]).toEqual([0, CART, expect.stringContaining(FUNCTION)]);
});

test("code that sums up an edit is not applied again, and a retyped test changes no test", async () => {
  using shop = makeCart();
  const before = shop.read("test_cart.py");
  const summary = `It was:\n${fenced(totalOf("price - tax"))}\nSo this passes:\n${fenced("def test_total(self):\n    pass")}`;
  using model = serveWays({
    tools: (_, count) => [patch("cart.py", OLD, NEW), say(summary)][count] ?? finish(""),
  });
  const { exit } = await shop.run(model, "Fix total() in cart.py", ...CHECK);
  expect([exit, shop.read("cart.py"), shop.read("test_cart.py")]).toEqual([0, MENDED, before]);
});

test("a written edit needs the approval that a call needs, and cannot leave the project", async () => {
  using shop = makeCart();
  using model = serveWays({ tools: () => calls(amidProse(`../outside.py\n${FUNCTION}`), finish()) });
  await shop.loa(["run", "--yes", "Fix total() in cart.py", ...CHECK], { model, env: { LOA_MAX_CALLS: "2" } });
  expect(shop.has("../outside.py")).toBe(false);

  using careful = makeCart({ "../home/.config/loa/config.json": '{"permissions":{"mode":"ask_all"}}' });
  using writer = serveScript([calls(amidProse(FUNCTION), finish())]);
  const { result } = await careful.loa(["run", "--json", "Fix total() in cart.py", ...CHECK], { model: writer });
  expect([result.status, careful.read("cart.py"), writer.requests.length]).toEqual(["waiting", CART, 1]);
});

test("a heading that names a method is no file to create", async () => {
  using shop = makeCart();
  using model = serveWays({ tools: () => calls(amidProse(`**cart.total**:\n${FUNCTION}`), finish()) });
  const { result } = await shop.loa(["run", "--yes", "--json", "Fix total() in cart.py", ...CHECK], {
    model,
    env: { LOA_MAX_CALLS: "1" },
  });
  expect([result.status, result.changed]).toEqual(["done", ["cart.py"]]);
});

test("an empty code block is no edit", async () => {
  using shop = makeCart();
  using model = serveScript([calls(amidProse(`${fenced("")}\n\n${FUNCTION}`), finish())]);
  const { exit } = await shop.run(model, "Fix total() in cart.py", ...CHECK);
  expect([exit, shop.read("cart.py")]).toEqual([0, MENDED]);
});

test("an invented tool is answered with the real ones, and no evaluator is asked", async () => {
  using shop = makeCart();
  using model = serveScript([calls(call("fix_bug", { bug: "sign" }), finish()), returns("price + tax"), met()]);
  await shop.run(model, REQUEST);
  model.assertFinished();
  expect(model.requests[1].messages.at(-2).content).toContain("The tools are: read_file");
});

test("a thought that the template opened is not cut as talk, on a server that may have no reasoning parser", async () => {
  using shop = makeCart();
  const thought = Array.from({ length: 30 }, (_, price) => `A price of ${price} gives ${price - 2}.\n`).join("");
  using model = serveScript([calls(say(`${thought}</think>`), returns("price + tax"))], serverWith("vllm"));
  const { exit } = await shop.run(model, "Fix total() in cart.py", ...CHECK);
  model.assertFinished();
  expect([exit, shop.read("cart.py")]).toEqual([0, MENDED]);
});
