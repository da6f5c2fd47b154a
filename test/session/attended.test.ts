import { expect, test } from "bun:test";
import { loadSettings } from "../../src/config/settings.ts";
import { recordOwnCommand } from "../../src/engine/own-commands.ts";
import { forgetMemory, restoreMemory, searchMemory } from "../../src/engine/past.ts";
import { Project } from "../../src/engine/project.ts";
import { runTask } from "../../src/engine/run-task.ts";
import { rewordMemo } from "../../src/engine/session.ts";
import { createTask, listTasks, openTask } from "../../src/engine/tasks.ts";
import { Endpoint } from "../../src/model/endpoint.ts";
import { isAnswer } from "../../src/task/report.ts";
import { freshUser } from "../config/fresh-user.ts";
import { call, calls, say, serveScript } from "../support/model-server.ts";
import { makeProject } from "../support/project.ts";
import { create, finish, lastOf, met, patch, promptOf, unmet } from "../support/replies.ts";

freshUser();

/** A front end in this process, which shares its project with the built executable. */
function frontEnd(shop, model, more = {}) {
  process.env.XDG_STATE_HOME = `${shop.home}/.local/state`;
  const { settings } = loadSettings(shop.root, { base_url: model.url, embedding_model: "none", ...more });
  const project = Project.open(shop.root, settings);
  return {
    project,
    async ask(given) {
      const log = createTask(project, { attended: true, ...given });
      await runTask(project, log, new Endpoint(settings), { person: "yes" });
      return log;
    },
    [Symbol.dispose]: () => project[Symbol.dispose](),
  };
}

test("with a person reading along, only a reply that changes nothing goes ungraded", async () => {
  using shop = makeProject({ "a.txt": "old\n" });
  using model = serveScript([
    say("It says old."),
    ...[calls(patch("a.txt", "old", "new"), finish()), met()],
    ...[calls(create("artifact:notes.md", "Notes."), finish()), met()],
    ...[say("I changed it."), unmet("Nothing changed."), say("It needs no change."), met()],
  ]);
  using chat = frontEnd(shop, model);
  const answers = [];
  for (const request of ["What is in it?", "Renew", "Report"])
    answers.push(isAnswer((await chat.ask({ request })).task));
  expect(answers).toEqual([true, false, false]);
  expect(listTasks(chat.project).map((row) => row.isAnswer)).toEqual([undefined, undefined, true]);

  createTask(chat.project, { request: "Change it", attended: true });
  expect((await shop.loa(["resume", "--yes"], { model })).exit).toBe(0);
  expect(lastOf(model.requests.at(-2))).toContain("Nothing changed.");
});

test("tests run for no question, and are not run twice on the same files", async () => {
  using shop = makeProject({ "a.txt": "0\n", "test.sh": "! grep -q bad a.txt" });
  let replies = [];
  using model = serveScript((body) => (body.response_format ? met() : replies.shift()));
  using chat = frontEnd(shop, model, { checks: "bash test.sh" });
  const edit = (old, text) => calls(patch("a.txt", old, text), finish());
  let follows;
  async function runsOf(request, ...script) {
    replies = script;
    follows = (await chat.ask({ request, follows })).task.id;
    return chat.project.journal.ofType("command_ended", follows).map(({ result }) => result.purpose);
  }
  expect(await runsOf("What is in it?", say("A number."))).toEqual([]);
  expect(await runsOf("Raise it", edit("0", "1"))).toEqual(["baseline", "check"]);
  expect(await runsOf("Explain that", say("It is higher."))).toEqual([]);
  // The run that is taken over still shows that a failure is new.
  expect(await runsOf("More", edit("1", "bad"), edit("bad", "2"))).toEqual(["check", "check", "check"]);
  expect(lastOf(model.requests.at(-2))).toContain("fails now");
  shop.write("mine.txt", "A person's file.");
  expect(await runsOf("More", edit("2", "3"))).toEqual(["baseline", "check"]);
});

test("the person's own commands reach the next request, masked, wherever they were run", async () => {
  using shop = makeProject({ ".env": "TOKEN=kq83hzp01xv7\n" });
  const ran = (command, output = `${command} printed`) => ({ command, exit: 1, output });
  using model = serveScript([
    () => {
      recordOwnCommand(chat.project, openTask(chat.project), ran("during"));
      return call("search", { query: "x" });
    },
    say("Seen."),
    call("read_file", { path: "artifact:command-1-3.log:4711" }),
    say("Seen too."),
  ]);
  using chat = frontEnd(shop, model);
  const log = await chat.ask({ request: "Look", commands: [ran("before", "kq83hzp01xv7")] });
  recordOwnCommand(chat.project, log, ran("after", Array.from({ length: 9000 }, (_, i) => `row ${i + 1}`).join("\n")));
  await chat.ask({ request: "And that?", follows: "1" });

  const [first, second, third, fourth] = model.requests.map(lastOf);
  expect(first).toMatch(/ran `before` \(exit 1.*\n\[redacted\]/);
  expect(second).toContain("during printed");
  expect(third).toMatch(/^(?!.*(during|row 4711)).*ran `after`.*row 9000/s);
  expect(fourth).toContain("4711|row 4711");
});

test("a reworded or forgotten memory changes the very next request, and has one home", async () => {
  using shop = makeProject();
  const look = call("search", { query: "x" });
  const after = (act, reply) => () => {
    act(openTask(chat.project));
    return reply;
  };
  const reword = (log, old, text) => rewordMemo(chat.project, log, old, text);
  using model = serveScript([
    after((log) => log.record({ type: "steered", text: "Use mauve" }, { type: "steered", text: "Use tabs" }), look),
    after((log) => reword(log, "Use tabs", ""), look),
    say("The rate is 19."),
    after(() => reword(openTask(chat.project, "1"), "The rate is 19.", "The rate is 7."), look),
    after((log) => reword(log, "Use mauve", "Use teal"), look),
    say("Fine."),
    say("Still fine."),
  ]);
  using chat = frontEnd(shop, model);
  await chat.ask({ request: "Rate?" });
  await chat.ask({ request: "Go on", follows: "1" });
  expect((await shop.loa(["delete", "2"])).exit).toBe(0);
  await chat.ask({ request: "Again", follows: "1" });

  const told = model.requests.map((body) =>
    promptOf(body)
      .match(/Use (mauve|tabs|teal)|rate is \d+/g)
      ?.join(),
  );
  expect(told.slice(1)).toEqual([
    "Use mauve,Use tabs",
    "Use mauve",
    "Use mauve,rate is 19",
    "Use mauve,rate is 7",
    "Use teal,rate is 7",
    "Use teal,rate is 7",
  ]);
});

test("a request or one passage of an answer can be forgotten, and brought back", async () => {
  using shop = makeProject();
  const passage = "The second finding is that the rate was never nineteen.";
  using model = serveScript([
    say(`First finding. ${"More of it. ".repeat(30)}\n\n${passage}`),
    say("Two."),
    say("Three."),
  ]);
  using chat = frontEnd(shop, model);
  const log = await chat.ask({ request: "THE REQUEST" });
  log.record({ type: "memory_edited", old: "THE REQUEST", text: "" });
  const [{ id }] = searchMemory(chat.project, "nineteen").past;
  forgetMemory(chat.project, id);
  await chat.ask({ request: "Go on", follows: "1" });
  restoreMemory(chat.project, id);
  await chat.ask({ request: "And on", follows: "1" });
  const told = model.requests.slice(1).map((body) => promptOf(body).match(/THE REQUEST|First finding|nineteen/g));
  expect(told).toEqual([["First finding"], ["First finding", "nineteen"]]);
});

test("a follow-up extends a conversation that has a standing rule, until a noted fact is forgotten", async () => {
  using shop = makeProject();
  const noted = call("remember", { fact: "Prices are in cents." });
  using model = serveScript([noted, say("One."), say("Two."), say("Three.")]);
  using chat = frontEnd(shop, model);
  const { frames } = chat.project.memory;
  await frames.add({ text: "Use tabs.", source: "rule" });
  await chat.ask({ request: "Begin" });
  await chat.ask({ request: "Go on", follows: "1" });
  frames.forget(frames.facts()[0].id);
  await chat.ask({ request: "And the prices?", follows: "1" });
  const shapes = model.requests.slice(2).map((body) => [body.messages.length, promptOf(body).includes("Use tabs.")]);
  expect(shapes.flat()).toEqual([6, true, 2, true]);
  expect(JSON.stringify(model.requests[3])).not.toContain("cents");
});

test("a short question is asked again at the end of the prompt, and an order is not", async () => {
  using shop = makeProject({ "a.txt": "old\n" });
  using model = serveScript([say("Old."), say("Old."), say("Old.")]);
  using front = frontEnd(shop, model);
  await front.ask({ request: "a.txt には何がありますか？" });
  await front.ask({ request: "What is in a.txt?", readOnly: true });
  await front.ask({ request: "Describe `a?b` in a.txt" });
  const [asked, readOnly, order] = model.requests.map(lastOf);
  expect(asked).toMatch(/The user asks: a\.txt には何がありますか？\nIf that wants a change.*plain text.*$/);
  expect(readOnly).toMatch(/The user asks: What is in a\.txt\?\nGive the answer in plain text.*$/);
  expect(order).toEndWith("Reply with tool calls only, and no other text.");
});

test("a faulty edit in a read-only task is refused as read-only, so that it is not tried again", async () => {
  using shop = makeProject({ "a.txt": "old\n" });
  using model = serveScript([patch("a.txt", "absent", "new"), finish("It says old.")]);
  using front = frontEnd(shop, model);
  await front.ask({ request: "Look at a.txt", readOnly: true });
  expect(lastOf(model.requests[1])).toStartWith("This task is read-only.");
});
