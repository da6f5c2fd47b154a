import { expect, test } from "bun:test";
import { LAYERED } from "../support/layered.ts";
import { padding, SHOP } from "../support/memory.ts";
import { call, serveScript } from "../support/model-server.ts";
import { makeProject } from "../support/project.ts";
import { create, finish, met, promptOf, stepIn } from "../support/replies.ts";

async function firstPrompt(files, request) {
  using shop = makeProject(files);
  using model = serveScript((body) => (body.tools ? finish() : met()));
  await shop.run(model, request, "--read-only", "--context-budget", "16384");
  return promptOf(model.requests[0]);
}

const chapters = (count) =>
  Array.from({ length: count }, (_, i) => `## Part ${i}\n\n${"Lorem ipsum dolor sit amet. ".repeat(10)}\n`).join("\n");

test.each([
  ["@app/[id]/page.tsx", "app/[id]/page.tsx", "export const marker = 1;\n", "1|export const marker"],
  ["`my notes/plan b.md`", "my notes/plan b.md", "The marker.\n", "1|The marker."],
  ["@docs/spec.md", "docs/spec.md", `${chapters(31)}The marker.\n`, "|The marker."],
  ["@docs/long.md", "docs/long.md", chapters(100), "Part 99"],
  ["@vendor/salt.py", "vendor/salt.py", "marker = 1\n", "1|marker = 1"],
  ["@big.txt", "big.txt", `The marker.\n${"Lorem ipsum dolor.\n".repeat(2000)}`, "1|The marker."],
])("%s comes before any guess, whole or as an outline", async (mention, path, text, expected) => {
  const prompt = await firstPrompt({ ...SHOP, [path]: text }, `Is the password digest salted as in ${mention}?`);
  expect(prompt).toContain(expected);
  expect(prompt.indexOf(`# ${path}`)).toBeWithin(0, prompt.indexOf("def hash_password"));
});

test("a class that is named and too long to show comes as an outline", async () => {
  const members = padding(150, "entry").replace(/^(?=.)/gm, "    ");
  const prompt = await firstPrompt({ ...SHOP, "books.py": `class Ledger:\n${members}` }, "What does Ledger do?");
  expect(prompt).toMatch(/Its outline:\n1-\d+ Ledger[\s\S]*1\|class Ledger:/);
});

test("a step with a file of its own also gets what its goal names elsewhere, and no guess", async () => {
  const steps = [
    {
      id: "a",
      goal: "In shop/mail.py, add tax_for(total) and the password digest to the receipt",
      scope: ["shop/mail.py"],
    },
  ];
  using shop = makeProject({ ...SHOP, "plan.yaml": Bun.YAML.stringify({ goal: "Receipts", steps }) });
  using model = serveScript((body) => (body.tools ? finish() : met()));
  await shop.run(model, "--plan", "plan.yaml");
  expect(promptOf(model.requests[0]).match(/^# shop.*/gm)).toEqual(["# shop/mail.py", "# shop/tax.py"]);
});

test("the planner gets the map and the folders' frames, and the steps do not", async () => {
  using shop = makeProject(LAYERED);
  await shop.loa(["memory", "add", "Only this talks to SQLite", "--path", "src/store"]);
  // A prompt waits for the index only so long.
  await shop.loa(["index"]);
  const plan = call("update_plan", {
    criteria: [{ text: "Made", check: "test -f a" }],
    steps: [{ id: "a", goal: "Make a" }],
  });
  using model = serveScript((body, index) =>
    index === 0 ? plan : index === 1 ? create("a", "1\n") : stepIn(body) ? finish() : met(),
  );
  await shop.run(model, "Review the design", "--mode", "planned");
  const [planning, working] = model.requests.map(promptOf);
  for (const part of [
    "src/web/ (3 files, 6 lines)\n  uses src/cart",
    "Circle: src/cart, src/store",
    "talks to SQLite",
  ]) {
    expect(planning).toContain(part);
    expect(working).not.toContain(part);
  }
});
