import { expect, test } from "bun:test";
import { client, ndJsonStream, PROTOCOL_VERSION } from "@agentclientprotocol/sdk";
import { call, calls, say, serveScript } from "../support/model-server.ts";
import { LOA, makeProject, until } from "../support/project.ts";
import { finish, met, patch, promptOf, shell } from "../support/replies.ts";

/** The SDK's client on `loa acp`. Each approval is answered by the next of `choices`; with none left, it hangs. */
async function openEditor(shop, model, choices = [], env = {}) {
  const child = Bun.spawn([LOA, "acp"], { cwd: shop.home, env: shop.environment({ model, env }), stdin: "pipe" });
  const [updates, asked] = [[], []];
  const input = new WritableStream({
    write: async (bytes) => {
      child.stdin.write(bytes);
      await child.stdin.flush();
    },
  });
  const { agent } = client({ name: "test" })
    .onNotification("session/update", ({ params }) => void updates.push(params.update))
    .onRequest("session/request_permission", ({ params }) => {
      asked.push(params);
      return choices.length > 0
        ? { outcome: { outcome: "selected", optionId: choices.shift() } }
        : new Promise(() => {});
    })
    .connect(ndJsonStream(input, child.stdout));
  await agent.request("initialize", { protocolVersion: PROTOCOL_VERSION });
  const { sessionId } = await agent.request("session/new", { cwd: shop.root, mcpServers: [] });
  const of = (kind) => updates.filter(({ sessionUpdate }) => sessionUpdate === kind);
  return {
    agent,
    child,
    sessionId,
    asked,
    of,
    said: () =>
      of("agent_message_chunk")
        .map(({ content }) => content.text)
        .join(""),
    cancel: () => agent.notify("session/cancel", { sessionId }),
    prompt: async (text, ...more) =>
      (await agent.request("session/prompt", { sessionId, prompt: [{ type: "text", text }, ...more] })).stopReason,
    [Symbol.dispose]: () => child.kill("SIGKILL"),
  };
}

test("an editor sees the words, the diff and the verdict, approves a command, follows up and undoes", async () => {
  using shop = makeProject({ "a.txt": "old\n" });
  const work = calls(say("Fixing."), patch("a.txt", "old", "new"), shell("touch made"), shell("touch refused"));
  using model = serveScript([work, finish("It says new."), met(), say("Because.")]);
  using editor = await openEditor(shop, model, ["yes", "no"], { LOA_NOTIFY: "echo $LOA_STATUS >> ~/heard" });
  const selection = { type: "resource", resource: { uri: `file://${shop.root}/a.txt#L1`, text: "old" } };
  const secret = { type: "resource", resource: { uri: `file://${shop.root}/.env`, text: "PIN=4711" } };
  expect(await editor.prompt("Renew", selection, secret)).toBe("end_turn");

  expect(promptOf(model.requests[0])).toMatch(/Renew a\.txt#L1 \.env \(withheld.*\n\na\.txt#L1:\nold\n/);
  expect(shop.tree()).toEqual({ "a.txt": "new\n", made: "" });
  const [edit, made] = editor.of("tool_call");
  expect([edit.kind, editor.asked[0].toolCall.toolCallId]).toEqual(["edit", made.toolCallId]);
  const ended = editor.of("tool_call_update").filter(({ status }) => status !== "in_progress");
  expect(ended.map(({ status }) => status)).toEqual(["completed", "completed", "failed"]);
  expect(ended[0].content).toEqual([{ type: "diff", path: `${shop.root}/a.txt`, oldText: "old\n", newText: "new\n" }]);
  expect(editor.said()).toMatch(/^Fixing\.\s+\*\*Done\*\*[\s\S]*It says new\.[\s\S]*judged/);
  expect(editor.said()).not.toContain("verdict");
  expect(shop.sh("cat ~/heard")).toBe("waiting\nwaiting\ndone\n");

  await editor.prompt("/undo");
  expect(shop.tree()).toEqual({ "a.txt": "old\n" });
  await editor.prompt("Why?");
  expect(promptOf(model.requests[3])).toContain("Renew");
  expect(editor.said().split("Because.")).toEqual([expect.any(String), ""]);
});

test("/undo names what it took back, and a command that reached beyond the project", async () => {
  using shop = makeProject({ "a.txt": "old\n" });
  using model = serveScript([calls(patch("a.txt", "old", "new"), shell("echo x > ~/outside.txt"), finish()), met()]);
  using editor = await openEditor(shop, model, ["yes"]);
  await editor.prompt("Renew");
  const before = editor.said().length;
  await editor.prompt("/undo");
  expect(editor.said().slice(before)).toMatch(/restore a\.txt.*stands:\n {2}echo x > ~\/outside\.txt/s);
});

test("a question and a plan are answered in words, and the plan is followed to its end", async () => {
  using shop = makeProject({ "a.txt": "old\n" });
  const plan = (goal) =>
    call("update_plan", { criteria: [{ text: "New", check: "grep new a.txt" }], steps: [{ id: "a", goal }] });
  const replies = [
    call("ask_user", { question: "Which word?" }),
    plan("Rewrite all"),
    plan("Swap the word"),
    calls(patch("a.txt", "old", "new"), finish()),
  ];
  using model = serveScript((body) => (body.response_format ? met() : replies.shift()));
  using editor = await openEditor(shop, model, ["no", "yes"]);
  await editor.agent.request("session/set_mode", { sessionId: editor.sessionId, modeId: "planned" });
  await editor.prompt("Change a word");
  expect(editor.said()).toContain("Which word?");
  await editor.prompt("The old one");
  expect(editor.asked[0].toolCall.content[0].content.text).toContain("check: grep new a.txt");
  await editor.prompt("Do less");
  expect(promptOf(model.requests[2])).toMatch(/The old one[\s\S]*Do less/);
  const steps = editor.of("plan").map(({ entries: [{ content, status }] }) => `${content}: ${status}`);
  expect(steps).toEqual(["pending", "in_progress", "completed"].map((status) => `Swap the word: ${status}`));
  expect(editor.said()).toMatch(/Done\*\* · Loa task 1[\s\S]*proved/);
});

test("cancel stops a reply and an approval, another terminal can answer, and leaving stops the task", async () => {
  using shop = makeProject();
  const hang = { text: "Hm", breaks: "hang" };
  using model = serveScript([hang, shell("touch made"), hang]);
  using editor = await openEditor(shop, model);
  for (const [text, isThere] of [
    ["Go", () => model.requests.length === 1],
    ["/resume", () => editor.asked.length === 1],
  ]) {
    const turn = editor.prompt(text);
    await until(isThere);
    await editor.cancel();
    expect([await turn, shop.has("made")]).toEqual(["cancelled", false]);
  }
  editor.prompt("/resume").catch(() => {});
  await until(() => editor.asked.length === 2);
  await shop.loa(["answer", "yes"]);
  await until(() => model.requests.length === 3);
  editor.child.stdin.end();
  expect([await editor.child.exited, shop.has("made")]).toEqual([0, true]);
  expect((await shop.loa(["tasks"])).stdout).toMatch(/^ +1 +stopped.*\n$/);
});

test("a fault reaches the editor in Loa's words, and the session goes on", async () => {
  using shop = makeProject({ ".loa.json": "{" });
  using model = serveScript([finish("Hello.")]);
  using editor = await openEditor(shop, model);
  const fault = (request) => request.then(String, ({ message }) => message);
  expect(await fault(editor.agent.request("session/new", { cwd: "shop", mcpServers: [] }))).toContain("full path");
  expect(await fault(editor.prompt("Hi"))).toContain(".loa.json is not valid JSON");
  shop.write(".loa.json", "{}");
  expect(await fault(editor.prompt(" "))).toContain("request is empty");
  expect([await editor.prompt("Hi"), editor.said().trim()]).toEqual(["end_turn", "Hello."]);
});

test("the editor's images and MCP servers reach the model, a prompt steers, and the project's tests ask first", async () => {
  using shop = makeProject({ "a.txt": "old\n", Makefile: "test:\n\ttrue\n" });
  const steered = Promise.withResolvers();
  const replies = [steered.promise, calls(patch("a.txt", "old", "new"), finish())];
  using model = serveScript((body) => (body.response_format ? met() : replies.shift()), { strict: false });
  using editor = await openEditor(shop, model, ["no"], { LOA_VISION: "true" });
  const mcpServers = [{ name: "tracker", command: "true", args: [], env: [] }];
  const { sessionId } = await editor.agent.request("session/new", { cwd: shop.root, mcpServers });
  const prompt = (...blocks) => editor.agent.request("session/prompt", { sessionId, prompt: blocks });
  const data = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";
  const first = prompt({ type: "text", text: "Renew" }, { type: "image", mimeType: "image/png", data });
  await until(() => model.requests.length === 1);
  const second = prompt({ type: "text", text: "Be brief" });
  await until(async () => (await shop.loa(["log"])).stdout.includes("Be brief"));
  steered.resolve(call("search", { query: "old" }));
  expect([await first, await second]).toEqual([{ stopReason: "end_turn" }, { stopReason: "end_turn" }]);
  for (const part of ["tracker", "data:image/", "Be brief"]) expect(JSON.stringify(model.requests[1])).toContain(part);
  const { toolCallId, title } = editor.asked[0].toolCall;
  expect(title).toBe("make test");
  expect(editor.of("tool_call_update")).toContainEqual({
    sessionUpdate: "tool_call_update",
    toolCallId,
    status: "failed",
  });
});

test("no secret of a selection reaches the model, wherever its file lies", async () => {
  using shop = makeProject();
  using model = serveScript([say("Seen.")]);
  using editor = await openEditor(shop, model, [], { SHOP_TOKEN: "k3y9x7a1b2c3d4e5" });
  const selections = [
    [`file://${shop.root}/C%23/.env`, "PIN=4711"],
    ["ssh://box/shop/.env?symbol=PIN#L1", "PIN=4711"],
    [`file://${shop.root}/100%.py`, "token = 'k3y9x7a1b2c3d4e5'"],
  ].map(([uri, text]) => ({ type: "resource", resource: { uri, text } }));
  await editor.prompt("Look", ...selections);
  expect(promptOf(model.requests[0])).toContain("100%.py:\ntoken = '[redacted]'");
  expect(promptOf(model.requests[0])).not.toContain("4711");
});

test("the read-only mode lets no earlier task go on writing, and a deleted task ends no conversation", async () => {
  using shop = makeProject({ "a.txt": "old\n" });
  const replies = [call("ask_user", { question: "Which word?" }), patch("a.txt", "old", "new")];
  using model = serveScript((body) => (body.response_format ? met() : (replies.shift() ?? say("So."))));
  using editor = await openEditor(shop, model);
  await editor.prompt("Change a word");
  await editor.agent.request("session/set_mode", { sessionId: editor.sessionId, modeId: "read-only" });
  expect(await editor.prompt("/resume").catch(String)).toContain("Leave the read-only mode");
  await editor.prompt("Which are there?");
  expect(shop.read("a.txt")).toBe("old\n");
  expect((await shop.loa(["delete", "2"])).exit).toBe(0);
  expect(await editor.prompt("And now?")).toBe("end_turn");
});

test("a prompt that comes as a task ends starts the next, unless it is cancelled; /undo steers nothing", async () => {
  using shop = makeProject();
  using model = serveScript([say("One."), say("Two."), { text: "Hm", breaks: "hang" }]);
  const LOA_NOTIFY = "touch ~/ended$LOA_TASK; until [ -e ~/go$LOA_TASK ]; do sleep 0.02; done";
  using editor = await openEditor(shop, model, [], { LOA_NOTIFY });
  /** Its answer shows that whatever was sent before has been read. */
  const settle = () => editor.agent.request("session/set_mode", { sessionId: editor.sessionId, modeId: "auto" });
  const turns = [editor.prompt("First")];
  await until(() => shop.has("../home/ended1"));
  turns.push(editor.prompt("Second"));
  await settle();
  shop.sh("touch ~/go1");
  await until(() => shop.has("../home/ended2"));
  turns.push(editor.prompt("Never mind"));
  await settle();
  await editor.cancel();
  await settle();
  shop.sh("touch ~/go2 ~/go3");
  expect(await Promise.all(turns)).toEqual(["end_turn", "cancelled", "cancelled"]);
  expect(model.requests).toHaveLength(2);

  editor.prompt("Third").catch(() => {});
  await until(() => model.requests.length === 3);
  expect(await editor.prompt("/undo").catch(String)).toContain("Stop it, then give /undo again");
});

test("an answer that goes unjudged still has its citations checked", async () => {
  using shop = makeProject({ "a.txt": "old\n" });
  using model = serveScript([say("See a.txt:9."), say("See a.txt:1.")]);
  using editor = await openEditor(shop, model);
  await editor.prompt("What does it say?");
  model.assertFinished();
  expect(promptOf(model.requests[1])).toContain("a.txt:9: a.txt has 1 line.");
});
