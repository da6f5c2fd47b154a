import { expect, test } from "bun:test";
import { call, calls, say, serveScript } from "../support/model-server.ts";
import { makeProject, until } from "../support/project.ts";
import { finish, met, patch, promptOf, shell } from "../support/replies.ts";
import { HESITATION_MS, inTerminal, stylesIn } from "../support/terminal.ts";

const HANG = { text: "Thinking aloud", breaks: "hang" };
const change = (old, text) => calls(patch("a.txt", old, text), finish(`It says ${text} now.`));

test("a person asks, corrects, undoes, redoes and commits, and no command reaches the model", async () => {
  using shop = makeProject({ "a.txt": "old\n" });
  shop.sh("git init -q; git config user.name a; git config user.email a@example.com; git add -A; git commit -qm Start");
  using model = serveScript([say("It says **old**."), change("old", "new"), met(), change("new", "newer"), met()]);
  using chat = inTerminal(shop, model, ["chat"]);
  await chat.after("scripted · 0% of 32k", "What does it say?\r");
  await chat.after("It says old.", "Renew it\r");
  expect([chat.count("It says old."), chat.count("Done")]).toEqual([1, 0]);
  await chat.after("Done · task 2", "More\r");
  await chat.after("Done · task 3", "/diff\r");
  await chat.after("1 + newer", "/undo\r");
  expect(chat.screen()).toContain("a.txt +1 −1\n    1 - old\n    1 + newer");
  expect(chat.raw()).toContain("\x1b[31m- old\x1b[39m");
  await chat.after("undo of task 3", "/undo\r");
  await chat.after("The session's change is now: none.");
  expect(shop.read("a.txt")).toBe("old\n");
  chat.type("/redo\r");
  await chat.after("redo of task 2", "/redo\r");
  await chat.after("redo of task 3", "/commit --help\r");
  await chat.after("Nothing is committed", "/comit\r");
  await chat.after('Did you mean "commit"?', "/commit Renew the file\r");
  await chat.after("Committed", "/diff\r");
  await chat.after("includes what you have committed", "/context\r");
  await chat.after("of the window", "\x04");
  expect(await chat.exited).toBe(0);
  expect(shop.sh("git log --format=%s; git show HEAD:a.txt")).toBe("Renew the file\nStart\nnewer\n");
  expect(promptOf(model.requests[1])).toContain("It says **old**.");
});

test("typing steers, one key approves, Esc stops the turn, and /resume goes on", async () => {
  using shop = makeProject({ "a.txt": "old\n" });
  const steered = Promise.withResolvers();
  using model = serveScript([() => steered.promise.then(() => shell("touch ran")), HANG, change("old", "new")]);
  using chat = inTerminal(shop, model, ["chat", "Renew", "--check", "grep -q new a.txt"]);
  await chat.when("reading about", "Mind the gap\r");
  await chat.when("› Mind the gap", "/undo\r");
  await chat.when("Loa is at work");
  steered.resolve();
  await chat.when("[y]es", "!echo $((6 * 7))\r");
  await chat.when("exit 0", "y");
  await chat.when("Thinking aloud", "\x1b");
  await chat.after("Stopped · task 1", "/mode read-only\r");
  await chat.after("read-only · 1 check", "/resume\r");
  await chat.after("may change files", "/mode auto\r");
  await chat.after("auto · 1 check", "/resume\r");
  await chat.after("✓ proved");
  expect([shop.has("ran"), shop.read("a.txt")]).toEqual([true, "new\n"]);
  expect(promptOf(model.requests[1])).toContain("The user says: Mind the gap");
  expect(promptOf(model.requests[1])).toContain("\n42");
});

test("a message may have several lines, a completed path, and come from the editor or the history", async () => {
  using shop = makeProject({ "src/cart.py": "RATE = 19\n" });
  using model = serveScript((_, index) => say(`Answer ${index + 1}.`));
  using chat = inTerminal(shop, model, ["chat"], { env: { EDITOR: "sed -i s/draft/letter/" } });
  await chat.after("scripted", "First\\");
  await chat.when("First\\", "\r");
  await chat.when("First", "see @crt");
  await chat.when("→ src/cart.py", "\t");
  await chat.when("@src/cart.py", "\r");
  await chat.after("Answer 1.", "A draft\x07");
  await chat.when("A letter", "\r");
  await chat.after("Answer 2.", "\x04");
  await chat.exited;
  expect(promptOf(model.requests[0])).toMatch(/First\nsee @src\/cart.py.*RATE = 19/s);

  using again = inTerminal(shop, model, ["chat"]);
  await again.after("scripted", "\x1b[A");
  await again.when("A letter", "\r");
  await again.after("Answer 3.", "/resume\r");
  expect(promptOf(model.requests[2])).not.toContain("Answer 2.");
  await again.when("→ 2", "\r");
  await again.after("Answer 2.", "And then?\r");
  await again.after("Answer 4.");
  expect(promptOf(model.requests[3])).toContain("Answer 2.");
});

test("/mode, /model, /check, /memory and ! shape the next request, and /new forgets the session", async () => {
  using shop = makeProject({ "a.txt": "old\n" });
  const replies = [patch("a.txt", "old", "new"), say("I may not."), change("old", "new")];
  using model = serveScript(replies, { models: ["large", "small"] });
  using chat = inTerminal(shop, model, ["chat", "--model", "large"]);
  await chat.after("large ·", "/model typo\r");
  await chat.after("large, small", "/model\r");
  await chat.when("→ large", "\x1b[B");
  await chat.when("→ small", "\r");
  await chat.after("small · 0%", "/mode read-only\r");
  await chat.after("read-only · /help", "!rev a.txt\r");
  await chat.after("exit 0", "/memory add Prices aren't --floats --rule\r");
  await chat.after("Remembered", "Renew\r");
  await chat.after("I may not.", "/new\r");
  expect([model.requests[0].model, shop.read("a.txt")]).toEqual(["small", "old\n"]);
  expect(promptOf(model.requests[0])).toContain("\ndlo");
  await chat.after("A new session", "/memory\r");
  await chat.after("Project memory", "/mode fast\r");
  expect(chat.screen()).toMatch(/Standing rules\s+f1 +Prices aren't --floats .*`\/memory add/s);
  expect(chat.screen()).not.toContain("Session memory");
  await chat.after("fast · /help", "/check grep -q new a.txt\r");
  await chat.after("1 check", "/check\r");
  await chat.after("exit 1", "Renew\r");
  await chat.after("✓ proved");
  expect(promptOf(model.requests[2])).not.toContain("I may not.");
});

test("a mistyped check is mended for the whole chat, and leaves a question ungraded", async () => {
  using shop = makeProject({ "a.txt": "old\n" });
  const explanation = `It says old. ${"And that is all. ".repeat(30)}`;
  using model = serveScript([say(explanation), change("old", "new"), finish("It is short.")]);
  using chat = inTerminal(shop, model, ["chat", "What does it say?", "--check", "gerp -q new a.txt"]);
  await chat.after("It says old.", "Renew\r");
  await chat.when("The right command", "! grep -q old a.txt\r");
  await chat.when("[y]es", "y\r");
  await chat.after("✓ proved");
  shop.write("a.txt", "old\n");
  chat.type("Describe the file\r");
  await chat.after("It is short.");
  expect(promptOf(model.requests[2])).toMatch(/Describe the file.*`! grep -q old a.txt` when you finish/s);
  expect([chat.count("cannot start"), chat.count("Done"), chat.count("Not done")]).toEqual([1, 1, 0]);
});

test("a completed path is quoted as its line needs it, and code in an answer keeps its marks", async () => {
  using shop = makeProject({ "my $(touch ran).txt": "THE NOTES\n", "the cart.py": "RATE = 19\n" });
  using model = serveScript([say("In **the** __init__.py, a*b*c matches src/*/*.py.")]);
  using chat = inTerminal(shop, model, ["chat"]);
  await chat.after("scripted", "!cat @my");
  await chat.when("→ my", "\t");
  await chat.when(".txt'", "\r");
  await chat.after("THE NOTES", "See @cart");
  await chat.when("→ the cart.py", "\t");
  await chat.when("`the cart.py`", "\r");
  await chat.after("In the __init__.py, a*b*c matches src/*/*.py.");
  expect([shop.has("ran"), promptOf(model.requests[0])]).toEqual([false, expect.stringContaining("RATE = 19")]);
});

test("a chat follows its session when a task is added or deleted elsewhere, and shows all of it again", async () => {
  using shop = makeProject();
  let answers = 0;
  using model = serveScript((body) => (body.response_format ? met() : say(`Answer ${++answers}.`)));
  using chat = inTerminal(shop, model, ["chat", "One"]);
  await chat.after("Answer 1.");
  await shop.run(model, "Two", "--continue");
  chat.type("!echo $((6 * 7))\r");
  await chat.after("exit 0", "Three\r");
  await chat.after("Answer 3.");
  expect((await shop.loa(["tasks"])).stdout).toMatch(/3 +answered.*2 +done/s);
  expect(promptOf(model.requests.at(-1))).toMatch(/Answer 2.*\n42/s);
  await shop.loa(["delete", "3"]);
  chat.type("Four\r");
  await chat.after("Answer 4.", "/resume 1\r");
  await chat.after("Answer 4.");
  expect(chat.count("Answer 1.")).toBe(2);
});

test("no to a plan ends the turn, and a plan that is made anew says what failed", async () => {
  using shop = makeProject();
  const plan = (id) => call("update_plan", { steps: [{ id, goal: "Make alpha", check: "test -f alpha" }] });
  using model = serveScript((body) => {
    const prompt = promptOf(body);
    return prompt.includes("# Your step") ? finish() : plan(prompt.includes("did not succeed") ? "two" : "one");
  });
  using chat = inTerminal(shop, model, ["chat", "Make it", "--mode", "planned"]);
  await chat.when("[e]dit", "n\r");
  await chat.after("Say what to do next", "/resume 1\r");
  expect(model.requests).toHaveLength(1);
  await chat.when("[e]dit", "y\r");
  await chat.when("Your answer", "Try harder\r");
  await chat.when("two: Make alpha");
  expect(chat.screen()).toMatch(/Step one failed, so the rest is planned anew.\n.*`test -f alpha` fails/);
});

test("/plan shows how far each step is, and edits a plan that runs", async () => {
  using shop = makeProject();
  const steps = [
    { id: "one", goal: "Make alpha" },
    { id: "two", goal: "Make beta" },
  ];
  using model = serveScript([call("update_plan", { steps }), HANG]);
  const env = { EDITOR: "sed -i s/beta/gamma/" };
  using chat = inTerminal(shop, model, ["chat", "Make them", "--mode", "planned"], { env });
  await chat.when("[e]dit", "y\r");
  await chat.when("Thinking aloud", "/plan\r");
  await chat.when("two: Make beta (pending)", "/plan edit\r");
  await chat.when("~ two, goal: Make gamma");
  expect(chat.screen()).toContain("◐ one: Make alpha (begun)");
});

test("a long answer streams once at 60 columns with NO_COLOR, and a resize keeps all that is above", async () => {
  using shop = makeProject();
  const items = Array.from({ length: 40 }, (_, index) => `${index + 1}. Item ${index + 1}, ${"word ".repeat(14)}end`);
  const table = "| Name | Meaning |\n| --- | --- |\n| 名前 | a rather long text, too long for one row of its cell |";
  const text = `# Title\n\n${items.join("\n")}\n\n${table}\n\n\`\`\`py\nx = 1\n\ny = 2\n\`\`\`\n\nThe last words`;
  const json = JSON.stringify({ summary: text }).slice(0, -2);
  const unfinished = { calls: [{ name: "finish", arguments: json }], chunkSize: 37, breaks: "hang" };
  using model = serveScript([unfinished]);
  using chat = inTerminal(shop, model, ["chat", "List them"], { cols: 60, rows: 20, env: { NO_COLOR: "1" } });
  await chat.when("The last words");
  expect(chat.screen()).toContain("\n40. Item 40, word word word word word word word word word\n    word word word");
  expect(chat.screen()).toContain("```py\nx = 1\n\ny = 2\n```\n\nThe last words");
  expect(chat.screen().split("\n").at(-2)).toMatch(/^. writing, .* s ─+ scripted · \d+% of 32k$/);
  chat.type("\x1b");
  await chat.after("Stopped");
  for (const cols of [120, 44]) {
    chat.resize(cols, 20);
    await chat.after("of 32k");
    const once = [
      "› List them",
      "Item 1,",
      "Item 40,",
      "名前",
      "y = 2",
      "The last words",
      "/resume to go on",
      "of 32k",
    ];
    expect(once.map(chat.count)).toEqual(once.map(() => 1));
    expect(chat.screen().split("\n").at(-2)).toHaveLength(cols);
  }
  expect(stylesIn(chat.raw())).toEqual([]);
});

test("neither the model nor the repository can drive the terminal", async () => {
  const evil = "\x1b]0;title\x07\x9b31m";
  using shop = makeProject({ "a.txt": `old ${evil}\n`, [`a${evil}.txt`]: "" });
  const text = `Look ${evil} at [this](https://example.com/&#27;) \`${evil}\``;
  using model = serveScript([
    { text, reasoning: evil, ...call("read_file", { path: evil }), chunkSize: 3 },
    shell("cat a.txt"),
    change("old", `new${evil}`),
    met(evil),
  ]);
  const args = ["chat", `Renew ${evil}`, "--permissions-mode", "allow_all"];
  using chat = inTerminal(shop, model, args, { env: { TERM_PROGRAM: "kitty" } });
  await chat.after("Done", "/diff\r");
  await chat.after("+ new\\u{1b}", "!cat a.txt; ls\r");
  await chat.after("exit 0", "\x1b[A\x1b[A\x1b[A");
  await chat.when("Renew \\u{1b}", "\x03@a");
  await chat.when("→ a.txt");
  expect(["\x1b]", "\x07", "\x9b"].filter((control) => chat.raw().includes(control))).toEqual([]);
});

test("a fault of the server ends the turn, and /resume takes it up again", async () => {
  using shop = makeProject();
  using model = serveScript([{ status: 401 }, say("Here I am.")]);
  using chat = inTerminal(shop, model, ["chat", "Hello"]);
  await chat.after("/resume to go on", "/resume\r");
  await chat.after("Here I am.");
  expect(chat.screen()).toMatch(/Error · task 1\n.*key/);
});

test("a server that is down costs no session, and a chat needs a terminal", async () => {
  using shop = makeProject();
  using model = serveScript([]);
  model.stop();
  using chat = inTerminal(shop, model, ["chat", "Hello"]);
  await chat.after(model.url, "\x03");
  await chat.when("Ctrl-C again", "\x03");
  expect([await chat.exited, (await shop.loa(["tasks", "--json"])).result.tasks]).toEqual([0, []]);
  expect(await shop.loa(["chat"], { model })).toMatchObject({ exit: 2, stderr: expect.stringContaining("loa run") });
});

test("one key keeps a rule that a reply proposed, and a message passes the offer by, however slowly it is typed", async () => {
  using shop = makeProject({ "a.txt": "old\n" });
  const proposes = (rule) => call("finish", { summary: "Understood.", rule });
  using model = serveScript([proposes("Never touch a.txt."), proposes("Use tabs."), say("Hello.")]);
  using chat = inTerminal(shop, model, ["chat", "Never touch a.txt"]);
  await chat.when("[k]eep", "k");
  await chat.after("Kept as rule", "Use tabs\r");
  await chat.when("  Use tabs.", "a");
  await Bun.sleep(HESITATION_MS);
  chat.type("nd say hello\r");
  await chat.after("Hello.", "\x04");
  await chat.exited;
  expect(shop.has("AGENTS.md")).toBe(false);
  const { stdout } = await shop.loa(["memory"]);
  expect(stdout).toMatch(/Proposed rules.*Use tabs\..*Standing rules\s+f\d+ +Never touch a\.txt\./s);
});

test("a command of the person's that may write waits for Loa's, and is not undone with it", async () => {
  using shop = makeProject({ "wait.sh": "touch began; until [ -e .loa/go ]; do sleep 0.02; done" });
  using model = serveScript([calls(shell("sh wait.sh"), finish()), met()]);
  using chat = inTerminal(shop, model, ["chat", "Wait"], { env: { LOA_PERMISSIONS_MODE: "allow_all" } });
  await until(() => shop.has("began"));
  chat.type("!echo mine > notes.txt\r");
  await chat.when("waits for Loa's command");
  shop.write(".loa/go", "");
  await chat.after("Done · task 1", "/undo\r");
  await chat.after("The session's change is now: none.");
  expect([shop.has("began"), shop.read("notes.txt")]).toEqual([false, "mine\n"]);
});

test("a read-only chat stays so when it takes up a session that was not", async () => {
  using shop = makeProject();
  using model = serveScript([say("First answer."), say("Second answer.")]);
  using chat = inTerminal(shop, model, ["chat", "Hello"]);
  await chat.after("First answer.", "/new\r");
  await chat.after("auto · /help", "/mode read-only\r");
  await chat.after("read-only · /help", "/resume 1\r");
  await until(() => chat.count("First answer.") === 2);
  await chat.after("/help", "Again\r");
  await chat.after("Second answer.");
  expect(chat.screen()).toContain("read-only · /help");
});

test("Esc stops the turn that a command of the person's waits for, and the command then runs", async () => {
  using shop = makeProject({ "wait.sh": "touch began; sleep 600" });
  using model = serveScript([shell("sh wait.sh")]);
  using chat = inTerminal(shop, model, ["chat", "Wait"], { env: { LOA_PERMISSIONS_MODE: "allow_all" } });
  await until(() => shop.has("began"));
  chat.type("!touch mine\r");
  await chat.when("waits for Loa's command", "\x1b");
  await chat.when("Stopped · task 1");
  await until(() => shop.has("mine"));
});

test("a turn says that no test ran or no file changed, and keeps a test command that the model named", async () => {
  using shop = makeProject({ "a.txt": "old\n", "verify.sh": "! grep -q broken a.txt" });
  const naming = calls(patch("a.txt", "new", "newer"), call("finish", { summary: "Done.", tests: "sh verify.sh" }));
  using model = serveScript([
    ...[change("old", "new"), met(), naming, met(), change("newer", "newest"), met()],
    ...[patch("a.txt", "newest", "tidy"), finish("I tidied it.")],
  ]);
  using chat = inTerminal(shop, model, ["chat", "One"], { env: { LOA_PERMISSIONS_MODE: "allow_all" } });
  await chat.after("Loa ran no test", "Two\r");
  await chat.after("Done · task 2", "Three\r");
  await chat.after("Done · task 3", "/mode read-only\r");
  expect([chat.count("Loa ran no test"), chat.count("✓ passed  `sh verify.sh`")]).toEqual([1, 2]);
  await chat.after("read-only · /help", "Tidy\r");
  await chat.after("No file changed.");
});
