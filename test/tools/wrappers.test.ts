import { test } from "bun:test";
import { call } from "../support/model-server.ts";
import { at, expectOutcomes, swap, whole } from "./outcomes.ts";

const YAML = "a: 1\nb: 2\nc: 3\n";
const PYTHON = "def f():\n    x = 1\n    return x\n";
const DOCUMENTED = 'def f():\n    """Use it so:\n    """\n';
const fenced = (tag, text) => `\`\`\`${tag}\n${text}\n\`\`\``;
const block = (old, text) => `<<<<<<< SEARCH\n${old}\n=======\n${text}\n>>>>>>> REPLACE\n`;
/** The same text by each way of writing, in place of the second line of `YAML`. */
const eachWay = (name, text, after) => [
  [`${name}-old.yml`, YAML, swap("b: 2", text), after],
  [`${name}-line.yml`, YAML, at(2, text), after],
];
const asSent = (path, text) => [path, null, whole(text), text];

test("a fence is unwrapped, refused in doubt, and kept where it belongs", () =>
  expectOutcomes([
    ...eachWay("fence", fenced("yaml", "b: 5"), "a: 1\nb: 5\nc: 3\n"),
    ...eachWay("open", "```yaml\nb: 5", /fence/),
    ["new.js", null, whole(`${fenced("js", "f(1)")}\n`), "f(1)\n"],
    ["new.php", null, whole(fenced("php", "<?php\nf(1);")), "<?php\nf(1);\n"],
    ["prose.sh", null, whole(`Here's one:\n${fenced("sh", "echo 'a'")}`), /fence/],
    ["run.sh", null, whole(fenced("", "echo a")), "echo a\n"],
    ["Dockerfile", null, whole(`\n${fenced("dockerfile", "FROM a")}\n\n`), "FROM a\n"],
    ["requirements.txt", null, whole(fenced("", "flask")), "flask\n"],
    ["tilde.css", null, whole("~~~css\na {}\n~~~\n"), "a {}\n"],
    ["README.md", null, whole(fenced("markdown", `# A\n${fenced("sh", "ls")}`)), `# A\n${fenced("sh", "ls")}\n`],
    ["holds.py", null, whole(fenced("py", `A = """\n${fenced("", "x")}\n"""`)), `A = """\n${fenced("", "x")}\n"""\n`],
    ["both.py", PYTHON, swap(fenced("py", "    x = 1"), fenced("py", "    x = 2")), PYTHON.replace("1", "2")],
    [
      "script.py",
      PYTHON,
      (path) => call("patch_file", { edits: fenced("", `@@ ${path} 2-3\n    pass`) }),
      "def f():\n    pass\n",
    ],
    ["prose.js", null, whole(`Here is the file:\n${fenced("js", "f(1)")}\n`), /fence/],
    ["prose.sql", null, whole(`Here is the file:\n${fenced("sql", "select 1")}\n`), /fence/],
    ["two.js", null, whole(`${fenced("js", "f(1)")}\n${fenced("js", "g(1)")}\n`), /fence/],
    ["unsure.md", null, whole(fenced("md", fenced("", "ls"))), /fence/],
    ["closer.py", null, whole("x = 1\n```\n"), /fence/],
    asSent("example.md", `${fenced("js", "f(1)")}\n`),
    asSent("examples.md", `${fenced("md", "# A")}\nor\n${fenced("md", "# B")}\n`),
    asSent("prompt.txt", `${fenced("python", "f(1)")}\n`),
    asSent("heredoc.sh", `cat <<'END'\n${fenced("", "x")}\nEND\n`),
    asSent("issue.yml", "body: |\n  ```sh\n  ls\n  ```\n"),
    asSent("title.rst", "Abc\n~~~\n\nDef\n```\n"),
    ["guide.md", "# A\n", at("end", fenced("", "ls")), `# A\n${fenced("", "ls")}\n`],
    ["doc.py", DOCUMENTED, at("after 2", fenced("", "f()")), DOCUMENTED.replace("so:", `so:\n${fenced("", "f()")}`)],
  ]));

test("line numbers are dropped, refused in doubt, and kept where they are data", () =>
  expectOutcomes([
    ...eachWay("numbers", "2|b: 5\n3|bb: 6", "a: 1\nb: 5\nbb: 6\nc: 3\n"),
    ...eachWay("first", "2|b: 5\nbb: 6", "a: 1\nb: 5\nbb: 6\nc: 3\n"),
    ["whole.yml", YAML, whole("1|a: 1\n2|b: 5\n3|c: 3\n"), "a: 1\nb: 5\nc: 3\n"],
    ["new.sh", null, whole("1|echo a\n\n3|echo b\n"), "echo a\n\necho b\n"],
    ["both.txt", "a\n  b\n", swap("1|a\n2|  b", "1|a\n2|  c\n  d"), "a\n  c\n  d\n"],
    ["indented.py", PYTHON, swap("x = 1", "2|    x = 2"), PYTHON.replace("1", "2")],
    ["cat.py", PYTHON, whole("     1\tdef f():\n     2\t    return 2\n"), "def f():\n    return 2\n"],
    ["fenced.py", PYTHON, at(2, fenced("py", "2|    x = 2")), PYTHON.replace("1", "2")],
    ["listed.psv", "1|ann\n2|bo\n", whole("1|1|ann\n2|2|cy\n"), "1|ann\n2|cy\n"],
    ["folded.py", PYTHON, whole("1|def f():\n… 2-2: rest of comment\n3|    return x\n"), /left out/],
    ["unsure.txt", null, whole("1|ann\n2|bo\n"), /line numbers/],
    asSent("new.psv", "1|ann\n2|bo\n"),
    asSent("table.txt", "1|ann|30\n2|bo|40\n"),
    asSent("case.sh", "case $1 in\n1|2) a ;;\n3|4) b ;;\nesac\n"),
    asSent("rows.py", 'ROWS = """\n1|ann\n2|bo\n"""\n'),
    asSent("codes.yml", "1: a\n2: b\n"),
    ["rows.txt", "id|name\n", at("end", "2|ann\n3|bo"), "id|name\n2|ann\n3|bo\n"],
    ["row.txt", "1|ann\n", swap("1|ann", "1|bo"), "1|bo\n"],
    ["ids.txt", "ann\nbo\n", whole("1\tann\n2\tbo\n"), "1\tann\n2\tbo\n"],
    ["flags.py", "x = 4\n", swap("4", "1|2"), "x = 1|2\n"],
  ]));

test("the marks of an edit are unwrapped if they quote what is replaced, and otherwise refused", () =>
  expectOutcomes([
    ...eachWay("block", block("b: 2", "b: 5"), "a: 1\nb: 5\nc: 3\n"),
    ...eachWay("other", block("c: 3", "c: 5"), /SEARCH/),
    ...eachWay("stray", "b: 5\n>>>>>>> REPLACE", /SEARCH/),
    ...eachWay("signs", "-b: 2\n+b: 5", /this is a diff/),
    ["new.py", null, whole(block("", "x = 1").replace("\n\n", "\n")), "x = 1\n"],
    ["made.py", null, whole("--- /dev/null\n+++ b/made.py\n@@ -0,0 +1 @@\n+x = 1\n"), "x = 1\n"],
    ["part.txt", "a\nb\n", whole(block("b", "c")), /SEARCH/],
    ["diff.py", PYTHON, whole("--- a/diff.py\n+++ b/diff.py\n@@ -2 +2 @@\n-    x = 1\n+    x = 2\n"), /a diff/],
    ["header.py", PYTHON, whole("@@ header.py 2\n    x = 2\n"), /header/],
    ["conflict.js", null, whole("<<<<<<< HEAD\na()\n=======\nb()\n>>>>>>> main\n"), /marks/],
    asSent("fix.patch", "--- a/a.py\n+++ b/a.py\n@@ -1 +1 @@\n-a\n+b\n"),
    asSent("format.md", `Write an edit so:\n\n${block("a", "b")}`),
    asSent("fixture.py", `EDIT = """\n${block("a", "b")}"""\n`),
    ["sign.py", "y = x\n", swap("x", "-x"), "y = -x\n"],
    ["minus.txt", "5\n", at(1, "-5"), "-5\n"],
    ["minus-old.txt", "5\n", swap("5\n", "-5\n"), "-5\n"],
    ["minus-whole.csv", "0.5,cold\n", whole("-0.5,cold\n"), "-0.5,cold\n"],
    ["minus.py", "a = [\n5,\n]\n", at(2, "-5,"), "a = [\n-5,\n]\n"],
    ["numbers.txt", "5\n", at(1, "-5\n+6"), /this is a diff/],
    ["item.md", "1. milk\n", at(1, "-1. milk"), /this is a diff/],
    ["date.txt", "2020-01-02\n", at(1, "-2020-01-02"), /this is a diff/],
    ["sum.js", "y = a\n  - b;\n", at(2, "  + b;"), "y = a\n  + b;\n"],
    ["flags.sh", "ls \\\n-a\n", at(2, "-l"), "ls \\\n-l\n"],
    ["list.md", "milk\n", at(1, "- milk"), "- milk\n"],
  ]));

test("escaped line breaks become real ones, are refused in doubt, and stay in strings and paths", () =>
  expectOutcomes([
    ...eachWay("escaped", "b: 5\\nbb: 6", "a: 1\nb: 5\nbb: 6\nc: 3\n"),
    ["run.sh", "#!/bin/sh\necho a\n", whole("#!/bin/sh\\necho b\\n"), "#!/bin/sh\necho b\n"],
    ["new.py", null, whole('# a\\nprint(\\"b\\\\n\\")\\n'), '# a\nprint("b\\n")\n'],
    ["split.rb", "a = /\\n/\nb = 1\n", whole("a = /\\\\n/\\nb = 2\\n"), "a = /\\n/\nb = 2\n"],
    ["new.txt", null, whole("a\\nb\\n"), "a\nb\n"],
    ["both.py", PYTHON, swap("x = 1\\n    return x", "return 1"), "def f():\n    return 1\n"],
    ["script.py", PYTHON, (path) => call("patch_file", { edits: `@@ ${path} 2-3\\n    pass` }), "def f():\n    pass\n"],
    ["comment.py", null, whole("# a\\nx = 1"), /in place of line breaks/],
    ["mixed.py", null, whole('x = 1\\nprint("a\\n")\\n'), /in place of line breaks/],
    asSent("one.json", '{"a": "b\\nc\\n"}'),
    asSent("print.sh", "printf 'a\\nb\\n'"),
    asSent("split.js", "export const lines = (text) => text.split(/\\n/);\n"),
    asSent("where.txt", "C:\\new\\users\\nina"),
    asSent("macro.tex", "\\newcommand{\\name}{a}"),
    ["string.c", 'char *a = "hello";\n', swap("hello", "hello\\nworld\\n"), 'char *a = "hello\\nworld\\n";\n'],
    ["long.py", 'A = """\na\n"""\n', at(2, "a\\nb"), 'A = """\na\\nb\n"""\n'],
    ["regex.js", "a.split(/,/);\n", at(1, "a.split(/\\n/);"), "a.split(/\\n/);\n"],
    ["text.properties", "a=b\n", at(1, "a=b\\nc"), "a=b\\nc\n"],
  ]));

test("a line of the new text is never taken for a header", () =>
  expectOutcomes([
    ["tables.sql", "x\n", at("end", "y"), "x\ny\n"],
    ["a.sql", "a\nb\n", at(2, "@@ tables.sql"), /names no place/],
    ["b.sql", "a\nb\n", at(2, "@@ later.sql"), /could be a line of it/],
    ["c.sql", "a\nb\n", at(2, "c\n@@ setup\nexec setup"), /could be a line of it/],
    ["a.rb", "def index\n  erb :index\nend\n", at("end", "__END__\n@@ index\n<h1>Hi</h1>"), /could be a line of it/],
    ["a.md", "@@ 3\n", at("end", "For example:\n@@ tables.sql end\nz"), /^Nothing changed.*could be a line of it/],
    ["a.py", "x = 1\ndef f(): pass\n", at(1, "x = 2\n@@ f\ndef g(): pass"), "x = 2\ndef g(): pass\n"],
  ]));
