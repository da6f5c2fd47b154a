import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { scanFiles, scanFolders } from "../../src/files/scan.ts";
import { makeProject } from "./project.ts";

const pathsIn = (root) => Array.from(scanFiles(root), (file) => file.path).sort();

test("dot folders and links are listed; repositories, pipes and what links lead to are not", () => {
  using p = makeProject({ ".github/ci.yml": "x", ".git/HEAD": "", "lib/.git": "gitdir: ..", "lib/名 前\n.ts": "" });
  p.sh("ln -s . cycle; mkfifo pipe lib/.gitignore");
  expect(pathsIn(p.root)).toEqual([".github/ci.yml", "cycle", "lib/名 前\n.ts"]);
  expect([...scanFiles(p.root)].find((file) => file.path === ".github/ci.yml")).toMatchObject({ size: 1 });
});

test("dependencies and caches are skipped with no ignore file, unless a rule lets them in", () => {
  using p = makeProject({
    "node_modules/a/index.js": "",
    "any-name/pyvenv.cfg": "",
    "src/__pycache__/a.pyc": "",
    "src/venv/real.py": "",
  });
  expect(pathsIn(p.root)).toEqual(["src/venv/real.py"]);
  const leftOut = [...scanFolders(p.root)].flatMap((folder) => folder.leftOut.map(({ name }) => name));
  expect(leftOut.sort()).toEqual(["__pycache__", "any-name", "node_modules"]);
  p.write(".loaignore", "!node_modules/\n");
  expect(pathsIn(p.root)).toContain("node_modules/a/index.js");
});

test("all three kinds of ignore file count, with a BOM and CRLF too", () => {
  using p = makeProject({
    ".git/info/exclude": "mine\n",
    "web/.gitignore": "\ufeffdist/\r\n*.log\r\n",
    "web/.loaignore": "\ufeff!keep.log\r\ndata\r\n",
    ...Object.fromEntries(["mine", "a.log", "web/dist/a", "web/a.log", "web/keep.log", "web/data"].map((f) => [f, ""])),
  });
  expect(pathsIn(p.root)).toEqual(["a.log", "web/.gitignore", "web/.loaignore", "web/keep.log"]);
});

test("random nested rules leave out what git leaves out", () => {
  const folders = ["", "a/", "a/b/", "[x]/", "b/a/"];
  const names = ["c", "c.log", "d.pyc", "#e", "f g", "..."];
  const files = folders.flatMap((folder) => names.map((name) => folder + name));
  const globs = ["a", "b", "c", "*", "**", "*.log", "*.py[cod]", "?", "[a-c]", "[!a]", "\\#*", "f g", "c  ", "*.*o*g"];
  const rule = fc
    .tuple(
      fc.constantFrom("", "", "!", "/", "!/"),
      fc.array(fc.constantFrom(...globs, "\\[x\\]", "[[:alpha:]]"), { minLength: 1, maxLength: 3 }),
      fc.constantFrom("", "", "/"),
    )
    .map(([start, parts, end]) => start + parts.join("/") + end);
  const rules = fc.array(fc.array(rule, { maxLength: 4 }), { minLength: folders.length, maxLength: folders.length });
  using p = makeProject(Object.fromEntries(files.map((file) => [file, ""])));
  p.sh("git init -q; echo .loa > .git/info/exclude");

  fc.assert(
    fc.property(rules, (lists) => {
      for (const [i, list] of lists.entries()) p.write(`${folders[i]}.gitignore`, list.join("\n"));
      const listed = p.sh("git -c core.excludesFile= ls-files -zo --exclude-standard").split("\0");
      const byGit = listed.filter((path) => path && !path.startsWith(".loa/")).sort();
      expect(pathsIn(p.root)).toEqual(byGit);
    }),
    { seed: 1, numRuns: 100 },
  );
}, 60_000);
