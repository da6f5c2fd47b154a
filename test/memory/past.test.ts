import { expect, test } from "bun:test";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { maskedTogether } from "../../src/memory/past/masking.ts";
import { call, calls, serveScript } from "../support/model-server.ts";
import { makeProject } from "../support/project.ts";
import { create, finish, lastOf, met, patch, promptOf, shell } from "../support/replies.ts";

const FILES = {
  "lib/route.js": "exports.match = (path) => path === '/';\n",
  "lib/view.js": "exports.render = (name) => name;\n",
  "notes.txt": "old\n",
};
const OWNED = "Never touch route.js, another team owns it.";

/** A project, and a model that gives each task the replies that `run` is handed and then finishes. */
function makeShop(files = {}) {
  const shop = makeProject({ ...FILES, ...files });
  const queue = [];
  const model = serveScript((body) => {
    if (body.response_format) return met();
    const next = queue.shift() ?? finish();
    return typeof next === "function" ? next() : next;
  });
  return {
    ...shop,
    model,
    /** Returns the requests that the task made of the working model. */
    async ask(request, replies = [], ...args) {
      const before = model.requests.length;
      queue.push(...replies);
      await shop.run(model, request, ...args);
      return model.requests.slice(before).filter((body) => !body.response_format);
    },
    memory: async (...args) => (await shop.loa(["memory", ...args])).stdout,
    [Symbol.dispose]() {
      model[Symbol.dispose]();
      shop[Symbol.dispose]();
    },
  };
}

test("what was said about a file comes with work on it, dated and masked, and with nothing else", async () => {
  const key = "k3y9x7a1b2c3d4e5";
  using shop = makeShop({ ".env": `API_KEY=${key}\n` });
  const filler = "Keep to the wording that the rest of the text has. ".repeat(12);
  await shop.ask(`Renew notes.txt. ${filler}\n\n${OWNED} Their key is ${key}.`, [
    calls(patch("notes.txt", "old", "new"), finish()),
  ]);
  for (const line of [1, 2, 3, 4, 5, 6]) await shop.ask(`Review line ${line} of route.js`);

  const [onFile] = await shop.ask("Make match() in lib/route.js ignore a last slash");
  expect(promptOf(onFile)).toMatch(
    /- \d{4}-\d\d-\d\d, the user said: .*another team owns it. Their key is \[redacted]/,
  );
  const [elsewhere] = await shop.ask("Make render() in lib/view.js escape its name");
  expect(promptOf(elsewhere)).not.toContain("From earlier tasks");
});

test("the model hears it when it reads the file, and before it changes the file unread", async () => {
  using shop = makeShop();
  await shop.ask(OWNED);
  const reading = await shop.ask("Tidy up", [call("read_file", { path: "lib/route.js" }), shell("cat lib/route.js")]);
  expect(promptOf(reading[0])).not.toContain(OWNED);
  expect(lastOf(reading[1])).toContain(OWNED);
  expect(promptOf(reading[2]).split(OWNED)).toHaveLength(2);

  const edit = patch("lib/route.js", "'/'", "'/x'");
  for (const unread of [
    calls(call("read_file", { path: "lib/route.js" }), edit),
    shell("sed -i s/path/p/ lib/route.js"),
  ]) {
    const [, second] = await shop.ask("Tidy up", [calls(unread, finish())]);
    expect([promptOf(second).includes(OWNED), shop.read("lib/route.js")]).toEqual([true, FILES["lib/route.js"]]);
  }
  await shop.ask("Tidy up", [edit, edit]);
  expect(shop.read("lib/route.js")).toContain("'/x'");

  shop.write("tidy.sh", "echo >> lib/route.js\n");
  const [, afterScript] = await shop.ask("Run the script", [calls(shell("sh tidy.sh"), finish())]);
  expect(promptOf(afterScript)).toMatch(/another team.*Not finished/s);
});

test("words of the task's own session stand once, even those that its summary has cut", async () => {
  using shop = makeShop();
  const filler = "Keep to the wording that the rest of the text has. ".repeat(12);
  await shop.ask(`${filler}\n\n${OWNED}\n\n${filler}`);
  await shop.ask("Say whether route.js is tested", [], "--continue");
  const [first] = await shop.ask("Explain lib/route.js", [], "--continue");
  for (const said of [OWNED, "Say whether route.js is tested"]) expect(promptOf(first).split(said)).toHaveLength(2);
});

test("what the model noted or heard outlasts a compaction, and reaches later steps", async () => {
  const long = Array.from({ length: 70 }, (_, i) => `line ${i} ${"of text ".repeat(8)}`).join("\n");
  const steps = [
    { id: "a", goal: "Look" },
    { id: "b", goal: "Conclude" },
  ];
  const texts = ["1.txt", "2.txt", "3.txt", "4.txt"];
  using shop = makeShop({
    ...Object.fromEntries(texts.map((name) => [name, long])),
    "plan.yaml": JSON.stringify({ goal: "All", steps }),
  });
  await shop.ask(OWNED);
  const read = (path) => call("read_file", { path });
  const noting = call("remember", { fact: "Views are slow", path: "lib/view.js" });
  const replies = [calls(read("lib/route.js"), noting), ...texts.map(read)];
  const requests = await shop.ask("--plan=plan.yaml", replies, "--context-budget", "8000");
  expect(requests[5].messages[1].content).toMatch(/Views are slow.*Never touch.*So far/s);
  expect(promptOf(requests[6])).toMatch(/Your step: b.*Views are slow/s);
});

test("answers, reports, changes and failures are recalled and searched, until their task is deleted", async () => {
  using shop = makeShop();
  const report = `${"Some other matter. ".repeat(30)}\n\nTemplates are cached by the zebra layer.`;
  await shop.ask("Describe the design", [calls(create("artifact:design.md", report), finish("Wrote it."))]);
  await shop.ask(
    "Renew the greeting",
    [calls(patch("notes.txt", "old", "hi"), finish("It says hi."))],
    "--check",
    "false",
  );
  await shop.ask("Shorten the farewell", [calls(patch("notes.txt", "old", "bye"), finish("It says bye."))]);

  const [first, searched] = await shop.ask("How are templates cached?", [call("search", { query: "farewell" })]);
  expect(promptOf(first)).toMatch(/from the report design.md: .*zebra layer/);
  expect(lastOf(searched)).toMatch(/changed notes.txt for "Shorten the farewell": It says bye/);
  expect(promptOf((await shop.ask("Renew the greeting"))[0])).toContain('a try for "Renew the greeting" failed');
  await shop.loa(["undo", "3"]);
  expect((await shop.loa(["search", "farewell"])).stdout).toMatch(/It says bye.*task 3, changed notes.txt, undone/);

  const index = join(shop.root, ".loa/past.db");
  writeFileSync(index, "damaged");
  expect(await shop.memory("search", "zebra")).toContain("found in design.md");
  await shop.loa(["delete", "1"]);
  expect(readFileSync(index).includes("zebra")).toBe(false);
  expect(await shop.memory("search", "zebra")).toBe("Nothing matches.\n");
});

test("an edit of a fact, a rule or past work changes the very next request, and forgetting can be taken back", async () => {
  using shop = makeShop();
  await shop.ask(OWNED);
  await shop.memory("add", "Use npm");
  await shop.memory("add", "Write in French", "--rule");
  const after =
    (...commands) =>
    async () => {
      for (const command of commands) await shop.memory(...command);
      return call("search", { query: `nothing${commands.flat().length}` });
    };
  const requests = await shop.ask("Tidy up", [
    calls(call("read_file", { path: "lib/route.js" }), call("remember", { fact: "Views are slow" })),
    after(
      ["edit", "f1", "Use pnpm"],
      ["edit", "f2", "Write in Dutch"],
      ["edit", "f3", "Views are fast"],
      ["edit", "p1.1", "Ask before editing route.js."],
    ),
    after(["forget", "f1"], ["forget", "f2"], ["forget", "f3"], ["forget", "p1.1"]),
    after(["restore", "f1"], ["restore", "p1.1"]),
  ]);
  const heard = requests.map(({ messages }) =>
    JSON.stringify(messages)
      .match(/Use p?npm|French|Dutch|Views are \w+|Never touch|Ask before/g)
      ?.sort(),
  );
  expect(heard.slice(1)).toEqual([
    ["French", "Never touch", "Use npm", "Views are slow"],
    ["Ask before", "Dutch", "Use pnpm", "Views are fast"],
    undefined,
    ["Ask before", "Use pnpm"],
  ]);
  expect((await shop.loa(["replay"])).exit).toBe(0);
});

test("facts that disagree both stay until the person or the model says which replaces which", async () => {
  using shop = makeShop();
  await shop.memory("add", "Do not mock the database in tests");
  expect(await shop.memory("add", "Mock the database in unit tests")).toMatch(/Do not mock.*loa memory replace f1 f2/s);
  expect(await shop.memory()).toMatch(/Mock the database.*Do not mock/s);
  await shop.memory("replace", "f1", "f2");
  expect(await shop.memory("trash")).toMatch(/Do not mock.*replaced by f2/);
  await shop.memory("add", "Write in French", "--rule");

  const fact = { fact: "It escapes nothing", symbol: "render" };
  const requests = await shop.ask("Tidy up", [
    calls(call("remember", fact), call("remember", { fact: "Write in Dutch", replaces: "f4" })),
    call("remember", { fact: "Fake the database in unit tests" }),
    call("remember", { fact: "Fake the database in unit tests", replaces: "f2" }),
  ]);
  expect(lastOf(requests[1])).toContain("only the user can change");
  expect(lastOf(requests[2])).toContain("call again with replaces");
  expect((await shop.loa(["memory", "--json"])).result.project).toMatchObject([
    { text: "Fake the database in unit tests" },
    { text: fact.fact, path: "lib/view.js", symbol: expect.stringContaining("render") },
    { text: "Write in French", source: "rule" },
  ]);
});

test("a proposed rule binds nothing until it is kept, and then every later task", async () => {
  using shop = makeShop({ "CLAUDE.md": "# Ours\r\n- Be brief" });
  const proposing = (rule) => [call("finish", { summary: "Done.", rule })];
  await shop.ask("Use tabs from now on", proposing("Use tabs."));
  await shop.ask("Always test first", proposing("Test first."));
  await shop.ask("Always shout", proposing("Always shout."));
  expect(promptOf((await shop.ask("Four"))[0])).not.toMatch(/tabs|Test first|shout/);
  expect(await shop.memory()).toMatch(/r3 +Always shout.*r2 +Test first.*loa memory keep r1/s);

  await shop.memory("keep", "r1");
  await shop.memory("keep", "r2", "--instructions");
  await shop.memory("dismiss", "r3");
  expect(shop.read("CLAUDE.md")).toBe("# Ours\r\n- Be brief\r\n- Test first.\r\n");
  expect((await shop.loa(["memory", "keep", "r3"])).exit).toBe(2);
  const [first] = await shop.ask("Do use tabs", proposing("Use tabs."));
  expect(first.messages[0].content).toMatch(/Test first.*standing rules\n- Use tabs\./s);
  expect(promptOf(shop.model.requests.at(-1))).toMatch(/You review.*standing rules.*\n- Use tabs\.\n\n# Request/s);
  expect((await shop.loa(["memory", "--json"])).result.offers).toEqual([]);
});

test("a model that fills in every argument proposes no rule but the person's", async () => {
  using shop = makeShop();
  const [order, polite] = ["Renew notes.txt, or write None", "Could you always use pnpm?"];
  const proposing = (summary, ...rules) => rules.map((rule) => call("finish", { summary, rule }));
  const junk = [" ", "None", "N/A", "Keep functions short.", "Renewed notes.txt", `Always ${order}.`];
  await shop.ask(order, [calls(patch("notes.txt", "old", "new"), ...proposing("Renewed notes.txt", ...junk))]);
  await shop.ask("Explain render", proposing("It gives the name (lib/view.js:1).", "Explain render"));
  await shop.ask(OWNED, proposing("Understood, I will leave it alone.", OWNED));
  await shop.ask("Renew notes.txt. No semicolons, ever.", [
    calls(patch("notes.txt", "new", "newer"), ...proposing("Renewed it.", "No semicolons")),
  ]);
  await shop.ask("Name the views", [call("finish", { summary: "Render.", tests: "", rule: "Name the views" })]);
  const long = "Keep to our wording. ".repeat(50);
  await shop.ask(`Look around. ${long}`, proposing("Fine.", long));
  await shop.ask(
    polite,
    proposing("Yes: installs, scripts, upgrades and audits will each go through it, every single time.", polite),
  );
  const { offers } = (await shop.loa(["memory", "--json"])).result;
  expect(offers.map(({ text }) => text)).toEqual([polite, "No semicolons", OWNED]);
});

test.each([
  ["forget", "f1"],
  ["edit", "f1", "Leave route.js to Ann."],
  ["add", "Leave route.js to Ann.", "--replaces", "f1"],
])("after `memory %s`, a kept rule's old words reach no task, in its session or another", async (...command) => {
  using shop = makeShop();
  const request = `Renew notes.txt. ${"Keep to the wording that it has. ".repeat(11)}\n\n${OWNED}`;
  const finishing = call("finish", { summary: "Renewed. Another team owns route.js.", rule: OWNED });
  await shop.ask(request, [calls(patch("notes.txt", "old", "new"), finishing)]);
  await shop.memory("keep", "r1");
  await shop.memory(...command);
  const [sameSession] = await shop.ask("Explain lib/route.js", [], "--continue");
  const [another] = await shop.ask("Which team owns lib/route.js?");
  expect(promptOf(sameSession)).toContain("Renew notes.txt");
  expect(promptOf(sameSession) + promptOf(another)).not.toMatch(/another team/i);
});

test("a forgotten passage leaves its own session, though it is short or masked, and no secret shows", async () => {
  const [known, later] = ["Zq8vLm2pX9rT4kWb", "Hs7dKe3mW5yB8nQc"];
  using shop = makeShop({ ".env": `DB_PASSWORD=${known}\n` });
  const rule = `Always log in with ${known}`;
  const request = `${rule}, or ${later}. ${"word ".repeat(67)}\n\nSkip the zebra tests.`;
  await shop.ask(request, [call("finish", { summary: "Fine.", rule })]);
  for (const id of ["p1.1", "p1.1.2"]) await shop.memory("forget", id);
  expect(await shop.memory()).toContain("r1    Always log in with [redacted]");
  expect(readFileSync(join(shop.root, ".loa/past.db")).includes(known)).toBe(false);

  shop.write(".env", `DB_PASSWORD=${known}\nAPI_KEY=${later}\n`);
  expect(await shop.memory("trash")).toContain("with [redacted], or [redacted].");
  expect(promptOf((await shop.ask("What now", [], "--continue"))[0])).not.toMatch(/log in with|zebra/);
});

test("a secret that spans two passages is masked in both", () => {
  const mask = (text) => text.replaceAll("open sesame", "[redacted]");
  expect(maskedTogether(["Say open ", "sesame, ", "then open sesame"], mask)).toEqual([
    "Say [redacted]",
    "[redacted], ",
    "then [redacted]",
  ]);
});

test("a report that was refused is not recalled, and does not hide the version before it", async () => {
  using shop = makeShop();
  const writing = (text) => [calls(create("artifact:r.md", text), finish())];
  await shop.ask("Report on it", writing("Invoices are rounded at lib/view.js:1."));
  await shop.ask("Revise it", writing("Invoices are rounded at lib/ledger.js:40."), "--continue");
  expect((await shop.memory("search", "invoices rounded")).match(/lib\/\w+/g)).toEqual(["lib/view"]);
});

test("an edit is held back only once, however much was said about its file, and a model's note holds nothing", async () => {
  using shop = makeShop({ "tidy.sh": "echo >> lib/view.js\n" });
  const remarks = [1, 2, 3, 4, 5].map((at) => `Point ${at} on route.js: ${"it is theirs, ".repeat(25)}`);
  await shop.ask(remarks.join("\n\n"), [call("remember", { fact: "Slow", path: "lib/view.js" })]);
  const edit = patch("lib/route.js", "'/'", "'/x'");
  const requests = await shop.ask(
    "Clean up",
    [edit, calls(edit, shell("sh tidy.sh"), finish())],
    "--context-budget=8000",
  );
  expect([requests.length, shop.read("lib/route.js")]).toEqual([2, expect.stringContaining("'/x'")]);
});

test("the evaluator knows what was said about a changed file, and no check settles a change that a rule names", async () => {
  using shop = makeShop();
  await shop.ask(OWNED);
  await shop.memory("add", "Leave lib/ alone", "--rule");
  expect(await shop.memory("show", "lib/route.js")).toMatch(/Leave lib.*Never touch/s);
  const edit = patch("lib/route.js", "'/'", "'/x'");
  await shop.ask("Change lib/route.js", [calls(edit, finish())], "--check", "grep -q /x lib/route.js");
  expect(promptOf(shop.model.requests.at(-1))).toMatch(/You review.*Leave lib.*Said earlier.*Never touch/s);
  await shop.ask("Renew it", [calls(patch("notes.txt", "old", "new"), finish())], "--check", "grep -q new notes.txt");
  expect(promptOf(shop.model.requests.at(-1))).not.toContain("You review");
});

test("a report in the project is recalled as it reads now", async () => {
  using shop = makeShop();
  await shop.ask("Describe it", [calls(create("DESIGN.md", "Templates are cached by the zebra layer.\n"), finish())]);
  shop.write("DESIGN.md", "Templates are cached by the okapi layer.\n");
  expect(promptOf((await shop.ask("How are templates cached?"))[0])).toMatch(/from the report DESIGN.md: .*okapi/);
  shop.sh("rm DESIGN.md");
  expect(await shop.memory("search", "okapi")).toBe("Nothing matches.\n");
});

test("a rule that would spoil the encoding of AGENTS.md stays on offer", async () => {
  using shop = makeShop({ "AGENTS.md": Buffer.from("Café\n", "latin1") });
  await shop.ask("Grüße immer", [call("finish", { summary: "Gut.", rule: "Grüße immer" })]);
  expect((await shop.loa(["memory", "keep", "r1", "--instructions"])).stderr).toContain("not UTF-8");
  expect([shop.tree()["AGENTS.md"], await shop.memory("keep", "r1")]).toEqual(["Café\n", "Kept as rule f1.\n"]);
});

test("a fact whose file is gone can be edited", async () => {
  using shop = makeShop();
  await shop.memory("add", "It is slow", "--path", "lib/view.js");
  shop.sh("rm lib/view.js");
  expect(await shop.memory()).toContain("(lib/view.js, person, stale, gone)");
  await shop.memory("edit", "f1", "It was too slow to keep");
  expect(await shop.memory()).toContain("too slow to keep  (lib/view.js, person, gone)");
});

test("a passage of a report is found by its heading and shown with it, and an empty answer is not recalled", async () => {
  using shop = makeShop();
  const report = [
    "# Design\n## Plugins\nEach handler gets the item.\n```sh\n# Shell comment\n```\nHooks come last.",
    "Dev server\n---\nIt builds the site into a temporary folder.\n### Reloading\nIt polls.",
  ].join("\n\n");
  const question = "When I preview the site with the dev server, where does the output go, and is it kept afterwards?";
  await shop.ask("Describe it", [calls(create("DESIGN.md", report), finish())]);
  const found = await shop.memory("search", "dev server");
  expect(found.match(/\[.*?] It \w+/g).sort()).toEqual(["[Dev server > Reloading] It polls", "[Dev server] It builds"]);
  expect(found).not.toContain("handler");
  expect(await shop.memory("search", "hooks")).toContain("[Plugins] Each handler");

  const [first] = await shop.ask(question, [finish("I could not tell.")]);
  expect(promptOf(first)).toContain("from the report DESIGN.md: [Dev server] It builds the site");
  const [again] = await shop.ask(`Once more: ${question}`);
  expect(promptOf(again)).not.toContain("could not tell");
  const [unrelated] = await shop.ask("Mention plugins in the greeting of notes.txt");
  expect(promptOf(unrelated)).not.toContain("from the report");
});

test("forgetting a rule lists the passages that go with it, and they are back when all their rules are", async () => {
  using shop = makeShop();
  const tabs = "Always indent with tabs.";
  await shop.ask(`Renew notes.txt. ${OWNED}`, [
    async () => {
      await shop.loa(["steer", tabs]);
      return calls(patch("notes.txt", "old", "new"), call("finish", { summary: "Done.", rule: OWNED }));
    },
    call("finish", { summary: `Renewed. ${OWNED} ${tabs}`, rule: tabs }),
  ]);
  await shop.memory("keep", "r1");
  await shop.memory("keep", "r1.2");
  expect(await shop.memory("forget", "f1")).toMatch(/went to the trash.*p1.1 +Renew notes.txt/s);
  expect(await shop.memory("restore", "f1")).toMatch(/back with it.*p1.1 +Renew notes.txt/s);
  for (const id of ["f1", "f3"]) await shop.memory("forget", id);
  await shop.memory("restore", "f1");
  expect(await shop.memory("trash")).toContain("Renewed.");
  await shop.memory("restore", "f3");
  expect(await shop.memory("trash")).toBe("Nothing is forgotten.\n");

  // What the person forgot by itself stays forgotten.
  for (const id of ["p1.1", "f1"]) await shop.memory("forget", id);
  await shop.memory("restore", "f1");
  expect(await shop.memory("trash")).toContain("p1.1");
});
