/** Finds the secret values in a secret file, the settings and the environment, and tells them from ordinary ones. */
import { parseEnv } from "node:util";
import { orNothing } from "../base/user-error.ts";
import { KEYS, type Settings } from "../config/keys.ts";
import { parseJson } from "../config/kinds.ts";
import { type McpServer, VARIABLE_REFERENCE } from "../config/mcp-servers.ts";
import { isSecretPath, namesCredential } from "../config/secrets.ts";
import { userFile, valueIn } from "../config/sources.ts";
import { isPlaceholder, looksGenerated, urlSecrets } from "./shapes.ts";

export type SecretSettings = Pick<Settings, "api_key" | "headers" | "mcpServers">;

export const SHORTEST_SECRET = 6;
const WORD_NUMBER_OR_PATH =
  /^([A-Za-z][a-z]{0,11}|[A-Z]{1,12}|[\d.]{1,9}|(\.{0,2}|~)(\/[a-z_.-]+)+|-----[A-Z ]+-----)$/;

/** Masking a value such as `postgres` would mangle all the code that mentions it. */
export const isOrdinary = (value: string): boolean =>
  value.length < SHORTEST_SECRET || WORD_NUMBER_OR_PATH.test(value) || isPlaceholder(value);

/** Names such as `SMTP_PW` and `STRIPE_KEY_LIVE`, which mean a credential in a secret file, though not in any variable. */
const LOOSE_NAME = /(^|[_.-])(pw|pwd|salt|pepper|(key|pass)[_-]?(\d+|live|test|dev|staging|prod|production))$/i;
/** Names such as `TOKEN_URL` and `secretName`, whose values are about a credential. */
const DESCRIBING_NAME =
  /(ur[il]|link|route|endpoint|host|region|name|header|field|type|method|algorithm|hasher|scheme|encoding|storage|prefix|issuer|audience|provider|ttl|expiry|lifetime)$/i;
/** Names such as `SORT_KEY` and `TOKEN_KEY`, whose values are mostly the name under which something is stored. */
const LOOKUP_NAME = /(^|(sort|partition|primary|cache|routing|storage|token|user)[_-]?)key$/i;
const PLAIN_TEXT = /^(https?:\/\/\S+|[\w.:/ -]+)$/;
const FILE_PATH = /^[\w./-]+\.(json|pem|key|p8|p12|pfx|ya?ml)$/;

function holdsSecret(name: string, value: string): boolean {
  if (looksGenerated(value)) return true;
  if (!namesCredential(name) && !LOOSE_NAME.test(name)) return false;
  const isOwnName = name.toLowerCase().includes(value.toLowerCase());
  const describes = DESCRIBING_NAME.test(name) || (LOOKUP_NAME.test(name) && !/\d/.test(value));
  return !isOwnName && !FILE_PATH.test(value) && !(describes && PLAIN_TEXT.test(value));
}

/** A name and its value in JSON, YAML, TOML, XML, a `.netrc` or a comment. */
const ASSIGNMENT =
  /(?<![\w.-])([\w.-]+)["']?(?:[ \t]*[=:]|(?<=password)[ \t]|>(?=([^<\n]+)<\/))[ \t]*(?:"((?:[^"\\\n]|\\.)*)"|'(.*?)'|([^\s"']\S*))/g;
/** A part of a connection string, as in `Server=db;Password=…`. */
const CONNECTION_PART = /; ?(\w+)=([^;"'<\r\n]+)/g;
/** In YAML, a value may start on the line after its name. */
const BLOCK_START = /: +[|>][-+]?\r?\n +/g;
const PUBLIC_BLOCK = /-----BEGIN (?:CERTIFICATE|PUBLIC KEY)-----[^-]*/g;
const UNCLOSED_QUOTE = /=["'`](?=[^"'`]*$)/;
const KEY_LINE = /^[A-Za-z\d+/]{30,}=*$/;
const PGPASS_LINE = /^[^:]+:(?:\d+|\*):[^:]+:[^:]+:(.+)$/;

function assignmentsIn(text: string, lines: string[]): [name: string, value: string][] {
  // Line by line as well, since the whole gives only the last value of a name, and none that is commented out.
  const alone = lines.map((line) => line.replace(/^#+/, "").replace(UNCLOSED_QUOTE, "="));
  const dotenv = [text, ...alone].flatMap((part) => Object.entries(parseEnv(part)));
  const others = text.matchAll(ASSIGNMENT).flatMap(([, name = "", element, double, single, bare = ""]) => {
    const values = double === undefined ? [element ?? single ?? bare] : [double, parseJson(`"${double}"`) ?? ""];
    return values.map((value): [string, string] => [name, String(value)]);
  });
  const parts = text.matchAll(CONNECTION_PART).map((match) => match.slice(1));
  return [...dotenv, ...parts, ...others].map(([name = "", value = ""]) => [name, value]);
}

/** The values to mask of a secret file's text. Some may be ordinary. */
export function secretsIn(file: string): string[] {
  const text = file.replace(PUBLIC_BLOCK, "").replace(BLOCK_START, ": ");
  const lines = text.split("\n").flatMap((line) => line.trim() || []);
  const assigned = assignmentsIn(text, lines).flatMap(([name, value]) => (holdsSecret(name, value) ? value : []));
  // A key's lines, or a file that is nothing but one password.
  const isBare = (line: string) =>
    KEY_LINE.test(line) || (/^[^\s=:"]+=*$/.test(line) && (lines.length === 1 || looksGenerated(line)));
  const unnamed = lines.flatMap((line) => (isBare(line) ? line : (PGPASS_LINE.exec(line)?.[1] ?? [])));
  return [...assigned, ...unnamed, ...secretsInUrls(text)];
}

/** A diff of a secret file also shows the values that it no longer holds. */
export function secretsInDiffs(text: string): string[] {
  const files = text.matchAll(/^(?:diff -\S+|Index:) (?:.* )?"?(\S+?)"?\n((?:(?!diff |commit |Index: ).+\n?)*)/gm);
  return [...files].flatMap(([, path = "", hunks = ""]) => {
    const lines = isSecretPath(path) ? hunks.match(/^(?!--- |\+\+\+ )[-+ ].*/gm) : undefined;
    return lines ? secretsIn(lines.map((line) => line.slice(1)).join("\n")) : [];
  });
}

/** Each password as the URL spells it, and as a program that has parsed the URL prints it. */
const secretsInUrls = (text: string): string[] =>
  urlSecrets(text).flatMap(([start, end]) => {
    const value = text.slice(start, end);
    return [value, new URLSearchParams(`v=${value}`).get("v") ?? ""];
  });

const withoutScheme = (header: string) => header.replace(/^(Bearer|Basic|Token) /i, "");

/** Its credentials as they are written, and the values of the variables that they name. */
function secretsOfServer(server: McpServer): string[] {
  const credentials = Object.entries(("url" in server ? server.headers : server.env) ?? {})
    .filter(([name, value]) => namesCredential(name) || /authorization/i.test(name) || looksGenerated(value))
    .map(([, value]) => withoutScheme(value));
  const named = credentials.join().matchAll(VARIABLE_REFERENCE);
  return [
    ...credentials,
    ...named.map(([, name = ""]) => process.env[name] ?? ""),
    ...secretsInUrls(JSON.stringify(server)),
  ];
}

/** The user's file has credentials that are not in use when another layer names another server or key. */
function savedCredentials(): Partial<SecretSettings> {
  const saved = orNothing(userFile) ?? []; // Whoever loads the settings reports a broken file.
  return {
    api_key: KEYS.api_key.kind.read(valueIn(saved, "api_key")),
    headers: KEYS.headers.kind.read(valueIn(saved, "headers")),
  };
}

/** The secrets of the settings and of the environment. */
export const secretsOfUser = (settings: SecretSettings): string[] => [
  ...[settings, savedCredentials()].flatMap(({ api_key = "", headers = {} }) => [
    api_key,
    ...Object.values(headers).map(withoutScheme),
  ]),
  ...Object.values(settings.mcpServers ?? {}).flatMap(secretsOfServer),
  ...Object.entries(process.env).flatMap(([name, value = ""]) =>
    namesCredential(name) ? [value] : secretsInUrls(value),
  ),
];
