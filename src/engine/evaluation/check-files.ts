/** Finds the files that decide what a check does, as opposed to the files that it looks at. */
import { basename, dirname, join, resolve } from "node:path";
import { packageScripts, textOrEmpty } from "../../checks/project-files.ts";
import { isTestPath } from "../../checks/test-runs/path.ts";
import { isInside } from "../../files/paths.ts";
import { realPath } from "../../risk/paths.ts";
import { type ProgramRun, runsOf } from "../../risk/runs.ts";
import { launchOf, SHELL } from "../../syntax/launchers.ts";
import { parseOptions } from "../../syntax/shell-options.ts";

/** A program, and the names of the files that configure it. */
const SETTINGS: [program: RegExp, file: RegExp][] = [
  [
    /^(pytest|py\.test|tox|nox)$/,
    /^(conftest\.py|\.?pytest\.(ini|toml)|pyproject\.toml|setup\.cfg|tox\.ini|noxfile\.py)$/,
  ],
  [/^python[\d.]*$/, /^sitecustomize\.py$/],
  [
    /^(ruff|mypy|flake8|pylint|coverage)$/,
    /^(\.?(ruff\.toml|mypy\.ini|flake8|pylintrc|coveragerc)|pyproject\.toml|setup\.cfg)$/,
  ],
  [/^(jest|react-scripts)$/, /^(jest\.(config|setup)\.|babel\.config\.|\.babelrc|setupTests\.|package\.json$)/],
  [/^vitest$/, /^vite(st)?\.(config|setup|workspace)\./],
  [/^_?mocha$/, /^(\.mocharc|mocha\.opts$|package\.json$)/],
  [/^(tap|ava|c8|nyc|playwright)$/, /^(\.(tap|c8|nyc)rc|(ava|playwright)\.config\.|package\.json$)/],
  [/^bun$/, /^bunfig\.toml$/],
  [/^tsc$/, /^tsconfig.*\.json$/],
  [/^(eslint|biome|prettier)$/, /^(\.(eslint|prettier)(rc|ignore)|(eslint|prettier)\.config\.|biome\.jsonc?$)/],
  [/^g?make$/, /^((GNUm|M|m)akefile|.*\.mk)$/],
  [/^just$/, /^\.?justfile$/i],
  [/^(cmake|ctest)$/, /^CMakeLists\.txt$/],
  [/^cargo$/, /^(Cargo\.toml|build\.rs)$/],
  [/^golangci-lint$/, /^\.golangci\./],
  [/^mvnw?$/, /^pom\.xml$/],
  [/^gradlew?$/, /^(build|settings)\.gradle(\.kts)?$/],
  [/^(rspec|rake)$/, /^(\.rspec|Rakefile|(spec|rails|test)_helper\.rb)$/],
  [/^phpunit$/, /^phpunit\.xml/],
];
const INTERPRETER = /^(python[\d.]*|node|bun|deno|tsx|ts-node|ruby|perl|php|lua|Rscript)$/;
const TAKES_TEST_FILES = /^(pytest|py\.test|jest|vitest|_?mocha|tap|tape|ava|rspec|phpunit|bats|node|bun)$/;
/** Options whose value is code or settings that the program loads. */
const LOADING = "-c -r --config --config-file --require --import --loader --preload --rcfile --project";

/** Which of `paths`, relative to `root`, the command executes or is configured by. */
export function filesBehindCheck(root: string, command: string, paths: string[]): string[] {
  const home = realPath("/", root);
  const trace = new Trace(paths.map((path) => join(home, path)));
  trace.script(command, home);
  return paths.filter((path) => trace.found.has(join(home, path)));
}

/** Follows a command through the scripts that it starts. All paths are absolute. */
class Trace {
  readonly found = new Set<string>();
  private readonly seen = new Set<string>();

  constructor(private readonly changed: string[]) {}

  script(text: string | undefined, cwd: string): void {
    if (!text || this.seen.has(`${cwd}\n${text}`)) return;
    this.seen.add(`${cwd}\n${text}`);
    for (const run of runsOf(text, cwd)) {
      // A script that first moves to a folder which it works out most often ends up where it was started.
      this.run(run.cwd.startsWith("/") ? run : { ...run, cwd });
    }
  }

  private run(run: ProgramRun): void {
    const { program, path, args, cwd } = run;
    this.settings(run);
    if (path.includes("/")) this.executed(path, cwd);
    if (/^(npm|pnpm|yarn|bun|run-[sp]|npm-run-all)$/.test(program)) this.packageScript(run);
    if (/^g?make$/.test(program)) this.make(run);
    if (TAKES_TEST_FILES.test(program)) for (const arg of args.filter(isTestPath)) this.note(arg.split("::")[0], cwd);
    if (SHELL.test(program) || program === "source" || program === ".") {
      const given = parseOptions(args, "-o", true);
      if (!given.has("-n -c")) this.executed(given.operands[0] ?? run.reads[0], cwd, true);
    } else if (INTERPRETER.test(program)) this.interpreter(run);
  }

  private settings({ program, args, cwd }: ProgramRun): void {
    for (const [, file] of SETTINGS.filter(([programs]) => programs.test(program))) {
      // A package.json further down belongs to another package.
      const inReach = (path: string) =>
        isInside(dirname(path), cwd) || (isInside(cwd, path) && basename(path) !== "package.json");
      for (const path of this.changed) if (file.test(basename(path)) && inReach(path)) this.found.add(path);
      for (const value of parseOptions(args, LOADING).values(LOADING)) this.note(value, cwd);
    }
  }

  private interpreter({ program, args, cwd }: ProgramRun): void {
    const [module] = launchOf(program, args)?.words ?? [];
    if (module) {
      for (const end of [".py", "/__main__.py"]) this.note(module.replaceAll(".", "/") + end, cwd);
      return;
    }
    const given = parseOptions(args, `${LOADING} -e -p -m -W -X`, true);
    for (const value of given.values(LOADING)) this.note(value, cwd);
    // With code on the command line, or only a syntax check, the files named are data.
    const script = given.operands.find((word) => word !== "run");
    if (!given.has("-c -e -p --eval --check")) this.note(script, cwd);
  }

  private packageScript({ program, args, cwd }: ProgramRun): void {
    const folderOptions = "--prefix -C --cwd --dir";
    const given = parseOptions(args, `${folderOptions} --filter --workspace`);
    if (program === "bun" && given.operands[0] === "test") return;
    const folder = resolve(cwd, given.values(folderOptions)[0] ?? ".");
    const scripts = packageScripts(folder);
    const names = given.operands.map((name) => (name === "t" ? "test" : name));
    if (program !== "bun" || names.some((name) => Object.hasOwn(scripts, name))) this.note("package.json", folder);
    for (const [name, script] of Object.entries(scripts)) {
      if (names.includes(name) || names.includes(name.replace(/^(pre|post)/, ""))) this.script(script, folder);
    }
  }

  private make({ args, cwd }: ProgramRun): void {
    const given = parseOptions(args, "-C -f --directory --file");
    const folder = resolve(cwd, given.values("-C --directory")[0] ?? ".");
    const [file = "Makefile"] = given.values("-f --file");
    this.note(file, folder);
    const targets = given.operands.filter((word) => !word.includes("="));
    for (const line of recipeLines(textOrEmpty(resolve(folder, file)), targets)) this.script(line, folder);
  }

  private executed(path: string | undefined, cwd: string, byShell = false): void {
    if (!path) return;
    this.note(path, cwd);
    const text = textOrEmpty(resolve(cwd, path));
    if (byShell || /^#!.*\b(ba|da|z|k)?sh\b/.test(text) || path.endsWith(".sh")) this.script(text, cwd);
  }

  private note(path: string | undefined, cwd: string): void {
    if (path) this.found.add(resolve(cwd, path)).add(realPath(cwd, path));
  }
}

/** The commands of these targets, or of the first, and of all that they depend on, with plain variables filled in. */
function recipeLines(makefile: string, targets: string[]): string[] {
  const joined = makefile.replaceAll("\r\n", "\n").replaceAll("\\\n", " ");
  const variables = new Map([...joined.matchAll(/^(\w+) *[:?]?= *(.*)/gm)].map(([, name, value]) => [name, value]));
  variables.set("MAKE", "make");
  const text = joined.replace(/\$[({](\w+)[)}]/g, (_, name) => variables.get(name) ?? "");
  const rules = [...text.matchAll(/^([^\s.#:=][^:=\n]*):(?!=)(.*)((?:\n(?:\t.*|#.*|$))*)/gm)].map(
    ([, names = "", needs = "", recipe = ""]) => ({
      names: names.trim().split(/\s+/),
      needs: needs.trim().split(/\s+/),
      recipe,
    }),
  );
  const wanted = new Set(targets.length > 0 ? targets : rules[0]?.names);
  const lines: string[] = [];
  for (const target of wanted) {
    for (const rule of rules.filter(({ names }) => names.includes(target))) {
      for (const need of rule.needs) wanted.add(need);
      lines.push(...rule.recipe.split("\n").map((line) => line.replace(/^\t[@+-]*/, "")));
    }
  }
  return lines;
}
