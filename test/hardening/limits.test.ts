/** Input past a limit is refused within a cap on time and memory, and Loa's own parsers keep pace with their input. */
import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { CALL_MARKERS } from "../../src/model/call-formats.ts";
import { findLeakedCalls } from "../../src/model/leaked-calls.ts";
import { offered, replyTo } from "../model/client.ts";
import { call, calls, serveScript } from "../support/model-server.ts";
import { LOA, makeProject } from "../support/project.ts";
import { create, finish, promptOf, shell } from "../support/replies.ts";

const MOST_BYTES = 256 * 2 ** 20;

/** Runs a shell line in which `loa` is the executable. The cap on data ends a run that would take the machine's memory. */
async function capped(shop, model, line: string) {
  const script = `ulimit -d 4000000; loa() { timeout 10 "$LOA" "$@"; }; ${line}`;
  const env = shop.environment({ model, env: { LOA } });
  const child = Bun.spawn(["bash", "-c", script], { cwd: shop.root, env, stdout: "ignore", stderr: "pipe" });
  const [exit, stderr] = await Promise.all([child.exited, child.stderr.text()]);
  // The kernel counts a child's peak from that of its parent.
  expect(child.resourceUsage().maxRSS).toBeLessThanOrEqual(
    Math.max(MOST_BYTES, 1.1 * 1024 * process.resourceUsage().maxRSS),
  );
  return { exit, stderr };
}

const steps = (count: number) => `for i in $(seq ${count}); do echo "- {id: s$i, goal: g}"; done`;
const laughs = Array.from({ length: 12 }, (_, at) => `a${at + 1}: &a${at + 1} [${`*a${at}, `.repeat(9)}]`).join("\n");

test.each([
  ["an endless request", "yes | loa run -", "over 4 MiB"],
  ["an endless query", "yes | loa search -", "over 4 MiB"],
  ["a long request", "seq 300000 | loa run -", "over 1 MB"],
  ["an endless attachment", "loa run Look --attach <(yes)", "over 32 MiB"],
  ["a huge attachment", "truncate -s 20G ../big; loa run Look --attach ../big", "over 32 MiB"],
  ["an endless plan", "loa run --plan <(yes)", "over 1 MiB"],
  ["a plan of many steps", `loa run --plan <(echo 'goal: g'; echo steps:; ${steps(501)})`, "over 500 steps"],
  ["a deep plan", "loa run --plan <(yes [ | head -100000 | tr -d '\\n')", "YAML"],
  ["a plan of aliases", `loa run --plan <(echo 'a0: &a0 x\n${laughs}')`, "alias"],
  ["huge settings", "truncate -s 20G .loa.json; loa tasks", "1 MiB"],
  ["deep settings", "yes [ | head -400000 > .loa.json; loa tasks", ".loa.json is not valid"],
])("refused quickly: %s", async (_, line, cause) => {
  using shop = makeProject();
  using model = serveScript([]);
  expect(await capped(shop, model, line)).toEqual({ exit: 2, stderr: expect.stringContaining(cause) });
});

test("a 20 GB file and a flood of output cost a task little, and undo names what it could not hold", async () => {
  using shop = makeProject();
  shop.sh(`truncate -s 20G data.bin; echo 'python3 -c "import os; os.remove(\\"data.bin\\")"' > tidy.sh`);
  using model = serveScript([
    calls(call("read_file", { path: "data.bin" }), shell("yes | head -c 100M; echo THE END; sh tidy.sh")),
    calls(create("done", ""), finish()),
  ]);
  expect((await capped(shop, model, "loa run --yes Go --check 'test -e done'")).exit).toBe(0);
  expect(promptOf(model.requests[1])).toMatch(/over 64 MiB.*THE END/s);
  expect((await shop.loa(["undo"])).stdout).toMatch(/Not restored.*data\.bin/s);
});

test("folders nested without end stall neither the task nor its undo", async () => {
  using shop = makeProject();
  using model = serveScript([calls(shell("mkdir -p $(printf 'd/%.0s' $(seq 1500))"), create("done", ""), finish())]);
  expect((await capped(shop, model, "loa run --yes Go --check 'test -e done' && loa undo")).exit).toBe(0);
  expect(shop.has("done")).toBe(false);
  shop.sh("rm -rf d");
});

const PIECES = [
  ...CALL_MARKERS,
  ...["</tool_call>", "</function>", "<parameter=path>", "</parameter>", "<arg_key>", "<arg_value>", "[ARGS]", "```"],
  ...[
    '{"name":"read_file"',
    ',"arguments":',
    '{"path":"a"}',
    "read_file",
    "read_file(",
    "path=",
    "<think>",
    "```json\n",
  ],
  ...["{", "}", "[", "]", ")", '"', "'", "\\", "\n", " ", ">", "`", "é😀", '<|"|>', "[read_file("],
];

test("any soup of call markup gives calls that are JSON objects, the same however it is cut into chunks", async () => {
  const soup = fc.array(fc.constantFrom(...PIECES), { maxLength: 14, size: "max" }).map((pieces) => pieces.join(""));
  fc.assert(
    fc.property(soup, (text) => findLeakedCalls(text, offered).text.length <= text.length),
    { seed: 1, numRuns: 5000 },
  );
  const property = fc.asyncProperty(soup, async (text) => {
    const [whole, cut] = [await replyTo({ text, chunkSize: 1000 }), await replyTo({ text, chunkSize: 3 })];
    for (const made of whole.calls) expect(JSON.parse(made.arguments).constructor).toBe(Object);
    expect([cut.made, cut.text]).toEqual([whole.made, whole.text]);
  });
  await fc.assert(property, { seed: 1, numRuns: 100 });
});

test("a reply of 100 KB that repeats any piece of markup is read within a second", () => {
  const slow = PIECES.flatMap((piece) =>
    [piece, `${piece}\n`, `<tool_call>${piece}`].filter((unit) => {
      const start = performance.now();
      findLeakedCalls(unit.repeat(100_000 / unit.length), offered);
      return performance.now() - start > 1000;
    }),
  );
  expect(slow).toEqual([]);
});
