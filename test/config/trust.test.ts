import { expect, test } from "bun:test";
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { stateFolder } from "../../src/config/files.ts";
import * as trust from "../../src/config/trust.ts";
import { freshUser } from "./fresh-user.ts";

const place = freshUser();

test("the store is private, keeps out of git, and survives renaming the project", () => {
  expect(trust.storeIsTrusted(place.root)).toBe(true);
  expect(existsSync(join(place.root, ".loa"))).toBe(false);
  const store = trust.claimStore(place.root);
  expect(statSync(store).mode & 0o777).toBe(0o700);
  expect(readFileSync(join(store, ".gitignore"), "utf8")).toBe("*\n");

  trust.addStandingRule(place.root, "npm test");
  const moved = join(place.home, "moved");
  renameSync(place.root, moved);
  expect(trust.claimStore(moved)).toBe(join(moved, ".loa"));
  expect(trust.standingRules(moved)).toEqual(["npm test"]);
});

test("a store from elsewhere is refused until trusted, and then gets an id of its own", () => {
  place.write(".loa/journal.db", "theirs");
  place.write(".loa/id", "../..");
  expect(trust.storeIsTrusted(place.root)).toBe(false);
  expect(trust.standingRules(place.root)).toEqual([]);
  expect(() => trust.claimStore(place.root)).toThrow(/loa trust/);

  trust.trustProject(place.root);
  const store = trust.claimStore(place.root);
  expect(readFileSync(join(store, "journal.db"), "utf8")).toBe("theirs");
  expect(readFileSync(join(store, "id"), "utf8")).not.toBe("../..");
});

test.each([".loa", ".loa/objects/ab"])("a link at %s is refused, and trust does not cover it", (path) => {
  const outside = join(place.home, "outside");
  mkdirSync(outside);
  if (path !== ".loa") mkdirSync(join(trust.claimStore(place.root), "objects"));
  symlinkSync(outside, join(place.root, path));
  expect(trust.storeIsTrusted(place.root)).toBe(false);
  expect(() => trust.trustProject(place.root)).toThrow(/is a link/);
  expect(() => trust.claimStore(place.root)).toThrow(/is a link/);
  expect(readdirSync(outside)).toEqual([]);
});

test("racing processes end up with one store", async () => {
  const module = JSON.stringify(join(import.meta.dir, "../../src/config/trust.ts"));
  const code = `import { claimStore } from ${module};
    while (Date.now() < ${Date.now() + 500});
    console.log(await Bun.file(claimStore(".") + "/id").text());`;
  const racers = [1, 2, 3, 4].map(() =>
    Bun.spawn([process.execPath, "-e", code], { cwd: place.root, env: process.env }),
  );
  const ids = await Promise.all(racers.map((racer) => racer.stdout.text()));
  expect(new Set(ids)).toEqual(new Set([`${readFileSync(join(place.root, ".loa/id"), "utf8")}\n`]));
  expect(readdirSync(place.root)).toEqual([".loa"]);
  expect(readdirSync(join(stateFolder(), "stores"))).toHaveLength(1);
});

test("standing rules are added once, removed, and not inherited by a new project in the same place", () => {
  for (const rule of ["a", "b", "a"]) trust.addStandingRule(place.root, rule);
  trust.removeStandingRule(place.root, "b");
  trust.trustProject(place.root);
  expect(trust.standingRules(place.root)).toEqual(["a"]);
  rmSync(join(place.root, ".loa"), { recursive: true });
  trust.claimStore(place.root);
  expect(trust.standingRules(place.root)).toEqual([]);
});
