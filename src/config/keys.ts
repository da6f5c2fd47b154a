/** Every setting, once. Validation, variables, flags and help all derive from this table. */
import type { ValueKind } from "./kinds.ts";
import * as kind from "./kinds.ts";
import { mcpServers } from "./mcp-servers.ts";

export interface Key<T = unknown> {
  kind: ValueKind<T>;
  description: string;
  default?: T;
  /** Ignored in a `.loa.json` until the user trusts it, except for the values in `harmless`. */
  needsTrust?: true;
  harmless?: readonly unknown[];
  /** Never shown, in a message or on a page. */
  secret?: true;
  /** Usually written on several lines. */
  multiline?: true;
}

export const KEYS = {
  base_url: { kind: kind.url, needsTrust: true, description: "The model server's OpenAI-compatible address" },
  api_key: { kind: kind.headerValue, needsTrust: true, secret: true, description: "The key that the server asks for" },
  headers: {
    kind: kind.headers,
    default: {},
    needsTrust: true,
    secret: true,
    description: "Extra headers for every request to the server",
  },
  affinity_header: {
    kind: kind.headerName,
    needsTrust: true,
    description: "The header by which a router keeps a conversation on one replica",
  },
  ca_file: { kind: kind.text, needsTrust: true, description: "A PEM file with the server's private authority" },
  model: { kind: kind.text, description: "The model's name; not needed if the server has only one" },
  model_planning: { kind: kind.text, description: "The model that plans, if not `model`" },
  model_executing: { kind: kind.text, description: "The model that carries out steps, if not `model`" },
  model_evaluating: { kind: kind.text, description: "The model that judges the work, if not `model`" },
  model_crawling: { kind: kind.text, description: "The model that narrates the project, if not `model`" },
  model_escalating: { kind: kind.text, description: "The model that takes over a step which the first could not do" },
  reasoning: { kind: kind.reasoning, description: "How much a model thinks: off, an effort, or a number of tokens" },
  reasoning_planning: { kind: kind.reasoning, description: "The same for planning, if not `reasoning`" },
  reasoning_executing: { kind: kind.reasoning, description: "The same for steps, if not `reasoning`" },
  reasoning_evaluating: { kind: kind.reasoning, description: "The same for judging, if not `reasoning`" },
  reasoning_crawling: { kind: kind.reasoning, description: "The same for narrating, if not `reasoning`" },
  reasoning_escalating: { kind: kind.reasoning, description: "The same for `model_escalating`, if not `reasoning`" },
  extra_body: { kind: kind.requestFields, needsTrust: true, description: "Extra fields for every chat request" },
  vision: { kind: kind.boolean, description: "Whether the model sees images, for a server that does not tell" },
  temperature: { kind: kind.between(0, 2), description: "Sampling temperature, if not the model's own" },
  top_p: { kind: kind.between(0, 1), description: "Nucleus sampling share, if not the model's own" },
  context_window: { kind: kind.whole(1), description: "The window in tokens, for a server that does not tell" },
  context_budget: { kind: kind.whole(1), description: "The most tokens of the window that Loa uses" },
  output_reserve: { kind: kind.whole(1), description: "Tokens kept free for each reply" },
  concurrency: { kind: kind.whole(1), default: 1, description: "Requests that the server gets at once" },
  model_timeout_seconds: {
    kind: kind.timeLimit("seconds"),
    default: 3600,
    description: "The longest wait for a reply's first token",
  },
  model_idle_timeout_seconds: {
    kind: kind.timeLimit("seconds"),
    default: 600,
    description: "The longest wait between a reply's tokens",
  },
  command_timeout_seconds: {
    kind: kind.timeLimit("seconds"),
    default: 600,
    description: "The longest that a command may run",
  },
  max_execution_loops: { kind: kind.whole(1), default: 60, description: "The most turns in one attempt at a step" },
  tries: {
    kind: kind.whole(1),
    description: "The most tries at a failing check, if not 4 with tools and 24 narrow ones",
  },
  max_calls: { kind: kind.whole(1), description: "The most model calls in one run" },
  max_tokens: { kind: kind.whole(1), description: "The most uncached and generated tokens in one run" },
  max_minutes: { kind: kind.timeLimit("minutes"), description: "The longest that one run may take" },
  max_store_mb: {
    kind: kind.whole(1),
    default: 2048,
    needsTrust: true,
    description: "The size of `.loa/` past which the undo data of the oldest finished tasks is dropped",
  },
  checks: {
    kind: kind.textList('a list of commands, such as ["npm test"]', (command) => [command]),
    default: [],
    needsTrust: true,
    description: "The project's tests, run before a task counts as done",
  },
  check_variables: {
    kind: kind.textList('a list of variable names, such as ["SECRET_KEY"]', (names) => names.split(",")),
    default: [],
    needsTrust: true,
    description: "Secret variables that checks get, and the model's commands do not",
  },
  project_instructions: {
    kind: kind.text,
    multiline: true,
    description: "Instructions for the model, beside AGENTS.md",
  },
  "permissions.mode": {
    kind: kind.choice("ask_all", "ask_selected", "allow_all"),
    default: "ask_selected",
    needsTrust: true,
    description: "Which tools wait for approval",
  },
  "permissions.ask_for": {
    kind: kind.textList('a list of tool names, such as ["execute_shell"]', (names) => names.split(",")),
    default: ["execute_shell"],
    needsTrust: true,
    description: "The tools that wait for approval under ask_selected",
  },
  mcpServers: {
    kind: mcpServers,
    needsTrust: true,
    secret: true,
    description: "MCP servers whose tools the model may use",
  },
  notify: { kind: kind.text, needsTrust: true, description: "Run when a task ends or waits" },
  sandbox: { kind: kind.boolean, default: false, needsTrust: true, description: "Run commands in a sandbox" },
  memory_top_k: { kind: kind.whole(0), default: 5, description: "Search results put in a step's first prompt" },
  embedding_model: {
    kind: kind.text,
    default: "builtin",
    needsTrust: true,
    harmless: ["builtin", "none"],
    description: "The model for search by meaning; `none` turns it off",
  },
  embedding_base_url: { kind: kind.url, needsTrust: true, description: "The server of the embedding model" },
} as const satisfies Record<string, Key>;

export type KeyName = keyof typeof KEYS;
export const KEY_NAMES = Object.keys(KEYS) as KeyName[];

/** `permissions.mode` is `LOA_PERMISSIONS_MODE` as a variable, and `permissions-mode` as a flag. */
export const variableOf = (name: string) => `LOA_${flagOf(name).replaceAll("-", "_").toUpperCase()}`;
export const flagOf = (name: string) => name.replace(/[._]|(?<=[a-z])(?=[A-Z])/g, "-").toLowerCase();

export const ALIASES = new Map<string, KeyName>([["ollama_url", "base_url"]]);
export const keyNamed = (name: string): KeyName | undefined =>
  ALIASES.get(name) ?? KEY_NAMES.find((key) => flagOf(key) === flagOf(name));

type ValueOf<K extends KeyName> = NonNullable<ReturnType<(typeof KEYS)[K]["kind"]["read"]>>;
type TopLevel = Exclude<KeyName, `permissions.${string}`>;
type Defaulted = { [K in TopLevel]: (typeof KEYS)[K] extends { default: unknown } ? K : never }[TopLevel];

export type Settings = { [K in Defaulted]: ValueOf<K> } & { [K in Exclude<TopLevel, Defaulted>]?: ValueOf<K> } & {
  permissions: { mode: ValueOf<"permissions.mode">; ask_for: ValueOf<"permissions.ask_for"> };
};
