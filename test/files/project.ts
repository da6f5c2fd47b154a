import fs from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { Checkpoints } from "../../src/files/checkpoints.ts";
import { planRevert } from "../../src/files/revert.ts";

export const source = (name) => JSON.stringify(join(import.meta.dir, "../../src", name));

/** A temporary project with checkpoints, in a folder of its own that also has room for what lies outside. */
export function makeProject(files = {}, options = {}) {
  const outside = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "loa-test-")));
  const root = join(outside, "project");
  const store = join(root, ".loa");
  const at = (path) => join(root, path);
  const write = (path, content) => {
    fs.mkdirSync(dirname(at(path)), { recursive: true });
    fs.writeFileSync(at(path), content);
  };
  const checkpoints = new Checkpoints(root, store, options);
  for (const [path, content] of Object.entries(files)) write(path, content);
  const sh = (command) => Bun.spawnSync(["sh", "-c", command], { cwd: root }).stdout.toString();

  return {
    outside,
    root,
    store,
    checkpoints,
    at,
    write,
    sh,
    read: (path) => fs.readFileSync(at(path), "utf8"),
    has: (path) => fs.existsSync(at(path)),
    /** Runs a command between two scans, as a task does. */
    async command(command) {
      let found;
      await checkpoints.scan();
      sh(command);
      await checkpoints.scan((result) => {
        found = result;
      });
      return found;
    },
    /** Changes a file as an edit tool does. */
    edit(path, content) {
      const before = checkpoints.stateOf(path);
      const after = { hash: checkpoints.put(Buffer.from(content)), mode: before?.mode ?? 0o100644 };
      checkpoints.apply([{ path, before, after }]);
      return { path, before, after };
    },
    undo(history) {
      const plan = planRevert(checkpoints, history);
      return { ...plan, ...checkpoints.apply(plan.changes) };
    },
    [Symbol.dispose]() {
      checkpoints[Symbol.dispose]();
      fs.rmSync(outside, { recursive: true, force: true });
    },
  };
}

/** Every file and link under a folder, with its mode and bytes. */
export function snapshot(root, folder = "") {
  const tree = {};
  for (const name of fs.readdirSync(join(root, folder))) {
    const path = join(folder, name);
    const stats = fs.lstatSync(join(root, path));
    if (name === ".loa") continue;
    if (stats.isDirectory()) Object.assign(tree, snapshot(root, path));
    else if (stats.isSymbolicLink()) tree[path] = `-> ${fs.readlinkSync(join(root, path))}`;
    else tree[path] = `${stats.mode.toString(8)} ${fs.readFileSync(join(root, path), "latin1")}`;
  }
  return tree;
}

export function isAlive(pid) {
  try {
    return !/\) Z /.test(fs.readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return false;
  }
}

export async function eventually(condition) {
  for (const until = Date.now() + 4000; !condition() && Date.now() < until; ) await Bun.sleep(10);
  return condition();
}

/** Starts a script in a process of its own. */
export const startScript = (script, options = {}) =>
  Bun.spawn([process.execPath, "-e", script], { stdout: "pipe", stderr: "inherit", ...options });

export const firstOutput = async (child) => Buffer.from((await child.stdout.getReader().read()).value ?? []).toString();
