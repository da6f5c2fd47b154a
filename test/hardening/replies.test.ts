/** What local servers and small models really send, through the executable. */
import { expect, test } from "bun:test";
import { calls, say, serveScript } from "../support/model-server.ts";
import { makeProject } from "../support/project.ts";
import { create, finish, lastOf, patch, promptOf, shell } from "../support/replies.ts";

const CHECK = ["--check", "test -e done"];
const DONE = calls(create("done", ""), finish());
const sign = (name: string) => ({ command: `echo ${name} >> ran` });
const asText = (name: string) =>
  `<tool_call>${JSON.stringify({ name: "execute_shell", arguments: sign(name) })}</tool_call>`;
const fragments = (...parts: object[]) =>
  parts.map((part) => ({ choices: [{ delta: { tool_calls: [{ index: 0, ...part }] } }] }));

test("a call runs once however it arrives, and never from a quotation or from half a reply", async () => {
  using shop = makeProject();
  const [late, moving] = ["late", "moving"].map((name) => JSON.stringify(sign(name)));
  const name = "execute_shell";
  using model = serveScript([
    say(asText("text")),
    { reasoning: asText("reasoning") },
    say(`A call looks like \`${asText("quoted")}\`. Now I'll start:`),
    { chunks: fragments({ id: "a" }, { function: { name } }, { function: { arguments: late } }), finish: "stop" },
    {
      chunks: fragments(
        { id: "b", function: { name, arguments: moving.slice(0, 9) } },
        { id: "c", function: { arguments: moving.slice(9) } },
      ),
      finish: null,
    },
    { ...shell(sign("dropped").command), breaks: "close" },
    { status: 503 },
    DONE,
  ]);
  expect((await shop.run(model, "Sign", ...CHECK)).exit).toBe(0);
  expect(shop.read("ran")).toBe("text\nreasoning\nlate\nmoving\n");
  model.assertFinished();
});

test("endless repetition stays out of the history, and is not asked for without end", async () => {
  using shop = makeProject();
  const endless = "I will look at the file again. ".repeat(2000);
  using model = serveScript((_, index) => ({ [index % 2 ? "text" : "reasoning"]: endless, breaks: "hang" }));
  expect((await shop.run(model, "Look", "--mode", "fast", ...CHECK)).exit).toBe(1);
  expect(model.requests.length).toBeLessThan(8);
  expect(JSON.stringify(model.requests).split("the file again").length).toBeLessThan(60);
});

test("the same failing edit with new prose each time gets a warning, and then ends the step", async () => {
  using shop = makeProject({ "a.txt": "old\n" });
  using model = serveScript((_, index) => calls(say(`Try ${index}.`), patch("a.txt", "absent", "new")));
  const { exit, result } = await shop.run(model, "Renew", "--mode", "fast", ...CHECK);
  expect([exit, result.reason]).toEqual([1, expect.stringContaining("same result")]);
  expect(lastOf(model.requests[3]).length).toBeGreaterThan(lastOf(model.requests[2]).length);
  expect(promptOf(model.requests[3])).toStartWith(promptOf(model.requests[2]));
});
