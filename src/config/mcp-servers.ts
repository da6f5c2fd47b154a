/** MCP servers, in the `mcpServers` shape that most clients share. */

import { UserError } from "../base/user-error.ts";
import { fromJson, isRecord, type Kind, text } from "./kinds.ts";

type Texts = Record<string, string>;

export type McpServer = { description?: string; disabled?: boolean } & (
  | { command: string; args?: string[]; env?: Texts; cwd?: string }
  | { url: string; headers?: Texts; type?: string }
);

const isText = (value: unknown): value is string => typeof value === "string";

/** People write a port or a switch without quotes. */
const isScalar = (value: unknown) => typeof value !== "object";

function textsOf(value: unknown): Texts | undefined {
  if (!isRecord(value) || !Object.values(value).every(isScalar)) return undefined;
  return Object.fromEntries(Object.entries(value).map(([name, item]) => [name, String(item)]));
}

/** Fields that only other clients know are left out, so one file can serve them all. */
export function readMcpServer(name: string, value: unknown): McpServer | undefined {
  if (!/^[\p{L}\p{N}_@][\p{L}\p{N}_@./ -]{0,99}$/u.test(name) || !isRecord(value)) return undefined;
  const { command, args = [], cwd, url, type, description, disabled } = value;
  const common = { ...(isText(description) && { description }), ...(disabled === true && { disabled }) };
  const [env, headers] = [textsOf(value.env ?? {}), textsOf(value.headers ?? {})];
  if (isText(command) && command && Array.isArray(args) && args.every(isScalar) && env) {
    return { command, args: args.map(String), env, ...(isText(cwd) && { cwd }), ...common };
  }
  return isText(url) && url && headers ? { url, headers, ...(isText(type) && { type }), ...common } : undefined;
}

const SERVER_SCHEMA = {
  type: "object",
  properties: {
    command: text.schema,
    args: { type: "array" },
    env: { type: "object" },
    cwd: text.schema,
    url: text.schema,
    headers: { type: "object" },
    description: text.schema,
    disabled: { type: "boolean" },
  },
  anyOf: [{ required: ["command"] }, { required: ["url"] }],
};

export const mcpServers: Kind<Record<string, McpServer>> = {
  expects: 'an object of named servers, each like {"command": "npx", "args": ["…"]} or {"url": "https://…"}',
  schema: { type: "object", additionalProperties: SERVER_SCHEMA },
  read(value) {
    const record = fromJson(value);
    if (!isRecord(record)) return undefined;
    const servers = Object.entries(record).map(([name, server]) => [name, readMcpServer(name, server)]);
    return servers.every(([, server]) => server) ? Object.fromEntries(servers) : undefined;
  },
};

/**
 * What a person must see before trusting a server. Values that may be secret are left out, but each variable that it
 * would be given is named.
 */
export function describeMcpServer(name: string, server: McpServer): string {
  const words =
    "url" in server
      ? [
          server.url.replace(/(?<=\/\/)[^/]*@|\?.*/g, "…"),
          ...Object.keys(server.headers ?? {}).map((key) => `${key}:…`),
        ]
      : [...Object.keys(server.env ?? {}).map((key) => `${key}=…`), server.command, ...(server.args ?? [])];
  const variables = new Set(
    JSON.stringify(server)
      .matchAll(VARIABLE)
      .map(([, variable]) => `$${variable}`),
  );
  const facts = [
    words.join(" "),
    "cwd" in server && `started in ${server.cwd}`,
    variables.size > 0 && `given your ${[...variables].join(", ")}`,
  ];
  return `MCP server ${name} (${facts.filter(Boolean).join("; ").replace(/\p{C}/gu, "?")})`;
}

export const VARIABLE = /\$\{(?:env:)?(\w+)(?::-([^}]*))?\}/g;

/** Fills in `${NAME}` and `${NAME:-default}`. Loa's own variables hold its credentials, so no server gets them. */
export const expandVariables = (template: string): string =>
  template.replace(VARIABLE, (_, name: string, fallback?: string) => {
    if (name.startsWith("LOA_")) throw new UserError(`${name} is Loa's own. Give the server another variable`);
    const value = process.env[name] || fallback;
    if (value === undefined) throw new UserError(`the variable ${name} is not set`);
    return value;
  });
