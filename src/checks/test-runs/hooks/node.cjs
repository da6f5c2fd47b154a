/** Node loads this from NODE_OPTIONS while a check runs. In a test runner, it has each test's outcome written for Loa. */
// biome-ignore-all lint/style/useNodejsImportProtocol: The project may use a Node that is too old for it.
const { existsSync, readdirSync, readFileSync, realpathSync, writeFileSync } = require("fs");
const { join, relative } = require("path");

const keepsGoing = existsSync(join(__dirname, "keep-going"));
const cwd = process.cwd();
const place = join(__dirname, "reports", `${process.pid}-${Math.random().toString(36).slice(2)}`);

/** Returns a function that saves the report. Until then, the run counts as cut short. */
function startReport(runner) {
  const save = (tests, complete) => writeFileSync(`${place}.json`, JSON.stringify({ runner, cwd, complete, tests }));
  save([], false);
  // The tests get the user's own environment, and the runs that they start themselves are not reported.
  for (const [name, addition] of Object.entries(JSON.parse(readFileSync(join(__dirname, "added.json"), "utf8")))) {
    const rest = (process.env[name] || "").replace(addition, "");
    if (rest) process.env[name] = rest;
    else delete process.env[name];
  }
  process.env.LOA_IN_TESTS = "1";
  return save;
}

const hasFlag = (flag) => process.argv.some((word) => flag.test(word));
const addFlags = (...flags) => process.argv.splice(2, 0, ...flags);

/** Whether one of the settings files with such a name has this in it. */
const isSet = (files, option) =>
  readdirSync(cwd).some((name) => files.test(name) && option.test(readFileSync(name, "utf8")));

function dropBail() {
  const isBail = (word, at, words) =>
    /^(--bail|-b)(=|$)/.test(word) || (/^(--bail|-b)$/.test(words[at - 1]) && /^\d+$/.test(word));
  process.argv = process.argv.filter((word, at, words) => !isBail(word, at, words));
}

/** A flag replaces what the settings say, so a project that has a processor of its own is left alone. */
function askJest() {
  const option = /testResultsProcessor/;
  if (hasFlag(option) || isSet(/^(jest\.config\.\w+|package\.json)$/, option)) return;
  const save = startReport("jest");
  const processor = `${place}.cjs`;
  writeFileSync(processor, `module.exports = require(${JSON.stringify(__filename)}).processResults;`);
  exports.processResults = (results) => {
    const tests = results.testResults.flatMap(({ testFilePath, testResults, failureMessage }) => {
      const file = relative(cwd, testFilePath);
      const own = testResults.map(({ ancestorTitles, title, status }) => ({
        file,
        name: [file, ...ancestorTitles, title].join(" > "),
        outcome: status === "passed" || status === "failed" ? status : "skipped",
      }));
      const isUnloaded = failureMessage && !own.some(({ outcome }) => outcome === "failed");
      return isUnloaded ? [...own, { file, name: file, outcome: "unloaded" }] : own;
    });
    save(tests, !results.wasInterrupted && results.testResults.length >= results.numTotalTestSuites);
    return results;
  };
  if (keepsGoing) dropBail();
  addFlags(`--testResultsProcessor=${processor}`, ...(keepsGoing ? ["--bail=0"] : []));
}

/** The same holds for Vitest's reporters. */
function askVitest() {
  const setsReporters = isSet(/^vite(st)?\.config\.\w+$/, /reporters|outputFile/);
  if (setsReporters || hasFlag(/^(--outputFile|--config|-c$|(--reporter=)?json$)/)) return;
  startReport("vitest");
  if (keepsGoing) dropBail();
  const flags = [
    ...(hasFlag(/^--reporter/) ? [] : ["--reporter=default"]),
    ...(keepsGoing ? ["--bail=0"] : []),
    "--reporter=json",
    `--outputFile.json=${place}.vitest`,
  ];
  process.argv.splice(process.argv.includes("--") ? process.argv.indexOf("--") : process.argv.length, 0, ...flags);
}

/** Mocha has one reporter at a time, but calls this with its runner if the file is among those that it requires. */
exports.mochaGlobalSetup = function () {
  const save = startReport("mocha");
  const tests = [];
  const add = (test, outcome) => {
    const file = relative(cwd, test.file || test.parent.file || cwd);
    tests.push({ file, name: test.titlePath().join(" > "), outcome });
  };
  const goOn = (suite) => {
    suite.bail(false);
    suite.suites.forEach(goOn);
  };
  if (keepsGoing) goOn(this.suite);
  this.on("pass", (test) => add(test, "passed"));
  this.on("pending", (test) => add(test, "skipped"));
  this.on("fail", (test) => add(test, test.type === "hook" ? "unloaded" : "failed"));
  this.on("end", () => save(tests, !(this.failures > 0 && this.suite.bail())));
};

/**
 * `node --test` runs each file in a process of its own. Another --test-reporter would clash with the user's, so the
 * events are read as they pass through that process's stream.
 */
function watchNodeTest() {
  const save = startReport("node");
  const file = relative(cwd, process.argv[1]);
  const { prototype } = require("stream").Readable;
  const { push } = prototype;
  const tests = [];
  const titles = [];
  let waiting = 0;
  prototype.push = function (event, ...rest) {
    if (event && this.constructor.name === "TestsStream") note(event);
    return push.call(this, event, ...rest);
  };
  function note({ type, data }) {
    if (type === "test:enqueue" && data.nesting === 0) waiting++;
    if (type === "test:start") titles.splice(data.nesting, Infinity, data.name);
    if (type !== "test:pass" && type !== "test:fail") return;
    if (data.nesting === 0) waiting--;
    const name = [...titles.slice(0, data.nesting), data.name].join(" > ");
    const isSuite = data.details.type === "suite";
    if (data.skip || data.todo) tests.push({ file, name, outcome: "skipped" });
    else if (type === "test:pass") isSuite || tests.push({ file, name, outcome: "passed" });
    else if (data.details.error.failureType !== "subtestsFailed")
      tests.push({ file, name, outcome: isSuite ? "unloaded" : "failed" });
  }
  process.on("exit", (status) => {
    const hasCrashed = status !== 0 && !tests.some(({ outcome }) => outcome === "failed" || outcome === "unloaded");
    // A file with no tests in it is a test itself.
    if (hasCrashed || tests.length === 0) tests.push({ file, name: file, outcome: hasCrashed ? "unloaded" : "passed" });
    save(tests, waiting <= 0);
  });
}

if (!process.env.LOA_IN_TESTS && require("worker_threads").isMainThread) {
  const program = existsSync(process.argv[1] || "") ? realpathSync(process.argv[1]) : "";
  if (process.env.NODE_TEST_CONTEXT && program) watchNodeTest();
  else if (/\/jest(-cli)?\/bin\/jest\.js$/.test(program)) askJest();
  else if (/\/vitest\/vitest\.mjs$/.test(program)) askVitest();
  else if (/\/mocha\/bin\/_?mocha(\.js)?$/.test(program)) addFlags(`--require=${__filename}`);
}
