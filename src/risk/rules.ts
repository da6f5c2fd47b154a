/** Standing approvals. A rule is one simple command; a last `*` stands for any further arguments. */
import { parsePlain, type SimpleCommand } from "../syntax/command.ts";
import { readWord, type Word } from "../syntax/shell-word.ts";
import { isGitReader, isReader, readingOf } from "./readers.ts";

/** Beginnings that fix what a command does, whatever follows. Any other command is saved whole. */
const FAMILY = new RegExp(
  `^(${[
    "(npm|pnpm|yarn|bun) (test|run [\\w:][\\w:-]*)",
    "(python[\\d.]* -m |uv run |poetry run )?(pytest|unittest|mypy|ruff|black|flake8)",
    "(npx |bunx )?(tsc|jest|vitest|eslint|prettier|biome)",
    "(bundle exec )?(rspec|rubocop)",
    "go (test|build|vet|fmt)",
    "cargo (test|build|check|clippy|fmt)",
    "dotnet (test|build)",
    "git (add|commit)",
    "mkdir|touch|phpunit|ctest",
  ].join("|")})$`,
);
/** Options with which those programs run another. */
const RUNS_ANOTHER =
  /^--?(exec|toolexec|vettool|ldflags|config$|config=|script-shell|node-options|eval|preload|require|import)/;

/** One rule for each part of a command, or none if it cannot be saved safely. */
export function rulesFor(command: string): string[] {
  const rules = (parsePlain(command) ?? []).map(ruleFor);
  return rules.every((rule) => rule !== undefined) ? [...new Set(rules)] : [];
}

/** The command's family if that allows it, or else the command itself. */
function ruleFor(part: SimpleCommand): string | undefined {
  const family = part.words.slice(0, familyLength(part.words));
  const candidates = family.length > 0 ? [`${asTyped(family)} *`] : [];
  // Saved whole, a command that ends in `*` would allow any arguments.
  if (part.words.at(-1)?.pattern !== "*") candidates.push(asTyped(part.words));
  return candidates.find((rule) => matches(part, rule));
}

/** Whether every part of a command is allowed by some rule. */
export function matchesRules(command: string, rules: string[]): boolean {
  const parts = parsePlain(command) ?? [];
  return parts.length > 0 && parts.every((part) => rules.some((rule) => matches(part, rule)));
}

function familyLength(words: Word[]): number {
  const texts = words.slice(0, 3).map((word) => word.text);
  if (isReader(texts[0] ?? "") && texts[0] !== "cd") return 1;
  if (texts[0] === "git" && isGitReader(texts[1] ?? "")) return 2;
  return texts.findIndex((text, index) => !text.includes(" ") && FAMILY.test(texts.slice(0, index + 1).join(" "))) + 1;
}

function matches({ words, redirections, joiner }: SimpleCommand, rule: string): boolean {
  const [parsed, ...more] = parsePlain(rule) ?? [];
  if (!parsed || more.length > 0) return false;
  const [program = "", ...args] = words.map((word) => word.text);
  const isOpen = parsed.words.at(-1)?.pattern === "*";
  const fixed = isOpen ? parsed.words.slice(0, -1) : parsed.words;
  if (!fixed.every((word, index) => word.pattern === words[index]?.pattern)) return false;
  const onlyReads = readingOf(program, args) !== undefined;
  // What is piped to `sh` or `python` is a program, and the rule did not see it.
  if ((joiner === "|" && !onlyReads) || !redirections.every(isHarmless)) return false;
  if (!isOpen) return fixed.length === words.length;
  if (isReader(program) || (program === "git" && isGitReader(args[0] ?? ""))) return onlyReads;
  return !words.slice(fixed.length).some((word) => RUNS_ANOTHER.test(word.text));
}

const isHarmless = ({ operator, target }: SimpleCommand["redirections"][number]) =>
  target.text === "/dev/null" || (operator === ">&" && /^[12]$/.test(target.text));

/** Words as a person would type them. */
function asTyped(words: Word[]): string {
  return words
    .map(({ text, pattern }) => {
      if (/^[\w@%+=:,./*?[\]~-]+$/.test(text) && readWord(text).pattern === pattern) return text;
      const quoted = `'${text.replaceAll("'", "'\\''")}'`;
      return readWord(quoted).pattern === pattern
        ? quoted
        : pattern.replace(/\\.|([^\w@%+=:,./*?[\]~{}$-])/gsu, (all, special) => (special ? `\\${special}` : all));
    })
    .join(" ");
}
