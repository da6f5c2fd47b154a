import { expect, test } from "bun:test";
import { calls } from "../support/model-server.ts";
import { LOA, makeProject, until } from "../support/project.ts";
import { create, finish, patch, shell } from "../support/replies.ts";
import { makeRepository, numbered, work, worker } from "./repository.ts";

const changedLines = (shop, command) => shop.sh(command).match(/^[+-]\w.*/gm) ?? [];
const hook = (shop, text) =>
  shop.sh(`printf '#!/bin/sh\\n%s\\n' '${text}' > .git/hooks/pre-commit; chmod +x .git/hooks/pre-commit`);

test("the user's staged and unstaged work stays as it was, in the same file and on the next line", async () => {
  using shop = makeRepository({ "a.txt": numbered(6), "b.txt": "b\n", "gone.txt": "x\n", ".gitignore": "*.log\n" });
  shop.sh(
    "sed -i 's/line 2/staged/' a.txt; echo staged >> b.txt; git add -A; sed -i 's/line 4/before/' a.txt; touch mine",
  );
  const edits = [
    patch("a.txt", "line 3", "loa"),
    shell("echo fresh > 'new *.txt'"),
    create("x.log", "x"),
    shell("unlink gone.txt"),
  ];
  await work(shop, edits, "--check", "touch by-product; grep -q loa a.txt");
  shop.sh("sed -i 's/line 6/after/' a.txt");
  const files = shop.tree();

  const { exit, stderr } = await shop.loa(["commit"]);
  expect([exit, stderr]).toEqual([0, expect.stringMatching(/git ignores.*x\.log/)]);
  expect(changedLines(shop, "git show")).toEqual(["-line 3", "+loa", "-x", "+fresh"]);
  expect(changedLines(shop, "git diff --cached")).toEqual(["-line 2", "+staged", "+staged"]);
  expect(changedLines(shop, "git diff")).toEqual(["-line 4", "+before", "-line 6", "+after"]);
  expect(shop.sh("git log -1 --format='%an: %B'").trim()).toBe("Tester: It is changed");
  expect(shop.tree()).toEqual(files);
  expect((await shop.loa(["commit"])).stdout).toContain("Nothing to commit");
});

test("a failing hook loses nothing, and --steps goes on from the step that it refused", async () => {
  const plan =
    "goal: Count\nsteps:\n- {id: a, goal: Two}\n- {id: b, goal: Three, needs: a}\n- {id: c, goal: Four, needs: b}";
  using shop = makeRepository({ "n.txt": "1\n", "plan.yaml": plan, "b.txt": "b\n" });
  using model = worker(...[1, 2, 3].map((n) => calls(patch("n.txt", `${n}`, `${n + 1}`), finish())));
  await shop.run(model, "--plan", "plan.yaml");
  shop.sh("echo staged >> b.txt; git add b.txt");
  hook(shop, "! git show :n.txt | grep 4");
  expect(await shop.loa(["commit", "--steps"])).toMatchObject({
    exit: 2,
    stderr: expect.stringMatching(/^4\n.*refused/),
  });
  expect(shop.sh("git log --format=%s; git status --porcelain; cat n.txt")).toBe(
    "Three\nTwo\nstart\nM  b.txt\n M n.txt\n4\n",
  );
  hook(shop, "true");
  await shop.loa(["commit", "--steps"]);
  expect(shop.sh("git log --format=%s; git status --porcelain")).toBe("Four\nThree\nTwo\nstart\nM  b.txt\n");
});

test("line endings and filters apply as for git add, and a formatting hook's version is kept", async () => {
  using shop = makeRepository(
    { ".gitattributes": "*.txt text eol=crlf\n*.up filter=up\n", "a.txt": "a\r\nb\r\n" },
    "git config filter.up.clean 'tr a-z A-Z'",
  );
  await work(shop, [patch("a.txt", "b", "c"), create("x.up", "quiet\n"), create("f.py", "x=1\n")]);
  hook(shop, 'echo "x = 1" > f.py; git add f.py');
  expect((await shop.loa(["commit", "-m", "# Mine"])).stderr).toMatch(/A hook.*f\.py/);
  expect(shop.sh("git show HEAD:a.txt HEAD:x.up HEAD:f.py; git status --porcelain; git log -1 --format=%s")).toBe(
    "a\nc\nQUIET\nx = 1\n# Mine\n",
  );
});

test("work that builds on uncommitted lines is refused, and the advice works", async () => {
  using shop = makeRepository({ "a.txt": "old\n" });
  shop.write("a.txt", "mine\n");
  await work(shop, [patch("a.txt", "mine", "ours")]);
  expect(await shop.loa(["commit"])).toMatchObject({ exit: 2, stderr: expect.stringContaining("in a.txt") });
  await shop.loa(["undo"]);
  shop.sh("git commit -qam mine");
  await shop.loa(["redo"]);
  await shop.loa(["commit"]);
  expect(changedLines(shop, "git show")).toEqual(["-mine", "+ours"]);
});

test("it needs a repository, concludes no merge, and can make the first commit", async () => {
  using shop = makeProject();
  await work(shop, [create("a.txt", "a\n")]);
  expect((await shop.loa(["commit"])).stderr).toContain("needs a git repository");
  shop.sh(
    "git init -q --object-format=sha256; git config user.name T; git config user.email t@example.test; touch .git/MERGE_HEAD",
  );
  expect((await shop.loa(["commit"])).stderr).toContain("middle of a merge");
  shop.sh("rm .git/MERGE_HEAD; git add -N a.txt");
  await shop.loa(["commit"]);
  expect(shop.sh("git show HEAD:a.txt; git status --porcelain")).toBe("a\n");
});

test("Ctrl-C in a hook that runs after the commit leaves the index in step with it", async () => {
  using shop = makeRepository({ "a.txt": "old\n" });
  await work(shop, [patch("a.txt", "old", "new")]);
  shop.write(".git/hooks/post-commit", "#!/bin/sh\ntouch ~/in-hook; exec sleep 30\n");
  shop.sh("chmod +x .git/hooks/post-commit");
  const loa = Bun.spawn([LOA, "commit"], { cwd: shop.root, env: shop.environment(), detached: true });
  await until(() => shop.has("../home/in-hook"));
  process.kill(-loa.pid, "SIGINT");
  await loa.exited;
  expect(shop.sh("git show HEAD:a.txt; git status --porcelain")).toBe("new\n");
});

test("what the user commits or stages while a hook runs stays theirs", async () => {
  using shop = makeRepository({ "a.txt": "old\n" });
  await work(shop, [patch("a.txt", "old", "new")]);
  hook(shop, "env -u GIT_INDEX_FILE git commit -qnm mine --allow-empty");
  expect((await shop.loa(["commit"])).exit).toBe(2);
  expect(shop.sh("git log -1 --format=%s; git status --porcelain")).toBe("mine\n M a.txt\n");
  hook(shop, "echo mine >> a.txt; env -u GIT_INDEX_FILE git add a.txt");
  expect((await shop.loa(["commit"])).exit).toBe(0);
  expect(shop.sh("git show HEAD:a.txt :a.txt")).toBe("new\nnew\nmine\n");
});

test("a deletion is not repeated on a file that the user has made again", async () => {
  using shop = makeRepository({ "a.txt": "old\n" });
  await work(shop, [shell("rm a.txt")]);
  expect((await shop.loa(["commit"])).exit).toBe(0);
  shop.sh("echo mine > a.txt; git add a.txt; git commit -qm again");
  await shop.loa(["commit"]);
  expect(shop.sh("git show HEAD:a.txt; git status --porcelain")).toBe("mine\n");
});

test.each([3, 120])("%d files with odd names are committed by the attributes of their folders", async (count) => {
  const names = [":(top)*", ":!a", "[a].txt", "deep/er/a.up", ...Array.from({ length: count }, (_, i) => `n/${i}`)];
  using shop = makeRepository(
    { ...Object.fromEntries(names.map((name) => [name, "a\n"])), "deep/.gitattributes": "*.up filter=up\n" },
    "git config filter.up.clean 'tr a-z A-Z'",
  );
  await work(shop, [shell("for file in ./:* ./*.txt deep/er/a.up n/*; do echo b >> $file; done")]);
  const { exit } = await shop.loa(["commit"], { env: { GIT_ICASE_PATHSPECS: "1" } });
  expect([exit, shop.sh("git status --porcelain; git show HEAD:deep/er/a.up")]).toEqual([0, "A\nB\n"]);
  expect(shop.sh("git show --format= --name-only").trim().split("\n")).toEqual(names.sort());
});

test("a staged submodule that git is told to overlook stays out of the commit", async () => {
  using shop = makeRepository({ "a.txt": "a\n", ".gitmodules": '[submodule "s"]\npath = s\nignore = all\n' });
  await work(shop, [create("b.txt", "b\n")]);
  shop.sh("git update-index --add --cacheinfo 160000,$(git rev-parse HEAD),s");
  await shop.loa(["commit"]);
  expect(shop.sh("git ls-tree --name-only HEAD; git ls-files s")).toBe(".gitmodules\na.txt\nb.txt\ns\n");
});
