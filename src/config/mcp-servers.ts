/** MCP servers, in the `mcpServers` shape that most clients share. */
import { isRecord, type Kind, parseJson } from "./kinds.ts";
import { UserError } from "./user-error.ts";

type Texts = Record<string, string>;

export type McpServer = { description?: string; disabled?: boolean } & (
  | { command: string; args?: string[]; env?: Texts; cwd?: string }
  | { url: string; headers?: Texts; type?: string }
);

const isText = (value: unknown): value is string => typeof value === "string";

/** People write a port or a switch without quotes. */
function textsOf(value: unknown): Texts | undefined {
  if (!isRecord(value) || Object.values(value).some((item) => typeof item === "object")) return undefined;
  return Object.fromEntries(Object.entries(value).map(([name, item]) => [name, String(item)]));
}

/** Fields that only other clients know are left out, so one file can serve them all. */
export function readMcpServer(name: string, value: unknown): McpServer | undefined {
  if (!/^[\p{L}\p{N}_@][\p{L}\p{N}_@./ -]{0,99}$/u.test(name) || !isRecord(value)) return undefined;
  const { command, args = [], cwd, url, type, description, disabled } = value;
  const common = { ...(isText(description) && { description }), ...(disabled === true && { disabled }) };
  const [env, headers] = [textsOf(value.env ?? {}), textsOf(value.headers ?? {})];
  if (isText(command) && command && Array.isArray(args) && args.every(isText) && env) {
    return { command, args, env, ...(isText(cwd) && { cwd }), ...common };
  }
  return isText(url) && url && headers ? { url, headers, ...(isText(type) && { type }), ...common } : undefined;
}

export const mcpServers: Kind<Record<string, McpServer>> = {
  expects: 'an object of named servers, each like {"command": "npx", "args": ["…"]} or {"url": "https://…"}',
  read(value) {
    const record = isText(value) ? parseJson(value) : value;
    if (!isRecord(record)) return undefined;
    const servers = Object.entries(record).map(([name, server]) => [name, readMcpServer(name, server)]);
    return servers.every(([, server]) => server) ? Object.fromEntries(servers) : undefined;
  },
};

/** What a person must see before trusting a server. Values that may be secret are left out. */
export function describeMcpServer(name: string, server: McpServer): string {
  const words =
    "url" in server
      ? [
          server.url.replace(/(?<=\/\/)[^/]*@|\?.*/g, "…"),
          ...Object.keys(server.headers ?? {}).map((key) => `${key}:…`),
        ]
      : [...Object.keys(server.env ?? {}).map((key) => `${key}=…`), server.command, ...(server.args ?? [])];
  return `MCP server ${name} (${words.join(" ").replace(/\p{C}/gu, "?")})`;
}

export const VARIABLE = /\$\{(?:env:)?(\w+)(?::-([^}]*))?\}/g;

/** Fills in `${NAME}` and `${NAME:-default}`. Loa's own variables hold its credentials, so no server gets them. */
export const expandVariables = (text: string): string =>
  text.replace(VARIABLE, (_, name: string, fallback?: string) => {
    if (name.startsWith("LOA_")) throw new UserError(`${name} is Loa's own. Give the server another variable`);
    const value = process.env[name] || fallback;
    if (value === undefined) throw new UserError(`the variable ${name} is not set`);
    return value;
  });
