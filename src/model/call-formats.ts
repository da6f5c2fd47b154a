/** The ways in which model families write a call as text. Each is read from an exact position. */
import { parseJson } from "../config/kinds.ts";
import { parametersOf } from "./call-arguments.ts";
import { at, endOfValue } from "./json.ts";
import type { ToolSpec } from "./types.ts";

export interface WrittenCall {
  name: string;
  /** JSON text, not yet checked; undefined if the call breaks off. */
  arguments: string | undefined;
  end: number;
}

/** Text that opens a call and has no other use. */
export const CALL_MARKERS = [
  "<tool_call>",
  "<function=",
  "<function_calls>",
  "<minimax:tool_call>",
  "<invoke name=",
  "<｜DSML｜",
  "<｜tool▁call",
  "<|tool_call",
  "<|python_tag|>",
  "<|start|>assistant",
  "<|channel|>commentary",
  "[TOOL_CALLS]",
  "[TOOL_REQUEST]",
];

/** What stands around and between calls. */
export const WRAPPING =
  /(?:\s|<\/?(?:minimax:|｜DSML｜)?(?:tool_calls?|function_calls|tools)>|<\|(?:tool_call(?:s_section)?_(?:begin|start|end)|python_tag|call|eom_id)\|>|<\|start\|>assistant|<\|tool_call>|<tool_call\|>|<｜tool▁calls?▁(?:begin|end)｜>|\[(?:TOOL_CALLS|(?:END_)?TOOL_REQUEST)\]|[[\],;](?=\s*(?:[<{`\]]|\w+\(|$))|\](?=\n))*/y;

interface CallFormat {
  /** Captures the name, and stops at the arguments. */
  head: RegExp;
  /** Reads on from the end of the head. Undefined if the call breaks off. */
  read(text: string, start: number, tool?: ToolSpec): { name?: string; arguments: string; end: number } | undefined;
  isBare?: true;
}

export function matchAt(pattern: RegExp, text: string, start: number) {
  pattern.lastIndex = start;
  const match = pattern.exec(text);
  return match ? { groups: match.slice(1), end: pattern.lastIndex } : undefined;
}

/** Arguments as JSON. `tail` takes what may follow them, and captures the name if that comes last. */
const json = (head: RegExp, tail = /(?:)/y): CallFormat => ({
  head,
  read(text, start) {
    const end = endOfValue(text, start);
    if (!end) return undefined;
    const rest = matchAt(tail, text, end);
    return { name: rest?.groups[0], arguments: text.slice(start, end), end: rest?.end ?? end };
  },
});

/** Values between tags are raw text, so only the tool's schema can say whether `10` is a number. */
const tagged = (head: RegExp, pair: RegExp, closing: RegExp): CallFormat => ({
  head,
  read(text, position, tool) {
    const values = new Map<string, unknown>();
    for (let next = matchAt(pair, text, position); next; next = matchAt(pair, text, position)) {
      const [key = "", raw = ""] = next.groups;
      const isText = [at(parametersOf(tool), key, "type") ?? "string"].flat().includes("string");
      values.set(key, isText ? raw : (parseJson(raw.replace(/^(True|False)$/, (word) => word.toLowerCase())) ?? raw));
      position = next.end;
    }
    const end = matchAt(closing, text, position)?.end;
    return end ? { arguments: JSON.stringify(Object.fromEntries(values)), end } : undefined;
  },
});

/** Arguments written like JSON but with bare keys, and with strings that `string` matches and `decode` reads. */
const literal = (head: RegExp, string: RegExp, decode: (groups: (string | undefined)[]) => string): CallFormat => ({
  head,
  read(text, position) {
    let translated = "{";
    for (let depth = 1; ; ) {
      const quoted = matchAt(string, text, position);
      const token = quoted ?? matchAt(/(\w+)\s*[=:]|(\w+|[^"'<])/y, text, position);
      if (!token) return undefined;
      position = token.end;
      const [key, other = ""] = token.groups;
      if (quoted) translated += JSON.stringify(decode(quoted.groups));
      else if (key) translated += `"${key}":`;
      else {
        depth += Number(/[([{]/.test(other)) - Number(/[)\]}]/.test(other));
        if (depth === 0) return { arguments: `${translated}}`, end: position };
        translated += other.replace("(", "[").replace(")", "]");
      }
    }
  },
});

const PYTHON_ESCAPES: Record<string, string> = { n: "\n", t: "\t", r: "\r", "\\": "\\", '"': '"', "'": "'" };

const pythonString = ([raw, , body = ""]: (string | undefined)[]) =>
  raw
    ? body
    : body.replace(/\\(?:u([\da-fA-F]{4})|(.))/g, (whole, code, char) =>
        code ? String.fromCharCode(Number.parseInt(code, 16)) : (PYTHON_ESCAPES[char] ?? whole),
      );

/** A format that opens with the bare name looks like any code, so it counts only for a tool that is offered. */
const offeredOnly = (format: CallFormat): CallFormat => ({ ...format, isBare: true });

const FORMATS: CallFormat[] = [
  // Hermes, Llama 3, older Mistral, LM Studio: {"name": "read", "arguments": {…}}
  json(
    /\{\s*(?:"(?:type|id)"\s*:\s*"[^"]*"\s*,\s*)*(?:"function"\s*:\s*\{\s*)?["']?(?:name|tool|function)["']?\s*:\s*["']([\w.-]+)["']\s*,\s*["']?(?:arguments|parameters|args|input)["']?\s*:\s*(?=[{"]|$)/y,
    /(?:\s*,\s*"id"\s*:\s*"[^"]*")?(?:[\s,]*\})*/y,
  ),
  // The same with the name last, and with no arguments
  json(/\{\s*"(?:arguments|parameters)"\s*:\s*(?=\{)/y, /\s*,\s*"name"\s*:\s*"([\w.-]+)"\s*\}/y),
  { head: /(?<=[>\]]\s{0,4})\{\s*"name"\s*:\s*"([\w.-]+)"\s*\}/y, read: (_, end) => ({ arguments: "{}", end }) },
  // Llama 3.1: <function=read>{…}</function>
  json(/<function=([\w.-]+)>\s*(?=\{)/y, /\s*<\/function>/y),
  // Qwen3-Coder: <function=read><parameter=path>a.ts</parameter></function>
  tagged(
    /<function=([\w.-]+)>/y,
    /\s*<parameter=([\w-]+)>\n?(.*?)(?:\n?<\/parameter>(?=\s*(?:<parameter=|<\/function>|<\/tool_call>|$))|(?=\n<parameter=|\n<\/function>\s*(?:<\/tool_call>|$)))/sy,
    /\s*<\/(?:function|tool_call)>/y,
  ),
  // MiniMax, newer DeepSeek: <invoke name="read"><parameter name="path">a.ts</parameter></invoke>
  tagged(
    /<(?:｜DSML｜)?invoke name="([\w.-]+)">/y,
    /\s*<(?:｜DSML｜)?parameter name="([\w-]+)"[^>]*>(.*?)<\/(?:｜DSML｜)?parameter>/sy,
    /\s*<\/(?:｜DSML｜)?invoke>/y,
  ),
  // GLM: read<arg_key>path</arg_key><arg_value>a.ts</arg_value></tool_call>
  tagged(
    /([\w.-]+)(?=\s*(?:<arg_key>|<\/tool_call>))/y,
    /\s*<arg_key>([\w-]+)<\/arg_key>\s*<arg_value>(.*?)<\/arg_value>/sy,
    /\s*<\/tool_call>/y,
  ),
  // gpt-oss: <|channel|>commentary to=functions.read<|message|>{…}
  json(/(?:<\|channel\|>)?(?:commentary |analysis )?to=functions\.([\w-]+?)(?:json)?(?![\w-])[^{\n]{0,60}(?=\{)/y),
  // Gemma 4: call:read{path:<|"|>a.ts<|"|>}
  literal(
    /call:([\w.-]+)\{/y,
    /<\|"\|>(.*?)<\|"\|>|"((?:[^"\\]|\\.)*)"/sy,
    ([raw, quoted]) => raw ?? pythonString(["", "", quoted]),
  ),
  // DeepSeek V3 and R1: function<｜tool▁sep｜>read, then {…} in a fence
  json(/function<｜tool▁sep｜>([\w.-]+)\s*```(?:json)?\s*(?=\{)/y, /\s*```/y),
  // Cline and Roo Code: <read><path>a.ts</path></read>
  tagged(
    /<([a-z]+_[a-z_]+|search|finish)>(?=\s*<(?!\/|function)\w+>)/y,
    /\s*<(\w+)>\n?(.*?)<\/(?:\1)>/sy,
    /\s*<\/\w+>/y,
  ),
  // Mistral, DeepSeek V3.1 and Kimi: the name, a separator that a server may have stripped, then {…}
  offeredOnly(
    json(
      /(?:functions\.)?([\w-]+)(?::\d+)?(?:\[CALL_ID\]\w+)?(?:\[ARGS\]|<｜tool▁sep｜>|<\|tool_call_argument_begin\|>)?\s*(?=\{)/y,
    ),
  ),
  // Python style, in a list: [read(path="a.ts"), …]
  offeredOnly(
    literal(/(?<=[[,>]\s{0,8})(\w+)\((?=\s*(?:\w+\s*=|\)))/y, /(r?)("""|'''|"|')((?:[^\\]|\\.)*?)\2/sy, pythonString),
  ),
];

export function readCall(text: string, start: number, tools: ToolSpec[]): WrittenCall | undefined {
  for (const { head, read, isBare } of FORMATS) {
    const opening = matchAt(head, text, start);
    const name = opening?.groups[0] ?? "";
    const tool = tools.find((tool) => tool.function.name === name);
    if (!opening || (isBare && !tool)) continue;
    const call = read(text, opening.end, tool);
    // A call that breaks off takes the rest of the text with it, since no one can tell where it was meant to end.
    return { name: call?.name ?? name, arguments: call?.arguments, end: call?.end ?? text.length };
  }
  return undefined;
}
