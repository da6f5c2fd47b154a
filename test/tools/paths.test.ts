import { expect, test } from "bun:test";
import { call, calls, serveScript } from "../support/model-server.ts";
import { makeProject } from "../support/project.ts";
import { create, finish, patch } from "../support/replies.ts";
import { expectOutcomes } from "./outcomes.ts";
import { read, results } from "./results.ts";

const ROUTES = ["app/[id]/a.txt", "app/i/a.txt", "app/[...all]/a.txt", "app/{x,y}/a.txt", "app/x/a.txt", "b.txt"];
const rewrite = (pattern, replacement, ...paths) => call("rewrite_code", { pattern, replacement, regex: true, paths });

test("a scope, a search and a rewrite read a pattern alike, and a name that exists is a name", async () => {
  const MEANT = {
    "app/[id]": [0],
    "app/[id]/a.txt": [0],
    "./app/[id]/**": [0],
    "**/[id]/*.txt": [0],
    "app/[...all]/*": [2],
    "app/{x,y}/**": [3],
    "app/[ix]/**": [1, 4],
    "*.txt": [0, 1, 2, 3, 4, 5],
    "./*.txt": [5],
  };
  for (const [pattern, meant] of Object.entries(MEANT)) {
    using shop = makeProject(Object.fromEntries(ROUTES.map((path) => [path, "one two\n"])));
    shop.write("../plan.yaml", JSON.stringify({ goal: "Zzz", steps: [{ id: "a", goal: "Zzz", scope: [pattern] }] }));
    const patches = ROUTES.map((path) => patch(path, "two", "2"));
    const reply = calls(call("search", { query: "one", path: pattern }), rewrite("one", "1", pattern), ...patches);
    using model = serveScript([reply, { status: 401 }]);
    const { events } = await shop.run(model, "--plan", "../plan.yaml");
    const found = events.find(({ type }) => type === "call_finished").result.text.split("\n");
    expect([pattern, ...ROUTES.map((path) => [found.includes(path), shop.read(path)])]).toEqual([
      pattern,
      ...ROUTES.map((_, index) => (meant.includes(index) ? [true, "1 2\n"] : [false, "one two\n"])),
    ]);
  }
});

test("for_each takes a bracketed folder by its name, and starts from the root", async () => {
  using shop = makeProject(Object.fromEntries(ROUTES.map((path) => [path, "one\n"])));
  const steps = ["app/[id]/*", "*.txt"].map((glob, id) => ({ id: `s${id}`, goal: "Zzz", for_each: glob }));
  shop.write("../plan.yaml", JSON.stringify({ goal: "Zzz", steps: steps.map((step) => ({ ...step, check: "true" })) }));
  using model = serveScript((body) => (body.tools ? finish() : { text: '{"reason":"a","verdict":"met"}' }));
  const { events } = await shop.run(model, "--plan", "../plan.yaml");
  const started = events.filter(({ type }) => type === "attempt_started").map(({ step }) => step);
  expect([...new Set(started)].filter((id) => id.includes(":")).sort()).toEqual(["s0:app/[id]/a.txt", "s1:b.txt"]);
});

test("a new path is trimmed or refused if it looks like a slip", async () => {
  using shop = makeProject({ "README.md": "a\n", "src/a.py": "", "odd*/a.py": "" });
  const slips = [
    "a\nb.py",
    "b /c.py",
    '"b.py"',
    "lib\\b.py",
    "*.py",
    "b.py:12",
    "~/b.py",
    "<path>",
    "lib/",
    "b\u200b.py",
  ];
  const twins = {
    "readme.md": "README.md",
    "Src/b.py": "src/b.py",
    "src\\a.py": "src/a.py",
    [`${shop.root.slice(1)}/b.py`]: "b.py",
  };
  const sound = ["notes.md\n", " my notes.md ", "app/[id]/(x)/+page.ts", "odd*/b.py", "it's 10:30.txt"];
  const paths = [...slips, ...Object.keys(twins), ...sound];
  const said = await results(shop, calls(...paths.map((path) => create(path, "x\n"))));
  expect(said).toEqual([
    ...slips.map(() => expect.stringMatching(/^Nothing was created/)),
    ...Object.values(twins).map((path) => expect.stringContaining(`Did you mean ${path}?`)),
    ...sound.map((path) => expect.stringContaining(`created ${path.trim()} +`)),
  ]);
  expect(Object.keys(shop.tree())).toHaveLength(3 + sound.length);
});

test("a near miss is answered with the file that exists, by every tool", async () => {
  using shop = makeProject({ "第1章.md": "a\n", "cafe\u0301.txt": "a\n", "src/Cart.tsx": "a\n", "It’s.txt": "a\n" });
  const said = await results(
    shop,
    calls(
      ...["第 1 章.md", "café.txt", "it's.txt", "src/Cart.ts"].map((path) => read(path)),
      patch("lib/cart.tsx", "a", "b"),
      rewrite("a", "b", "SRC"),
      call("search", { query: "a", path: "Src" }),
    ),
  );
  const meant = ["第1章.md", "cafe\u0301.txt", "It’s.txt", "src/Cart.tsx", "src/Cart.tsx", "src", "src"];
  expect(said).toEqual(meant.map((path) => expect.stringContaining(`Did you mean ${path}?`)));
});

test("a misspelt name is answered too, but a short one is not taken for its neighbour", async () => {
  using shop = makeProject({ "service.py": "", "my-cart.py": "", "a.py": "" });
  const said = await results(shop, calls(read("servcie.py"), read("my_cart.py"), read("b.py")));
  expect(said).toEqual([/mean "service.py"/, /mean my-cart.py/, /or search.$/].map(expect.stringMatching));
});

test("UTF-16 text is named as such, found by a search, and never changed", async () => {
  const wide = (text) => Buffer.from(text, "utf16le");
  const files = {
    "le.txt": wide("\ufeffneedle\r\n"),
    "be.txt": wide("\ufeffneedle\n").swap16(),
    "bare.txt": wide("needle\n"),
    "cjk.txt": wide("\ufeff中文"),
  };
  using shop = makeProject(files);
  const before = shop.tree();
  const said = await results(
    shop,
    calls(
      ...Object.keys(files).map((path) => read(path)),
      patch("cjk.txt", "中", "a"),
      create("le.txt", "a"),
      rewrite("needle", "pin"),
      call("search", { query: "needle", path: "be.txt" }),
    ),
  );
  expect(said).toEqual([...Array(7).fill(/is UTF-16[LB]E text/), /1\|needle/].map(expect.stringMatching));
  expect(shop.tree()).toEqual(before);
});

test("YAML, TOML and notebooks get a syntax note, and valid ones and templates get none", async () => {
  const broken = {
    "a.yml": ["a: 1\nb: 2\n", "b: 2", "b: [2", /a.yml:2/],
    "twice.yaml": ["a: 1\nb: 2\n", "b:", "a:", /twice.yaml:2: .*unique/],
    "a.toml": ["a = [\n  1,\n]\nb = 2\nc = 3\n", "2", "two", /a.toml:4: .*: b = two/],
    "a.ipynb": ['{"cells": [\n"x = 1"]}', "1", '"a"', /a.ipynb:2/],
    "tags.yml": ["a: 1\n", "1", "!Ref b\n---\nc: &c {}\nd: *c", /\+4 -1$/],
    "helm.yaml": ["a: 1\n", "a: 1", "{{- if .Values.a }}\na: 1\n{{- end }}", /\+2 -0$/],
    "big.toml": ["a = 1\n", "1", "9223372036854775807", /\+1 -1$/],
    "was.yml": ["a: [1\nb: 2\n", "2", "3", /\+1 -1$/],
  };
  const rows = Object.entries(broken);
  using shop = makeProject(Object.fromEntries(rows.map(([path, [text]]) => [path, text])));
  const said = await results(shop, calls(...rows.map(([path, [, old, text]]) => patch(path, old, text))));
  expect(said).toEqual(rows.map(([, row]) => expect.stringMatching(row[3])));
});

test("a rewrite that would break one file changes none, unless that file was broken before", async () => {
  const files = Object.fromEntries([..."abcde"].map((name) => [`${name}.py`, "# old\n"]));
  using shop = makeProject({
    ...files,
    "y.py": "def f(:\n    pass\nx = 1\nold = 2\n",
    "z.py": "old = 1\n",
    "z.json": '{"a": true}',
  });
  const said = await results(
    shop,
    calls(
      rewrite("old", "old =", "!y.py"),
      rewrite("true", "True"),
      call("rewrite_code", { pattern: "old = $A", replacement: "old = ($A", paths: ["z.py"] }),
    ),
    rewrite("old", "old =", "y.py"),
  );
  expect(said).toEqual(
    [/^Nothing changed.*z.py: .*old = = 1/, /^Nothing.*z.json/, /^Nothing.*z.py/, /^rewrote.*y.py:4/s].map(
      expect.stringMatching,
    ),
  );
  expect(shop.tree()).toMatchObject({ ...files, "z.py": "old = 1\n", "z.json": '{"a": true}' });
});

test("a regex's groups may be named as any tool names them, and what names none is text", () => {
  const row = (path, replacement, after) => [path, "ab\n", () => rewrite("(?<x>a)b", replacement, path), `${after}\n`];
  const braced = (name) => `$\{${name}}`;
  return expectOutcomes([
    row(
      "braced",
      `${braced(1)}_ ${braced("x")} ${braced("other")} ${braced(2)}`,
      `a_ a ${braced("other")} ${braced(2)}`,
    ),
    row("others", "\\1 \\g<1> $<x> $& $0 $10 $2", "a a a ab ab a0 $2"),
    row("a.sh", "echo $0", "echo $0"),
  ]);
});

test("an escaped line break in a regex's replacement is a real one, unless it stands in quotes", () => {
  const row = (path, before, pattern, replacement, after) => [
    path,
    before,
    () => rewrite(pattern, replacement, path),
    after,
  ];
  return expectOutcomes([
    row("a.txt", "a, b\r\n", ", ", "\\n", "a\r\nb\r\n"),
    row("a.py", "import a\n", "^(import a)$", "$1\\nimport b\\nimport c", "import a\nimport b\nimport c\n"),
    row("both.py", "f(a)\n", "f\\(a\\)", 'f("a\\n")\\ng()', 'f("a\\n")\ng()\n'),
    row("inside.c", 'char *a = "hi";\n', "hi", "hi\\n", 'char *a = "hi\\n";\n'),
    row("group.c", 'char *a = "hi";\n', '(= "hi)"', '$1\\n"', 'char *a = "hi\\n";\n'),
    row("doubled.js", "a.split(/,/);\n", ",", "\\\\n", "a.split(/\\n/);\n"),
    row("real.js", "a.split(/,/);\n", ",/\\);", "\\n/);\nb();", "a.split(/\\n/);\nb();\n"),
    row("continued.txt", "a \\b\n", "(a .)", "$1\\n", "a \\\nb\n"),
    row("path.py", "f(a)\n", "a", '"C:\\\\new"', 'f("C:\\\\new")\n'),
    row("macro.tex", "\\def\n", "\\\\def", "\\newcommand", "\\newcommand\n"),
    row("long.txt", `${'"a",'.repeat(300)}\n`, ",", "\\n", `${'"a"\n'.repeat(300)}\n`),
  ]);
});
