/** The files that well-known programs remove or write, as their arguments name them. */
import { homedir } from "node:os";
import { basename } from "node:path";
import { hasAbbreviated, parseOptions } from "./options.ts";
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
  }),
);

interface Changes {
  removes?: string[];
  writes?: string[];
  recursive?: boolean;
}

export function changesOf({ program, args, cwd, emptied }: ProgramRun): Changes {
  const given = parseOptions(args, VALUED.get(program));
  const { operands } = given;
  const folder = given.values("-t --target-directory")[0];
  const sources = folder ? operands : operands.slice(0, -1);
  const destination = folder ?? operands.at(-1) ?? ".";
  const intoFolder = statOf(realPath(cwd, destination))?.isDirectory();
  const landing = intoFolder ? sources.map((source) => `${destination}/${basename(source)}`) : [destination];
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
      return { removes: sources, writes: landing };
    case "cp":
    case "install":
    case "ln":
      return { writes: sources.length > 0 ? landing : [] };
    case "rsync":
      return given.options.some(({ name }) => name.startsWith("--del"))
        ? { removes: [destination], recursive: true }
        : { writes: landing };
    case "tee":
    case "truncate":
    case "shred":
      return { writes: operands };
    case "chmod":
    case "chown":
      return { writes: operands.slice(1) };
    case "sed":
    case "perl":
      return { writes: given.has("-i --in-place") ? operands.slice(given.has("-e -f --expression") ? 0 : 1) : [] };
    case "dd":
      return {
        writes: args.filter((arg) => arg.startsWith("of=")).map((arg) => arg.slice(3).replace(/^~/, homedir())),
      };
    case "curl":
    case "wget":
    case "sort":
      return { writes: given.values(VALUED.get(program) ?? "") };
    default:
      return {};
  }
}
