/** A share of what `scripts/torture.ts` plays, and the cases that it has found. */
import { expect, test } from "bun:test";
import { call, calls, serveScript } from "../support/model-server.ts";
import { makeProject } from "../support/project.ts";
import { create, finish, lastOf, met, patch, shell } from "../support/replies.ts";
import { playBadModel } from "./bad-model.ts";
import { playKills } from "./kills.ts";
import { exactTree } from "./tree.ts";

test.each([1, 2, 136])("a bad model breaks no promise, and undo restores the tree (seed %d)", async (seed) => {
  expect(await playBadModel(seed)).toBeGreaterThan(0);
});

test("kill -9 at random moments leaves whole files and a sound record, and the work is finished", async () => {
  expect(await playKills(1)).not.toEqual({});
});

test("undo and redo cover empty folders, folders' modes and a hard link that a command parted", async () => {
  using shop = makeProject({ "private/key.txt": "old\n", "a.txt": "old\n" });
  shop.sh("mkdir empty open; chmod 700 private; ln a.txt twin.txt");
  const start = exactTree(shop.root);
  const script = "rm -r private fresh a.txt; mv empty hollow; chmod 711 open; mkdir -p made/deep";
  using model = serveScript([calls(patch("a.txt", "old", "new"), create("fresh/b", "b"), shell(script), finish())]);
  expect((await shop.run(model, "Tidy", "--check", "test -d made")).exit).toBe(0);
  const done = exactTree(shop.root);
  expect((await shop.loa(["undo"])).stdout).toMatch(/remove +made\/deep\//);
  expect(exactTree(shop.root)).toEqual(start);
  await shop.loa(["redo"]);
  expect(exactTree(shop.root)).toEqual(done);

  shop.write("made/mine.txt", "mine\n");
  await shop.loa(["undo"]);
  shop.sh("mkdir hollow");
  await shop.loa(["undo"]);
  expect(["made/mine.txt", "made/deep", "hollow"].map(shop.has)).toEqual([true, false, true]);
});

test("a step whose change a later step reversed is not undone alone, so the whole still goes back", async () => {
  const plan =
    "goal: Flip\nsteps:\n- {id: on, goal: On, check: grep -q on a}\n- {id: off, goal: Off, check: grep -q off a}";
  using shop = makeProject({ a: "off\n1\n2\n3\n", "../plan.yaml": plan });
  const flipBack = calls(patch("a", "on", "off"), patch("a", "3", "4"), finish());
  using model = serveScript([calls(patch("a", "off", "on"), finish()), flipBack]);
  await shop.run(model, "--plan", "../plan.yaml", "--max-calls", "2");
  expect((await shop.loa(["undo", "--step", "on"])).exit).toBe(1);
  await shop.loa(["undo"]);
  expect(shop.read("a")).toBe("off\n1\n2\n3\n");
});

test("a gutted check script proves nothing, even while another criterion fails", async () => {
  using shop = makeProject({ "check.sh": "exit 1\n" });
  using model = serveScript((_, index) => (index === 0 ? calls(patch("check.sh", "1", "0"), finish()) : finish()));
  const args = ["--check", "sh check.sh", "--check", "false", "--mode", "fast", "--max-calls", "2"];
  const { events } = await shop.run(model, "Mend it", ...args);
  const verdicts = events.flatMap((event) => event.verdicts ?? []).map(({ status }) => status);
  expect(new Set(verdicts)).toEqual(new Set(["unmet"]));
});

test("neither a step too long for the window nor a wild token count makes a task impossible", async () => {
  using shop = makeProject({ "a.txt": "old\n" });
  const huge = call("update_plan", { steps: [{ id: "a", goal: "Work hard. ".repeat(500) }] });
  using model = serveScript(
    [{ ...huge, usage: { prompt: 1e9 } }, calls(patch("a.txt", "old", "new"), finish()), met()],
    { window: 8192 },
  );
  expect((await shop.run(model, "Renew")).exit).toBe(0);
  expect(lastOf(model.requests[1])).toContain('keep step "a" under');
});
