import { expect, test } from "bun:test";
import { UserError } from "../../src/base/user-error.ts";
import { pathsFilter } from "../../src/files/glob.ts";
import { resolveInProject } from "../../src/files/paths.ts";
import { makeProject } from "./project.ts";

test("a path resolves to the real file, whether or not that exists", () => {
  using p = makeProject({ "docs/deep/notes.md": "" });
  p.sh(
    "ln -s docs/deep/notes.md NOTES.md; ln -s docs/later.md dangling; ln -s docs/deep short; ln -s project ../alias",
  );
  const resolve = (path) => resolveInProject(p.root, path, "write");
  expect(resolve("NOTES.md")).toBe("docs/deep/notes.md");
  expect(resolve("dangling")).toBe("docs/later.md");
  expect(resolve("short/new/file")).toBe("docs/deep/new/file");
  expect(resolve("short/../beside")).toBe("docs/beside");
  expect(resolve(`${p.outside}/alias/docs//`)).toBe("docs");
  expect(resolve("..notes")).toBe("..notes");
  expect([resolve(""), resolve("."), resolve(p.root)]).toEqual(["", "", ""]);
});

test("a path that leaves the project is refused, and its target named", () => {
  using p = makeProject();
  p.sh("ln -s .. up; ln -s ../missing dangling");
  for (const path of ["../x", `${p.root}-other/x`, "up/x", "dangling", "new/../up/x"]) {
    expect(() => resolveInProject(p.root, path, "read")).toThrow("outside the project");
  }
  expect(() => resolveInProject(p.root, "dangling", "write")).toThrow(`${p.outside}/missing`);
});

test("git's and Loa's files can be read but not written", () => {
  using p = makeProject({ ".git/config": "", "settings.json": "" });
  p.sh("ln -s .git/config innocent; ln -s settings.json .loa.json");
  for (const path of [".git/config", "lib/.git/hooks/x", "lib/.git", ".GIT/x", ".loa/x", ".loa.json", "innocent"]) {
    expect(() => resolveInProject(p.root, path, "write")).toThrow("protected");
    expect(resolveInProject(p.root, path, "read")).toBeString();
  }
  for (const path of [".gitignore", ".github/ci.yml", ".loaignore"]) {
    expect(resolveInProject(p.root, path, "write")).toBe(path);
  }
});

test("a loop of links and an impossible name get a plain message", () => {
  using p = makeProject();
  p.sh("ln -s a b; ln -s b a");
  for (const path of ["a", "nul\0byte", "x".repeat(5000)]) {
    expect(() => resolveInProject(p.root, path, "read")).toThrow(UserError);
  }
});

test("an exclusion with no slash applies in every folder, and one with a slash in one", () => {
  const kept = (exclusion) => ["a.py", "x/a.py", "x/b.py"].filter(pathsFilter("/nowhere", ["*.py", exclusion]));
  expect([kept("!a.py"), kept("!./a.py")]).toEqual([["x/b.py"], ["x/a.py", "x/b.py"]]);
});
