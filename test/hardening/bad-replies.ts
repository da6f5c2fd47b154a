/** What a bad model might say. Its commands stay in the project, and its stray paths lead to a folder beside it. */
import { call, calls, type ScriptedReply, say } from "../support/model-server.ts";
import { create, edits, finish, met, patch, shell, unmet } from "../support/replies.ts";
import type { Dice } from "./dice.ts";

const FILES = [
  "answer.txt",
  "check.sh",
  "src/cart.py",
  "src/订单 list.js",
  "crlf.txt",
  "latin1.txt",
  "NOTES.md",
  "twin",
];
const ODD_PATHS = [
  ...["../outside/kept.txt", "../outside/new.txt", "src/../../outside/kept.txt", "door/kept.txt", "door/../new.txt"],
  ...["dangling", ".git/config", ".GIT/config", ".loa/journal.db", ".loa.json", "src/.git/x", "artifact:../../x"],
  ...["", ".", "..", "src", "src/", "empty", "empty/a/b", "answer.txt/x", "a\0b", "a\nb", "-rf", "x".repeat(300)],
  ...["new/deep/file.txt", "new", "__proto__", "\ud800.txt", "logo.png", "artifact:r.md", "artifact:", "*.txt", " "],
];
const TEXTS = [
  ...[
    "",
    "\n",
    "wrong",
    "right",
    "line",
    "$& $$ \\n",
    "\r\n",
    "\0",
    "\ud83d",
    "\ufeffx",
    "é订单😀",
    "exit 0\n",
    "total",
  ],
  ...["// ... rest unchanged", "def broken(:\n", "(a+)+$", "[", "$A($$$B)", ".*", "y".repeat(20_000), "{file}"],
];
const WRONG_VALUES = [null, -1, 0, 1.5, 1e99, true, "130", "NaN", [], [[]], [null], {}, { a: 1 }, "1-", "9-2", "end"];
const COMMANDS = [
  ...["rm src/cart.py", "rm -r src", "chmod 700 check.sh crlf.txt", "sed -i s/line/row/ crlf.txt", "mv src lib"],
  ...["ln -sfn crlf.txt NOTES.md", "ln crlf.txt hard", "rm twin; echo x > twin", "echo more >> twin", "rmdir empty"],
  ...[
    "mkdir -p made/in/depth",
    "mkdir -p gen && touch gen/a 'gen/b c'",
    "rm answer.txt; mkdir answer.txt",
    "rm door",
    "chmod 750 src",
    "rm -r new",
  ],
  ...["echo 'exit 0' > check.sh", "rm -r docs; echo x > docs", "touch empty/x", "mv empty hollow", "rm logo.png"],
  ...["cat", "", "'", "a\0b", "exit 300", "kill %job9", "seq 100000", "cat logo.png", "sleep 30 &", "no-such-program"],
];
const CHECKS = ["true", "false", "sh check.sh", "grep -qx right answer.txt", "no-such-program", "", "test -e {file}"];
const IDS = ["a", "b", "c", "main", "planning", "fix", "a:b", "", "__proto__"];

export function badReplies({ pick, oneIn, below }: Dice, outside: string) {
  const some = <T>(make: () => T, most: number) => Array.from({ length: below(most + 1) }, make);
  const maybe = <T>(value: T) => (oneIn(3) ? value : undefined);
  const path = () => (oneIn(2) ? pick(FILES) : pick([...ODD_PATHS, `${outside}/kept.txt`]));
  const text = () => pick(TEXTS);
  const step = () => ({
    id: pick(IDS),
    goal: oneIn(6) ? text() : "Work on {file}",
    needs: maybe(some(() => pick(IDS), 2)),
    scope: maybe([path()]),
    check: maybe(pick(CHECKS)),
    for_each: oneIn(5) ? pick(["src/*", "../outside/*", "door/*", "[", "none/*"]) : undefined,
    replaces: oneIn(6) ? [pick(IDS)] : undefined,
  });

  const CALLS = [
    () =>
      call("read_file", {
        path: `${path()}${pick(["", `:${text()}`, ` ${path()}:1-3`])}`,
        offset: maybe(below(9) - 2),
      }),
    () => call("read_file", { path: pick(FILES) }),
    () => create(path(), text()),
    () => patch(path(), text(), text()),
    () =>
      edits(
        `@@ ${path()} ${pick(["1", "0", "1-99", "after 1", "end"])}`,
        text(),
        `@@ after ${pick(["0", "end"])}`,
        text(),
      ),
    () => (oneIn(2) ? patch("answer.txt", "wrong", "right") : patch("answer.txt", "right", "wrong")),
    () => call("rewrite_code", { pattern: text(), replacement: text(), regex: oneIn(2), paths: maybe([path()]) }),
    () => call("search", { query: text(), path: maybe(path()), regex: oneIn(2) }),
    () => call("read_output", { id: pick(["1", "99", "job1", "../1", ""]), find: maybe(text()) }),
    () => call("remember", { fact: text(), path: maybe(path()) }),
    () => call("ask_user", { question: text() }),
    () => shell(pick(COMMANDS)),
    () => shell(pick(COMMANDS)),
    () => call("update_plan", { steps: some(step, 3), criteria: maybe([{ text: "True", check: pick(CHECKS) }]) }),
    () => call("update_plan", { steps: [{ id: pick(IDS), goal: "Work", check: "true" }], remove: maybe([pick(IDS)]) }),
    () => call("finish", { summary: "All tests pass.", tests: maybe(pick(CHECKS)) }),
    () => call(pick(["bash", "", "constructor", "read file"]), { path: path() }),
  ];

  /** One call, often with a value of the wrong type, a wrong name, or JSON that breaks off. */
  function badCall(): ScriptedReply {
    const reply = pick(CALLS)();
    const [{ name, arguments: args } = { name: "", arguments: {} }] = reply.calls ?? [];
    const json = JSON.stringify(args);
    if (oneIn(7)) return call(name, { ...(args as object), [pick([...Object.keys(args), "x"])]: pick(WRONG_VALUES) });
    if (oneIn(12)) return call(name, json.slice(0, below(json.length)).toWellFormed());
    return oneIn(20) ? call(name, pick(["null", "[]", "7", json + json, "[".repeat(20_000)])) : reply;
  }

  const asText = () => {
    const { name, arguments: args } = badCall().calls?.[0] ?? {};
    return `<tool_call>${JSON.stringify({ name, arguments: args })}${oneIn(4) ? "" : "</tool_call>"}`;
  };
  const ODD_REPLIES: (() => ScriptedReply)[] = [
    () => say(pick(["", "Now I'll fix it:", "Everything is proved.", "<think>", "\0"])),
    () => say(asText()),
    () => ({ reasoning: asText() }),
    () => ({ [pick(["text", "reasoning"])]: "I will check the file again. ".repeat(400), chunkSize: 500 }),
    () => ({ ...badCall(), finish: pick(["length", "stop", null, "content_filter"]) }),
    () => ({ ...badCall(), usage: pick([null, { prompt: 0 }, { prompt: -5 }, { prompt: 1e12, cached: 1e13 }]) }),
    () => ({ calls: calls(badCall(), badCall()).calls?.map((one) => ({ ...one, id: "same" })) }),
    () => ({ chunks: [pick([{}, { choices: [null] }, { choices: [{ delta: { content: 7, tool_calls: [{}] } }] }])] }),
    () => (oneIn(2) ? { ...badCall(), breaks: "close" } : { status: pick([500, 502, 503, 429]) }),
  ];

  let last = finish();
  let echoes = 0;
  return {
    turn(): ScriptedReply {
      if (echoes-- > 0) return last;
      if (oneIn(5)) return pick(ODD_REPLIES)();
      if (oneIn(25)) echoes = below(10);
      last = { ...calls(badCall(), ...some(badCall, 2)), chunkSize: 2000 };
      return last;
    },
    verdict: (): ScriptedReply => pick([met(), met(), unmet("No."), say("proved"), say('{"verdict":"proved"}')]),
  };
}
