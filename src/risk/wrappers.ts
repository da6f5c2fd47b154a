/** The programs that start other programs, and what they would start. */
import { basename } from "node:path";
import { type Launch, launchOf, SHELL } from "../syntax/launchers.ts";
import { orHere, parseFind, parseOptions } from "../syntax/shell-options.ts";
import { UNKNOWN } from "./paths.ts";

interface Call {
  program: string;
  args: string[];
  input: string;
}

type Started = { words: string[]; folder?: string | undefined } | { script: string; args?: string[] };

/** Begins a last name that stands for the files which `find` picks below the folder. A glob for their names follows. */
export const FOUND = "{found}";

/** `upstream` is the head of the pipeline that feeds the call, if one does. */
export function startedBy(call: Call, upstream: Call | undefined): Started[] {
  const { program, args } = call;
  const launch = launchOf(program, args);
  if (launch) return [unwrap(program, launch, upstream)];
  if (program === "find") return args.flatMap((_, index) => findAction(call, index));
  if (program === "trap") return [{ script: args[0] ?? "" }];
  if (program === "eval" || program === "watch") return [{ script: parseOptions(args, "-n", true).operands.join(" ") }];
  if (!SHELL.test(program)) return [];
  const given = parseOptions(args, "-o -O", true);
  const [script = "", ...rest] = given.operands;
  if (given.has("-c")) return [{ script, args: rest }];
  const readsInput = script === "" || given.has("-s");
  return readsInput ? [{ script: call.input || upstream?.input || printedBy(upstream).join(" ") }] : [];
}

function unwrap(program: string, { words, given }: Launch, upstream: Call | undefined): Started {
  if (program === "xargs") return { words: fill(words, given.values("-I")[0] ?? "{}", outputOf(upstream)) };
  if (program !== "env") return { words };
  const split = given.values("-S --split-string");
  return split.length > 0
    ? { script: [...split, ...words].join(" ") }
    : { words, folder: given.values("-C --chdir")[0] };
}

function findAction(find: Call, index: number): Started[] {
  const { args } = find;
  if (args[index] === "-delete") return [{ words: ["rm", "-r", "--", ...foundBy(find)] }];
  if (!/^-(exec|ok)(dir)?$/.test(args[index] ?? "")) return [];
  const end = args.findIndex((word, at) => at > index && (word === ";" || word === "+"));
  return [{ words: fill(args.slice(index + 1, end < 0 ? undefined : end), "{}", foundBy(find)) }];
}

function fill(words: string[], placeholder: string, values: string[]): string[] {
  if (!words.some((word) => word.includes(placeholder))) return words.length > 0 ? [...words, ...values] : [];
  return words.flatMap((word) =>
    word.includes(placeholder) ? values.map((value) => word.replaceAll(placeholder, () => value)) : word,
  );
}

const printedBy = (call: Call | undefined) =>
  call && /^(echo|printf)$/.test(call.program) ? parseOptions(call.args, "", true).operands : [];

/** The paths that a call prints, as far as its words tell. */
function outputOf(call: Call | undefined): string[] {
  if (call?.program === "find") return foundBy(call);
  if (call?.program === "ls") return orHere(parseOptions(call.args).operands);
  const printed = printedBy(call);
  return printed.length > 0 ? printed : [UNKNOWN];
}

function foundBy(find: Call): string[] {
  const { starts, expression } = parseFind(find.args);
  const tests = expression.flatMap((value, index) => {
    const test = /^-i?(name|path|regex)$/.exec(expression[index - 1] ?? "")?.[1];
    return test && !/^(!|-not)$/.test(expression[index - 2] ?? "")
      ? [{ test, value, next: expression[index + 1] }]
      : [];
  });
  const names = tests.map(({ value }) => value);
  const picks = names.some((name) => name !== "*") || expression.includes("-empty");
  if (!picks) return starts;
  const literal = expression.includes("-prune") ? [] : names.filter((name) => !/[*?[]/.test(name));
  const globs = tests
    .filter(({ next }) => next !== "-prune" && !expression.includes("-empty"))
    .map(({ test, value }) => (test === "regex" ? "*" : basename(value.replace(/(\/\*)+$/, ""))));
  const found = (globs.length > 0 ? globs : [""]).map((glob) => FOUND + glob);
  return starts.flatMap((folder) => [...found, ...literal].map((name) => `${folder}/${name}`));
}
