import { expect } from "bun:test";
import { existsSync, readFileSync, watch } from "node:fs";
import { join } from "node:path";
import { verify } from "../../src/engine/record/replay.ts";
import { Journal } from "../../src/journal/journal.ts";
import type { ChatBody } from "../../src/model/types.ts";
import { call, calls, serveScript } from "../support/model-server.ts";
import { makeProject } from "../support/project.ts";
import { create, finish, met, promptOf, shell, stepIn } from "../support/replies.ts";
import { dice } from "./dice.ts";
import { exactTree } from "./tree.ts";

const WORDS = ["old", "new", "bad"];
const PARTS = Array.from({ length: 12 }, (_, index) => `src/${index % 3}/part${index}.txt`);
const partOf = (word: string) => `${word} ${"-".repeat(2000)}\n`.repeat(20);
const PLAN = `goal: Renew the parts
criteria: [{ text: Renewed, check: test -f made/last.txt }]
steps:
  - { id: renew, goal: Renew, check: grep -q new ${PARTS[0]} }
  - { id: tidy, goal: Tidy, needs: [renew], check: test ! -e spare.txt }
  - { id: last, goal: Make the last, needs: [tidy], check: test -f made/last.txt }
`;
const FILES = {
  ...Object.fromEntries(PARTS.map((path) => [path, partOf("old")])),
  "spare.txt": "spare\n",
  "run.sh": "true\n",
  ".gitignore": "ran.log\n",
  "../plan.yaml": PLAN,
};

const rewrite = (pattern: string, replacement: string) =>
  call("rewrite_code", { pattern, replacement, regex: true, paths: ["src"] });

/** Its last step first spoils every part, and is rolled back. Each command signs a list, so that a second run shows. */
function player(body: ChatBody, index: number) {
  if (body.response_format) return met();
  const isFirstTurn = body.messages.length === 2;
  const step = stepIn(body);
  if (step === "renew") return isFirstTurn ? calls(rewrite("old", "new"), finish()) : finish();
  if (step === "tidy")
    return calls(shell(`echo ${index} >> ran.log; chmod 755 run.sh; rm -f spare.txt; ln -sf run.sh link`), finish());
  if (promptOf(body).includes("rolled back")) return calls(create("made/last.txt", "last\n"), finish());
  return isFirstTurn ? calls(rewrite("new", "bad"), create("stray/file.txt", "x"), finish()) : finish();
}

/** Kills Loa again and again on its way through a task, an undo and a redo. Returns the kills, by what they hit. */
export async function playKills(seed: number): Promise<Record<string, number>> {
  using shop = makeProject(FILES);
  using model = serveScript(player, { keepRequests: false });
  const { below, oneIn, pick } = dice(seed);
  const tree = () => Object.fromEntries(Object.entries(exactTree(shop.root)).filter(([path]) => path !== "ran.log"));
  const start = tree();
  const kills: Record<string, number> = {};
  const journalFile = join(shop.root, ".loa/journal.db");

  /** What a kill left: files that are whole, and a record that verifies. Returns the record's last event. */
  function inspect() {
    for (const path of PARTS) expect(WORDS.map(partOf).includes(shop.read(path)), `${path} is whole`).toBe(true);
    if (!existsSync(journalFile)) return undefined;
    using journal = new Journal(journalFile);
    const head = journal.head("1");
    if (head) expect(verify(journal, "1").faults).toEqual([]);
    return head ? journal.at<{ type: string; by?: string }>("1", head.seq) : undefined;
  }

  /** Most moments are counted from a write to the journal or a source file, since little else can go wrong. */
  async function runOnce(args: string[], mayKill: boolean) {
    const { child, ended } = shop.spawn(args, { model });
    const killIn = (ms: number) => mayKill && setTimeout(() => child.kill("SIGKILL"), ms);
    const folder = join(shop.root, pick([".loa", "src/0", "src/0", "src/1"]));
    let writesLeft = below(folder.endsWith(".loa") ? 80 : 10);
    const watcher = existsSync(folder) && !oneIn(6) && watch(folder, () => writesLeft-- === 0 && killIn(below(4)));
    if (!watcher) killIn(below(400));
    const outcome = await ended;
    if (watcher) watcher.close();
    return child.signalCode === "SIGKILL" ? undefined : outcome;
  }

  async function persist(phase: string, argsAfter: (last?: { type: string }) => string[], mostKills: number) {
    for (let last = inspect(), tries = 0; ; tries++) {
      const outcome = await runOnce(argsAfter(last), tries < mostKills);
      last = inspect();
      if (outcome) return outcome;
      const hit = last?.type === "reverting" && last.by === "rollback" ? "rollback" : phase;
      kills[hit] = (kills[hit] ?? 0) + 1;
    }
  }

  const run = ["run", "--plan", "../plan.yaml"];
  const ran = await persist("task", (last) => [...(last ? ["resume"] : run), "--yes", "--json"], 30);
  expect([ran.exit, ran.stderr, ran.result]).toMatchObject([0, "", { criteria: [{ status: "proved" }] }]);
  const done = tree();
  const { "spare.txt": _, ...kept } = start;
  const renewed = PARTS.map((path) => [path, start[path]?.replaceAll("old", "new")]);
  const made = { made: start.src, "made/last.txt": expect.any(String), link: "link to run.sh" };
  expect(done).toEqual({ ...kept, ...Object.fromEntries(renewed), ...made, "run.sh": "100755 true\n" });
  const signed = readFileSync(join(shop.root, "ran.log"), "utf8").split("\n");
  expect(signed).toEqual([...new Set(signed)]);

  for (const [phase, wanted] of Object.entries({ undo: start, redo: done })) {
    // A redo that was killed is completed by the next, which then has nothing of its own to do.
    expect((await persist(phase, () => [phase], 4)).stderr).toMatch(/^$|nothing to redo/);
    expect(tree()).toEqual(wanted);
  }
  model.assertFinished();
  return kills;
}
