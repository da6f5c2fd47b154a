/** A scripted task of any number of turns, each one edit, which stays within the default limits but for the turns. */
import { calls, type Responder, say } from "../support/model-server.ts";
import { create, finish } from "../support/replies.ts";

export const LONG_TASK = {
  env: { LOA_MAX_EXECUTION_LOOPS: "5000" },
  args: ["Write every part", "--mode", "fast", "--check", "test -f last.ts"],
};

export const longTask =
  (turns: number): Responder =>
  (_, turn) =>
    turn < turns - 1
      ? calls(say(`Part ${turn} is next.`), create(`src/part-${turn % 40}.ts`, `export const part = ${turn};\n`))
      : calls(create("last.ts", "export {};\n"), finish("Every part is written."));
