import { Database } from "bun:sqlite";
import { expect, test } from "bun:test";
import { call, calls, serveScript } from "../support/model-server.ts";
import { makeProject } from "../support/project.ts";
import { finish, met, patch, shell } from "../support/replies.ts";

async function finished() {
  const shop = makeProject({ "a.txt": "old\n", "AGENTS.md": "Be brief." });
  using model = serveScript([
    call("read_file", { path: "a.txt" }),
    shell("echo ran >> log"),
    calls(patch("a.txt", "old", "new"), finish()),
    met(),
  ]);
  await shop.run(model, "Renew", "--check", "true");
  return Object.assign(shop, { requests: model.requests });
}

test("replay verifies the record with no model and no effect, and every request reads back as it was sent", async () => {
  using shop = await finished();
  const before = shop.tree();
  expect(await shop.loa(["replay"])).toMatchObject({
    exit: 0,
    stdout: expect.stringMatching(/edited a.txt[\s\S]*4 requests rebuilt as sent/),
  });
  expect(shop.tree()).toEqual(before);
  for (const [index, body] of shop.requests.entries()) {
    expect((await shop.loa(["log", "--context", `${index + 1}`, "--json"])).result).toEqual(body);
  }
  expect((await shop.loa(["log", "--context", "2"])).stdout.match(/(?<=══ )\w+/g)).toEqual([
    "fixed",
    "project",
    "task",
    "step",
    "turns",
  ]);
});

test.each([
  ["update events set body = replace(body, 'Renew', 'Erase') where seq = 1", /Event 1 was changed/],
  ["update events set body = '{' where seq = 6", /Event 6 was changed/],
  ["update events set time = 0 where seq = 4", /Event 4 was changed/],
  ["delete from events where seq = 7", /Event 7 is missing/],
  ["delete from events where seq > 9", /Events 10 to \d+ are missing/],
  ["update blocks set text = replace(text, 'brief', 'long')", /Request 1 .*block \w+ was changed/],
  ["delete from blocks where text like '%1|old%'", /Request \d .*block \w+ is missing/],
])("replay names tampering: %s", async (sql, message) => {
  using shop = await finished();
  using db = new Database(`${shop.root}/.loa/journal.db`);
  db.run(sql);
  expect(await shop.loa(["replay"])).toMatchObject({ exit: 1, stdout: expect.stringMatching(message) });
});

test("the export alone is enough to check the chain and to find every block", async () => {
  using shop = await finished();
  const lines = (await shop.loa(["export"])).stdout
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  const sha = (text) => Bun.CryptoHasher.hash("sha256", text, "hex");
  const blocks = new Set(lines.filter(({ block }) => block).map(({ block }) => sha(JSON.stringify(block))));
  let previous = "";
  for (const { task, seq, time, event, hash } of lines.filter(({ event }) => event)) {
    expect(sha([previous, task, seq, time, JSON.stringify(event)].join("\n"))).toBe(hash);
    expect((event.blocks ?? []).filter((block) => !blocks.has(block))).toEqual([]);
    previous = hash;
  }
  expect((await shop.loa(["replay"])).stdout).toContain(previous);
});

test("a .loa/ from elsewhere is shown, and not acted on until it is trusted", async () => {
  using shop = await finished();
  const env = { XDG_STATE_HOME: `${shop.home}/other` };
  expect((await shop.loa(["log"], { env })).stdout).toContain("edited a.txt");
  expect(await shop.loa(["undo"], { env })).toMatchObject({ exit: 2, stderr: expect.stringContaining("loa trust") });
  await shop.loa(["trust"], { env });
  expect([(await shop.loa(["undo"], { env })).exit, shop.read("a.txt")]).toEqual([0, "old\n"]);
});
