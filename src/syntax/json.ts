/** Finds where JSON goes wrong, which `JSON.parse` does not tell. */
import type { Fault } from "./errors.ts";

const TOKEN =
  /(?<space>\s+)|(?<comment>\/\/.*|\/\*[\s\S]*?\*\/)|(?<string>"[^"\\\n\r\t]*(?:\\(?:["\\/bfnrt]|u[\da-fA-F]{4})[^"\\\n\r\t]*)*")|(?<scalar>-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?|true|false|null)|[\s\S]/g;

type Expected = "a value" | "a quoted key" | "a colon" | "a comma or a closing bracket" | "the end";

/** `lenient` allows comments and trailing commas. */
export function jsonError(text: string, lenient: boolean): Fault | undefined {
  const closers: string[] = [];
  let expected = "a value" as Expected;
  let mayClose = false;
  for (const { 0: token, index, groups = {} } of text.matchAll(TOKEN)) {
    if (groups.space || (groups.comment && lenient)) continue;
    const closes = mayClose && token === closers.at(-1);
    if (closes) closers.pop();
    mayClose = true;
    if (closes || (expected === "a value" && (groups.string || groups.scalar))) {
      expected = closers.length > 0 ? "a comma or a closing bracket" : "the end";
    } else if (expected === "a value" && (token === "{" || token === "[")) {
      closers.push(token === "{" ? "}" : "]");
      expected = token === "{" ? "a quoted key" : "a value";
    } else if (expected === "a quoted key" && groups.string) [expected, mayClose] = ["a colon", false];
    else if (expected === "a colon" && token === ":") [expected, mayClose] = ["a value", false];
    else if (expected === "a comma or a closing bracket" && token === ",") {
      [expected, mayClose] = [closers.at(-1) === "}" ? "a quoted key" : "a value", lenient];
    } else return { start: index, end: index, message: `expected ${expected}` };
  }
  return expected === "the end" ? undefined : { start: text.length, end: text.length, message: `expected ${expected}` };
}
