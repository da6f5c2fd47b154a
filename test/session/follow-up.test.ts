import { expect, test } from "bun:test";
import { numbered } from "../git/repository.ts";
import { call, calls, say } from "../support/model-server.ts";
import { makeProject, until } from "../support/project.ts";
import { create, edits, finish, lastOf, patch, promptOf, shell } from "../support/replies.ts";
import { talkTo } from "./talk.ts";

const read = (path) => call("read_file", { path });
const RENEW = calls(patch("a.txt", "old", "new"), finish("It says new."));
const SUMMARY = "# Earlier in this session";

/** How many characters `next` adds to `last`, with which it must begin. */
function addedTo(last, next) {
  const [before, after] = [last, next].map(({ tools, messages }) => JSON.stringify([tools, messages]));
  expect(after).toStartWith(before.slice(0, -'"}]]'.length));
  return after.length - before.length;
}

test.each([true, false])("a follow-up extends the request before it (tools: %p), and is replayed", async (tools) => {
  using shop = makeProject({ "a.txt": "old\n" });
  using talk = talkTo(shop, { tools });
  const first = await talk.ask("Renew a.txt", [create("made/b.txt", "b\n"), RENEW]);
  const second = await talk.ask("Why a.txt?", [say("Because.")]);
  const third = await talk.ask("Make a.txt newer", [calls(patch("a.txt", "new", "newer"), finish())]);

  expect(addedTo(first.sent[1], second.sent[0])).toBeLessThan(800);
  expect(addedTo(second.sent[0], third.sent[0])).toBeLessThan(300);
  expect(lastOf(third.sent[0])).toMatch(/over \(done\).*# Task\nMake a\.txt newer/s);
  expect(promptOf(third.judged[0])).toMatch(/Make a\.txt newer.*Renew a\.txt.*Because\./s);
  expect((await shop.loa(["delete", "1"])).exit).toBe(0);
  expect([third.exit, (await shop.loa(["replay", "3"])).exit, shop.read("a.txt")]).toEqual([0, 0, "newer\n"]);
});

test("a follow-up to a stopped command extends it too, and can read that task's outputs", async () => {
  using shop = makeProject();
  using talk = talkTo(shop);
  const first = await talk.ask(
    "Count",
    [shell("seq 9000"), calls(shell(`touch begun; sleep 60`), create("never", ""))].map((reply, index) => () => {
      if (index === 1) until(() => shop.has("begun")).then(() => shop.loa(["stop"]));
      return reply;
    }),
  );
  const { sent } = await talk.ask("Look again", [
    calls(shell("echo other"), call("read_output", { id: "1", find: "4711" })),
    finish(),
  ]);
  addedTo(first.sent[1], sent[0]);
  expect([lastOf(sent[0]), lastOf(sent[1])]).toEqual([
    expect.stringMatching(/over \(stopped\)/),
    expect.stringContaining("4711|4711"),
  ]);
});

test("a failure that the conversation shows is not quoted again, unless the conversation is dropped", async () => {
  const failure = "the total is wrong by one cent in each of the orders that have more than one rate of tax in them";
  using shop = makeProject({ "a.txt": "old\n", "test.sh": `echo ${failure} in 0.$RANDOM s; exit 1` });
  using talk = talkTo(shop);
  const quotes = async (request) => {
    const [body] = (await talk.ask(request, [finish()], "--checks", "bash test.sh")).sent;
    return promptOf(body).split(failure).length - 1;
  };
  expect([await quotes("Look"), await quotes("Look again")]).toEqual([1, 1]);
  expect(lastOf(talk.model.requests.findLast(({ tools }) => tools))).toContain("failed as shown above");
  shop.write("AGENTS.md", "Be brief.");
  expect(await quotes("And again")).toBe(1);
});

test("a short follow-up gets the code that it names, and none that only shares its words", async () => {
  const code = (name, text) => `def ${name}(x):\n    # ${text}\n    return x\n`;
  using shop = makeProject({ "wait.py": code("back_off", "a shorter delay"), "tax.py": code("net_price", "less tax") });
  using talk = talkTo(shop);
  using alone = talkTo(shop);
  await talk.ask("Hello", [finish()]);
  const shown = async (to, request) => lastOf((await to.ask(request, [finish()])).sent[0]).match(/def \w+/g);
  expect(await shown(talk, "Use a shorter delay")).toBeNull();
  expect(await shown(talk, "And net_price()?")).toEqual(["def net_price"]);
  expect(await shown(alone, "Use a shorter delay")).toContain("def back_off");
});

test("line numbers keep their meaning in a follow-up, and nobody's later edit is overwritten", async () => {
  using shop = makeProject({ "a.txt": numbered(9), "b.txt": numbered(9), "c.txt": numbered(9) });
  using talk = talkTo(shop);
  await talk.ask("Begin", [
    read("a.txt b.txt c.txt"),
    edits("@@ a.txt after 1", "added", "@@ c.txt after 1", "added"),
    calls(shell("grep -Hn 'line 4' c.txt"), finish()),
  ]);
  shop.sh("sed -i 's/line 5/mine/' b.txt");
  const { sent } = await talk.ask("Go on", [
    edits("@@ a.txt 5", "five", "@@ b.txt 5", "five", "@@ c.txt 5", "five"),
    finish(),
  ]);

  expect(lastOf(sent[0])).toContain("changed these since you saw them: b.txt\n");
  expect(shop.read("a.txt")).toContain("line 4\nfive\nline 6");
  expect([shop.read("b.txt"), shop.read("c.txt")].join()).not.toContain("five");
  expect(lastOf(sent[1])).toMatch(/b\.txt 5: line 5 changed.*c\.txt 5: line 5 could now be/s);
});

test("a file that the person put back or removed is named as changed, even two tasks later", async () => {
  using shop = makeProject({ "a.txt": "old\n", "b.txt": "b\n", "c.txt": "c\n" });
  using talk = talkTo(shop);
  await talk.ask("Renew", [read("a.txt b.txt c.txt"), calls(shell("unlink c.txt"), RENEW)]);
  expect(lastOf((await talk.ask("Well?", [finish()])).sent[0])).not.toContain("Someone else");
  shop.sh("echo old > a.txt; rm b.txt");
  expect(lastOf((await talk.ask("And now?", [finish()])).sent[0])).toContain("since you saw them: a.txt, b.txt\n");
});

test.each([
  ["an undo", (shop) => shop.loa(["undo"]), "has undone its changes to: a.txt"],
  ["new instructions", (shop) => shop.write("AGENTS.md", "Be brief."), "## a.txt\n-old\n+new"],
  ["a new secret", (shop) => shop.write(".env", "TOKEN=kq83hzp01xv7\n"), "+new\n [redacted]"],
])("after %s, a follow-up gets the session's summary instead", async (_, change, told) => {
  using shop = makeProject({ "a.txt": "old\nkq83hzp01xv7\n" });
  using talk = talkTo(shop);
  await talk.ask("Renew", [read("a.txt"), RENEW]);
  await change(shop);
  const { sent } = await talk.ask("And now?", [finish()]);
  expect(sent[0].messages).toHaveLength(2);
  expect(lastOf(sent[0])).toContain(told);
});

test("in a small window the last answer stays whole, and older tasks, attachments and reports can be read", async () => {
  const list = Array.from({ length: 9 }, (_, index) => `${index + 1}. Finding ${"x y ".repeat(40)}#${index + 1}`).join(
    "\n",
  );
  using shop = makeProject({ "a.txt": "old\n", "big.txt": numbered(900), "../home/spec.md": "THE SPEC\n" });
  using talk = talkTo(shop, { window: 8192 });
  const fill = [read("big.txt:1-400"), read("big.txt:401-800")];
  const paragraph = `${"and so on ".repeat(20)}\n`;
  const report = calls(
    create("artifact:notes.md", "draft one\n"),
    finish(`Wrote notes.\n${paragraph.repeat(15)}THE DETAILS`),
  );
  await talk.ask("Take notes", [report], "--attach", `${shop.home}/spec.md`);
  await talk.ask("Review", [...fill, say(list)]);
  await talk.ask("Is it bad?", [say(`Not very. ${"It could be worse. ".repeat(6)}`)]);
  const fix = await talk.ask("Fix number 6", [...fill, RENEW], "--follow", "1");
  const { sent, judged } = await talk.ask("Now number 7", [
    read("artifact:task-1"),
    calls(read("artifact:spec.md"), read("artifact:notes.md"), create("artifact:spec.md", "mine")),
    calls(create("artifact:notes.md", "draft two\n"), finish()),
  ]);

  for (const body of [fix.sent[0], sent[0]]) expect(promptOf(body)).toContain(list);
  expect([promptOf(fix.judged[0]), promptOf(judged[0])]).toEqual(
    ["#3", "#6"].map((item) => expect.stringContaining(item)),
  );
  expect(lastOf(sent[0])).toMatch(
    /Wrote notes\. and so on.*artifact:task-N.*artifact:notes\.md, artifact:spec\.md.*-old\n\+new/s,
  );
  expect(promptOf(sent[0])).not.toContain("THE DETAILS");
  expect(promptOf(sent[1])).toContain("THE DETAILS");
  expect(promptOf(sent[2])).toMatch(/THE SPEC.*draft one.*user's attachment/s);
  expect([1, 5].map((id) => shop.read(`.loa/artifacts/${id}/notes.md`))).toEqual(["draft one\n", "draft two\n"]);
  expect((await shop.loa(["delete", "1", "--dry-run"])).stdout).toContain("Take notes (with notes.md)");
});

test("a follow-up that outgrows the window drops the conversation for the summary", async () => {
  using shop = makeProject({ "a.txt": "old\n", "big.txt": numbered(2000) });
  using talk = talkTo(shop, { window: 8192 });
  await talk.ask("Renew", [RENEW]);
  const reads = [1, 401, 801, 1201, 1601].map((line) => read(`big.txt:${line}-${line + 399}`));
  const { sent, exit } = await talk.ask("Read it all", [...reads, finish()]);
  expect([exit, ...[sent[0], sent.at(-1)].map((body) => promptOf(body).includes(SUMMARY))]).toEqual([0, false, true]);
});

test("a plan's steps have the session's summary, and so has the task after a plan", async () => {
  using shop = makeProject({ "a.txt": "old\n" });
  using talk = talkTo(shop);
  const first = await talk.ask("What is in it?", [say("THE ANSWER")]);
  const plan = call("update_plan", { steps: [{ id: "a", goal: "Renew a.txt" }] });
  const planned = await talk.ask("Renew", [plan, RENEW], "--mode", "planned");
  const { sent } = await talk.ask("And now?", [finish()]);
  addedTo(first.sent[0], planned.sent[0]);
  expect(lastOf(planned.sent[1])).toMatch(/^# Earlier in this session.*THE ANSWER.*# Your step/s);
  expect(lastOf(sent[0])).toMatch(/^# Earlier in this session(?!.*Your step).*It says new/s);
});

test("a session's images stay in view, and a new one begins the conversation anew", async () => {
  const png = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";
  using shop = makeProject({ "a.png": Uint8Array.fromBase64(png), "b.png": Uint8Array.fromBase64(png) });
  using talk = talkTo(shop, { strict: false });
  const shapes = [];
  for (const flags of [["--attach", "a.png"], [], ["--attach", "b.png"]]) {
    const [{ messages }] = (await talk.ask("Look", [finish()], "--vision=true", ...flags)).sent;
    shapes.push([messages.length, JSON.stringify(messages).split("data:image/").length - 1]);
  }
  expect(shapes).toEqual([
    [2, 1],
    [4, 1],
    [2, 2],
  ]);
});

test("--follow goes on with a session that is not the latest, which stays read-only until that is lifted", async () => {
  using shop = makeProject({ "a.txt": "old\n" });
  using talk = talkTo(shop);
  using other = talkTo(shop);
  await talk.ask("What is in it?", [say("THE ANSWER")], "--read-only");
  await other.ask("Unrelated", [say("Yes.")]);
  const refused = await talk.ask("Renew", [RENEW, finish()], "--follow", "1");
  expect([shop.read("a.txt"), refused.stderr]).toEqual(["old\n", expect.stringContaining("--allow-edits")]);
  expect(promptOf(refused.sent[0])).toMatch(/^(?!.*Unrelated).*THE ANSWER/s);

  const lifted = await talk.ask("Renew now", [RENEW], "--follow", "1", "--allow-edits");
  expect([shop.read("a.txt"), lastOf(lifted.sent[0])]).toEqual([
    "new\n",
    expect.stringContaining("now allows changes"),
  ]);
  expect((await talk.ask("More", [], "--follow", "9")).stderr).toContain("no task 9");
});
