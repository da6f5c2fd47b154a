import { expect, test } from "bun:test";
import { LAYERED } from "../support/layered.ts";
import { makeProject } from "../support/project.ts";

test("loa map prints modules with their sizes, uses, frames and circles, as text, JSON or a diagram", async () => {
  using shop = makeProject(LAYERED);
  await shop.loa(["memory", "add", "Only this talks to SQLite", "--path", "src/store"]);
  const [text, json, mermaid, file] = await Promise.all(
    [[], ["--json"], ["src/web", "--format", "mermaid"], ["src/cart/total.ts"]].map((args) =>
      shop.loa(["map", ...args]),
    ),
  );
  expect(text.stdout).toBe(`src/cart/ (3 files, 6 lines)
  uses src/store
src/store/ (3 files, 6 lines)
  Only this talks to SQLite
  uses src/cart
src/web/ (3 files, 6 lines)
  uses src/cart
Circle: src/cart, src/store
`);
  const map = JSON.parse(json.stdout);
  expect(map.imports).toContainEqual({ from: "test/total.test.ts", to: "src/cart/total.ts" });
  expect([map.circles, map.modules[1].frames[0].text]).toEqual([
    [["src/cart", "src/store"]],
    "Only this talks to SQLite",
  ]);
  expect(mermaid.stdout).toBe(`flowchart TD
  m0["src/web/#91;id#93; #34;a#34;.ts<br>2 lines"]
  m1["src/web/page.ts<br>2 lines"]
  m2["src/web/routes.ts<br>2 lines"]
  m3("src/cart")
  m1 -->|1| m3
  m2 -->|1| m1
`);
  expect(file.stdout).toContain("uses src/store/rows.ts\n  used by src/web/page.ts, test/total.test.ts");
});

test("loa map says when there is nothing to map", async () => {
  using shop = makeProject({ "notes.txt": "Hello\n" });
  const [empty, json, wrong] = await Promise.all(
    [[], ["--json"], ["../nowhere"]].map((args) => shop.loa(["map", ...args])),
  );
  expect([empty.exit, empty.stdout]).toEqual([0, "This project has no code in a language that Loa parses.\n"]);
  expect(JSON.parse(json.stdout).imports).toEqual([]);
  expect([wrong.exit, wrong.stderr]).toEqual([2, expect.stringContaining("There is no code to map at ../nowhere.")]);
});
