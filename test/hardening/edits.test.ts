/** Edits through the executable, on files as people save them. Contents are compared byte for byte, as Latin-1. */
import { expect, test } from "bun:test";
import { call, calls, serveScript } from "../support/model-server.ts";
import { makeProject } from "../support/project.ts";
import { create, finish, met, patch, promptOf } from "../support/replies.ts";

const BOM = "\xef\xbb\xbf";
const LONG = Array.from({ length: 400 }, (_, line) => `const value${line} = ${line};\n`).join("");
const swap = (old: string, text: string) => (path: string) => patch(path, old, text);
const rewrite = (content: string) => (path: string) => create(path, content);
const byLine = (at: string, text: string) => (path: string) => call("patch_file", { path, edits: `@@ ${at}\n${text}` });
const byRegex = (pattern: string, replacement: string) => (path: string) =>
  call("rewrite_code", { pattern, replacement, regex: true, paths: [path] });

/** A name, the file, the edit, and the file afterwards or the words of the refusal. */
const CASES = [
  ["crlf", "a\r\nb\r\n", swap("a\nb", "a\nx\nb"), "a\r\nx\r\nb\r\n"],
  ["crlf sent", "a\r\nb\r\n", swap("a\r\nb", "a\r\nx\r\nb"), "a\r\nx\r\nb\r\n"],
  ["crlf sent to lf", "a\nb\n", swap("a\r\nb", "a\r\nx\r\nb"), "a\nx\nb\n"],
  ["crlf whole", "a\r\nb\r\n", rewrite("c\nd\n"), "c\r\nd\r\n"],
  ["crlf by line", "a\r\nb", byLine("2", "x\ny"), "a\r\nx\r\ny"],
  ["crlf by regex", "a\r\nb\r\n", byRegex("^a$", "x\ny"), "x\r\ny\r\nb\r\n"],
  ["crlf ends by regex", "a\r\nb\nc\r\nd", byRegex("$", ";"), "a;\r\nb;\nc;\r\nd;"],
  ["crlf starts by regex", "a\r\nb", byRegex("^", "# "), "# a\r\n# b"],
  ["crlf across by regex", "a\r\nb\r\nc\r\n", byRegex("(b)\\n(c)", "$2\n$1$3"), "a\r\nc\r\nb$3\r\n"],
  ["crlf named by regex", "a\r\nb\r\n", byRegex("\\r", ""), "a\nb\n"],
  ["half an emoji", "\xf0\x9f\x98\x80x\n", byRegex("^.", "y"), /half of a character/],
  ["backtracking", `aab\n${"a".repeat(45)}!\naab\n`, byRegex("(a+)+\\1b", "x"), /backtracks too much/],
  ["mixed", "a\r\nb\nc\rd", swap("b", "B"), "a\r\nB\nc\rd"],
  ["bom", `${BOM}a\nb\n`, swap("a", "A"), `${BOM}A\nb\n`],
  ["bom by line", `${BOM}a\nb\n`, byLine("1", "A"), `${BOM}A\nb\n`],
  ["bom by regex", `${BOM}a\nb\n`, byRegex("^a", "A"), `${BOM}A\nb\n`],
  ["bom whole", `${BOM}a\n`, rewrite("\ufeffb\n"), `${BOM}b\n`],
  ["no bom", "a\n", rewrite("\ufeffb\n"), "b\n"],
  ["latin-1", "a\ncaf\xe9\n", swap("a\ncaf", "A\ncaf"), "A\ncaf\xe9\n"],
  ["latin-1 by regex", "x\ncaf\xe9\n", byRegex("x", "y"), "y\ncaf\xe9\n"],
  ["latin-1 echoed", "a\ncaf\xe9\n", rewrite("A\ncaf\ufffd\n"), "A\ncaf\xe9\n"],
  ["gbk", "a\n\xb6\xa9\xb5\xa5\n", byLine("1", "A"), "A\n\xb6\xa9\xb5\xa5\n"],
  ["dollars", "a\n", swap("a", `$& $$ $' "x\\n"`), `$& $$ $' "x\\n"\n`],
  ["elided.js", LONG, rewrite("const value0 = 1;\n// ... rest unchanged\n"), /unchanged/],
  ["emptied", "a\nb\n", rewrite(""), ""],
  [
    "known.js",
    "f();\n// ... rest unchanged\n",
    rewrite("g();\n// ... rest unchanged\n"),
    "g();\n// ... rest unchanged\n",
  ],
  ["Makefile", "all:\n\tcc a\n\tcc b\n", swap("    cc a\n    cc b", "    cc a\n    cc c"), "all:\n\tcc a\n\tcc c\n"],
  ["thrice.go", "return nil\nx\nreturn nil\nreturn nil\n", swap("return nil", "return err"), /1, 3.* 4/],
  ["invented.go", "func f() {\n\ta()\n}\n", swap("func f() {\n\tb()\n}", "func g() {}"), /not in it/],
  ["订单 a\nb'$(x)*.txt", "a\n", swap("a", "b"), "b\n"],
] as const;

test("an edit changes the bytes that it names and no others, or says why not; undo restores them all", async () => {
  using shop = makeProject(Object.fromEntries(CASES.map(([path, text]) => [path, Buffer.from(text, "latin1")])));
  const start = shop.tree();
  using model = serveScript(
    [
      calls(...CASES.map(([path]) => call("read_file", { path, offset: 1, limit: 400 }))),
      calls(...CASES.map(([path, , edit]) => edit(path))),
      finish(),
      met(),
    ],
    { window: 65_536 },
  );
  const { events } = await shop.run(model, "Edit them");
  const told = events.filter(({ type }) => type === "call_finished").slice(CASES.length);
  const tree = shop.tree();
  const outcomes = CASES.map(([path], index) => [path, tree[path], told[index].result.text]);
  expect(outcomes).toEqual(
    CASES.map(([path, before, , after]) =>
      typeof after === "string" ? [path, after, expect.any(String)] : [path, before, expect.stringMatching(after)],
    ),
  );
  await shop.loa(["undo"]);
  expect(shop.tree()).toEqual(start);
});

test("a file is stale when its content has changed since the read, and not when it was only saved again", async () => {
  using shop = makeProject({ "changed.py": "a = 1\n", "saved.py": "a = 1\n" });
  const both = (make) => calls(...["changed.py", "saved.py"].map(make));
  using model = serveScript([
    both((path) => call("read_file", { path })),
    () => {
      shop.sh("echo 'mine = 1' >> changed.py; cp saved.py copy; mv copy saved.py");
      return both((path) => create(path, "a = 2\n"));
    },
    finish(),
  ]);
  await shop.run(model, "Raise a", "--check", "grep -q 2 saved.py");
  expect(shop.tree()).toEqual({ "changed.py": "a = 1\nmine = 1\n", "saved.py": "a = 2\n" });
});

test("settings, a plan, instructions, ignore files and an attachment work as Windows saves them", async () => {
  const saved = (text: string) => `\ufeff${text.replaceAll("\n", "\r\n")}`;
  using shop = makeProject({
    ".loa.json": saved('{\n  // ours\n  "project_instructions": "价格用分。",\n}\n'),
    "../home/.config/loa/config.json": saved('{ /* mine */ "temperature": 0.5, }\n'),
    "../my plan.yaml": saved("goal: Café\nsteps:\n  - id: 一\n    goal: Look\n    check: test -e done\n"),
    "../übersicht 1.txt": saved("first\nsecond\n"),
    "AGENTS.md": saved("Never push.\nAsk first.\n"),
    ".gitignore": saved("données/\n"),
    ".loaignore": saved("old stuff/\n"),
    ...Object.fromEntries(["données/a", "old stuff/b", "kept"].map((path) => [path, "needle\n"])),
  });
  using model = serveScript([
    calls(call("search", { query: "needle" }), call("read_file", { path: "artifact:übersicht 1.txt" })),
    calls(create("done", ""), finish()),
  ]);
  const { exit, stderr } = await shop.run(model, "--plan", "../my plan.yaml", "--attach", "../übersicht 1.txt");
  expect([exit, stderr, model.requests[0].temperature]).toEqual([0, "", 0.5]);
  const prompt = promptOf(model.requests[1]);
  for (const text of ["价格用分。", "Never push.\nAsk first.", "1|first\n2|second", "kept"])
    expect(prompt).toContain(text);
  expect(prompt).not.toMatch(/données\/a|stuff\/b|\r|\ufeff/);
});
