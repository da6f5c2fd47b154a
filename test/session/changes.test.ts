import { expect, test } from "bun:test";
import { makeRepository, numbered } from "../git/repository.ts";
import { call, calls, say, serveScript } from "../support/model-server.ts";
import { create, finish, met, patch, shell } from "../support/replies.ts";
import { talkTo } from "./talk.ts";

const changedLines = (text) => text.match(/^[+-](?![+-]).*/gm) ?? [];
const change = (path, old, text, summary) => [calls(patch(path, old, text), finish(summary))];
const statuses = async (shop) => (await shop.loa(["tasks", "--json"])).result.tasks.map(({ status }) => status);

/** A change, a correction of it, and a question. */
async function corrected() {
  const shop = makeRepository({ "cart.py": "def total(x):\n    return x\n\n\n\n\nRATE = 1\n" });
  using talk = talkTo(shop);
  await talk.ask("Round the total", change("cart.py", "return x", "return round(x)", "The total is a whole number."));
  await talk.ask("No, to cents", [
    calls(patch("cart.py", "round(x)", "round(x, 2)"), create("new/note.txt", "cents\n"), finish("It keeps cents.")),
  ]);
  await talk.ask("Is that all?", [say("Yes.")]);
  return shop;
}

test("a session has one net diff, one undo that is all or nothing, one redo and one commit", async () => {
  using shop = await corrected();
  const net = ["-    return x", "+    return round(x, 2)", "+cents"];
  expect(changedLines((await shop.loa(["diff", "--session"])).stdout)).toEqual(net);

  shop.sh("sed -i 's/x, 2/x, 3/' cart.py");
  expect(await shop.loa(["undo", "--session"])).toMatchObject({ exit: 1, stdout: expect.stringContaining("x, 3") });
  shop.sh("sed -i 's/x, 3/x, 2/; s/RATE = 1/RATE = 7/' cart.py");
  const files = shop.tree();
  expect((await shop.loa(["undo", "--session", "--dry-run"])).stdout).toContain("would change 2 files");
  expect((await shop.loa(["undo", "--session"])).stdout).toContain("changed 2 files");
  expect([changedLines(shop.sh("git diff")), shop.has("new")]).toEqual([["-RATE = 1", "+RATE = 7"], false]);
  expect(await statuses(shop)).toEqual(["done", "undone", "undone"]);
  expect((await shop.loa(["redo"])).stdout).toContain("redo of tasks 1, 2 changed 2 files");
  expect([shop.tree(), await statuses(shop)]).toEqual([files, ["done", "done", "done"]]);

  expect(await shop.loa(["commit"])).toMatchObject({ exit: 0, stderr: "" });
  expect(changedLines(shop.sh("git show --format="))).toEqual(net);
  expect(shop.sh("git log --format=%B -1").trim()).toBe(
    "Update total in cart.py and note.txt\n\n- The total is a whole number.\n- It keeps cents.",
  );
  expect((await shop.loa(["commit"])).stdout).toContain("Nothing to commit");
});

test("committing a version that was corrected says so, and the session then commits the rest", async () => {
  using shop = await corrected();
  expect((await shop.loa(["commit", "2"])).stderr).toContain("--session");
  expect((await shop.loa(["commit", "1"])).stderr).toContain("lacks what task 2 then changed in cart.py");
  await shop.loa(["commit", "1", "--session"]);
  expect(shop.sh("git log --format=%s; git status --porcelain")).toBe(
    "It keeps cents\nThe total is a whole number\nstart\n",
  );
  await shop.loa(["undo", "--session", "--keep", "new"]);
  expect(shop.sh("git diff HEAD~2 --name-only")).toBe("new/note.txt\n");
});

test("a session commits only what the branch lacks, whatever the person did with git in between", async () => {
  const names = ["back", "dirty", "dropped", "rewritten", "twice"];
  using shop = makeRepository(Object.fromEntries(names.map((name) => [name, numbered(9)])));
  using talk = talkTo(shop);
  shop.sh("sed -i 's/line 9/mine/' dirty twice");
  await talk.ask("One", [calls(...names.map((name) => patch(name, "line 1", "one")), finish())]);
  shop.sh(`git checkout -q dropped; sed -i 's/^one/theirs/' rewritten; sed -i 's/mine/line 9/' dirty
    git commit -qm part back dirty rewritten; sed -i 's/line 9/mine/' dirty`);
  const later = [patch("back", "one", "line 1"), patch("dirty", "one", "two"), patch("rewritten", "line 5", "five")];
  await talk.ask("Two", [calls(...later, patch("twice", "one", "two"), finish())]);

  expect((await shop.loa(["commit"])).exit).toBe(0);
  expect(changedLines(shop.sh("git show --format=")).join()).toBe("-one,+line 1,-one,+two,-line 5,+five,-line 1,+two");
  expect(changedLines(shop.sh("git diff")).join()).toBe("-line 9,+mine,-line 9,+mine");
});

test("a subject is never a cut request, and one undone step does not make its task undone", async () => {
  const long = "Make it so that every one of the numbers in this file is exactly one higher than it was before";
  const plan = `goal: ${long}\nsteps:\n- {id: a, goal: ${long}}\n- {id: b, goal: Raise b}`;
  using shop = makeRepository({ a: "1\n", b: "1\n", "plan.yaml": plan });
  using talk = talkTo(shop);
  await talk.ask("--plan=plan.yaml", [...change("a", "1", "2", long), ...change("b", "1", "2", "Done.")]);
  await shop.loa(["commit", "--steps"]);
  expect(shop.sh("git log --format=%s")).toBe("Raise b\nUpdate a\nstart\n");

  await shop.loa(["undo", "--step", "b"]);
  expect(await statuses(shop)).toEqual(["not_done"]);
  await shop.loa(["undo", "--step", "a"]);
  expect(await statuses(shop)).toEqual(["undone"]);
});

test("a session's undo keeps a last copy that one task made and whose original another removed", async () => {
  using shop = makeRepository({
    ".gitignore": "data.csv\n",
    "convert.py": "open('data.json', 'w').write(repr(open('data' + '.csv').read()))\n",
    "clean.py": "import os\nos.remove('data' + '.csv')\nopen('log.txt', 'w').write('x')\n",
    "a.txt": "precious\n",
  });
  shop.write("data.csv", "a,b\n1,2\n");
  using talk = talkTo(shop);
  await talk.ask("Convert", [calls(shell("python3 convert.py"), create("b.txt", "precious\n"), finish())]);
  await talk.ask("Clean up", [calls(shell("rm a.txt"), shell("python3 clean.py"), finish())]);
  const { stdout } = await shop.loa(["undo", "--session", "--keep", "a.txt"]);
  expect([shop.has("data.json"), shop.has("b.txt"), shop.has("a.txt")]).toEqual([true, true, false]);
  expect(stdout).toMatch(/data\.json.*data\.csv/s);
});

test("a session is undone and redone whole though an earlier task was resumed after a later one", async () => {
  using shop = makeRepository({ "a.js": "y=1\n" });
  const edit = (from, to) => patch("a.js", `y=${from}`, `y=${to}`);
  const replies = [
    calls(edit(1, 2), shell("touch x")),
    calls(edit(2, 3), finish()),
    call("read_file", { path: "a.js" }),
    calls(edit(3, 4), finish()),
  ];
  using model = serveScript((body) => (body.response_format ? met() : replies.shift()));
  expect((await shop.loa(["run", "One"], { model })).exit).toBe(3);
  await shop.run(model, "Two", "--continue");
  await shop.loa(["resume", "1", "--yes"], { model });
  const files = shop.tree();
  expect(shop.read("a.js")).toBe("y=4\n");
  expect((await shop.loa(["undo", "--session"])).exit).toBe(0);
  expect([shop.sh("git status --porcelain"), await statuses(shop)]).toEqual(["", ["undone", "undone"]]);
  await shop.loa(["redo"]);
  expect(shop.tree()).toEqual(files);
});

test("a commit message holds no control character, and a commit of undone work is pointed out", async () => {
  using shop = makeRepository({ "a.js": "y=1\n" });
  using talk = talkTo(shop);
  await talk.ask("Set y", change("a.js", "1", "2", "Set y to two\x1b]0;title\x07 \x1b[31mnow\b."));
  await shop.loa(["commit"]);
  expect(shop.sh("git log -1 --format=%s")).toMatch(/^Set y to two now\.?\n$/);
  await shop.loa(["undo"]);
  expect((await shop.loa(["commit"])).stderr).toMatch(/undone since.*a\.js/);
  shop.sh("git commit -qam back");
  expect((await shop.loa(["commit"])).stderr).toBe("");
});
