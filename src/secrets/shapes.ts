/** Finds secrets by their form, in any text: passwords in URLs, private keys and the tokens of well-known services. */
import { rules } from "@secretlint/secretlint-rule-preset-recommend";
import { namesCredential } from "../config/secrets.ts";

export type SecretSpan = [start: number, end: number];

/** Whether a value holds a long run of mixed letters and digits, as generated keys do and names do not. */
export const looksGenerated = (value: string): boolean => generatedRunsIn(value).length > 0;

export const SHORTEST_RUN = 12;
export const LONG_RUN = new RegExp(`[a-z\\d]{${SHORTEST_RUN},}`, "gi");
export const generatedRunsIn = (value: string): string[] =>
  (value.match(LONG_RUN) ?? []).filter((run) => /\d[a-z]+\d|[a-z]\d+[a-z]/i.test(run));

/** `$NAME`, `${name}`, `#{name}`, `{{ name }}`, `<name>`, `[name]`, `%s`, `%(name)s` and `%NAME%`. */
const REFERENCE = /^(\$[a-z_]+\d?|\$\d|[$#]?\{[^"]*\}|\$\(.*\)|<.*>|\[[^"]*\]|%(\(\w+\))?[a-z]|%\w+%)$/i;
const PLACEHOLDER = /^((your|test|dummy|fake|example|sample|change|replace)[_ -][a-z_ -]+|([\w-]+[_-])?(x+|\*+|\.+))$/i;

/** Whether a value only stands where a secret would, as `${PASSWORD}` and `your-key-here` do. */
export const isPlaceholder = (value: string): boolean =>
  (REFERENCE.test(value) || PLACEHOLDER.test(value)) && !looksGenerated(value);

const spanOf = (match: RegExpExecArray, group: number): SecretSpan => match.indices?.[group] ?? [0, 0];

/** The password may have an `@` or a `/` that is not escaped. A port and an image's tag are no passwords. */
const URL_LOGIN =
  /:\/\/([^\s:/@?#"'`<>]{0,256})(?::(?!\d{1,5}[/,?#'\\])([^\s/"`<>]{1,256}|[\w+/=]{1,256}))?@(?=[\w[${])(?!sha256:)/dg;
const URL_PARAMETER = /[?&;]([\w-]{1,40})=([^\s&;#"'`<>\\]+)/dg;
/** What manuals and test setups use for a password. */
const STOCK_PASSWORD = /^(my|db|the|some)?[_-]?(pass(word|wd)?|secret|token|postgres|changeme|example|x-oauth-basic)$/i;
/** Code that builds a URL or matches one. */
const CODE = /[$#]\{|\{[\w.[\]'()]*\}|' ?[+.,]|\[\^|\(\.[*+]|\\[wSd][*+]/;

const isPassword = (value: string) =>
  value.length > 5 && !STOCK_PASSWORD.test(value) && !isPlaceholder(value) && !CODE.test(value);

export function urlSecrets(text: string): SecretSpan[] {
  if (!text.includes("://")) return [];
  const logins = text.matchAll(URL_LOGIN).flatMap((match) => {
    const [, user = "", password = ""] = match;
    if (isPassword(password) && password !== user) return [spanOf(match, 2)];
    // Some services take a token in place of the user's name.
    return looksGenerated(user) && !CODE.test(user) ? [spanOf(match, 1)] : [];
  });
  const parameters = text.matchAll(/:\/\/[^\s"'`<>]+/g).flatMap(({ 0: url, index }) =>
    url.matchAll(URL_PARAMETER).flatMap((match): SecretSpan[] => {
      const [, name = "", value = ""] = match;
      const isCredential = (namesCredential(name) || /^sig$|signature$/i.test(name)) && looksGenerated(value);
      const [start, end] = spanOf(match, 2);
      return (isCredential || /^(password|pwd)$/i.test(name)) && isPassword(value)
        ? [[index + start, index + end]]
        : [];
    }),
  );
  return [...logins, ...parameters];
}

/** A key's lines are found one by one, since a listing puts a number before each, and may end before the key does. */
function privateKeyLines(text: string): SecretSpan[] {
  const keys = text.matchAll(/-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----((?:[^-]|-(?!----)){0,12000})/dg);
  return [...keys].flatMap((key) => {
    const [start] = spanOf(key, 1);
    const runs = [...(key[1] ?? "").matchAll(/(?<!\\)[A-Za-z\d+/]{16,}=*/g)];
    // Code that only names the header is followed by no such line.
    if (!runs.some(([run]) => run.length >= 60 && looksGenerated(run))) return [];
    return runs.map(({ 0: run, index }): SecretSpan => [start + index, start + index + run.length]);
  });
}

/** A line of a key's body, alone but for a line number, quotes or a joining sign. */
const KEY_BODY_LINE =
  /^(?:[^\n"'`]{0,200}?[|:-])?[ \t+"'`]*([A-Za-z\d+/]{70}|[A-Za-z\d+/]{64})(?:\\n)?[ \t+,;\\"'`]*\r?$/dgm;
const HEADED_BLOCK = /-----BEGIN (?![A-Z ]*PRIVATE)[A-Z ]+-----(?:[^-]|-(?!----))*/g;

/** An excerpt may start after a key's header. A block whose header shows it to be public is left alone. */
function headlessKeyLines(text: string): SecretSpan[] {
  if (!/[A-Za-z\d+/]{64}/.test(text)) return [];
  const unheaded = text.replace(HEADED_BLOCK, (block) => " ".repeat(block.length));
  return [...unheaded.matchAll(KEY_BODY_LINE)]
    .filter(
      ([line = "", run = ""]) => !/sha\d+-/.test(line) && /[G-Z]/.test(run) && /[g-z]/.test(run) && looksGenerated(run),
    )
    .map((match) => spanOf(match, 1));
}

/** Shapes that Secretlint leaves out: AWS key ids, Azure's and Google's keys, JSON web tokens, `sk-` keys and HTTP credentials. */
const OTHER_TOKENS = [
  /\b(A[KS]IA[A-Z\d]{16})\b(?<!EXAMPLE)/dg,
  /\b(?:Account|SharedAccess)Key=([A-Za-z\d+/]{40,}=*)/dg,
  /\b(AIza[\w-]{35})/dg,
  /(?<![\w-])(eyJ[\w-]{10,}\.eyJ[\w-]{10,}\.[\w-]{20,})/dg,
  /(?<![\w-])(sk-(?=[\w-]{0,200}?[A-Za-z\d]{16})[\w-]{32,})/dg,
  /\b(?:Bearer|[Aa]uthorization: (?:[Bb]asic|[Bb]earer|[Tt]oken)) (?=[\w.+/-]{0,40}\d)(?=[\w.+/-]{0,40}?[A-Za-z\d]{12})([\w.+/-]{20,}=*)/dg,
];

/** The part of Secretlint's interface for rules that is used here. Its own runner is asynchronous, and a mask is not. */
interface Rule {
  meta: { id: string };
  create(context: RuleContext, options: object): { file(source: { content: string }): void };
}
interface RuleContext {
  createTranslator(): (id: string, details: Record<string, string>) => string[];
  report(finding: { message: string[]; range: SecretSpan }): void;
}

/** These report a whole URL, key or file, or obey comments in the text. */
const UNUSED_RULES = /-(basicauth|database-connection-string|privatekey|gcp|filter-comments)$/;

function secretlintTokens(content: string): SecretSpan[] {
  const spans: SecretSpan[] = [];
  const context: RuleContext = {
    createTranslator: () => (_, details) => Object.values(details),
    // A range may start at the token's name, so the token itself is looked up from there.
    report({ message, range }) {
      const [token = ""] = message.toSorted((a, b) => b.length - a.length);
      const start = content.indexOf(token, range[0]);
      spans.push(start < 0 ? range : [start, start + token.length]);
    },
  };
  for (const rule of rules as Rule[]) if (!UNUSED_RULES.test(rule.meta.id)) rule.create(context, {}).file({ content });
  return spans;
}

/** A name such as `npm_config_…` can have just the length of a token. */
const SNAKE_CASE = /^[a-z]+(_[a-z]+){3,}$/;

function tokens(text: string): SecretSpan[] {
  // Most short texts have nothing as long as a token, and are spared some forty patterns.
  if (!/[\w+/-]{20}/.test(text)) return [];
  const others = OTHER_TOKENS.flatMap((shape) => Array.from(text.matchAll(shape), (match) => spanOf(match, 1)));
  return [...secretlintTokens(text), ...others].filter((span) => {
    const token = text.slice(...span);
    return !isPlaceholder(token) && !SNAKE_CASE.test(token);
  });
}

export const secretsByShape = (text: string): SecretSpan[] => [
  ...urlSecrets(text),
  ...privateKeyLines(text),
  ...headlessKeyLines(text),
  ...tokens(text),
];
