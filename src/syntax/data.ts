/** Finds the first fault in a file of data: JSON, a notebook, YAML or TOML. */
import { messageOf } from "../base/user-error.ts";
import { MAX_LENGTH, type SyntaxFault } from "./parser.ts";

const JSON_FILE = /\.(jsonc?|ipynb)$/i;
const JSON_WITH_COMMENTS = /\.jsonc$|(^|\/)(\.vscode\/.*|[tj]sconfig.*|\.?devcontainer|\.eslintrc|deno)\.json$/;
const YAML_FILE = /\.ya?ml$/i;
const TOML_FILE = /\.toml$/i;
/** A Helm or Jinja template is YAML or TOML only once it is filled in. */
const TEMPLATE = /^\s*\{[{%]|\{\{-? *(\.|include |template )/m;
/** Finding a repeated key takes the YAML parser a time that grows with the square of the keys. */
const MAX_LENGTH_FOR_KEYS = 200_000;

export const isDataFile = (path: string): boolean => [JSON_FILE, YAML_FILE, TOML_FILE].some((name) => name.test(path));

/** Only the first fault can be found, so a file that had one before gets none. */
export async function newDataFaults(path: string, before: string, after: string): Promise<SyntaxFault[]> {
  const find = finderFor(path, before);
  const fault = await find?.(after);
  return fault && (before.trim() === "" || !(await find?.(before))) ? [fault] : [];
}

function finderFor(path: string, before: string) {
  if (JSON_FILE.test(path)) {
    const lenient = JSON_WITH_COMMENTS.test(path) || (before.trim() !== "" && jsonError(before, false) !== undefined);
    return (text: string) => jsonError(text, lenient);
  }
  const find = YAML_FILE.test(path) ? yamlError : TOML_FILE.test(path) ? tomlError : undefined;
  return find && ((text: string) => (text.length > MAX_LENGTH || TEMPLATE.test(text) ? undefined : find(text)));
}

async function yamlError(text: string): Promise<SyntaxFault | undefined> {
  const { parseAllDocuments } = await import("yaml");
  const options = { prettyErrors: false, uniqueKeys: text.length <= MAX_LENGTH_FOR_KEYS };
  const [error] = parseAllDocuments(text, options).flatMap(({ errors }) => errors);
  return error && { start: error.pos[0], end: error.pos[0], message: error.message };
}

/** Bun's parser names no place, so that is found as the fewest first lines which give the same error. */
function tomlError(text: string): SyntaxFault | undefined {
  const message = tomlMessage(text);
  if (!message) return undefined;
  const lines = text.split(/(?<=\n)/);
  let [good, bad] = [0, lines.length];
  while (bad - good > 1) {
    const middle = Math.floor((good + bad) / 2);
    if (tomlMessage(lines.slice(0, middle).join("")) === message) bad = middle;
    else good = middle;
  }
  const start = lines.slice(0, good).join("").length;
  return { start, end: start, message };
}

function tomlMessage(text: string): string | undefined {
  try {
    Bun.TOML.parse(text);
    return undefined;
  } catch (error) {
    const message = messageOf(error).replace("TOML Parse error: ", "");
    // TOML allows integers that are too large for JavaScript.
    return message.includes("losslessly") ? undefined : message;
  }
}

const JSON_TOKEN =
  /(?<space>\s+)|(?<comment>\/\/.*|\/\*[\s\S]*?\*\/)|(?<string>"[^"\\\n\r\t]*(?:\\(?:["\\/bfnrt]|u[\da-fA-F]{4})[^"\\\n\r\t]*)*")|(?<scalar>-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?|true|false|null)|[\s\S]/g;

type Expected = "a value" | "a quoted key" | "a colon" | "a comma or a closing bracket" | "the end";

/** Finds where JSON goes wrong, which `JSON.parse` does not tell. `lenient` allows comments and trailing commas. */
export function jsonError(text: string, lenient: boolean): SyntaxFault | undefined {
  const closers: string[] = [];
  let expected = "a value" as Expected;
  let mayClose = false;
  for (const { 0: token, index, groups = {} } of text.matchAll(JSON_TOKEN)) {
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
