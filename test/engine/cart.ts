/** A project with a one-line fault, and models that mend it well or badly. */
import type { ChatBody } from "../../src/model/types.ts";
import { calls, type ScriptedReply, type ServerOptions, say, serveScript } from "../support/model-server.ts";
import { makeProject } from "../support/project.ts";
import { finish, met, patch, promptOf } from "../support/replies.ts";

export const CART = `def total(price, tax):
    """What the customer pays."""
    return price - tax


def label(name):
    return name.title()
`;
export const MENDED = CART.replace("price - tax", "price + tax");

const TEST_CART = `import unittest
from cart import total


class Cart(unittest.TestCase):
    def test_total(self):
        paid = total(10, 2)
        self.assertEqual(paid, 12)

    def test_total_of_a_gift(self):
        paid = total(0, 1)
        self.assertEqual(paid, 1)
`;

export const UNITTEST = "python3 -B -m unittest -q";
export const REQUEST = `total() in cart.py gives wrong results. Fix it. Tests: \`${UNITTEST}\``;
/** Far quicker than the tests. */
export const CHECK = ["--check", "grep -q 'price + tax' cart.py"];

export const makeCart = (files: Record<string, string> = {}) =>
  makeProject({ "cart.py": CART, "test_cart.py": TEST_CART, ...files });

export const fenced = (code: string, language = "python") => `\`\`\`${language}\n${code}\n\`\`\``;
export const totalOf = (value: string) => `def total(price, tax):\n    return ${value}`;

/** A call that makes `total` return this, with a `finish`. */
export const returns = (value: string, old = "price - tax") => calls(patch("cart.py", old, value), finish());

/** The answer to a narrow question, in the form that it asks for. */
export const narrowly = (value: string, body: ChatBody) =>
  say(body.response_format ? JSON.stringify({ fixed_line: `return ${value}` }) : fenced(totalOf(value)));

/** A verdict that the request is not about the tests that still fail. */
export const excused = () => say(JSON.stringify({ must_pass: false, reason: "It is there.", verdict: "met" }));

export const copyOfPrompt = ({ messages }: ChatBody): ScriptedReply => ({
  text: messages.find(({ role }) => role === "user")?.content,
  breaks: "hang",
});

export type Way = "tools" | "narrow" | "judge";

export const wayOf = (body: ChatBody): Way =>
  body.tools ? "tools" : promptOf(body).startsWith("You review") ? "judge" : "narrow";

/** A model with a reply for each way of asking. `count` is how often it has been asked in that way before. */
export function serveWays(
  replies: Partial<Record<Way, (body: ChatBody, count: number) => ScriptedReply>>,
  options?: ServerOptions,
) {
  const ways: Way[] = [];
  const all = { tools: copyOfPrompt, narrow: () => say("I do not know."), judge: () => met(), ...replies };
  const server = serveScript((body) => {
    const way = wayOf(body);
    const count = ways.filter((earlier) => earlier === way).length;
    ways.push(way);
    return all[way](body, count);
  }, options);
  return { ...server, ways, asked: (way: Way) => server.requests.filter((body) => wayOf(body) === way) };
}

export const routesOf = (events: { type: string; route?: string }[]) =>
  events.filter(({ type }) => type === "step_failed").map(({ route }) => route);
