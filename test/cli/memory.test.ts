import { describe, expect, test } from "bun:test";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { tryLease } from "../../src/files/lease.ts";
import { padding, SHOP } from "../support/memory.ts";
import { call, calls, say, serveScript } from "../support/model-server.ts";
import { makeProject, until } from "../support/project.ts";

describe("loa search and loa index", () => {
  test("print results as JSON, one a file, and read a query from standard input", async () => {
    using shop = makeProject(SHOP);
    const { result } = await shop.loa(["search", "-", "--json", "--limit", "1"], { stdin: "tax_for\n" });
    expect(result.results).toMatchObject([
      { path: "shop/tax.py", start: 4, end: 6, symbol: "tax_for", score: expect.any(Number) },
    ]);
    expect((await shop.loa(["search", "zebra", "--json"])).result.results).toEqual([]);
    expect((await shop.loa(["search"])).exit).toBe(2);
  });

  test("embed with the model inside the executable, and leave no temporary file", async () => {
    using shop = makeProject(SHOP);
    shop.sh("mkdir ~/tmp");
    const env = { LOA_EMBEDDING_MODEL: "builtin", TMPDIR: join(shop.home, "tmp") };
    expect((await shop.loa(["index", "--json"], { env })).result).toMatchObject({ files: 6, faults: [] });
    expect((await shop.loa(["search", "notifying buyers about purchases"], { env })).stdout).toStartWith(
      "shop/mail.py",
    );
    expect(readdirSync(env.TMPDIR)).toEqual([]);
  });

  test("several at once share one index", async () => {
    using shop = makeProject({
      ...SHOP,
      ...Object.fromEntries([1, 2, 3, 4, 5, 6].map((i) => [`m${i}.py`, padding(2000)])),
    });
    const runs = await Promise.all([1, 2, 3].map(() => shop.loa(["search", "hashing passwords", "--json"])));
    expect(runs.map(({ result }) => result.results[0].path)).toEqual(Array(3).fill("shop/login.py"));
    expect((await shop.loa(["index", "--json"])).result.files).toBe(12);
  });
});

describe("loa memory", () => {
  test("adds, edits and forgets, and an export brings the rest to a colleague", async () => {
    using shop = makeProject(SHOP);
    using clone = makeProject({
      ...SHOP,
      "shop/tax.py": SHOP["shop/tax.py"].replaceAll("\n", "\r\n"),
      "shop/mail.py": "x = 1\n",
    });
    await shop.loa(["memory", "add", "Use npm"]);
    await shop.loa(["memory", "add", "no: 12", "--path", "shop/tax.py", "--symbol", "tax_for"]);
    await shop.loa(["memory", "add", "Mail is slow", "--path", "shop/mail.py"]);
    await shop.loa(["memory", "edit", "f3", "Mail is queued"]);
    await shop.loa(["memory", "forget", "f1"]);
    const stdin = (await shop.loa(["memory", "export"])).stdout;
    for (const _ of ["once", "twice"]) await clone.loa(["memory", "import", "-"], { stdin });
    expect((await clone.loa(["memory", "--json"])).result.project).toMatchObject([
      { text: "Mail is queued", stale: true },
      { text: "no: 12", symbol: "tax_for", stale: false },
    ]);
  });

  test.each([
    ["frames: [", "Nothing was imported", 2],
    ["frames:\n  - path: a", "frame 1 has a missing or wrong text", 2],
    ["frames:\n  - {text: a, path: gone.py}", "Frame 1 was skipped: gone.py is not", 1],
  ])("names what is wrong with the import %j", async (stdin, message, exit) => {
    using shop = makeProject(SHOP);
    expect(await shop.loa(["memory", "import", "-"], { stdin })).toMatchObject({
      exit,
      stderr: expect.stringContaining(message),
    });
  });

  test("shows a file's structure, but not a secret's", async () => {
    using shop = makeProject({ ...SHOP, ".env": "# zebra\n" });
    expect((await shop.loa(["memory", "show", "shop/tax.py"])).stdout).toContain(
      "def tax_for(amount) — Value added tax",
    );
    expect((await shop.loa(["memory", "show", ".env"])).stdout).not.toContain("zebra");
  });

  test("what one task remembers is in the next one's first prompt, and is listed apart from the task's own memory", async () => {
    using shop = makeProject(SHOP);
    using model = serveScript((body) => {
      if (body.response_format) return say("{}");
      if (body.messages.at(-1).role === "tool") return call("finish", { summary: "Looked." });
      return calls(
        call("search", { query: "RATE" }),
        call("remember", { fact: "Rates change each April", path: "shop/tax.py" }),
      );
    });
    await shop.run(model, "--read-only", "Where is the tax rate?");
    expect(JSON.stringify(model.requests[1].messages)).toContain("1|RATE = 0.2");
    const before = model.requests.length;
    await shop.run(model, "--read-only", "How is tax_for rounded?");
    expect(JSON.stringify(model.requests[before].messages)).toContain("Rates change each April");
    expect((await shop.loa(["memory"])).stdout).toMatch(
      /Project memory\n.*April.*\n\nSession memory.*\n.*rounded.*\n\nWorking memory/,
    );
  });
});

describe("loa index --narrate", () => {
  const FILES = {
    "a/one.py": padding(5),
    "a/two.py": padding(6),
    "b/three.py": padding(7),
    "tests/test_a.py": padding(5),
  };
  const subjectOf = (body) => body.messages[1].content.match(/^[^,\n]+/)[0];

  test("goes from files to folders to the project, and then does only what changed", async () => {
    using shop = makeProject(FILES);
    using model = serveScript((body) => say(`About ${subjectOf(body)}.`), { models: ["big", "small"] });
    const options = { model, env: { LOA_MODEL: "big", LOA_MODEL_CRAWLING: "small" } };
    await shop.loa(["index", "--narrate"], options);
    expect(model.requests.map(subjectOf)).toEqual([
      "File a/one.py",
      "File a/two.py",
      "File b/three.py",
      "Folder a",
      "Project",
    ]);
    expect(model.requests[4]).toMatchObject({
      model: "small",
      messages: [{}, { content: expect.stringContaining("About Folder a.") }],
    });
    await shop.loa(["index", "--narrate"], options);
    shop.write("a/one.py", padding(8));
    shop.write("a/two.py", padding(6, "other"));
    await shop.loa(["index", "--narrate"], options);
    expect(model.requests.slice(5).map(subjectOf)).toEqual(["File a/two.py", "Folder a", "Project"]);
    expect((await shop.loa(["memory", "--json"])).result.project).toHaveLength(5);
  });

  test("waits while a task runs, and names what it could not narrate", async () => {
    using shop = makeProject(FILES);
    using model = serveScript((body) =>
      subjectOf(body).includes("two") ? { text: "It is", finish: "length" } : say("Fine."),
    );
    await shop.loa(["index"]);
    const lease = tryLease(join(shop.root, ".loa"), "task 1");
    const { ended } = shop.spawn(["index", "--narrate"], { model });
    await Bun.sleep(700);
    expect(model.requests).toEqual([]);
    lease[Symbol.dispose]();
    await until(() => model.requests.length > 0);
    expect(await ended).toMatchObject({ exit: 1, stderr: expect.stringContaining("a/two.py") });
  });
});
