/** Tells a command's options from its operands, the way getopt does. */

export interface Options {
  /** Each option as `-x` or `--name`, with its value if it has one. */
  options: { name: string; value?: string | undefined }[];
  operands: string[];
  /** Whether any of these options, separated by spaces, was given. */
  has(names: string): boolean;
  values(names: string): string[];
}

/** `valued` lists the options that take a value. With `stopAtOperand`, the first operand ends the options. */
export function parseOptions(args: string[], valued = "", stopAtOperand = false): Options {
  const takesValue = new Set(valued.split(" "));
  const options: Options["options"] = [];
  let operands: string[] = [];
  for (let index = 0; index < args.length; index++) {
    const arg = args[index] ?? "";
    if (arg === "--" || (stopAtOperand && !/^-./s.test(arg))) {
      operands = operands.concat(args.slice(arg === "--" ? index + 1 : index));
      break;
    }
    if (arg.startsWith("--")) {
      const [name = "", ...value] = arg.split("=");
      options.push({
        name,
        value: value.length > 0 ? value.join("=") : takesValue.has(name) ? args[++index] : undefined,
      });
    } else if (/^-./s.test(arg)) {
      for (let at = 1; at < arg.length; at++) {
        const name = `-${arg[at]}`;
        options.push({ name, value: takesValue.has(name) ? arg.slice(at + 1) || args[++index] : undefined });
        if (takesValue.has(name)) break;
      }
    } else operands.push(arg);
  }
  const named = (names: string) => options.filter(({ name }) => names.split(" ").includes(name));
  return {
    options,
    operands,
    has: (names) => named(names).length > 0,
    values: (names) => named(names).flatMap(({ value }) => value ?? []),
  };
}

/** Whether one of the options was given, a long one perhaps cut short as git and GNU programs allow. */
export const hasAbbreviated = ({ options }: Options, names: string) =>
  options.some(({ name }) => names.split(" ").some((full) => full.startsWith(name)));

/** git's own options, then its subcommand and that one's arguments. */
export function parseGit(args: string[]) {
  const own = parseOptions(args, "-C -c --git-dir --work-tree --namespace", true);
  const [subcommand = "", ...rest] = own.operands;
  return { own, subcommand, rest };
}

/** Given no path, a program takes the folder that it runs in. */
export const orHere = (paths: string[]) => (paths.length > 0 ? paths : ["."]);

/** The folders that find starts from, and the expression after them. */
export function parseFind(args: string[]) {
  const from = args.findIndex((arg) => !/^-[HLP]$/.test(arg));
  const rest = from < 0 ? [] : args.slice(from);
  const end = rest.findIndex((arg) => /^[-(!]/.test(arg));
  const starts = end < 0 ? rest : rest.slice(0, end);
  return { starts: orHere(starts), expression: [...args.slice(0, from), ...rest.slice(starts.length)] };
}
