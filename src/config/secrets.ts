/** The one rule for secrets: which files hold them, which variables carry them, and how their values are masked. */
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { readSmallFile } from "./files.ts";
import type { Settings } from "./keys.ts";
import { type McpServer, VARIABLE } from "./mcp-servers.ts";

const SECRET_PATHS = [
  /(^|\/)(\.env(\.[^/]+)?|[^/]+\.env|\.envrc|\.dev\.vars)$/i,
  /(^|\/)(\.(loa|mcp)\.json|[._]netrc|\.npmrc|\.pypirc|\.pgpass|\.htpasswd|\.git-credentials|\.vault-token)$/i,
  /(^|\/)id_(rsa|dsa|ecdsa|ed25519)(_[\w-]+)?$/,
  /\.(pem|key|p12|pfx|jks|keystore|ppk|kdbx|tfstate|tfstate\.backup)$/i,
  /(^|\/)(\.?secrets?\.(json|ya?ml|toml)|\.?credentials\.(json|toml)|(client_secret|service[-_]account)[^/]*\.json)$/i,
  /(^|\/)(\.ssh\/|\.gnupg\/|\.aws\/credentials$|\.kube\/config$|\.docker\/config\.json$)/,
];
const TEMPLATE = /(^|[/._-])(example|sample|template|dist|defaults)(\.env)?$/i;
const SOURCE = /\.([cm]?[jt]sx?|py|rb|go|rs|md)$/i;

/** Whether a file is kept from the model and the index: `.env` is, `.env.example` and `secrets.py` are not. */
export const isSecretPath = (relativePath: string): boolean =>
  SECRET_PATHS.some((pattern) => pattern.test(relativePath)) &&
  !TEMPLATE.test(relativePath) &&
  !SOURCE.test(relativePath);

const CREDENTIAL_NAME =
  /SECRET|PASS(WORD|WD|PHRASE)|CREDENTIAL|(API|ACCESS|PRIVATE)[_-]?KEY|TOKEN($|_)|(^|[_.-])(KEY|PASS|PAT|AUTH|DSN)$|_PWD$|^LOA_(HEADERS|MCP_SERVERS)$|^OPENAI_CUSTOM_HEADERS$/i;
const LOCATION_NAME = /_(FILE|DIR|PATH)$/i;
const namesCredential = (name: string) => CREDENTIAL_NAME.test(name) && !LOCATION_NAME.test(name);

type Environment = Record<string, string | undefined>;

/** The environment for a command: the user's own, less every variable whose name marks it as a credential. */
export function childEnvironment(env: Environment = process.env): Record<string, string> {
  const kept: Record<string, string> = {};
  for (const [name, value] of Object.entries(env)) {
    if (value !== undefined && !namesCredential(name)) kept[name] = value;
  }
  return kept;
}

const MASK = "[redacted]";
const ASSIGNMENT = /(?<![\w.-])([\w.-]+)["']?(?:[ \t]*[=:]|(?<=password)[ \t])[ \t]*(?:"(.*?)"|'(.*?)'|(\S+))/g;
const URL_PASSWORD = /:\/\/[^\s:/@]*:([^\s/@]+)@/g;
/** A word, a number, a path or a reference. Masking `postgres` would mangle all the code that mentions it. */
const ORDINARY = /^(.{0,5}|[A-Za-z][a-z]{0,11}|[A-Z]{1,12}|[\d.]{1,9}|(\.{0,2}|~)(\/[a-z_.-]+)+|\$\{?\w+\}?)$/;

/** Whether a value holds a long run of mixed letters and digits, as generated keys do and names do not. */
const looksGenerated = (value: string) =>
  (value.match(/[a-z\d]{12,}/gi) ?? []).some((run) => /\d[a-z]+\d|[a-z]\d+[a-z]/i.test(run));

const urlPasswords = (text: string) => Array.from(text.matchAll(URL_PASSWORD), (match) => match[1] ?? "");

function secretsIn(text: string): string[] {
  const assigned = Array.from(text.matchAll(ASSIGNMENT)).flatMap(([, name = "", double, single, bare]) => {
    const value = double ?? single ?? bare ?? "";
    return namesCredential(name) || looksGenerated(value) ? [value] : [];
  });
  const keyLines = text.match(/^[A-Za-z\d+/=]{32,}$/gm) ?? [];
  return [...assigned, ...keyLines, ...urlPasswords(text)];
}

function secretsInProject(root: string): string[] {
  const names = readdirSync(root);
  const valuesIn = (name: string) => {
    try {
      return secretsIn(readSmallFile(join(root, name)) ?? "");
    } catch {
      return []; // A folder, as when a virtual environment is called .env, or a file that commands cannot read either.
    }
  };
  const placeholders = new Set(names.filter((name) => name.includes(".env") && TEMPLATE.test(name)).flatMap(valuesIn));
  return names
    .filter(isSecretPath)
    .flatMap(valuesIn)
    .filter((value) => !placeholders.has(value));
}

const withoutScheme = (header: string) => header.replace(/^(Bearer|Basic|Token) /i, "");

/** Its credentials as they are written, and the values of the variables that they name. */
function secretsOfServer(server: McpServer): string[] {
  const credentials = Object.entries(("url" in server ? server.headers : server.env) ?? {})
    .filter(([name, value]) => namesCredential(name) || /authorization/i.test(name) || looksGenerated(value))
    .map(([, value]) => withoutScheme(value));
  const named = credentials.join().matchAll(VARIABLE);
  return [
    ...credentials,
    ...named.map(([, name = ""]) => process.env[name] ?? ""),
    ...urlPasswords(JSON.stringify(server)),
  ];
}

/** Returns a function that masks every secret known at this moment, for text bound for the model or the journal. */
export function redactor(
  root: string,
  settings: Pick<Settings, "api_key" | "headers" | "mcpServers">,
): (text: string) => string {
  const values = [
    settings.api_key ?? "",
    ...Object.values(settings.headers).map(withoutScheme),
    ...Object.values(settings.mcpServers ?? {}).flatMap(secretsOfServer),
    ...Object.entries(process.env).flatMap(([name, value = ""]) =>
      namesCredential(name) ? [value] : urlPasswords(value),
    ),
    ...secretsInProject(root),
  ];
  // Longest first, so that a secret which contains another is masked whole.
  const secrets = [...new Set(values)].filter((value) => !ORDINARY.test(value)).sort((a, b) => b.length - a.length);
  if (secrets.length === 0) return (text) => text;
  const pattern = new RegExp(secrets.map((secret) => RegExp.escape(secret)).join("|"), "g");
  return (text) => text.replace(pattern, MASK);
}

/** The start of a line. It does not end inside a word, since half of a secret would not be masked. */
export function cutLine(line: string, maxChars: number): string {
  const start = line.slice(0, maxChars).toWellFormed();
  return line.length > maxChars ? start.replace(/(?<=[^\w+/-])[\w+/-]{1,200}$/, "") : start;
}
