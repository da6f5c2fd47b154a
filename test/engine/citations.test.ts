/** What an answer or a report cites is checked by the program, however agreeable the evaluator is. */
import { expect, test } from "bun:test";
import { LAYERED } from "../support/layered.ts";
import { call, calls, serveScript } from "../support/model-server.ts";
import { makeProject } from "../support/project.ts";
import { create, finish, lastOf, met, patch, promptOf, shell } from "../support/replies.ts";

const FILES = {
  "src/cart.py": `import requests\n\n\ndef total(price, tax):\n    return price + tax\n${"\n".repeat(6)}def label(name):\n    return name.title()\n`,
  "src/rates.py": "from src.cart import total\n\n\ndef load_rates():\n    return total(1, 2)\n",
  "src/__init__.py": "\uFEFFA = 1\r\nB = 2\r\n",
  "src/my notes.txt": "one\n",
  "app/[id]/page.tsx": "export default 1;\n",
  "README.md": "See [the guide](gone.md).\n",
  ".gitignore": "venv/\n",
  "venv/lib/six.py": "",
};

test("each false citation goes back to the model with what is true, before the evaluator is asked", async () => {
  const cases = [
    ["src/ghost.py:3", "src/ghost.py:3: no such file."],
    ["`ghost.py:3`", "ghost.py:3: no such file."],
    ["见src/none.py:2。", "src/none.py:2: no such file."],
    ["**lib/cart.py:4**", "lib/cart.py:4: no such file. Did you mean src/cart.py?"],
    ["cart.py:4-90", "cart.py:4-90: src/cart.py has 13 lines."],
    ["`src/cart.py` lines 50 to 60", "src/cart.py:50-60: src/cart.py has 13 lines."],
    ["src/__init__.py:3", "src/__init__.py:3: src/__init__.py has 2 lines."],
    ["`discount` (src/cart.py:5)", "src/cart.py:5: `discount` is not in that file."],
    ["`label()` is defined in `src/cart.py:4`", "src/cart.py:4: `label` is not there, but at 12-13."],
    ["`src/cart.py::refund`", "src/cart.py: `refund` is not in that file."],
    ["The `add_tax` method (src/cart.py:6)", "src/cart.py:6: `add_tax` is not in that file."],
    ["The `total` function (cart.py:12)", "cart.py:12: `total` is not there, but at src/cart.py:4-5."],
    ["`title` (src/cart.py:2)", "`title` is not there, nor defined in that file. It is only mentioned at 13."],
    ["quest/billing.py:40", "quest/billing.py:40: no such file."],
    ["src/cart.rs:3", "src/cart.rs:3: no such file."],
    ["\n\n| Name | Place |\n|-|-|\n| `refund` | `src/cart.py:7` |", "src/cart.py:7: `refund` is not in that file."],
    [
      "\n\n| Name | Job | Place |\n|-|-|-|\n| `label` | Names it | src/cart.py:8 |",
      "src/cart.py:8: `label` is not there, but at 12-13.",
    ],
    ["[it](src/cart.py#L70)", "src/cart.py:70: src/cart.py has 13 lines."],
    ["[the guide](docs/guide.md)", "docs/guide.md: no such file."],
  ];
  using shop = makeProject(FILES);
  const halves = [cases.slice(0, 9), cases.slice(9)];
  using model = serveScript([
    ...halves.map((half) => finish(half.map(([text]) => `- ${text}`).join("\n"))),
    finish("`total` (src/cart.py:4)"),
    met(),
  ]);
  const { exit, result } = await shop.run(model, "Where is the sum made?");
  for (const [at, half] of halves.entries())
    for (const [, fault] of half) expect(lastOf(model.requests[at + 1])).toContain(`${fault}\n`);
  expect([exit, result.criteria]).toMatchObject([0, [{ evidence: expect.stringContaining("1 citation checked") }]]);
});

test("what is true, or is no citation of the project, costs no turn", async () => {
  const answer = [
    "`total` (src/cart.py:4-5), `label` in cart.py:12, `title` (./src/cart.py:12) and [`total`](src/cart.py#L5).",
    "src/__init__.py:2, `app/[id]/page.tsx:1`, `src/my notes.txt:1`, my notes.txt:1, 见src/cart.py:4。",
    "Add `src/cache.py`, and/or put `with_retry` in src/cart.py:5 or `memo` (src/cart.py). There is no `apply_coupon` in `src/cart.py`.",
    "It calls requests/sessions.py:500, venv/lib/six.py:9, /opt/python3/os.py:3, adapters.py:7 and github.com/a/b/c.py:3.",
    "See https://example.com/src/x.py:3, [this](https://example.com/y.py#L3), localhost:8080, example.com:443 and 12:30.",
    "Run `pytest tests/test_new.py:3` on src/*_new.py:1. You named src/old.py:8, which is gone.",
    "| Name | Job | Place |\n|-|-|-|\n| `total` | Adds | src/cart.py:5 |\n| `requests` | Is not used | src/cart.py:12 |",
    "It needs Node.js:18, and an **ItemRouter**.",
    "```\nsrc/ghost.py:3\n```",
    "    src/ghost.py:4",
  ].join("\n\n");
  using shop = makeProject(FILES);
  using model = serveScript([shell("echo /opt/site-packages/urllib3/adapters.py"), finish(answer), met()]);
  const { stdout, exit } = await shop.loa(["run", "--yes", "What is at src/old.py:8?"], { model });
  expect([exit, model.requests.map((body) => Boolean(body.tools))]).toEqual([0, [true, true, false]]);
  // A bare path or name, and a path that may be a dependency's, is for the evaluator and the person to weigh.
  const outside = "/opt/python3/os.py, adapters.py, github.com/a/b/c.py, requests/sessions.py";
  const unfound = `src/cache.py, ${outside}, with_retry, apply_coupon, ItemRouter`;
  expect(promptOf(model.requests[2])).toContain(`Not found in the project: ${unfound}.`);
  expect(stdout).toContain(`named but not found: ${unfound}`);
});

test("a name with words before its place, or a list of lines, is false if no reading holds, and listed if one may", async () => {
  using shop = makeProject({ ...FILES, "src/view.py": "def show():\n    pass\n" });
  const wrong = [
    "`load_rates` is defined at src/view.py:1",
    "`load_rates` in `src/view.py:2`",
    "See src/cart.py:4, 900.",
    "`src/cart.py:5, 12, 70-80`",
  ];
  const right = [
    "`show` calls `load_rates` (src/rates.py:4), and `total` is at src/cart.py:1, 4.",
    "`load_rates` adds up with src/cart.py:5.",
    "It is src/cart.py:3, 900 lines long.",
    "src/view.py:1 is the home of `label`.",
  ];
  using model = serveScript([finish(wrong.join("\n\n")), finish(right.join("\n\n")), met()]);
  await shop.loa(["index"]);
  const { exit, stdout } = await shop.loa(["run", "--yes", "Where are the rates?"], { model });
  expect(lastOf(model.requests[1]).match(/(?<=In your summary, ).*/g)).toEqual([
    "src/view.py:1: `load_rates` is not in that file, but at src/rates.py:4-5.",
    "src/view.py:2: `load_rates` is not in that file, but at src/rates.py:4-5.",
    "src/cart.py:4,900: src/cart.py has 13 lines.",
    "src/cart.py:5,12,70-80: src/cart.py has 13 lines.",
  ]);
  expect([exit, model.requests.length]).toEqual([0, 3]);
  expect(stdout).toContain("named but not found: src/cart.py:900, load_rates in src/cart.py, label in src/view.py");
});

test("only the very place that the person named is no claim", async () => {
  using shop = makeProject(FILES);
  const claims = ["src/cart.py:2-900", "a.py:1", "`refund` (src/cart.py:2)"];
  using model = serveScript([finish(claims.join("\n\n")), finish("There is no data.py:120."), met()]);
  const { exit } = await shop.run(model, "Explain src/cart.py:2 and lib/data.py:120");
  expect(lastOf(model.requests[1])).toMatch(/has 13 lines.*a.py:1: no such file.*`refund` is not in that file/s);
  expect([exit, model.requests.length]).toEqual([0, 3]);
});

test("a task is not done while a false citation stands, though its check passes, and the report is kept", async () => {
  using shop = makeProject(FILES);
  using model = serveScript([calls(create("docs/a.md", "See [it](../src/cart.py#L99).\n"), finish()), finish()]);
  const { exit, result } = await shop.run(model, "Write it up", "--check", "test -f docs/a.md");
  expect([exit, result.changed, result.criteria.map(({ status }) => status)]).toEqual([
    1,
    ["docs/a.md"],
    ["proved", "unmet"],
  ]);
  expect(result.reason).toContain("In docs/a.md, ../src/cart.py:99");
});

test("a report is mended without being typed again", async () => {
  using shop = makeProject(FILES);
  using model = serveScript([
    calls(create("artifact:r.md", "# Cart\n`total` (src/cart.py:40)\n"), finish()),
    calls(patch("artifact:r.md", "py:40", "py:4"), finish()),
    met(),
  ]);
  const { exit } = await shop.run(model, "Report on the cart", "--read-only");
  expect([exit, shop.read(".loa/artifacts/1/r.md")]).toEqual([0, "# Cart\n`total` (src/cart.py:4)\n"]);
});

test("a document's old citations are not the model's, and it may speak of code that the work removed", async () => {
  using shop = makeProject(FILES);
  const note = patch("README.md", "See", "`label` (src/cart.py:12) is gone. See");
  using model = serveScript([calls(shell("rm src/cart.py"), note, finish("As src/x.py:1 did.")), met()]);
  expect((await shop.run(model, "Drop the cart")).exit).toBe(0);
});

test("the step that writes a report gets the findings before it, and only the audit is judged", async () => {
  const steps = ["Study the sum", "Study the label", "Write it up"].map((goal) => ({ goal }));
  using shop = makeProject(FILES);
  using model = serveScript([
    call("update_plan", { steps }),
    finish("It adds (src/cart.py:50)."),
    finish("It adds (src/cart.py:5)."),
    finish(
      `It capitalises (src/cart.py:13). ${Array.from({ length: 3000 }, (_, at) => `Fact ${at}.`).join(" ")}THE END`,
    ),
    calls(create("artifact:r.md", "It adds (src/cart.py:5)."), finish()),
    met(),
  ]);
  expect((await shop.run(model, "Report on the cart")).exit).toBe(0);
  const [second, third] = [3, 4].map((at) => promptOf(model.requests[at]));
  expect(third).toMatch(
    /# Result of 1\nIt adds \(src\/cart.py:5\).\n\n# Result of 2\nIt capitalises.{5000,}\n\[…\]\n.*THE END/,
  );
  expect(third).toStartWith(second.slice(0, second.indexOf("Steps done")));
});

test("the writer of a report gets the map, and the evaluator reads the report whatever check the model gave it", async () => {
  using shop = makeProject(LAYERED);
  // A prompt waits for the index only so long.
  await shop.loa(["index"]);
  const criteria = [{ text: "It covers the layers", check: "test -s DESIGN.md" }];
  using model = serveScript([
    call("update_plan", { criteria, steps: [{ goal: "Study the cart" }, { goal: "Write DESIGN.md" }] }),
    finish("It imports the store (src/cart/total.ts:1)."),
    calls(create("DESIGN.md", "It has three layers.\n"), finish()),
    met(),
  ]);
  const { result } = await shop.run(model, "Describe the design", "--mode", "planned");
  expect(model.requests.map((body) => promptOf(body).includes("# Modules"))).toEqual([true, false, true, false]);
  expect([result.criteria[0].status, promptOf(model.requests[3])]).toEqual([
    "judged",
    expect.stringContaining("three layers"),
  ]);
});

test("a step that is scoped to a new report gets the map whatever code it names, and one that mends a link does not", async () => {
  using shop = makeProject(LAYERED);
  await shop.loa(["index"]);
  const steps = [
    { goal: "Study the cart" },
    { goal: "Write DESIGN.md from src/cart/total.ts:1-2", scope: ["DESIGN.md"] },
  ];
  using model = serveScript([
    call("update_plan", { steps }),
    finish("It imports the store (src/cart/total.ts:1)."),
    calls(create("DESIGN.md", "It has three layers. [More](more.md)\n"), finish()),
    calls(patch("DESIGN.md", " [More](more.md)", ""), finish()),
    met(),
  ]);
  expect((await shop.run(model, "Describe the design", "--mode", "planned")).exit).toBe(0);
  expect(model.requests.map((body) => promptOf(body).includes("# Modules"))).toEqual([true, false, true, false, false]);
});
