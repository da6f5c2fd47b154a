import { expect, test } from "bun:test";
import { call, calls, serveScript } from "../support/model-server.ts";
import { makeProject } from "../support/project.ts";
import { create, finish, met, shell } from "../support/replies.ts";

test("in a large project, a fact can be anchored to a file that Loa has only just made", async () => {
  using shop = makeProject();
  shop.sh("seq 2500 | xargs mkdir; for i in $(seq 2500); do : > $i/empty; done");
  const made = (reply, path) => [call("search", { query: "x" }), reply, call("remember", { fact: "It is new.", path })];
  using model = serveScript([
    calls(...made(create("a", "x"), "a"), ...made(shell("echo x > b"), "b"), finish()),
    met(),
  ]);
  await shop.run(model, "Work");
  const { stdout } = await shop.loa(["memory", "export"]);
  expect(stdout.match(/path: \w/g)).toEqual(["path: a", "path: b"]);
}, 30_000);
