import { expect, test } from "bun:test";
import { findLeakedCalls } from "../../src/model/leaked-calls.ts";
import { offered, replyTo } from "./client.ts";

const args = '{"path":"a.ts","start":3}';
const hermes = `<tool_call>\n{"name":"read_file","arguments":${args}}\n</tool_call>`;
const bare = `{"name":"read_file","parameters":${args}}`;
const read = ["read_file", { path: "a.ts", start: 3 }];

const formats = {
  Hermes: hermes,
  "Hermes, arguments first": `<tool_call>{"arguments":${args},"name":"read_file"}</tool_call>`,
  "Hermes, a brace short": `<tool_call>{"name":"read_file","arguments":${args}</tool_call>`,
  "Hermes, arguments as a string": `<tool_call>{"name":"read_file","arguments":${JSON.stringify(args)}}</tool_call>`,
  "Hermes, in single quotes": "<tool_call>{'name': 'read_file', 'arguments': {'path': 'a.ts', 'start': 3}}</tool_call>",
  "Qwen3-Coder":
    "<tool_call>\n<function=read_file>\n<parameter=path>\na.ts\n</parameter>\n<parameter=start>\n3\n</parameter>\n</function>\n</tool_call>",
  "Qwen3-Coder, unwrapped":
    "<function=read_file><parameter=path>a.ts</parameter><parameter=start>3</parameter></function>",
  GLM: "<tool_call>read_file\n<arg_key>path</arg_key><arg_value>a.ts</arg_value>\n<arg_key>start</arg_key><arg_value>3</arg_value></tool_call>",
  Mistral: `[TOOL_CALLS]read_file[ARGS]${args}`,
  "older Mistral": `[TOOL_CALLS][{"name":"read_file","arguments":${args}}]`,
  "bare JSON": bare,
  "fenced JSON": `\`\`\`json\n${bare}\n\`\`\``,
  "gpt-oss": `<|channel|>commentary to=functions.read_file <|constrain|>json<|message|>${args}<|call|>`,
  Gemma: '<|tool_call>call:read_file{path:<|"|>a.ts<|"|>,start:3}<tool_call|>',
  LFM2: '<|tool_call_start|>[read_file(path="a.ts", start=3)]<|tool_call_end|>',
  "Python style": "[read_file(path='a.ts', start=3)]",
  DeepSeek: `<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>read_file<｜tool▁sep｜>${args}<｜tool▁call▁end｜><｜tool▁calls▁end｜>`,
  MiniMax:
    '<minimax:tool_call><invoke name="read_file"><parameter name="path">a.ts</parameter><parameter name="start">3</parameter></invoke></minimax:tool_call>',
  DSML: '<｜DSML｜function_calls><｜DSML｜invoke name="read_file"><｜DSML｜parameter name="path" string="true">a.ts</｜DSML｜parameter><｜DSML｜parameter name="start" string="false">3</｜DSML｜parameter></｜DSML｜invoke></｜DSML｜function_calls>',
  Kimi: `<|tool_calls_section_begin|><|tool_call_begin|>functions.read_file:0<|tool_call_argument_begin|>${args}<|tool_call_end|><|tool_calls_section_end|>`,
  "LM Studio": `[TOOL_REQUEST]{"name":"read_file","arguments":${args}}[END_TOOL_REQUEST]`,
};

test.each(Object.entries(formats))("%s is recovered, and never shown as text", async (_, written) => {
  for (const chunkSize of [1, 7, 1000]) {
    const text = `It looks like the bug is in example.ts.\n${written}`;
    const reply = await replyTo({ text, chunkSize });
    expect(reply).toMatchObject({ made: [read], text: "It looks like the bug is in example.ts.", raw: text });
    expect(reply.shown.trim()).toBe(reply.text);
  }
  expect((await replyTo({ text: `${written}\n${written}` })).made).toEqual([read, read]);
});

test.each(Object.entries(formats))("%s runs whole or not at all, wherever it breaks off", async (_, written) => {
  for (let length = 1; length < written.length; length += 3) {
    for (const made of (await replyTo({ text: written.slice(0, length) })).made) {
      if (made[1] !== "fault") expect(made).toEqual(read);
    }
  }
});

test.each([
  `Write \`${hermes.replaceAll("\n", "")}\` to read.`,
  `A call looks like this:\n\`\`\`xml\n${hermes}\n\`\`\``,
  `Models write\n\`\`\`\n${hermes}\n\`\`\`\nand the server parses it.`,
  `For example:\n${bare}`,
  `The fixture holds\n${bare}\nand nothing else.`,
  `> ${hermes.replaceAll("\n", "")}`,
  `The parser turns ${hermes.replaceAll("\n", "")} into a call.`,
  "The <tool_call> tag opens a call to read_file.",
  '{"name":"left-pad","parameters":{"width":3}}',
  '```python\nread_file(path="a.ts")\n```',
  "if (a < b) [x] = y;\n{ unfinished",
])("a quotation is an answer, not a call: %j", async (text) => {
  expect(await replyTo({ text, chunkSize: 3 })).toMatchObject({ calls: [], text, shown: text });
});

test("content is kept to the byte, markers and all", async () => {
  const content = `  if (a < b) { s = "it's \\d+ </tool_call>"; }\n</function>\n\`\`\`\n10\n`;
  for (const text of [
    `<tool_call>${JSON.stringify({ name: "write_file", arguments: { path: "10", content } })}</tool_call>`,
    `<function=write_file>\n<parameter=path>\n10\n</parameter>\n<parameter=content>\n${content}\n</parameter>\n</function>`,
    `<|tool_call>call:write_file{path:<|"|>10<|"|>,content:<|"|>${content}<|"|>}<tool_call|>`,
    `[write_file(path="10", content=${JSON.stringify(content)})]`,
  ]) {
    expect((await replyTo({ text })).made).toEqual([["write_file", { path: "10", content }]]);
  }
});

test("a garbled call is a fault, and a call of an unknown tool is passed on; neither is a final answer", async () => {
  expect((await replyTo({ text: "<tool_call>\nread_file path=a.ts\n</tool_call>" })).made).toEqual([
    ["read_file", "fault"],
  ]);
  const { calls } = await replyTo({ text: hermes.replace("read_file", "open") });
  expect(calls.map(({ name }) => name)).toEqual(["open"]);
});

test("a call in the reasoning counts only when no answer follows", async () => {
  const reasoning = `I should look.\n${hermes}`;
  expect(await replyTo({ reasoning })).toMatchObject({ made: [read], reasoning: { text: "I should look." } });
  expect((await replyTo({ text: `<think>${reasoning}</think>` })).made).toEqual([read]);
  expect((await replyTo({ reasoning, text: "No need." })).made).toEqual([]);
  expect((await replyTo({ reasoning: `${reasoning}\nOr rather not.` })).made).toEqual([]);
});

test("text beside a structured call is not searched", async () => {
  const reply = await replyTo({ text: hermes, calls: [{ name: "write_file", arguments: {} }] });
  expect(reply.made).toEqual([["write_file", {}]]);
});

test.each([
  "<tool_call>",
  "{\n",
  "a {\n",
  "```\n",
  "[\n",
  "\n",
  " ",
  "`",
  "<function=a><parameter=b>",
  "[a(b='\n",
  "a",
  '{"arguments":{\n',
  "a {}\n",
  "[]\n",
  "read_file{}\nx\n",
])("a flood of %j is searched in good time", (unit) => {
  const started = performance.now();
  findLeakedCalls(`${unit.repeat(200_000 / unit.length)}.`, offered);
  expect(performance.now() - started).toBeLessThan(1500);
});
