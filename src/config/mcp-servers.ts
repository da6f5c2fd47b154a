/** MCP servers, in the `mcpServers` shape that most clients share. */

import * as z from "zod/mini";
import { UserError } from "../base/user-error.ts";
import { defineKind, fromJson } from "./kinds.ts";

type Texts = Record<string, string>;

export type McpServer = { description?: string; disabled?: boolean } & (
  | { command: string; args?: string[]; env?: Texts; cwd?: string }
  | { url: string; headers?: Texts; type?: string }
);

/** People write a port or a switch without quotes. */
const SCALAR = z.pipe(z.union([z.string(), z.number(), z.boolean()]), z.transform(String));
const TEXTS = z.pipe(
  z.nullish(z.record(z.string(), SCALAR)),
  z.transform((texts) => texts ?? {}),
);
const NOT_EMPTY = z.string().check(z.minLength(1));
/** Other clients may mean something else by an optional field, so a value that does not fit is left out. */
const ifFits = <T>(type: z.ZodMiniType<T>) => z.catch(z.optional(type), undefined);
const COMMON = { description: ifFits(z.string()), disabled: ifFits(z.boolean()) };

/** Fields that only other clients know are left out, so one file can serve them all. */
const SERVER = z.union([
  z.object({
    command: NOT_EMPTY,
    args: z._default(z.array(SCALAR), []),
    env: TEXTS,
    cwd: ifFits(z.string()),
    ...COMMON,
  }),
  z.object({ url: NOT_EMPTY, headers: TEXTS, type: ifFits(z.string()), ...COMMON }),
]);
const SERVER_NAME = /^[\p{L}\p{N}_@][\p{L}\p{N}_@./ -]{0,99}$/u;

export const mcpServers = defineKind<Record<string, McpServer>>(
  'an object of named servers, each like {"command": "npx", "args": ["…"]} or {"url": "https://…"}',
  z.record(z.string().check(z.refine((name) => SERVER_NAME.test(name))), SERVER),
  fromJson,
);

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
      .matchAll(VARIABLE_REFERENCE)
      .map(([, variable]) => `$${variable}`),
  );
  const facts = [
    words.join(" "),
    "cwd" in server && server.cwd && `started in ${server.cwd}`,
    variables.size > 0 && `given your ${[...variables].join(", ")}`,
  ];
  return `MCP server ${name} (${facts.filter(Boolean).join("; ").replace(/\p{C}/gu, "?")})`;
}

export const VARIABLE_REFERENCE = /\$\{(?:env:)?(\w+)(?::-([^}]*))?\}/g;

/** Fills in `${NAME}` and `${NAME:-default}`. Loa's own variables hold its credentials, so no server gets them. */
export const expandVariables = (template: string): string =>
  template.replace(VARIABLE_REFERENCE, (_, name: string, fallback?: string) => {
    if (name.startsWith("LOA_")) throw new UserError(`${name} is Loa's own. Give the server another variable`);
    const value = process.env[name] || fallback;
    if (value === undefined) throw new UserError(`the variable ${name} is not set`);
    return value;
  });
