import { afterEach, beforeEach } from "bun:test";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";

/** Gives each test an empty project, and a user with no settings, no trust and no LOA_ variables. */
export function freshUser() {
  const place = {
    home: "",
    root: "",
    write(path: string, content: string) {
      mkdirSync(dirname(join(place.root, path)), { recursive: true });
      writeFileSync(join(place.root, path), content);
    },
  };
  let before: Record<string, string | undefined>;
  beforeEach(() => {
    before = { ...process.env };
    place.home = mkdtempSync(join(tmpdir(), "loa-config-"));
    place.root = join(place.home, "project");
    mkdirSync(place.root);
    for (const name of Object.keys(process.env)) if (name.startsWith("LOA_")) delete process.env[name];
    process.env.XDG_CONFIG_HOME = join(place.home, "config");
    process.env.XDG_STATE_HOME = join(place.home, "state");
  });
  afterEach(() => {
    for (const name of Object.keys(process.env)) if (!(name in before)) delete process.env[name];
    Object.assign(process.env, before);
    rmSync(place.home, { recursive: true });
  });
  return place;
}
