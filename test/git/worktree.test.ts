import { expect, test } from "bun:test";
import { calls } from "../support/model-server.ts";
import { create, finish, patch, promptOf, shell } from "../support/replies.ts";
import { makeRepository, work, worker } from "./repository.ts";

test("two tasks run side by side, each on its branch, and leave the user's checkout alone", async () => {
  using shop = makeRepository({ "a.txt": "a\n", ".loa.json": "\uFEFF{}" });
  shop.write("a.txt", "mine\n");
  const bothAsked = Promise.withResolvers();
  let asked = 0;
  const run = async (name) => {
    using model = worker(async () => {
      if (++asked === 2) bothAsked.resolve();
      await bothAsked.promise;
      return calls(create(name, "x\n"), finish());
    });
    return await shop.run(model, `Add ${name}`, "--worktree");
  };
  const runs = await Promise.all(["one", "two"].map(run));
  expect(shop.tree()).toEqual({ ".loa.json": expect.any(String), "a.txt": "mine\n" });
  const listing = (await shop.loa(["tasks"])).stdout;
  for (const { exit, stderr, events } of runs) {
    const { path, branch } = events[0];
    expect([exit, stderr]).toEqual([0, expect.stringMatching(/without your changes to: a\.txt/)]);
    expect(listing).toContain(`On ${branch}, with loa -C ${path}`);
    await shop.loa(["-C", path, "commit"]);
    shop.sh(`git merge -q --no-edit ${branch}; git worktree remove ${path}`);
  }
  expect(shop.tree()).toEqual({ ".loa.json": expect.any(String), "a.txt": "mine\n", one: "x\n", two: "x\n" });
  expect((await shop.loa(["tasks"])).stdout).toContain("no tasks");
});

test("dependencies, memory and trust come along, and what was not trusted stays so", async () => {
  using shop = makeRepository({
    ".gitignore": "node_modules/\n.venv/\n.loa.json\n",
    "lib/index.js": "",
    "src/keep": "",
  });
  shop.write(".loa.json", '{"checks": ["true"]}');
  await shop.loa(["trust"]);
  shop.write(".mcp.json", '{"mcpServers": {"theirs": {"command": "false"}}}');
  shop.write("node_modules/dep/index.js", "dep\n");
  shop.write(".venv/pyvenv.cfg", "");
  shop.write(".venv/lib/python3/site-packages/shop.pth", `${shop.root}/src\n`);
  shop.sh("ln -s ../lib node_modules/own");
  await shop.loa(["memory", "add", "Use pnpm"]);

  using model = worker(calls(create("lib/new.js", "new\n"), finish()));
  const check = "cat node_modules/dep/index.js node_modules/own/new.js";
  const { result, events } = await shop.run(model, "Add it", "--worktree", "--check", check);
  const { path } = events[0];
  expect(result.criteria[0].evidence).toStartWith("failed before, passed afterwards");
  expect(promptOf(model.requests[0])).toContain("Use pnpm");
  expect(shop.sh(`cat {${path},.}/.venv/lib/python3/site-packages/shop.pth`)).toBe(`${path}/src\n${shop.root}/src\n`);
  const { checks, mcpServers } = (await shop.loa(["-C", path, "config", "--json"])).result;
  expect([checks.value, mcpServers.value]).toEqual([["true"], null]);
});

test("a request that is refused, or a hook that fails, leaves no branch behind", async () => {
  using shop = makeRepository({ "a.txt": "a\n" });
  expect((await work(shop, [], "--worktree", "--check", " ")).exit).toBe(2);
  shop.sh("printf '#!/bin/sh\\necho no lfs; exit 1' > .git/hooks/post-checkout; chmod +x .git/hooks/post-checkout");
  expect((await work(shop, [], "--worktree")).stderr).toContain("no lfs");
  expect(shop.sh("git branch --format='%(refname:short)'; git worktree list | wc -l")).toBe("main\n1\n");
});

test("no write to a worktree's dependencies reaches the checkout", async () => {
  using shop = makeRepository({ ".gitignore": "node_modules\n", "lib/own.js": "1\n" });
  for (const name of ["edited", "appended"]) shop.write(`node_modules/dep/${name}.js`, "1\n");
  shop.sh('ln -s "$PWD/lib" node_modules/own');
  const before = shop.tree();
  const append = shell("echo 2 | tee -a node_modules/dep/appended.js node_modules/own/own.js");
  const { events } = await work(shop, [patch("node_modules/dep/edited.js", "1", "2"), append], "--worktree");
  expect(shop.tree()).toEqual(before);
  expect(shop.sh(`cd ${events[0].path}; cat node_modules/dep/* lib/own.js`)).toBe("1\n2\n2\n1\n2\n");
});
