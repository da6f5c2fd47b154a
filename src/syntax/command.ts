/** Splits a shell command into the simple commands that it would run. */
import { type Command, forEachChild, parse, type SyntaxNode } from "unbash";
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
const MAX_DEPTH = 250;

/**
 * In the order that they start, so those of a substitution come before the command that holds it.
 * Gives undefined for a command that is too long or too tangled to read.
 */
export function parseCommand(source: string): SimpleCommand[] | undefined {
  return source.length > MAX_LENGTH ? undefined : (parsePlain(source) ?? parseFull(source));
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
 * that will run. It accepts only what it knows that every shell reads alike, where the full parser makes the best of any text.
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

const SUBSHELLS = new Set(["Subshell", "CommandExpansion", "ProcessSubstitution", "ArithmeticCommandExpansion"]);
/** What cannot be arithmetic: a name with another word or a path after it, or a `;`. */
const NOT_ARITHMETIC = /[a-z]\s+(-*[a-z]|[$'"])|\.\.|\s\.|;/i;

function parseFull(source: string): SimpleCommand[] | undefined {
  const commands: SimpleCommand[] = [];
  /** The substitutions in a here-document are read once its line has ended. */
  const hereDocuments: SyntaxNode[] = [];
  let joiner: SimpleCommand["joiner"] = ";";
  let tooDeep = false;

  function add(words: string[], shell: string): SimpleCommand {
    const command = { ...emptyCommand(joiner, shell), words: words.map(readWord) };
    commands.push(command);
    joiner = ";";
    return command;
  }

  function visit(node: SyntaxNode, outer: string, depth: number, isTimed = false): void {
    const errors = (node.type === "Script" && node.errors) || [];
    tooDeep ||= depth > MAX_DEPTH || errors.some(({ message }) => message.includes("nesting depth"));
    if (tooDeep) return;
    const shell = SUBSHELLS.has(node.type) ? `${outer.replace(/\/$/, "")}/${node.pos}` : outer;
    const enter = (child: SyntaxNode) => visit(child, shell, depth + 1);

    function redirect({ redirections }: SimpleCommand, redirects: Command["redirects"]): void {
      for (const one of redirects) {
        if (one.type === "HereDoc") {
          redirections.push({ operator: "<<", target: { text: one.body.text, pattern: "" } });
          hereDocuments.push(one);
        } else if (one.target) {
          redirections.push({ operator: one.operator, target: readWord(one.target.text) });
          enter(one.target);
        }
      }
    }

    if (node.type === "Command") {
      const own = joiner;
      const parts = [...node.prefix, node.name, ...node.args].flatMap((part) => (part && "text" in part ? part : []));
      parts.forEach(enter);
      joiner = own;
      redirect(add([...(isTimed ? ["time"] : []), ...parts.map(({ text }) => text)], shell), node.redirects);
    } else if (node.type === "Redirected") {
      enter(node.command);
      redirect(commands.at(-1) ?? add([], shell), node.redirects);
    } else if (node.type === "Statement") {
      const earlier = hereDocuments.length;
      enter(node.command);
      joiner = ";";
      hereDocuments.splice(earlier).forEach(enter);
    } else if (node.type === "AndOr" || node.type === "Pipeline") {
      // Only in bash is `time` a keyword. Elsewhere it is a program, with options of its own.
      const hasTime = node.type === "Pipeline" && node.prefixes.some(({ type }) => type === "Time");
      for (const [index, part] of node.commands.entries()) {
        if (index > 0) joiner = joinerOf(node.operators[index - 1] ?? "");
        visit(part, shell, depth + 1, hasTime && index === 0);
      }
    } else if (node.type === "ArithmeticCommand" && NOT_ARITHMETIC.test(node.body)) {
      // To a shell without `(( ))`, these are two subshells.
      enter(parse(`( ${node.body} )`));
    } else {
      // A loop's variable is as good as assigned each of its values.
      if (node.type === "For" || node.type === "Select")
        add(node.wordlist?.map(({ text }) => `${node.name.text}=${text}`) ?? [], shell);
      forEachChild(node, enter);
    }
  }

  // The parser may give up at a syntax error. Another shell may not, so what follows is read too.
  for (let rest = source, errors = 0; rest && !tooDeep; tooDeep ||= ++errors > MAX_DEPTH) {
    const script = parse(rest);
    visit(script, "/", 0);
    rest = script.errors ? rest.slice((script.commands.at(-1)?.end ?? 0) + 1) : "";
  }
  return tooDeep ? undefined : commands;
}
