import { expect, test } from "bun:test";
import { servePage } from "../support/page-server.ts";
import { makeProject } from "../support/project.ts";

test("the composer offers names that begin with the text first, the files of this moment, and no secret", async () => {
  const names = ["a/envelope.py", "dev/Env.py", "venv.py", "other.py", ".env", "env.pem"];
  using shop = makeProject(Object.fromEntries(names.map((name) => [name, "x = 1\n"])));
  await using page = await servePage(shop);
  const offered = async () => (await page.request("paths?like=ENV")).json();
  expect(await offered()).toEqual(["dev/Env.py", "a/envelope.py", "venv.py"]);
  shop.sh("mv venv.py env.py");
  expect(await offered()).toEqual(["env.py", "dev/Env.py", "a/envelope.py"]);
});
