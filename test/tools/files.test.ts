import { expect, test } from "bun:test";
import { call, calls } from "../support/model-server.ts";
import { makeProject } from "../support/project.ts";
import { create, edits, patch, shell } from "../support/replies.ts";

import { read, results } from "./results.ts";

const functions = (count) =>
  Array.from(
    { length: count },
    (_, i) => `def rule_${i}(amount):\n    """A rule that is worth some words."""\n    return amount + ${i}\n`,
  ).join("\n\n");

test("a large file reads as an outline, and then by symbol or by lines; a folder is listed", async () => {
  using shop = makeProject({ "src/big.py": functions(120), "src/lib/x.py": "" });
  const asked = [
    read("src/big.py"),
    read("src/big.py:rule_1, rule_3"),
    read("src/big.py", { offset: 3, limit: 1 }),
    read("src"),
    read("big.py"),
    read("src/big.py:nope"),
  ];
  const [outline, symbols, line, folder, missing, unknown] = await results(shop, calls(...asked));
  expect(outline).toContain("\n6-8 rule_1\n");
  expect(symbols.match(/^\d+/gm)).toEqual(["6", "7", "8", "16", "17", "18"]);
  expect([line, folder]).toEqual(["3|    return amount + 0", "big.py\nlib/"]);
  expect([missing, unknown]).toEqual([/Did you mean src\/big.py/, /It has: rule_0/].map(expect.stringMatching));
});

test("lines that the prompt holds are not sent again, unless the file has changed", async () => {
  using shop = makeProject({ "a.txt": "line\n".repeat(40) });
  const said = await results(
    shop,
    read("a.txt", { offset: 2, limit: 38 }),
    read("a.txt"),
    edits("@@ a.txt 1", "x"),
    read("a.txt"),
  );
  expect(said[1]).toBe("1|line\n… 2-39: as shown above\n40|line");
  expect(said[3].split("\n")).toHaveLength(40);
});

test("a one-line bundle and a long log are capped, and a library and a pipe get one line", async () => {
  using shop = makeProject({
    "bundle.js": "x=1;".repeat(1_250_000),
    "app.log": "line\n".repeat(40_000),
    "lib.so": new Uint8Array([127, 69, 0, 0]),
  });
  shop.sh("mkfifo pipe");
  const [bundle, log, library, pipe] = await results(
    shop,
    read("bundle.js"),
    read("app.log"),
    read("lib.so"),
    read("pipe"),
  );
  expect([bundle.length < 17_000, log.length < 17_000]).toEqual([true, true]);
  expect([bundle, log, library, pipe]).toEqual(
    [/more characters/, /read on from \d+/, /^lib.so is a binary/, /^pipe is no regular file/].map(
      expect.stringMatching,
    ),
  );
});

test("edits by line number follow the lines as they were shown, in the file's own line endings", async () => {
  using shop = makeProject({ "a.txt": "\uFEFF1\r\n2\r\n3\r\n4\r\n5\r\n" });
  const later = [
    edits("@@ a.txt 1", "a", "b", "c"),
    edits("@@ a.txt 3-4", "@@ after 5", "$& end"),
    edits("@@ a.txt 1", "again"),
  ];
  const said = await results(shop, edits("@@ a.txt 1", "blind"), read("a.txt"), calls(...later));
  expect(shop.read("a.txt")).toBe("\uFEFFa\r\nb\r\nc\r\n2\r\n5\r\n$& end\r\n");
  expect([said[0], said.at(-1)]).toEqual(
    [/not shown line 1/, /line 1 changed after you saw/].map(expect.stringMatching),
  );
});

test("text goes in at the end, or after a line that was not shown while nothing has moved it", async () => {
  using shop = makeProject({ "a.txt": "1\n2\n3" });
  const said = await results(
    shop,
    calls(...[1, "end", 2].map((after) => edits(`@@ a.txt after ${after}`, `after ${after}`))),
    edits("@@ a.txt after 2", "late"),
  );
  expect([shop.read("a.txt"), said[3]]).toEqual([
    "1\nafter 1\n2\nafter 2\n3\nafter end",
    expect.stringContaining("not shown line 2"),
  ]);
});

test("reads past what one reply has room for say so", async () => {
  using shop = makeProject(
    Object.fromEntries([..."abcdef"].map((name) => [name, "a line of some length\n".repeat(600)])),
  );
  const said = await results(shop, calls(...[..."abcdef"].map((name) => read(name))));
  expect([said[0], said[5]]).toEqual([/^1\|a line/, /holds no more at once/].map(expect.stringMatching));
});

test("an edit can name a symbol, and reports a new syntax error at once", async () => {
  using shop = makeProject({ "a.py": "def one():\n    return 1\n\n\ndef two():\n    return 2\n" });
  const said = await results(
    shop,
    calls(edits("@@ a.py two", "def two():", "    return 22"), edits("@@ a.py after one", "def half(:", "    pass")),
  );
  expect(shop.read("a.py")).toBe("def one():\n    return 1\n\n\ndef half(:\n    pass\n\n\ndef two():\n    return 22\n");
  expect(said).toEqual(["edited a.py +1 -1", expect.stringContaining("New syntax error at a.py:5")]);
});

test("a file is replaced whole only by a model that has seen all of it, and never by a placeholder", async () => {
  using shop = makeProject({ "a.py": functions(20), "b.txt": "b\n", "c.txt": "c\n" });
  const meanwhile = () => {
    shop.sh("echo mine >> b.txt; cp c.txt c; mv c c.txt");
    return calls(
      create("a.py", "def rule_0(amount):\n    # ... rest unchanged\n"),
      create("b.txt", "B\n"),
      create("c.txt", "C\n"),
      create("c.txt", "CC\n"),
    );
  };
  const said = await results(
    shop,
    create("b.txt", "B\n"),
    calls(read("a.py"), read("b.txt"), read("c.txt")),
    meanwhile,
  );
  expect([said[0], said[4], said[5]]).toEqual(
    [/have not seen/, /would replace real code/, /have not seen/].map(expect.stringMatching),
  );
  expect(shop.tree()).toEqual({ "a.py": functions(20), "b.txt": "b\nmine\n", "c.txt": "CC\n" });
});

test("a read does not count as seen in the reply that asks for it", async () => {
  using shop = makeProject({ "a.txt": "mine\n" });
  await results(shop, calls(read("a.txt"), create("a.txt", "x"), edits("@@ a.txt 1", "x")));
  expect(shop.read("a.txt")).toBe("mine\n");
});

test("links, modes and hard links outlast an edit", async () => {
  using shop = makeProject({ "docs/notes.md": "old\n", "run.sh": "echo old\n", "one.txt": "old\n" });
  shop.sh("ln -s docs/notes.md NOTES.md; chmod 755 run.sh; ln one.txt two.txt");
  await results(shop, calls(...["NOTES.md", "run.sh", "one.txt"].map((path) => patch(path, "old", "new"))));
  expect(shop.sh("readlink NOTES.md; cat docs/notes.md two.txt; ./run.sh")).toBe("docs/notes.md\nnew\nnew\nnew\n");
});

test("file tools stay inside the project, and out of .git, .loa and .loa.json", async () => {
  using shop = makeProject({ ".git/config": "" });
  shop.sh("ln -s ../home out");
  const paths = ["../x", "out/x", `${shop.home}/x`, ".git/hooks/x", ".loa/x", ".loa.json", "artifact:../../../x"];
  const said = await results(shop, calls(...paths.map((path) => create(path, "x"))));
  expect(said).toEqual(paths.map(() => expect.stringMatching(/outside the project|protected|cannot name/)));
  expect(shop.sh("find .. -name x -o -name .loa.json")).toBe("");
});

test("a masked secret is not written back over the real one", async () => {
  using shop = makeProject({ ".env": "TOKEN=s3cr3t-m4rk3r-77\n", "a.py": 'KEY = "s3cr3t-m4rk3r-77"\nN = 1\n' });
  const said = await results(shop, read("a.py"), create("a.py", 'NAME = "[redacted]"\nN = 2\n'));
  expect(said).toEqual(['1|KEY = "[redacted]"\n2|N = 1', expect.stringContaining("stands for a secret")]);
});

test("a line with a masked secret can be edited in a file whose path has spaces, and no other file gets it", async () => {
  const line = (secret, count) => `KEY = "${secret}"; N = ${count}\n`;
  const secret = "s3cr3t-m4rk3r-77";
  using shop = makeProject({ ".env": `TOKEN=${secret}\n`, "my app/a.py": line(secret, 1), "b.py": "" });
  await results(
    shop,
    read("my app/a.py"),
    edits("@@ my app/a.py 1", line("[redacted]", 2)),
    edits("@@ my app/a.py end", "x = 1", "@@ b.py end", line("[redacted]", 3)),
  );
  expect([shop.read("my app/a.py"), shop.read("b.py")]).toEqual([`${line(secret, 2)}x = 1\n`, ""]);
});

test("one rewrite changes every call site but no comment, and a regex reaches the docs", async () => {
  const callers = Object.fromEntries(
    Array.from({ length: 250 }, (_, i) => [`src/${i}.py`, "# get(a, b) 😀\nget(x, f(y, z), k=1)\nget(1, 2)\n"]),
  );
  using shop = makeProject({ ...callers, "README.md": "Use get(a, b).\n", "CHANGELOG.md": "Added get(a, b).\n" });
  const [code] = await results(
    shop,
    call("rewrite_code", { pattern: "get($A, $B, $$$REST)", replacement: "find($B, $A, $$$REST)" }),
    call("rewrite_code", {
      pattern: "get\\((\\w+), (\\w+)",
      replacement: "find($2, $1",
      regex: true,
      paths: ["*.md", "!CHANGELOG.md"],
    }),
  );
  expect(code).toMatch(/^rewrote 500 matches .* in 250 files[\s\S]*\+find\(f\(y, z\), x, k=1\)/);
  expect(shop.tree()).toMatchObject({
    "src/7.py": Buffer.from("# get(a, b) 😀\nfind(f(y, z), x, k=1)\nfind(2, 1)\n").toString("latin1"),
    "README.md": "Use find(b, a).\n",
    "CHANGELOG.md": "Added get(a, b).\n",
  });
});

test("long output is shortened and can be searched afterwards, and a timeout keeps what was printed", async () => {
  using shop = makeProject();
  const replies = [
    shell("seq 100000; exit 3"),
    call("read_output", { id: 1, find: "54321" }),
    call("execute_shell", { command: "echo begun; sleep 60", timeout: 0.3 }),
  ];
  const [digest, found, late] = await results(shop, ...replies);
  expect(digest).toMatch(/^1\n[\s\S]*100000\n\[exit 3; whole output: read_output 1\]$/);
  expect([found.split("\n")[3], late]).toEqual(["54321|54321", expect.stringMatching(/^begun\n\[timed out/)]);
});

test("the model can read a background server's log, and stop it", async () => {
  using shop = makeProject();
  const replies = [
    shell("(sleep 0.3; echo serving; touch up; sleep 60) & echo $! > pid"),
    shell("until [ -e up ]; do sleep 0.05; done"),
    call("read_output", { id: "job1" }),
    shell("kill %job1"),
    call("execute_shell", {
      command: "while grep -qs ') [RS]' /proc/$(cat pid)/stat; do sleep 0.05; done; echo gone",
      timeout: 20,
    }),
  ];
  const [started, , log, , end] = await results(shop, ...replies);
  expect([started, log, end]).toEqual([expect.stringContaining("job1"), "1|serving", expect.stringMatching(/^gone/)]);
});

test("lines that a command printed with their numbers can be edited by number", async () => {
  using shop = makeProject({ "a.txt": "one\ntwo\nthree\n" });
  const said = await results(
    shop,
    shell("grep -n t a.txt"),
    calls(edits("@@ a.txt 1", "x"), edits("@@ a.txt 2-3", "y")),
  );
  expect([said[1], shop.read("a.txt")]).toEqual([expect.stringContaining("not shown line 1"), "one\ny\n"]);
});

test("a chain that ends in tests keeps what its other commands printed", async () => {
  using shop = makeProject({ "test_a.py": "import unittest\nclass T(unittest.TestCase):\n    def test(self): pass\n" });
  const [said] = await results(shop, shell("seq 500; python3 -B -m unittest"));
  expect(said).toMatch(/\n250\n[\s\S]*Ran 1 test/);
});

test("one read takes several files and places, and goes on past a missing one", async () => {
  using shop = makeProject({ "a.py": functions(3), "b.txt": "1\n2\n3\n", "c:1 b.txt": "odd\n" });
  const said = await results(shop, calls(read("a.py:rule_2,1-1 gone.txt, b.txt:2-9"), read("c:1 b.txt")));
  expect(said[0]).toMatch(
    /^# a.py\n11\|def rule_2.*\n…\n1\|def rule_0.*# gone.txt\ngone.txt does not exist.*# b.txt\n2\|2\n3\|3$/s,
  );
  expect(said[1]).toBe("1|odd");
});

test("a long comment is left out at first, is not lost to an edit over it, and comes when asked for again", async () => {
  const code = `def f():\n    """Sums up.\n${"    Many more words on what it does.\n".repeat(8)}    """\n    return 1\n${"pass\n".repeat(60)}`;
  using shop = makeProject({ "a.py": code });
  const over = (place) => edits(`@@ a.py ${place}`, "def f():", "    return 2");
  const said = await results(
    shop,
    read("a.py"),
    calls(over("1-12"), over("f"), create("a.py", "")),
    read("a.py"),
    over("f"),
  );
  expect(said[0]).toStartWith('1|def f():\n2|    """Sums up.\n… 3-11: rest of comment\n12|');
  expect(said.slice(1, 5)).toEqual(
    [/not shown lines 3-11/, /not shown lines 3-11/, /have not seen/, /10\| {4}Many more/].map(expect.stringMatching),
  );
  expect(shop.read("a.py")).toStartWith("def f():\n    return 2\npass");
});

test("what was left out stays guarded after another edit, and no outline holds part of a secret", async () => {
  const key = "sk9Xa7Qw3Er5Ty1Ui8Op2As4Df6Gh0Jk";
  const code = `def f():\n    """Sums up.\n${"    Many more words on what it does.\n".repeat(8)}    """\n    return 1\n${"pass\n".repeat(60)}`;
  using shop = makeProject({
    "a.py": code,
    ".env": `API_KEY=${key}\n`,
    "b.md": `# A\n## ${"w ".repeat(28)}${key}\n${"some words\n".repeat(1000)}`,
  });
  const said = await results(
    shop,
    read("a.py"),
    edits("@@ a.py after 0", "import os"),
    edits("@@ a.py f", "def f(): pass"),
    read("b.md"),
  );
  expect(said.slice(2)).toEqual(
    [/not shown lines 3-11/, /Its outline:\n1-1002 A\n 2-1002 [w ]+$/].map(expect.stringMatching),
  );
});
