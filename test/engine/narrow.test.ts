import { expect, test } from "bun:test";
import { call, calls, say } from "../support/model-server.ts";
import { create, finish, lastOf, patch, promptOf } from "../support/replies.ts";
import {
  CART,
  CHECK,
  copyOfPrompt,
  excused,
  fenced,
  MENDED,
  makeCart,
  narrowly,
  REQUEST,
  returns,
  routesOf,
  serveWays,
  totalOf,
  UNITTEST,
} from "./cart.ts";

const TESTS = ["--check", UNITTEST];
const mends = (body) => narrowly("price + tax", body);
const endsOf = ({ events }) => events.filter(({ type }) => type === "reply").map(({ reply }) => reply.end);
const runWith = (shop, model, env, ...args) => shop.loa(["run", "--yes", "--json", ...args], { model, env });

test("a model that keeps copying its prompt is cut short, and then asked one question with no tools", async () => {
  using shop = makeCart();
  using model = serveWays({ narrow: mends });
  const run = await shop.run(model, "Fix total() in cart.py", ...TESTS);

  expect([run.exit, shop.read("cart.py"), model.ways]).toEqual([0, MENDED, ["tools", "tools", "narrow"]]);
  expect(endsOf(run)).toEqual(["copying", "copying", "complete"]);
  const [first, second, narrow] = model.requests;
  expect(lastOf(first)).toEndWith("Reply with tool calls only, and no other text.");
  expect(second.messages.at(-2).content).toBe("(nothing)");
  for (const part of ["\n    return price - tax\n", "paid = total(10, 2)", "AssertionError: 8 != 12"])
    expect(promptOf(narrow)).toContain(part);
  expect(lastOf(narrow).split("\n").at(-1)).toStartWith("Fix the fault.");
  expect(promptOf(narrow).length).toBeLessThan(JSON.stringify(first).length / 4);
  expect((await shop.loa(["replay"])).exit).toBe(0);
});

test("the way is remembered for that model alone, and changes back once it uses its tools well", async () => {
  using shop = makeCart();
  let isSkilled = false;
  using model = serveWays(
    { tools: (body) => (isSkilled ? returns("price + tax") : copyOfPrompt(body)), narrow: (body) => mends(body) },
    { models: ["one", "two"] },
  );
  const waysOf = async (name, ...args) => {
    shop.write("cart.py", CART);
    shop.sh("rm -rf __pycache__");
    const from = model.ways.length;
    expect((await shop.run(model, "--model", name, ...args)).exit).toBe(0);
    return model.ways.slice(from);
  };
  const task = ["Fix total() in cart.py", ...TESTS];
  await waysOf("one", ...task);
  isSkilled = true;
  expect(await waysOf("one", ...task)).toEqual(["narrow"]);
  expect(await waysOf("two", ...task)).toEqual(["tools"]);
  // With no failing check there is nothing to ask narrowly about.
  expect(await waysOf("one", "Make cart.py add the tax")).toEqual(["tools", "judge"]);
  expect(await waysOf("one", ...task)).toEqual(["tools"]);
});

test("narrow tries vary in question and sampling, share their prompt, and hold a line to a schema", async () => {
  using shop = makeCart();
  using model = serveWays({ narrow: (body, count) => narrowly(count === 0 ? "price * tax" : "price + tax", body) });
  const { exit } = await shop.run(model, "Fix total() in cart.py", ...TESTS);

  const [whole, line] = model.asked("narrow");
  expect([exit, shop.read("cart.py"), model.asked("narrow").length]).toEqual([0, MENDED, 2]);
  expect([whole.response_format, whole.temperature, line.temperature]).toEqual([undefined, undefined, 1]);
  expect(line.response_format.json_schema.schema.required).toEqual(["fixed_line"]);
  expect(lastOf(line).split("The bug is in this line: `return price - tax`")[0]).toBe(
    lastOf(whole).split("Fix the fault.")[0],
  );
});

test("a narrow reply is closed after its code block", async () => {
  using shop = makeCart();
  const text = `${fenced(totalOf("price + tax"))}\n\nLet me explain this at length`;
  using model = serveWays({ narrow: () => ({ text, chunkSize: 4, breaks: "hang" }) });
  const { exit } = await shop.run(model, "Fix total() in cart.py", ...TESTS);
  expect([exit, shop.read("cart.py")]).toEqual([0, MENDED]);
});

test("when the narrow tries are spent, the model gets its tools again; no check runs twice on the same work", async () => {
  using shop = makeCart();
  using model = serveWays({
    tools: (body, count) => (count < 2 ? copyOfPrompt(body) : returns("price + tax")),
    narrow: (body, count) => (count < 2 ? narrowly("price * tax", body) : say("I do not know.")),
  });
  const check = `echo run >> ../runs; ${UNITTEST}`;
  const { exit, events } = await runWith(shop, model, { LOA_TRIES: "3" }, "Fix total() in cart.py", "--check", check);
  expect([exit, routesOf(events)]).toEqual([0, ["retry", "retry", "retry", "widen"]]);
  expect(model.ways).toEqual(["tools", "tools", "narrow", "narrow", "narrow", "tools"]);
  expect(shop.read("../runs")).toBe("run\n".repeat(3));
});

test("a model that can do neither is asked a bounded number of times, and changes nothing", async () => {
  using shop = makeCart();
  using model = serveWays({ narrow: (_, count) => say(count % 2 ? "" : "I do not know.") });
  const { exit } = await shop.run(model, "Fix total() in cart.py", ...TESTS);
  expect([exit, shop.read("cart.py"), model.asked("narrow").length]).toEqual([1, CART, 24]);
  expect(model.asked("tools").length).toBeLessThan(12);
});

test("a switch to the narrow way that comes to nothing is not made again and again", async () => {
  using shop = makeCart();
  // With one of its two files written the step could be asked narrowly, but a fresh try starts with neither.
  using model = serveWays({ tools: () => calls(create("net.py", "NET = 1\n"), call("invent", {})) });
  const request = ["Write net.py and gross.py", "--check", "test -f gross.py", "--mode", "fast"];
  const { result } = await runWith(shop, model, { LOA_MAX_CALLS: "40" }, ...request);
  expect(result.status).toBe("not_done");
});

test("unchecked edits to several files are not given up for two misplaced ones", async () => {
  using shop = makeCart();
  const misplaced = ["absent", "missing"].map((old) => patch("cart.py", old, "x"));
  const replies = [create("net.py", "NET = 1\n"), patch("cart.py", "title", "upper"), ...misplaced];
  using model = serveWays({ tools: (_, count) => replies[count] ?? returns("price + tax"), narrow: mends });
  const { result } = await shop.run(model, "Fix total() in cart.py, make label() shout, and add net.py", ...TESTS);
  expect([result.changed, shop.read("cart.py")]).toEqual([["cart.py", "net.py"], MENDED.replace("title", "upper")]);
});

test("a narrow try changes no test", async () => {
  using shop = makeCart();
  const before = shop.read("test_cart.py");
  const gutted = fenced(before.replace(/self\.assertEqual.*/g, "pass").trimEnd());
  const asText = (input) => fenced(JSON.stringify({ name: "patch_file", arguments: input }), "json");
  const source = "@@ cart.py 3\n    return 1\n";
  const replies = [
    asText({ edits: `${source}@@ test_cart.py 8\n        self.assertEqual(paid, 1)` }),
    asText({ edits: `${source}@@ test_cart.py\n@@ end\nCartTest = None` }),
    asText({ edits: source, path: "test_cart.py", old: "12", new: "8" }),
    `test_cart.py\n${gutted}`,
  ];
  using model = serveWays({ narrow: (_, count) => say(replies[count]) });
  const { exit, events } = await runWith(shop, model, { LOA_TRIES: "4" }, "Fix total() in cart.py", ...TESTS);
  expect([model.asked("narrow").length, events.filter(({ type }) => type === "editing")]).toEqual([4, []]);
  expect([exit, shop.read("test_cart.py")]).toEqual([1, before]);
});

test.each([
  ["by its last part", "Fix total() in prices.py"],
  ["beside a product whose name ends like a file's", "Fix total() in shop/prices.py, which our Node.js service calls"],
])("a file that the request names %s is mended, and none is created", async (_, request) => {
  using shop = makeCart({ "shop/prices.py": CART, "cart.py": "from shop.prices import total\n" });
  using model = serveWays({ narrow: mends });
  await shop.run(model, request, ...CHECK, "--max-calls", "2");
  const { result } = await shop.run(model, request, ...TESTS);
  expect([result.status, result.changed]).toEqual(["done", ["shop/prices.py"]]);
  expect(lastOf(model.requests.at(-1))).toContain("Fix the fault.");
});

test("a new file is asked for whole", async () => {
  using shop = makeCart();
  using model = serveWays({ narrow: () => say(fenced("RATE = 2")) });
  const { exit } = await shop.run(
    model,
    "Write rates.py, with RATE set to 2",
    "--check",
    "grep -q 'RATE = 2' rates.py",
  );
  expect([exit, shop.read("rates.py")]).toEqual([0, "RATE = 2\n"]);
});

test("a question goes to a slipping model with its tools, and changes nothing", async () => {
  using shop = makeCart();
  using model = serveWays({
    tools: (body, count) => (count < 2 ? copyOfPrompt(body) : finish("It subtracts.")),
    judge: excused,
  });
  const { exit } = await shop.run(model, `Why does total() in cart.py fail \`${UNITTEST}\`?`);
  expect([model.asked("narrow"), shop.read("cart.py")]).toEqual([[], CART]);
  expect([exit, model.ways]).toEqual([0, ["tools", "tools", "tools", "judge"]]);
});

const CHATTER = Array.from({ length: 40 }, (_, index) => `Point ${index} is worth a thought.`).join(" ");

test("a reply that talks on while a check waits is cut, but an answer or a proven model's remarks are not", async () => {
  using shop = makeCart();
  const replies = [{ text: CHATTER, breaks: "hang" }, returns("price + tax")];
  using model = serveWays({ tools: () => replies.shift() });
  expect(endsOf(await shop.run(model, "Fix total() in cart.py", ...CHECK))).toEqual(["talking", "complete"]);
  expect(lastOf(model.requests[1])).toContain("Your reply was cut, since it made no call.");

  replies.push(say(CHATTER));
  expect((await shop.run(model, "What is worth a thought?")).result.summary).toBe(CHATTER);

  using other = makeCart();
  replies.push(returns("price + tax"), calls(say(CHATTER), returns("price + tax")));
  await other.run(model, "Fix total() in cart.py", ...CHECK);
  other.write("cart.py", CART);
  expect(endsOf(await other.run(model, "Fix total() in cart.py", ...CHECK))).toEqual(["complete"]);
});

test("an edit script that cannot run is cut as it streams, and a file that only speaks of edits is not", async () => {
  using shop = makeCart();
  const content = `KINDS = {'edits': 'none'}\n# ${CHATTER}\n`;
  const replies = [
    { ...call("patch_file", `{"edits": "${CHATTER}`), breaks: "hang" },
    calls(create("kinds.py", content), returns("price + tax")),
  ];
  using model = serveWays({ tools: () => replies.shift() ?? finish() });
  const run = await shop.run(model, "Fix total() in cart.py", ...CHECK);
  expect([endsOf(run), shop.read("kinds.py")]).toEqual([["malformed", "complete"], content]);
});

test("a model that flips a file between two states is warned, and then stuck", async () => {
  using shop = makeCart();
  using model = serveWays({ tools: (_, count) => create("cart.py", count % 2 ? CART : `${CART}# Again.\n`) });
  const { result } = await shop.run(model, "Fix total() in cart.py", ...CHECK, "--mode", "fast");
  expect([result.status, result.reason]).toEqual(["not_done", expect.stringContaining("back and forth")]);
  expect(lastOf(model.requests[4])).toContain("Going back and forth will not help");
  expect(model.requests.length).toBeLessThan(16);
});

test("a check's digest leaves out what its tests print beside their failures", async () => {
  using shop = makeCart({ "cart.py": `${CART}\n\nprint("Loading", "the cart")\n` });
  using model = serveWays({ tools: () => returns("price + tax") });
  await shop.run(model, REQUEST);
  expect(promptOf(model.requests[0])).toContain("AssertionError: 8 != 12");
  expect(promptOf(model.requests[0])).not.toMatch(/Loading the cart|={20}/);
});

test("doctor says how the model did and how it will be asked, and judges it afresh each time", async () => {
  using shop = makeCart();
  let isSkilled = false;
  const mended = fenced("def total(price, tax):\n    return price + tax");
  using model = serveWays({
    tools(body) {
      if (lastOf(body).includes("notes.txt")) return call("read_file", { path: "notes.txt" });
      const edit = call("patch_file", { path: "prices.py", old: "price - tax", new: "price + tax" });
      return isSkilled ? calls(edit, finish()) : copyOfPrompt(body);
    },
    narrow: () => say(mended),
  });
  const weak = await shop.loa(["doctor"], { model });
  expect(weak.stdout).toMatch(/asking +The model made a faulty tool call in 2 of 2 replies\. .*ask it narrowly/);
  expect([weak.exit, weak.stdout]).toEqual([0, expect.stringContaining("It can drive Loa.")]);
  isSkilled = true;
  const { stdout } = await shop.loa(["doctor"], { model });
  expect(stdout).toMatch(/asking +The model made a faulty tool call in 0 of 1 reply\. Loa will ask it with tools\.\n/);
});

test.each([
  ["an edit that names no place", call("patch_file", { path: "cart.py", edits: "@@ -12,12 +16,12\n" })],
  ["a call with no name", say("{'arguments': {'path': 'a.py', 'old': 'the text', 'new': 'the new text'}}")],
])("with only a quoted test command, %s counts as a slip", async (_, reply) => {
  using shop = makeCart();
  using model = serveWays({ tools: () => reply, narrow: mends });
  const { exit } = await shop.run(model, REQUEST);
  expect([exit, shop.read("cart.py"), model.ways]).toEqual([0, MENDED, ["tools", "tools", "narrow"]]);
});
