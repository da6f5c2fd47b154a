import { expect, test } from "bun:test";
import { calls, serveScript } from "../support/model-server.ts";
import { LOA, makeProject } from "../support/project.ts";
import { finish, met, shell } from "../support/replies.ts";

test("the runtime's tuning does not reach a command's environment", async () => {
  using shop = makeProject();
  using model = serveScript([calls(shell("env > env.txt"), finish()), met()]);
  await shop.run(model, "Work");
  expect(shop.read("env.txt")).toContain("PATH=");
  expect(shop.read("env.txt")).not.toContain("BUN_JSC");
});

test("a file that the shell passes on as an open descriptor can be read", async () => {
  using shop = makeProject();
  await shop.loa(["memory", "add", "Use pnpm"]);
  shop.sh(`${LOA} memory export > notes.yaml; rm -r .loa; ${LOA} memory import /dev/fd/7 7< notes.yaml`);
  expect((await shop.loa(["memory"])).stdout).toContain("Use pnpm");
});
