/**
 * The full runs of which the tests play a share. Build first; LOA_BIN names another executable.
 *
 *     bun scripts/torture.ts turns 5000    turns of a bad model
 *     bun scripts/torture.ts kills 1000    kill -9 during tasks, rollbacks, undos and redos
 *     bun scripts/torture.ts growth        time and memory at a usual size, and at ten times that
 *
 * A third argument is the first seed, so `turns 1 42` plays seed 42 alone.
 */
import { playBadModel } from "../test/hardening/bad-model.ts";
import { measureGrowth } from "../test/hardening/growth.ts";
import { playKills } from "../test/hardening/kills.ts";

const GAMES: Record<string, (seed: number) => Promise<Record<string, number>>> = {
  turns: async (seed) => ({ turns: await playBadModel(seed) }),
  kills: playKills,
};
const MOST_FAULTS = 12;

const [name = "", wanted, firstSeed = "1"] = process.argv.slice(2);
if (name === "growth") await measureGrowth().then(() => process.exit());
const play = GAMES[name];
if (!play || !(Number(wanted) > 0))
  throw new Error("Usage: bun scripts/torture.ts turns|kills COUNT [SEED], or growth");

const counts: Record<string, number> = {};
const failed: number[] = [];
let seed = Number(firstSeed);
const played = () => Object.values(counts).reduce((sum, count) => sum + count, failed.length);
for (; played() < Number(wanted) && failed.length < MOST_FAULTS; seed++) {
  try {
    for (const [kind, count] of Object.entries(await play(seed))) counts[kind] = (counts[kind] ?? 0) + count;
  } catch (error) {
    failed.push(seed);
    console.error(`Seed ${seed}: ${String(error).replace(/^(.{200}).+$/gm, "$1…")}`);
  }
}
console.log(JSON.stringify({ seeds: `${firstSeed}-${seed - 1}`, ...counts, failed }));
process.exitCode = failed.length > 0 ? 1 : 0;
