import { messageOf, UserError } from "../base/user-error.ts";
import type { McpServer } from "../config/mcp-servers.ts";
import type { Connection } from "./connection.ts";

/** Long enough for `npx` or `uvx` to fetch a server. */
const START_MS = 60_000;

interface McpOptions {
  root: string;
  timeoutMs: number;
  signal: AbortSignal;
  mask(text: string): string;
  warn(text: string): void;
}

/** A run's MCP servers. Each starts when it is first used, and again if it has ended since. */
export class McpServers {
  readonly #connections = new Map<string, Promise<Connection>>();

  constructor(
    private readonly servers: Map<string, McpServer>,
    private readonly options: McpOptions,
  ) {}

  /** A server that could not start is not tried again in this run: each try may take a minute. */
  connect(name: string): Promise<Connection> {
    const server = this.servers.get(name);
    if (!server) {
      throw new UserError(`There is no MCP server "${name}". The servers are: ${[...this.servers.keys()].join(", ")}.`);
    }
    const reuse = async (earlier?: Connection) => {
      if (earlier?.isOpen) await earlier.updateTools(this.#limits).catch(() => earlier.close());
      if (earlier?.isOpen) return earlier;
      await earlier?.close();
      return this.#start(name, server);
    };
    const connection = this.#connections.get(name)?.then(reuse) ?? reuse();
    this.#connections.set(name, connection);
    return connection;
  }

  async close(): Promise<void> {
    await Promise.allSettled([...this.#connections.values()].map(async (connection) => (await connection).close()));
  }

  get #limits() {
    return { timeout: Math.min(START_MS, this.options.timeoutMs), signal: this.options.signal };
  }

  async #start(name: string, server: McpServer): Promise<Connection> {
    const { root, signal, mask, warn } = this.options;
    const { Connection } = await import("./connection.ts");
    return new Connection(mask).open(server, root, this.#limits).catch((error) => {
      signal.throwIfAborted();
      const fault = `The MCP server ${name} did not start (${messageOf(error)}).`;
      warn(`${fault} Check its entry in mcpServers.`);
      throw new UserError(`${fault} Go on without it.`);
    });
  }
}
