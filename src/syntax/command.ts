/** Splits a shell command into the simple commands that it would run. */
import type { Node } from "web-tree-sitter";
import { withTree } from "./parser.ts";
import { readWord, type Word } from "./shell-word.ts";

export interface Redirection {
  /** Without the descriptor before it: `>` for `2>`. For `<<` and `<<<` the target is the text fed in. */
  operator: string;
  target: Word;
}

export interface SimpleCommand {
  /** `NAME=value` words first, if any, then the program and its arguments. */
  words: Word[];
  redirections: Redirection[];
  /** The operator that ties it to the command before. */
  joiner: ";" | "&&" | "||" | "|";
  /** The subshells and substitutions around it, as a path: `/` is the shell itself, `/8/20` is two deep. */
  shell: string;
}

const MAX_LENGTH = 200_000;
const MAX_DEPTH = 500;

/**
 * In the order that they start, so those of a substitution come before the command that holds it.
 * Gives undefined for a command that is too long or too tangled to read.
 */
export async function parseCommand(source: string): Promise<SimpleCommand[] | undefined> {
  if (source.length > MAX_LENGTH) return undefined;
  const plain = parsePlain(source);
  if (plain) return plain;
  // The grammar takes every `((` for arithmetic; where that fails, bash sees two subshells.
  const hasNested = source.includes("((") && (await withTree("bash", source, (root) => root.hasError));
  return withTree("bash", hasNested ? source.replace(/\((?=\()/g, "( ") : source, readTree);
}

const BARE = /[^\s\p{Cc}'"\\$`;&|<>(){}]|\{[^\s\p{Cc}'"\\$`;&|<>(){},.]*\}|\$\?/u.source;
const QUOTED = /'[^']*'|"(?:[^"\\$`]|\\.|\$(?=["|?]))*"|\\./s.source;
const TOKEN = new RegExp(
  `[ \\t]+|\\\\\\n|#[^\\n]*|(?<joiner>&&|\\|\\||[|;\\n])|(?:\\d|&(?=>[^&]))?(?<operator>>>|>&|>|<(?![<>&]))|(?<word>(?:${BARE}|${QUOTED})+)`,
  "suy",
);
const KEYWORD = /^(if|then|elif|else|fi|for|while|until|do|done|case|esac|select|function|coproc|!|\[\[)$/;

/**
 * Reads a plain command, made only of literal words, globs, redirections and `; && || |`, so that its text shows all
 * that will run. It does without the grammar, which costs memory and differs from a real shell in corners.
 * Gives undefined for any other, so what it does return can be trusted to grant an approval.
 */
export function parsePlain(source: string): SimpleCommand[] | undefined {
  const commands: SimpleCommand[] = [];
  let current = emptyCommand(";", "/");
  let operator: string | undefined;
  const line = `${source}\n`;
  for (let at = 0; at < line.length; at = TOKEN.lastIndex) {
    TOKEN.lastIndex = at;
    const token = TOKEN.exec(line)?.groups;
    if (!token) return undefined;
    if (token.word !== undefined) {
      // `{name}>file` and `12>file` name a descriptor, and the first sets a variable.
      if (/^[<>]/.test(line[TOKEN.lastIndex] ?? "") && /^\d+$|\}/.test(token.word)) return undefined;
      const word = readWord(token.word);
      if (operator) current.redirections.push({ operator, target: word });
      // Shells disagree about the words after `&>`, and a keyword opens a larger construct.
      else if (current.words.length === 0 ? KEYWORD.test(word.text) : current.redirections.length > 0) return undefined;
      else current.words.push(word);
      operator = undefined;
    } else if (token.operator) {
      if (operator || current.words.length === 0) return undefined;
      operator = token.operator;
    } else if (token.joiner) {
      if (operator || (current.words.length === 0 && token.joiner !== "\n")) return undefined;
      if (current.words.length === 0) continue;
      commands.push(current);
      current = emptyCommand(joinerOf(token.joiner), "/");
    }
  }
  return current.joiner === ";" && current.words.length === 0 ? commands : undefined;
}

const emptyCommand = (joiner: SimpleCommand["joiner"], shell: string): SimpleCommand => ({
  words: [],
  redirections: [],
  joiner,
  shell,
});

const joinerOf = (token: string) => (token === "&&" || token === "||" ? token : token.startsWith("|") ? "|" : ";");

const SUBSHELLS = new Set(["subshell", "command_substitution", "process_substitution"]);
const SIMPLE = new Set(["command", "declaration_command", "variable_assignments"]);
const JOINERS = new Set([";", "&", "&&", "||", "|", "|&"]);

function readTree(root: Node): SimpleCommand[] | undefined {
  const commands: SimpleCommand[] = [];
  let joiner: SimpleCommand["joiner"] = ";";
  let tooDeep = false;

  function add(words: string[], shell: string): SimpleCommand {
    const command = { ...emptyCommand(joiner, shell), words: words.map(readWord) };
    commands.push(command);
    joiner = ";";
    return command;
  }

  function visit(node: Node, outer: string, depth: number, inCommand: boolean): void {
    tooDeep ||= depth > MAX_DEPTH;
    if (tooDeep) return;
    const { type } = node;
    const shell = SUBSHELLS.has(type) ? `${outer.replace(/\/$/, "")}/${node.startIndex}` : outer;
    const isSimple = SIMPLE.has(type) || (type === "variable_assignment" && !inCommand);
    const own = joiner;

    if (JOINERS.has(type)) joiner = joinerOf(type);
    // A loop's variable is as good as assigned each of its values.
    if (type === "for_statement") {
      const name = node.childForFieldName("variable")?.text;
      const assignments = node.childrenForFieldName("value").map((value) => `${name}=${value.text}`);
      add(assignments, shell);
    }
    if (type.endsWith("_redirect") && !inCommand) redirect(commands.at(-1) ?? add([], shell), node);
    for (const child of node.children) visit(child, shell, depth + 1, isSimple);
    if (!isSimple) return;
    joiner = own;
    const parts = type === "variable_assignment" ? [node] : node.children;
    const command = add([], shell);
    for (const part of parts) {
      if (part.type.endsWith("_redirect")) redirect(command, part);
      else command.words.push(readWord(part.text));
    }
  }

  visit(root, "/", 0, false);
  return tooDeep ? undefined : commands;
}

/** The grammar takes the words after a redirection for more targets; they are arguments. */
function redirect(command: SimpleCommand, node: Node): void {
  const operator = node.children.find((child) => !child.isNamed)?.type ?? "";
  if (node.type === "heredoc_redirect") {
    const text = node.children.find((child) => child.type === "heredoc_body")?.text ?? "";
    command.redirections.push({ operator: "<<", target: { text, pattern: "" } });
    return;
  }
  const [target, ...more] = node.namedChildren.filter((child) => child.type !== "file_descriptor");
  if (target) command.redirections.push({ operator, target: readWord(target.text) });
  for (const word of more) command.words.push(readWord(word.text));
}
