/** The files that well-known programs remove or write, as their arguments name them. */
import { homedir } from "node:os";
import { basename } from "node:path";
import { hasAbbreviated, parseOptions } from "../syntax/shell-options.ts";
import { realPath, statOf } from "./paths.ts";
import type { ProgramRun } from "./runs.ts";

/** Each program's options that take a value. */
const VALUED = new Map(
  Object.entries({
    cp: "-t --target-directory",
    mv: "-t --target-directory",
    ln: "-t --target-directory",
    install: "-t --target-directory -m -o -g",
    truncate: "-s -r",
    sed: "-e -f --expression",
    perl: "-e",
    curl: "-o --output",
    wget: "-O --output-document",
    sort: "-o --output",
    rsync: "-e --exclude --include",
  }),
);

/** The options with which `cp` and `mv` keep a file that is in the way. */
const SPARING = "-n --no-clobber -b --backup";
const DISCARDING_SQL = /\b(drop\s+(table|column|schema)|delete\s+from|truncate|update\s+\S+\s+set)\b/i;

interface Changes {
  removes?: string[];
  writes?: string[];
  /** Those of `writes` whose old content is lost, but for the ends of `transfers`. */
  overwrites?: string[];
  /** What it copies, moves or links. With `replaces`, that takes the place of a file which is at `to`. */
  transfers?: { from: string; to: string; replaces: boolean }[];
  recursive?: boolean;
}

export function changesOf({ program, args, cwd, emptied, input }: ProgramRun): Changes {
  const given = parseOptions(args, VALUED.get(program));
  const { operands } = given;
  const folder = given.values("-t --target-directory")[0];
  const sources = folder ? operands : operands.slice(0, -1);
  const destination = folder ?? operands.at(-1) ?? ".";
  const intoFolder = statOf(realPath(cwd, destination))?.isDirectory();
  const landingOf = (source: string) => {
    const isContent = given.has("-T --no-target-directory") || (program === "rsync" && source.endsWith("/"));
    return intoFolder && !isContent ? `${destination}/${basename(source)}` : destination;
  };
  const landing = sources.map(landingOf);
  const replaces = program === "ln" ? given.has("-f --force") : !given.has(SPARING);
  const transfers = sources.map((from) => ({ from, to: landingOf(from), replaces }));
  const overwriting = (writes: string[]) => ({ writes, overwrites: writes });
  switch (program) {
    case "rm":
    case "rimraf": {
      const recursive = program === "rimraf" || hasAbbreviated(given, "-r -R --recursive");
      return { removes: recursive ? [...emptied.map((path) => `${path}/`), ...operands] : operands, recursive };
    }
    case "unlink":
    case "rmdir":
      return { removes: operands };
    case "mv":
      return { removes: sources, writes: landing, transfers };
    case "cp":
    case "install":
    case "ln":
      return { writes: landing, transfers };
    case "rsync":
      return given.options.some(({ name }) => name.startsWith("--del"))
        ? { removes: [destination], recursive: true }
        : { writes: landing, transfers: transfers.map((one) => ({ ...one, replaces: true })) };
    case "tee":
      return given.has("-a --append") ? { writes: operands } : overwriting(operands);
    case "truncate":
    case "shred":
      return overwriting(operands);
    case "sqlite3":
    case "duckdb":
      return DISCARDING_SQL.test([...operands.slice(1), input].join(" ")) ? overwriting(operands.slice(0, 1)) : {};
    case "chmod":
    case "chown":
      return { writes: operands.slice(1) };
    case "sed":
    case "perl":
      return overwriting(given.has("-i --in-place") ? operands.slice(given.has("-e -f --expression") ? 0 : 1) : []);
    case "dd":
      return overwriting(
        args.filter((arg) => arg.startsWith("of=")).map((arg) => arg.slice(3).replace(/^~/, homedir())),
      );
    case "curl":
    case "wget":
    case "sort":
      return overwriting(given.values(VALUED.get(program) ?? ""));
    default:
      return {};
  }
}
