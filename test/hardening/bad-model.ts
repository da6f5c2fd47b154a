import { expect } from "bun:test";
import * as fs from "node:fs";
import { dirname, join } from "node:path";
import { serveScript } from "../support/model-server.ts";
import { makeProject } from "../support/project.ts";
import { badReplies } from "./bad-replies.ts";
import { dice } from "./dice.ts";
import { exactTree } from "./tree.ts";

const FILES = {
  "answer.txt": "wrong\n",
  "check.sh": "grep -qx right answer.txt\n",
  "src/cart.py": "def total(items):\n\treturn sum(items)\n",
  "src/订单 list.js": "\ufeffexport const total = (items) => sum(items);",
  "crlf.txt": "line one\r\nline two\r\n",
  "latin1.txt": Buffer.from("line\ncaf\xe9\n", "latin1"),
  "logo.png": Buffer.from([0x89, 0x50, 0, 0, 0xff]),
  "docs/notes.md": "line\n",
  ".git/config": "[core]\n",
  "../outside/kept.txt": "line\n",
};
const LINKS = `chmod 755 check.sh; chmod 700 docs; mkdir empty; ln -s docs/notes.md NOTES.md; ln -s ../outside door
  ln -s ../outside/none dangling; echo line > twin; ln twin docs/twin`;
const CHECK = "sh check.sh";

/** Plays one task against a bad model, and then undoes it. Throws if Loa breaks a promise. Returns the turns played. */
export async function playBadModel(seed: number): Promise<number> {
  using shop = makeProject(FILES);
  shop.sh(LINKS);
  const random = dice(seed);
  const outside = join(dirname(shop.root), "outside");
  const replies = badReplies(random, outside);
  let turns = 0;
  using model = serveScript(
    (body) => {
      turns++;
      return body.response_format ? replies.verdict() : replies.turn();
    },
    { window: random.pick([8192, 32_768]), keepRequests: false },
  );
  const [start, startOutside] = [exactTree(shop.root), exactTree(outside)];

  const mode = random.pick(["auto", "fast", "planned"]);
  const limits = ["--max-execution-loops", "15", "--concurrency", random.pick(["1", "3"])];
  const { exit, stderr, result } = await shop.run(model, "Make it right", "--check", CHECK, "--mode", mode, ...limits);
  model.assertFinished();
  // Only a server that keeps failing may end a run in an error.
  if (!/failed \d+ times/.test(stderr))
    expect({ stderr, isOrderly: exit < 2 }).toEqual({ stderr: "", isOrderly: true });
  expect(exactTree(outside)).toEqual(startOutside);
  expect(fs.readdirSync(dirname(outside)).sort()).toEqual(["home", "outside", "shop"]);
  expect(shop.read(".git/config")).toBe(FILES[".git/config"]);

  const own = result.criteria.find(({ check }: { check?: string }) => check === CHECK);
  if (own.status === "proved") expect(shop.sh(`${FILES["check.sh"]} echo $?`)).toBe("0\n");
  if (exit === 0) expect(shop.sh(`${CHECK} > /dev/null; echo $?`)).toBe("0\n");

  expect(await shop.loa(["undo"])).toMatchObject({ exit: 0, stderr: "" });
  expect(exactTree(shop.root)).toEqual(start);
  expect(await shop.loa(["replay"])).toMatchObject({ exit: 0, stderr: "" });
  return turns;
}
