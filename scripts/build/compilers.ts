/** The optimising compilers cost a short run more time and memory than they save, so each comes in late. */
import { COMMANDS } from "../../src/cli/commands.ts";

/** Commands that need the JIT at once, and those that may parse code. */
const COMPUTING = ["index", "search"];
const PARSING = [...COMPUTING, "run", "resume", "serve", "memory", "acp", "mcp"];
const WARM_MS = 700;

/** At its default of 50,000, optimising tree-sitter doubles the time of a first parse, and takes 8 MiB. */
const WASM_THRESHOLD = { name: "BUN_JSC_thresholdForOMGOptimizeAfterWarmUp", value: "1000000" };

/** The executable starts with its JIT held back. */
export const letJitIn = (): void => Bun.unsafe.setJITPolicy(1);

export function tuneCompilersFor(args: string[]): void {
  const command = args.find((word) => Object.hasOwn(COMMANDS, word) || /^--(help|version)$/.test(word)) ?? "serve";
  if (PARSING.includes(command)) raiseWasmThreshold(args);
  if (COMPUTING.includes(command)) letJitIn();
  else setTimeout(letJitIn, WARM_MS).unref();
}

/** Only the environment at a process's start can set it, so the process starts again, which takes 5 ms. */
function raiseWasmThreshold(args: string[]): void {
  const { name, value } = WASM_THRESHOLD;
  if (process.env[name]) return void delete process.env[name];
  // An open file that the shell passed on, as with `--plan <(…)`, would be closed.
  if (args.some((word) => /\/fd\/\d/.test(word))) return;
  try {
    process.execve?.(process.execPath, [process.argv0, ...args], { ...process.env, [name]: value });
  } catch {
    // An emulator may be unable to start another program. This one goes on as it is.
  }
}
