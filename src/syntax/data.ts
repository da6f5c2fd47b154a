/** Finds the first fault in a file of data: JSON, a notebook, YAML or TOML. */
import { messageOf } from "../base/user-error.ts";
import type { Fault } from "./errors.ts";
import { jsonError } from "./json.ts";
import { MAX_LENGTH } from "./parser.ts";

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
export async function newDataFault(path: string, before: string, after: string): Promise<Fault | undefined> {
  const find = finderFor(path, before);
  const fault = await find?.(after);
  return fault && (before.trim() === "" || !(await find?.(before))) ? fault : undefined;
}

function finderFor(path: string, before: string) {
  if (JSON_FILE.test(path)) {
    const lenient = JSON_WITH_COMMENTS.test(path) || (before.trim() !== "" && jsonError(before, false) !== undefined);
    return (text: string) => jsonError(text, lenient);
  }
  const find = YAML_FILE.test(path) ? yamlError : TOML_FILE.test(path) ? tomlError : undefined;
  return find && ((text: string) => (text.length > MAX_LENGTH || TEMPLATE.test(text) ? undefined : find(text)));
}

async function yamlError(text: string): Promise<Fault | undefined> {
  const { parseAllDocuments } = await import("yaml");
  const options = { prettyErrors: false, uniqueKeys: text.length <= MAX_LENGTH_FOR_KEYS };
  const [error] = parseAllDocuments(text, options).flatMap(({ errors }) => errors);
  return error && { start: error.pos[0], end: error.pos[0], message: error.message };
}

/** Bun's parser names no place, so that is found as the fewest first lines which give the same error. */
function tomlError(text: string): Fault | undefined {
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
