import { expect, test } from "bun:test";
import { languageOf } from "../../src/syntax/languages.ts";
import { outline } from "../../src/syntax/outline.ts";

/** A file, then its definitions as `kind qualified start-end`. */
const SAMPLES = [
  [
    "a.ts",
    "import { Base } from './b';\n@sealed\nexport class A extends Base {\n  n = 1;\n  @log\n  run = () => go();\n  get(): Item { const local = 1; }\n}\nexport type T = 1;\nenum E { X }\ninterface I { f(): void }\nexport const MAX = 1;",
    "class A 2-8, field A.n 4-4, method A.run 5-6, method A.get 7-7, type T 9-9, enum E 10-10, interface I 11-11, method I.f 11-11, variable MAX 12-12",
  ],
  ["a.tsx", "export default function () {\n  return <div><Row /></div>;\n}", "function default 1-3"],
  [
    "a.js",
    "const fs = require('fs');\nconst f = () => new Map();\nX.prototype.y = function () {};\nexports.z = () => a.b();\nconst o = { m() {}, n: () => {} };\nclass C { #p = 1 }",
    "function f 2-2, method X.y 3-3, function z 4-4, variable o 5-5, method o.m 5-5, method o.n 5-5, class C 6-6, field C.#p 6-6",
  ],
  [
    "a.py",
    "from m import Base\nMAX = 1\n@one\n# why\n@two(1)\nclass A(Base):\n    async def f(self, x: Item):\n        y = x.go()\n        def inner(): pass\n",
    "variable MAX 2-2, class A 3-9, method A.f 7-9, function A.f.inner 9-9",
  ],
  [
    "a.go",
    "package a\nconst (\n\tX = iota\n\tY\n)\ntype L[T any] struct{}\nfunc (l *L[T]) Push() { fmt.Println(f()) }\ntype R interface { Read() }\nvar a, b = Y, X",
    "constant X 3-3, constant Y 4-4, struct L 6-6, method L.Push 7-7, interface R 8-8, method R.Read 8-8, variable a 9-9, variable b 9-9",
  ],
  [
    "a.rs",
    "#[derive(Debug)]\n/// Doc.\npub struct S;\nimpl<T> Show for S<T> {\n    fn show(&self) { assert!(ok(1)); Vec::new(); }\n}\nmod m { const N: u8 = 1; }",
    "struct S 1-3, impl S 4-6, method S.show 5-5, module m 7-7, constant m.N 7-7",
  ],
  [
    "A.java",
    "class A extends B {\n  int n;\n  @Override\n  void f() { Util.go(new C()); }\n  record R() {}\n}",
    "class A 1-6, field A.n 2-2, method A.f 3-4, class A.R 5-5",
  ],
  [
    "a.c",
    "#define MAX 1\ntypedef struct { int a; } pair;\nint *proto(void);\nint (*hook)(void);\nstatic char **\nf(pair p) { int local; return g(); }",
    "macro MAX 1-1, type pair 2-2, prototype proto 3-3, variable hook 4-4, function f 5-6",
  ],
  [
    "a.cpp",
    "namespace n {\ntemplate <class T>\nclass A { int x; void f(); ~A() {} };\n}\nint &n::A<T>::get() { return util::go(); }",
    "namespace n 1-4, class n.A 2-3, field n.A.x 3-3, prototype n.A.f 3-3, method n.A.~A 3-3, method n.A.get 5-5",
  ],
  [
    "a.cs",
    "namespace N;\nclass A : B {\n  public int P { get; }\n  [Test]\n  Item F() { x.Go(new C()); }\n}",
    "class A 2-6, property A.P 3-3, method A.F 4-5",
  ],
  [
    "a.rb",
    "module M\n  class A::B < Base\n    MAX = 1\n    def self.make; new(1); end\n    def ok?; x.go; end\n  end\nend",
    "module M 1-7, class M.A.B 2-6, constant M.A.B.MAX 3-3, method M.A.B.make 4-4, method M.A.B.ok? 5-5",
  ],
  [
    "a.php",
    "<?php\nclass A extends B {\n  const N = 1;\n  #[Route]\n  function f(Item $i) { go(); $i->run(); C::make(); }\n}",
    "class A 2-6, constant A.N 3-3, method A.f 4-5",
  ],
  [
    "a.kt",
    "class A : B() {\n  val n = 1\n  fun f() {\n    x.go(make())\n  }\n}\nfun String.shout() = 1\nobject O\n",
    "class A 1-6, property A.n 2-2, method A.f 3-5, method String.shout 7-7, object O 8-8",
  ],
  ["a.sh", "N=1\nf() {\n  local x=1\n  go $x\n}\nfunction g { f; }", "variable N 1-1, function f 2-5, function g 6-6"],
];

test.each(SAMPLES)("%s gives its definitions, however it was saved", async (path, code, defined) => {
  for (const text of [code, `\uFEFF${code.replaceAll("\n", "\r\n")}`]) {
    const definitions = await outline(path, text);
    expect(definitions.map((d) => `${d.kind} ${d.qualified} ${d.start}-${d.end}`).join(", ")).toBe(defined);
  }
});

test.each([
  [
    "a.py",
    'def größe(\n    a,  # first\n    b,\n) -> int:\n    """\n    Adds 😀.\n\n    More."""\n',
    "def größe(a, b) -> int",
    "Adds 😀.",
  ],
  ["a.ts", "/**\n * Adds.\n * More.\n */\nexport function f(a: A): B {}", "export function f(a: A): B", "Adds."],
  ["a.go", "package a\n// Licence.\n\n// F adds.\n// More.\nfunc F() {}", "func F()", "F adds."],
  ["a.cs", "/// <summary>\n/// Adds.\n/// </summary>\nclass A {}", "class A", "Adds."],
  ["a.c", "/* A node. */\ntypedef struct node {\n  int a;\n} node;", "typedef struct node { … } node", "A node."],
  ["a.js", "go(); // not about f\nfunction f() {}", "function f()", ""],
])("%s gives a one-line signature and the first line of the documentation", async (path, text, signature, doc) => {
  expect(await outline(path, text)).toMatchObject([{ signature, doc, depth: 0 }]);
});

test("a file with no grammar, or too large to parse, has no outline", async () => {
  expect(languageOf("notes.txt")).toBeUndefined();
  expect(await outline("notes.txt", "def f(): pass")).toEqual([]);
  expect(await outline("a.py", "def f(): pass\n".repeat(200_000))).toEqual([]);
});

test("definitions around a syntax error are still found", async () => {
  const names = (await outline("a.py", "def a(): pass\nx = = 1\ndef b(): pass\n")).map(({ name }) => name);
  expect(names).toEqual(expect.arrayContaining(["a", "b"]));
});
