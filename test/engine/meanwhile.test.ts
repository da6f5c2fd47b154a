/** What a person does while a task runs stays theirs. */
import { expect, test } from "bun:test";
import { makeRepository, numbered, work, worker } from "../git/repository.ts";
import { call, calls, serveScript } from "../support/model-server.ts";
import { servePage } from "../support/page-server.ts";
import { makeProject } from "../support/project.ts";
import { create, finish, patch, promptOf, shell } from "../support/replies.ts";
import { read } from "../tools/results.ts";

/** A command that stands for a slow test run, during which a person does `action`. */
function during(shop, action, ...args) {
  shop.sh(`echo '${action}' > ~/tests.sh`);
  return shell(["sh ~/tests.sh", ...args].join(" "));
}

function withBranch() {
  const shop = makeRepository({ "a.txt": "a\n", "b.txt": "one\ntwo\n", "old/gone.txt": "x\n" });
  shop.sh(`git switch -qc feat; git rm -qr old; echo three >> b.txt; mkdir new; echo c > new/c.txt
    git add -A; git commit -qm feat; git switch -q main`);
  return shop;
}

test("a rollback keeps a save to a file that a command only read, and names what it takes back", async () => {
  using shop = makeProject({ "a.txt": "a\n", "b.txt": "b\n", "tests/old.py": "old\n" });
  const saving = during(shop, "echo mine | tee tests/old.py tests/new.py", "tests tests/old.py; mkdir -p out");
  const replies = [patch("a.txt", "a", "A"), shell("sed -i s/b/B/ b.*"), saving];
  using model = serveScript(() => replies.shift() ?? finish());
  const { stdout, stderr } = await shop.loa(["run", "Do it", "--yes", "--check", "test -f nope"], { model });
  expect(shop.tree()).toEqual({ "a.txt": "a\n", "b.txt": "b\n", "tests/old.py": "mine\n", "tests/new.py": "mine\n" });
  expect(stderr).toContain("Rolling back 2 files: a.txt, b.txt");
  expect(stderr).toContain("kept tests/new.py, tests/old.py");
  expect(stdout).toContain("Rolled back on the way: a.txt, b.txt");
  expect((await shop.loa(["export", "--format", "markdown"])).stdout).toContain("on the way\n\n- `a.txt`\n- `b.txt`");
});

test("undo leaves out the files and folders that it is asked to keep, even one in conflict", async () => {
  using shop = makeProject({ "a.txt": "a\n", "b.txt": "b\n" });
  await work(shop, [patch("a.txt", "a", "A"), patch("b.txt", "b", "B"), during(shop, "mkdir my; echo x > my/notes")]);
  shop.write("b.txt", "mine\n");
  const before = shop.tree();
  expect((await shop.loa(["undo"])).stdout).toContain("--keep PATH");
  expect(await shop.loa(["undo", "--keep", "b.txt", "--keep", "mine"])).toMatchObject({
    exit: 2,
    stderr: expect.stringContaining("would not change mine"),
  });
  expect(shop.tree()).toEqual(before);
  const { stdout } = await shop.loa(["undo", "--keep", "./b.txt", "--keep", `${shop.root}/my/`]);
  expect(stdout).toMatch(/as you asked:\n {2}b.txt\n {2}my\/notes/);
  expect(shop.tree()).toEqual({ ...before, "a.txt": "a\n" });
});

test("the page's undo can leave files out too", async () => {
  using shop = makeProject();
  await work(
    shop,
    ["a", "b", "c"].map((path) => create(path, "x\n")),
  );
  await using page = await servePage(shop);
  const leaveOut = async (path) =>
    (await page.html(path)).match(/href="([^"]*)">Leave out/)[1].replaceAll("&amp;", "&");
  const chosen = await leaveOut(await leaveOut("undo?task=1"));
  expect(await page.text(chosen)).toMatch(/Undo 1 file.*Left out by you a .* b /);
  await page.press(chosen, "keep=");
  expect(Object.keys(shop.tree())).toEqual(["a", "b"]);
});

test.each([
  ["a person's switch", (shop) => during(shop, "git switch -q feat")],
  ["a switch with no reflog", (shop) => during(shop, "git switch -q feat; rm -r .git/logs")],
  ["a person's merge", (shop) => during(shop, "git merge -q feat")],
  ["the model's switch", () => shell("git checkout -q feat")],
])("%s is not the task's work", async (_, commandIn) => {
  using shop = withBranch();
  const { result } = await work(shop, [patch("a.txt", "a", "A"), commandIn(shop)]);
  expect(result.changed).toEqual(["a.txt"]);
  expect((await shop.loa(["undo"])).stdout).toMatch(/git checked them out:\n {2}b.txt\n {2}new\/c.txt/);
  expect([shop.sh("git status --short"), shop.has("old"), shop.has("new")]).toEqual(["", false, true]);
});

test.each([
  ["git switch -q feat && sed -i s/one/ONE/ b.txt", ["b.txt"], "one\ntwo\nthree\n"],
  ["git switch -qc work && sed -i s/one/ONE/ b.txt && git commit -qam work", ["b.txt"], "one\ntwo\n"],
  ["git merge -q feat", ["b.txt", "new/c.txt", "old/gone.txt"], "one\ntwo\n"],
])("what a command does beside a switch is its work: %s", async (command, changed, undone) => {
  using shop = withBranch();
  expect((await work(shop, [shell(command)])).result.changed).toEqual(changed);
  await shop.loa(["undo"]);
  expect(shop.read("b.txt")).toBe(undone);
});

test("no report counts the lines that a person wrote between two edits", async () => {
  using shop = makeProject({ "a.txt": numbered(9) });
  using model = worker(patch("a.txt", "line 1", "first"), () => {
    shop.sh("sed -i 's/line 5/my own\\nlines/' a.txt");
    return calls(patch("a.txt", "line 9", "last"), finish());
  });
  expect((await shop.loa(["run", "Edit it", "--yes"], { model })).stdout).toContain("a.txt +2 −2");
  expect((await shop.loa(["export", "--format", "markdown"])).stdout).toContain("+2 −2");
  expect((await shop.loa(["export", "--format", "html"])).stdout).not.toContain("my own");
});

test("the folders of Subversion, Mercurial and Jujutsu are neither read, written nor undone", async () => {
  const kept = { ".svn/base": "rate hidden\n", "lib/.hg/store": "rate hidden\n", ".jj/repo": "rate hidden\n" };
  using shop = makeProject({ "a.txt": "rate\n", ...kept });
  const rewrite = call("rewrite_code", { pattern: "rate", replacement: "levy", regex: true });
  const tries = [call("search", { query: "rate" }), read(".svn/base"), create(".JJ/new", "x"), rewrite];
  using model = worker(calls(...tries, during(shop, "echo x > .svn/later")), finish());
  await shop.run(model, "Rename it");
  expect([shop.read("a.txt"), promptOf(model.requests[1]).includes("rate hidden")]).toEqual(["levy\n", false]);
  await shop.loa(["undo"]);
  expect(shop.tree()).toEqual({ "a.txt": "rate\n", ".svn/later": "x\n", ...kept });
});
