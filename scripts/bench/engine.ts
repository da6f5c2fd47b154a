/**
 * Loa's own cost, against a scripted model that answers at once: `bun scripts/bench/engine.ts [NAME…]`.
 * LOA_BIN chooses the executable. A scripted model says nothing about how often a real one succeeds.
 */
import { statSync } from "node:fs";
import type { ChatBody } from "../../src/model/types.ts";
import { call, calls, type ScriptedReply, serveScript } from "../../test/support/model-server.ts";
import { makeProject } from "../../test/support/project.ts";
import { create, finish, patch, promptOf, shell, stepIn } from "../../test/support/replies.ts";

type Shop = ReturnType<typeof makeProject>;

const median = (values: number[]) => values.toSorted((a, b) => a - b)[values.length >> 1] ?? 0;
const round = (value: number) => Math.round(value * 100) / 100;
const files = (count: number, make: (index: number) => [string, string]) =>
  Object.fromEntries(Array.from({ length: count }, (_, index) => make(index)));

async function timed(shop: Shop, model: { url: string }, args: string[], exit = 0) {
  const start = performance.now();
  const { child, ended } = shop.spawn(args, { model });
  const outcome = await ended;
  if (outcome.exit !== exit)
    throw new Error(`loa ${args[0]} exited with ${outcome.exit}: ${outcome.stderr.slice(-500)}`);
  return { start, ms: performance.now() - start, mib: Math.round((child.resourceUsage()?.maxRSS ?? 0) / 2 ** 20) };
}

/** Twelve turns that rename a function in three files. The baseline is the four test runs that they contain. */
async function episode() {
  const test = "python3 -B -m unittest -q";
  const caller = (name: string) => `import sums\n\n\ndef ${name}(rows):\n    return sums.total(rows)\n`;
  const runs: Record<"first" | "ms" | "mib" | "tests", number>[] = [];
  for (let pass = 0; pass < 7; pass++) {
    using shop = makeProject({
      "sums.py": "def total(rows):\n    return sum(rows)\n",
      "bill.py": caller("bill"),
      "quote.py": caller("quote"),
      "test_bill.py":
        "import unittest, bill\n\n\nclass T(unittest.TestCase):\n    def test(self):\n        assert bill.bill([0.1, 0.2]) == 0.3\n",
    });
    const sources = ["sums.py", "bill.py", "quote.py"];
    const script = [
      call("search", { query: "total" }),
      ...[...sources, "test_bill.py"].map((path) => call("read_file", { path })),
      ...sources.map((path) => patch(path, "total(", "amount(")),
      ...[shell(test), patch("sums.py", "sum(rows)", "round(sum(rows), 2)"), shell(test), finish()],
    ];
    let first = 0;
    using model = serveScript((_, index) => {
      first ||= performance.now();
      return script[index] ?? {};
    });
    const { start, ms, mib } = await timed(shop, model, [
      "run",
      "Rename total to amount and round it",
      "--yes",
      "--json",
      "--check",
      test,
    ]);
    const testsStart = performance.now();
    for (let again = 0; again < 4; again++) shop.sh(test);
    runs.push({ first: first - start, ms, mib, tests: performance.now() - testsStart });
  }
  const of = (key: keyof (typeof runs)[number]) => Math.round(median(runs.map((run) => run[key])));
  return { first_request_ms: of("first"), whole_ms: of("ms"), tests_alone_ms: of("tests"), peak_mib: of("mib") };
}

/** Model calls for four steps with passing checks. */
async function plan() {
  const steps = ["a", "b", "c", "d"].map((id) => ({ id, goal: `Make ${id}`, check: `test -f ${id}` }));
  const criteria = [{ text: "All exist", check: "ls a b c d" }];
  const count = async (args: string[]) => {
    using shop = makeProject({ "plan.yaml": JSON.stringify({ goal: "Make four files", criteria, steps }) });
    using model = serveScript((body) => {
      const step = stepIn(body);
      if (step) return calls(create(step, "x"), finish());
      return body.messages.length === 2 ? call("read_file", { path: "." }) : call("update_plan", { criteria, steps });
    });
    await timed(shop, model, ["run", "--yes", "--json", ...args]);
    return model.totals.calls;
  };
  return {
    calls_from_file: await count(["--plan", "plan.yaml"]),
    calls_from_request: await count(["--mode", "planned", "Make four files"]),
  };
}

/** Reads of 20 lines, with an edit every tenth turn, in an 8,192-token window. Then a stop, and a resume. */
async function turns(count: number) {
  const goal = "Work through the notes, then make the file done";
  using shop = makeProject({
    ...files(50, (i) => [`notes/${i}.txt`, `This is a line of note ${i}, of usual length.\n`.repeat(220)]),
    "count.txt": "0\n",
  });
  const arrivals: number[] = [];
  let [withoutGoal, withoutTools] = [0, 0];
  const turn = (body: ChatBody, index: number): ScriptedReply => {
    arrivals.push(performance.now());
    withoutGoal += Number(!promptOf(body).includes(goal));
    withoutTools += Number(!body.tools);
    if (index >= count) return calls(create("done", "x"), finish());
    if (index % 10 === 9) return patch("count.txt", `${(index - 9) / 10}\n`, `${(index + 1) / 10}\n`);
    return call("read_file", { path: `notes/${index % 50}.txt`, offset: 1 + Math.floor(index / 50), limit: 20 });
  };
  using model = serveScript(turn, { window: 8192, keepRequests: false });
  const loops = ["--max-execution-loops", "100000", "--json"];
  const run = await timed(
    shop,
    model,
    ["run", goal, "--check", "test -f done", "--max-calls", `${count}`, ...loops],
    1,
  );
  const journal = statSync(`${shop.root}/.loa/journal.db`).size;
  const resumed = await timed(shop, model, ["resume", ...loops]);
  const msATurn = (end: number) => round(((arrivals[end - 1] ?? 0) - (arrivals[end - 101] ?? 0)) / 100);
  return {
    overflows: model.totals.overflows,
    requests_without_goal: withoutGoal,
    side_calls: withoutTools,
    cached_percent: round((100 * model.totals.cached) / model.totals.prompt),
    ms_a_turn_near_100: msATurn(150),
    ms_a_turn_at_end: msATurn(count),
    peak_mib: run.mib,
    journal_bytes_a_turn: Math.round(journal / count),
    resume_to_request_ms: Math.round((arrivals.at(-1) ?? 0) - resumed.start),
    resume_peak_mib: resumed.mib,
  };
}

async function forEach(count: number, concurrency: number, delayMs: number) {
  const steps = [
    { id: "each", for_each: "src/*.py", goal: "Use fetch() in {file}", check: "! grep -q request {file}" },
  ];
  const criteria = [{ text: "No call is left", check: "! grep -rq request src" }];
  using shop = makeProject({
    ...files(count, (i) => [`src/m${String(i).padStart(4, "0")}.py`, "def load(url):\n    return request(url)\n"]),
    "plan.yaml": JSON.stringify({ goal: "Move to fetch()", criteria, steps }),
  });
  let largest = 0;
  const child = (body: ChatBody) => {
    largest = Math.max(largest, promptOf(body).length);
    return { ...calls(patch(stepIn(body)?.slice("each:".length) ?? "", "request", "fetch"), finish()), delayMs };
  };
  using model = serveScript(child, { keepRequests: false });
  const { ms, mib } = await timed(shop, model, [
    "run",
    "--json",
    "--plan",
    "plan.yaml",
    "--concurrency",
    `${concurrency}`,
  ]);
  return { seconds: round(ms / 1000), largest_prompt_chars: largest, peak_mib: mib };
}

const BENCHMARKS: Record<string, () => Promise<object>> = {
  episode,
  plan,
  "turns-500": () => turns(500),
  "turns-10000": () => turns(10_000),
  async "for-each-24"() {
    const [one, four] = [await forEach(24, 1, 500), await forEach(24, 4, 500)];
    return { ...four, seconds_at_concurrency_1: one.seconds, speed_up: round(one.seconds / four.seconds) };
  },
  "for-each-2000": () => forEach(2000, 4, 0),
};

for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(BENCHMARKS)) {
  const benchmark = BENCHMARKS[name];
  if (!benchmark) throw new Error(`There is no benchmark ${name}. There are: ${Object.keys(BENCHMARKS).join(", ")}.`);
  console.log(name, JSON.stringify(await benchmark()));
}
