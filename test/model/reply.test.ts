import { expect, test } from "bun:test";
import { call, calls } from "../support/model-server.ts";
import { replyTo } from "./client.ts";

const fragments = (...parts) => parts.map((part) => ({ choices: [{ delta: { tool_calls: [part] } }] }));
const part = (index, id, name, args) => ({ index, id, function: { name, arguments: args } });
const read = (path) => ["read_file", { path }];
const _ = undefined;

test.each([
  ["the name after the id", [part(0, "a"), part(0, _, "read_file"), part(0, _, _, '{"path":"a"}')]],
  ["a new id on each fragment", [part(0, "a", "read_file", '{"pa'), part(0, "b", _, 'th":'), part(0, "c", "", '"a"}')]],
  ["the name on each fragment", [part(0, "a", "read_file", '{"path"'), part(0, "b", "read_file", ':"a"}')]],
  ["the name in pieces", [part(0, "a", "read_"), part(0, _, "file"), part(0, _, _, '{"path":"a"}')]],
  ["no index", [part(_, "a", "read_file", '{"path":'), part(_, _, _, '"a"}')]],
  ["arguments as an object", [part(0, _, "read_file", { path: "a" })]],
  ["a placeholder first", [part(0, "a", "read_file", "{}"), part(0, _, _, '{"path":"a"}')]],
  ["the whole sent again", [part(0, "a", "read_file", '{"path":"a"}'), part(0, "a", "read_file", '{"path":"a"}')]],
])("a call streamed with %s is one call", async (_name, parts) => {
  for (const finish of ["tool_calls", "stop", null]) {
    expect(await replyTo({ chunks: fragments(...parts), finish })).toMatchObject({
      made: [read("a")],
      end: "complete",
    });
  }
});

test.each([
  [
    "one index",
    [part(0, "a", "read_file", '{"path":"a"}'), part(0, "b", "read_file", ""), part(0, _, _, '{"path":"b"}')],
  ],
  [
    "interleaving",
    [part(0, "a", "read_file", '{"path":'), part(1, "b", "read_file", '{"path":"b"}'), part(0, _, _, '"a"}')],
  ],
])("two calls streamed with %s stay two", async (_name, parts) => {
  expect((await replyTo({ chunks: fragments(...parts) })).made).toEqual([read("a"), read("b")]);
});

test("ids are unique and in the strict shape, and valid arguments are kept as received", async () => {
  const made = ["abcdefghi", "abcdefghi", "call_1"].map((id) => ({
    id,
    name: "read_file",
    arguments: '{ "path" : "a" }',
  }));
  const reply = await replyTo({ calls: made });
  expect(reply.calls[0]).toEqual(made[0]);
  expect(new Set(reply.calls.map(({ id }) => id.match(/^[A-Za-z0-9]{9}$/)[0])).size).toBe(3);
});

test.each([
  ["{'path': 'a', content: 'b',}", "b"],
  ['{"path":"a","content":"one\n\ttwo"}', "one\n\ttwo"],
  ['{"path":"a","content":"/\\d+\\.\\\\w/"}', "/\\d+\\.\\w/"],
  ['```json\n{"path":"a","content":"b"}\n```', "b"],
  ['{"path":"a","content":"b"}}', "b"],
  ['{"path":"a","content":"say "hi" twice"}', 'say "hi" twice'],
])("the slip in %j is mended", async (args, content) => {
  expect((await replyTo(call("write_file", args))).made).toEqual([["write_file", { path: "a", content }]]);
});

test.each([
  '{"path":"a","content":"function f() { retu',
  '{"path":"a","content":"function f() { }',
  '{"path":"a"',
  '{"path":"a","content":"x = "a" + "b";"}',
  '{"path":"a","content":"{"k": "v", "l": "w"}"}',
  '{"path":"a","content":}',
  "[1]",
])("%j is never made to run", async (args) => {
  const { calls } = await replyTo(call("write_file", args));
  expect(calls).toMatchObject([{ arguments: "{}", fault: expect.stringContaining("did not run") }]);
});

test("at the output limit the last call does not run, even if it parses", async () => {
  const two = calls(call("read_file", { path: "a" }), call("write_file", { path: "b" }));
  const cut = { end: "cut", made: [read("a"), ["write_file", "fault"]] };
  expect(await replyTo({ ...two, finish: "length" })).toMatchObject(cut);
  expect(await replyTo({ ...two, usage: { completion: 100 } }, { max_tokens: 100 })).toMatchObject(cut);
});

test("reasoning keeps the field that it came in, and unreported counts are unknown", async () => {
  expect(await replyTo({ reasoning: "Hm.", reasoningField: "reasoning", text: "Yes.", usage: null })).toMatchObject({
    reasoning: { field: "reasoning", text: "Hm." },
    usage: { prompt: null, cached: null, completion: null },
  });
});

test("thinking in the text is split from the answer", async () => {
  const split = { text: "Yes.", reasoning: { text: "a < b" } };
  const live = await replyTo({ text: "\n<think>a < b</think>\n\nYes.", chunkSize: 1 });
  expect(live).toMatchObject({ ...split, shown: "Yes.", thought: "a < b" });
  expect(await replyTo({ text: "a < b\n</think>\n\nYes." })).toMatchObject(split);
  const text = "Strip <think> and </think>\nfrom it.";
  expect(await replyTo({ text })).toMatchObject({ text, shown: text });
});

test.each(["text", "reasoning"])("endless repetition in the %s is cut and left out", async (field) => {
  const reply = await replyTo({
    [field]: `First this.\n${"Let me check the file again. ".repeat(500)}`,
    breaks: "hang",
  });
  expect(reply.end).toBe("repetition");
  expect(reply.reasoning?.text ?? reply.text).toBe("First this.\nLet me check the file again. ");
  expect(reply.raw.length).toBeLessThan(2500);
});

test("endless arguments and endless equal calls are cut", async () => {
  const endless = call("write_file", `{"content":"${"import os\\n".repeat(3000)}`);
  expect(await replyTo({ ...endless, breaks: "hang" })).toMatchObject({
    end: "repetition",
    made: [["write_file", "fault"]],
  });
  const same = calls(...Array(50).fill(call("read_file", { path: "a" })));
  expect(await replyTo({ ...same, breaks: "hang" })).toMatchObject({ end: "repetition", made: [read("a")] });
});

test("a stream that the server drops after many equal tokens is a repetition", async () => {
  expect((await replyTo({ text: "no ".repeat(31), chunkSize: 3, breaks: "close" })).end).toBe("repetition");
});

test.each([
  ["zeros", `[${"0, ".repeat(2048)}]`],
  ["a table", "| pending | none | unknown |\n".repeat(150)],
  ["fenced lines", `\`\`\`\n${"move forward\n".repeat(300)}\`\`\``],
  [
    "numbered lines",
    Array.from(
      { length: 900 },
      (_, n) => `The test of case ${n} passes as it should do on every machine that we have.`,
    ).join("\n"),
  ],
])("honest repetition passes: %s", async (_name, text) => {
  expect(await replyTo({ text })).toMatchObject({ end: "complete", text });
  expect((await replyTo(call("write_file", { content: text }))).made).toEqual([["write_file", { content: text }]]);
});
