/** Whole requests as a model gets them. A change to a snapshot is a change to a prompt, so try it on a real model. */
import { expect, test } from "bun:test";
import { calls, serveScript } from "../support/model-server.ts";
import { create, finish, met } from "../support/replies.ts";
import { CHECK, makeCart, narrowly, returns, serveWays } from "./cart.ts";

const textOf = ({ tools = [], messages }) =>
  [
    ...tools.map((tool) => JSON.stringify(tool.function)),
    ...messages.map(({ role, content }) => `[${role}]\n${content}`),
  ].join("\n");

test("a task's first request, and its evaluator's", async () => {
  using shop = makeCart();
  using model = serveScript([returns("price + tax"), met()]);
  await shop.run(model, "Make total() in cart.py add the tax", "--check", "true");
  expect(textOf(model.requests[0])).toMatchSnapshot("first");
  expect(textOf(model.requests[1])).toMatchSnapshot("evaluator");
});

test("the request of a step that needs another", async () => {
  const steps = [
    { id: "add", goal: "Make total() in cart.py add the tax", check: CHECK[1] },
    { id: "note", needs: ["add"], goal: "Write NEWS.md about cart.py", check: "test -f NEWS.md" },
  ];
  using shop = makeCart({ "plan.yaml": JSON.stringify({ goal: "Add the tax", steps }) });
  using model = serveScript([returns("price + tax"), calls(create("NEWS.md", "Tax is added.\n"), finish())]);
  await shop.run(model, "--plan", "plan.yaml");
  expect(model.requests[1].tools).toEqual(model.requests[0].tools);
  expect(textOf({ messages: model.requests[1].messages })).toMatchSnapshot();
});

test("a narrow request", async () => {
  using shop = makeCart();
  using model = serveWays({ narrow: (body) => narrowly("price + tax", body) });
  await shop.run(model, "Make total() in cart.py add the tax", ...CHECK);
  expect(textOf(model.asked("narrow")[0])).toMatchSnapshot();
});
