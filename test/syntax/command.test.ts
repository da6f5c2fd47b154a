import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { parseCommand, parsePlain } from "../../src/syntax/command.ts";

const wordsOf = (commands) => commands.map(({ words }) => words.map((word) => word.text));

test("a plain command gives its words, joiners and redirections", () => {
  const parsed = parsePlain(`A=1 git commit -m "a 'b'" 2>&1 | tee a\\ b >> log # done`);
  expect(wordsOf(parsed)).toEqual([
    ["A=1", "git", "commit", "-m", "a 'b'"],
    ["tee", "a b"],
  ]);
  expect(parsed[1]).toMatchObject({
    joiner: "|",
    redirections: [{ operator: ">>", target: { text: "log" } }],
  });
});

test("commands inside substitutions, subshells and here-documents are found", () => {
  const source = "(cd a && echo $(date) > out more) > log\ncat <<END\n$(id)\nEND";
  const parsed = parseCommand(source);
  expect(parsePlain(source)).toBeUndefined();
  expect(wordsOf(parsed).map(([program]) => program)).toEqual(["cd", "date", "echo", "cat", "id"]);
  expect(parsed.map(({ shell }) => shell.split("/").filter(Boolean).length)).toEqual([1, 2, 1, 0, 1]);
});

test.each([
  "a) rm x;;",
  "((a); rm x)",
  "((rm x))",
  "coproc rm x",
  "a=(1 $(rm x))",
  "a > $(rm x)",
  "echo $((1 + $(rm x)))",
  "cat <<END && rm x\ntext\nEND",
])("the removal in %j is found", (source) => {
  expect(wordsOf(parseCommand(source))).toContainEqual(["rm", "x"]);
});

test("arithmetic is no command", () => {
  expect(parseCommand("((count > 0)) && ((count - 1))")).toEqual([]);
});

test("whatever is read as plain, bash splits into the same words", async () => {
  const pieces = [..."ab  '\"\\{},.#=!$;\n\t\ré", "\\\n", "''", '""', "{}", "{a}", "; w ", "\nw ", " && w "];
  const samples = await fc.sample(fc.array(fc.constantFrom(...pieces), { maxLength: 9, size: "max" }), {
    seed: 11,
    numRuns: 20_000,
  });
  const scripts = samples
    .map((parts) => `w ${parts.join("")}`)
    .filter((script) => parsePlain(script)?.every(({ words }) => words[0].text === "w"));
  const driver = `w() { printf '<%s>' w "$@"; }; while IFS= read -rd '' script; do eval "$script"; printf '\\0'; done`;
  const { stdout } = Bun.spawnSync([Bun.which("bash"), "-c", driver], {
    stdin: Buffer.from(`${scripts.join("\0")}\0`),
    env: { PATH: "/nonexistent" },
  });
  const printed = stdout.toString().split("\0");
  expect(scripts.length).toBeGreaterThan(3000);
  for (const [index, script] of scripts.entries()) {
    expect(`<${wordsOf(parsePlain(script)).flat().join("><")}>`, script).toBe(printed[index]);
  }
});
