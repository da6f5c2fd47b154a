import { expect, test } from "bun:test";
import { call, calls, serveScript } from "../support/model-server.ts";
import { HANG, OLD_FILES, planFile, proposal, RENEW, renewed } from "../support/plans.ts";
import { makeProject, until } from "../support/project.ts";
import { create, finish, lastOf, patch, promptOf, stepIn } from "../support/replies.ts";

const A_IS_NEW = "grep -q new src/a";
const batch = (more = {}) => makeProject({ ...OLD_FILES, ...planFile([{ ...RENEW, ...more }], A_IS_NEW) });
const renew = (body) => renewed(stepIn(body).slice("each:".length));
const failingB = (body) => (stepIn(body) === "each:src/b" ? finish() : renew(body));

test("a proposal shows the files of several globs less the excluded, and a person skips one before it begins", async () => {
  using shop = makeProject({ ...OLD_FILES, "src/a.snap": "old\n", "lib/[id].txt": "old\n", "lib/i.txt": "old\n" });
  using model = serveScript([
    proposal([{ ...RENEW, for_each: ["src/*", "lib/*.txt", "!*.snap", "!src/c"] }], A_IS_NEW),
    ...Array(3).fill(renew),
  ]);
  const { stdout } = await shop.loa(["run", "Renew", "--mode", "planned"], { model });
  expect(stdout).toContain("4 files: lib/[id].txt, lib/i.txt, src/a, src/b\n");
  expect((await shop.loa(["plan", "skip", "each", "src/c"])).stderr).toContain('src/c is no file of step "each"');
  await shop.loa(["plan", "skip", "each", "./lib/[id].txt"]);
  expect((await shop.loa(["plan", "files", "each"])).stdout).toBe("lib/i.txt\nsrc/a\nsrc/b\n");
  const { result } = await shop.loa(["resume", "--yes", "--json"], { model });
  expect([result.status, result.changed]).toEqual(["done", ["lib/i.txt", "src/a", "src/b"]]);
});

test("a file is skipped by the model with a reason, or by a person in mid-request, and its edits are taken back", async () => {
  using shop = batch();
  using model = serveScript([
    renew,
    calls(patch("src/b", "old", "half"), call("update_plan", { skip: "It is generated." })),
    patch("src/c", "old", "half"),
    HANG,
    renew,
  ]);
  const running = shop.run(model, "--plan", "plan.yaml");
  await until(() => model.requests.length === 4);
  expect((await shop.loa(["plan", "skip", "each", "src/a"])).stderr).toContain("src/a is done already");
  await shop.loa(["plan", "skip", "each", "src/c"]);
  const { result } = await running;
  expect([result.status, result.changed, result.summary]).toEqual([
    "done",
    ["src/a"],
    "each: 1 of 3 files of src/* are done. Skipped: src/b (It is generated.), src/c (by the user).",
  ]);
  expect((await shop.loa(["plan", "files", "each"])).stdout).toContain("skipped  src/b  It is generated.");
  const again = await shop.loa(["resume", "--json", "--step", "each:src/b"], { model });
  expect([again.result.status, again.result.changed]).toEqual(["done", ["src/a", "src/b"]]);
});

test("rewording a failed for_each redoes only the file that failed, and skipping that file lets it end", async () => {
  using shop = batch();
  using model = serveScript(failingB);
  await shop.run(model, "--plan", "plan.yaml");
  await shop.loa(["plan", "change", "each", "Really renew {file}"]);
  using second = serveScript(failingB);
  expect((await shop.loa(["resume", "--yes"], { model: second })).exit).toBe(1);
  expect([new Set(second.requests.map(stepIn)), promptOf(second.requests[0])]).toEqual([
    new Set(["each:src/b"]),
    expect.stringContaining("Really renew src/b"),
  ]);
  await shop.loa(["plan", "skip", "each", "src/b"]);
  using silent = serveScript([]);
  expect((await shop.loa(["resume", "--yes"], { model: silent })).exit).toBe(0);
});

test("the later files of a running for_each get its new scope and hypothesis", async () => {
  using shop = batch();
  const narrowed = { ...RENEW, scope: "{file}", hypothesis: "{file} is fresh" };
  using model = serveScript([
    async (body) => {
      shop.write("plan.yaml", planFile([narrowed], A_IS_NEW)["plan.yaml"]);
      await shop.loa(["plan", "edit", "--file", "plan.yaml"]);
      return renew(body);
    },
    create("outside", "x"),
    renew,
    renew,
  ]);
  const { exit } = await shop.run(model, "--plan", "plan.yaml");
  expect([exit, shop.has("outside")]).toEqual([0, false]);
  expect(promptOf(model.requests[1])).toContain("Afterwards: src/b is fresh\nEdit only: src/b");
  expect(lastOf(model.requests[2])).toContain("outside this step's scope");
});

test("rewrite_code with no paths keeps to the step's scope, or to its one file", async () => {
  const steps = [{ id: "lib", goal: "Renew lib", scope: "lib", check: "grep -q new lib/a" }, RENEW];
  using shop = makeProject({ ...OLD_FILES, "lib/a": "old\n", notes: "old\n", ...planFile(steps, A_IS_NEW) });
  const rewrite = calls(call("rewrite_code", { pattern: "old", replacement: "new", regex: true }), finish());
  using model = serveScript(Array(4).fill(rewrite));
  const { result } = await shop.run(model, "--plan", "plan.yaml");
  expect([result.status, result.changed]).toEqual(["done", ["lib/a", "src/a", "src/b", "src/c"]]);
});

test("skipping a file at the root leaves its namesakes in other folders", async () => {
  using shop = makeProject({ ...OLD_FILES, a: "old\n" });
  using model = serveScript([proposal([{ ...RENEW, for_each: ["a", "src/*"] }], A_IS_NEW)]);
  await shop.loa(["run", "Renew", "--mode", "planned"], { model });
  await shop.loa(["plan", "skip", "each", "a"]);
  expect((await shop.loa(["plan", "files", "each"])).stdout).toBe("src/a\nsrc/b\nsrc/c\n");
});

test("a write to a skipped file is refused for that reason, and each file keeps its number", async () => {
  using shop = batch();
  using model = serveScript([HANG, patch("src/a", "old", "new"), renew, renew]);
  const running = shop.loa(["run", "--yes", "--plan", "plan.yaml"], { model });
  await until(() => model.requests.length === 1);
  await shop.loa(["plan", "skip", "each", "src/a"]);
  const { stdout, stderr } = await running;
  expect(lastOf(model.requests[2])).toContain("the user skipped it. Yours is src/b.");
  expect(new Set((stdout + stderr).match(/\[\d of 3] each:src\/\w/g))).toEqual(
    new Set(["[1 of 3] each:src/a", "[2 of 3] each:src/b", "[3 of 3] each:src/c"]),
  );
});
