import { expect, test } from "bun:test";
import { assessCommand } from "../../src/risk/assess.ts";
import { makeProject } from "../support/project.ts";

function makeRepository() {
  const shop = makeProject({ "a.txt": "a\n", "src/größe.txt": "b\n", ".gitignore": "*.log\n" });
  shop.sh(`git init -qb main . && git config user.name t && git config user.email t@t && git add -A && git commit -qm base
    git checkout -qb side && git commit --allow-empty -qm "Their work" && git checkout -q main && git branch -qu side
    echo s > a.txt && git stash push -qm "Half an idea"
    echo A > a.txt; echo B > src/größe.txt; touch new.txt run.log`);
  return { ...shop, warning: async (command) => (await assessCommand(command, shop.root)).destructive };
}

test.each([
  ["git reset --hard", "Changed now: a.txt, src/größe.txt."],
  ["cd src && git checkout .", "Changed now: src/größe.txt."],
  ["git clean -fd", "Untracked now: new.txt."],
  ["git clean -fdx", "Untracked now: new.txt, run.log."],
  ["git stash clear", "On main: Half an idea."],
  ["git branch -D side", " Their work."],
  ["git push --force", " Their work."],
])("the warning for %s ends with what is at stake", async (command, stake) => {
  using shop = makeRepository();
  expect(await shop.warning(command)).toEndWith(stake);
});

test("a long list is cut, and a nested repository is not asked", async () => {
  using shop = makeRepository();
  shop.sh("touch f{1..30}; git init -q lib; touch lib/x");
  expect(await shop.warning("git clean -fd")).toEndWith(" and 22 more.");
  expect(await shop.warning("git -C lib clean -fd")).toEndWith("cannot bring back.");
});

test.each([
  ["x", "Changed now"],
  ["x=y", "yours included"],
])("no program that the repository configures is run, with a filter named %s", async (filter, shown) => {
  using shop = makeRepository();
  shop.write(".git/hooks/post-index-change", "#!/bin/sh\ntouch ran; cat");
  shop.sh(`hook=$PWD/.git/hooks/post-index-change; chmod +x $hook; echo '* filter=${filter}' > .gitattributes
    for key in core.fsmonitor filter.${filter}.{clean,process}; do git config $key "$hook </dev/null"; done
    git config filter.${filter}.required true; touch .gitignore`);
  expect([await shop.warning("git reset --hard"), shop.has("ran")]).toEqual([expect.stringContaining(shown), false]);
  shop.sh("git status");
  expect(shop.has("ran")).toBe(true);
});
