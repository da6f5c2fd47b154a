import { expect, test } from "bun:test";
import fs from "node:fs";
import { scratchCopy } from "../../src/files/scratch.ts";
import { makeProject, snapshot } from "./project.ts";

const asBefore = (changes) => new Map(changes.map((change) => [change.path, change.before]));

test("the copy holds the old code and the new test, and is gone once disposed", async () => {
  using p = makeProject({ "src/a": "old", "gone/run.sh": "old", "was-file": "old" });
  p.sh("chmod +x gone/run.sh; ln -s src/a link");
  const { changes } = await p.command(
    "rm -r gone was-file link; mkdir was-file; echo new | tee src/a src/b was-file/c",
  );
  p.write("new.test", "test");
  const copy = await scratchCopy(p.root, p.checkpoints, asBefore(changes));
  p.undo(changes);
  expect(snapshot(copy.path)).toEqual(snapshot(p.root));
  expect(copy.path).not.toStartWith(p.root);
  copy[Symbol.dispose]();
  expect(fs.existsSync(copy.path)).toBe(false);
});

test("dependencies and small ignored files are there, and a build leaves the project alone", async () => {
  using p = makeProject({
    ".gitignore": ".env\ndist/\ntarget/\n",
    ".env": "settings ",
    "dist/out": "built ",
    "target/huge": Buffer.alloc(9_000_000),
    "env/pyvenv.cfg": "python ",
    "node_modules/dep/index.js": "dep ",
    "node_modules/.cache/entry": "",
    "packages/own/index.js": "old",
  });
  p.sh(`mkdir node_modules/@shop; ln -s ../../packages/own node_modules/@shop/own; ln -s "$PWD/dist" absolute`);
  const change = p.edit("packages/own/index.js", "new");
  const before = snapshot(p.root);
  {
    using copy = await scratchCopy(p.root, p.checkpoints, asBefore([change]));
    const read = "cat .env dist/out env/pyvenv.cfg node_modules/dep/index.js node_modules/@shop/own/index.js";
    expect(p.sh(`cd ${copy.path}; ${read}`)).toBe("settings built python dep old");
    const outputs = "dist/out absolute/more target/huge node_modules/.cache/entry";
    p.sh(`cd ${copy.path}; mkdir target node_modules/.cache; echo rebuilt | tee ${outputs}`);
  }
  expect(Bun.deepEquals(snapshot(p.root), before)).toBe(true);
});

test("a file among the linked dependencies is not overridden through the link", async () => {
  using p = makeProject({ "node_modules/dep/index.js": "old" });
  for (const change of [p.edit("node_modules/dep/index.js", "new"), p.edit("node_modules/dep/added.js", "new")]) {
    await expect(scratchCopy(p.root, p.checkpoints, asBefore([change]))).rejects.toThrow("cannot be changed in a copy");
    expect(p.read(change.path)).toBe("new");
  }
});
