import { expect, test } from "bun:test";
import { makeProject } from "../support/project.ts";

test("a command that would begin a project inside another says so, unless that folder is a repository", async () => {
  using shop = makeProject({ "core/a.txt": "", "vendored/.git/HEAD": "" });
  await shop.loa(["memory", "add", "Use tabs", "--rule"]);
  expect((await shop.loa(["-C", "core", "memory"])).stderr).toContain("This begins a new project");
  expect((await shop.loa(["-C", "vendored", "memory"])).stderr).toBe("");
});
