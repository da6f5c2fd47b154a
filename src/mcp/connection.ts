/** One running MCP server, behind the official client. This file is loaded only when a server is first used. */
import { resolve } from "node:path";
import {
  type CallToolResult,
  Client,
  SdkError,
  SdkErrorCode,
  SdkHttpError,
  StreamableHTTPClientTransport,
  type Tool,
  type Transport,
} from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { CfWorkerJsonSchemaValidator } from "@modelcontextprotocol/client/validators/cf-worker";
import { version } from "../../package.json";
import { messageOf, UserError } from "../base/user-error.ts";
import { expandVariables, type McpServer } from "../config/mcp-servers.ts";
import { childEnvironment } from "../config/secrets.ts";
import { ProcessTree } from "../shell/process-tree.ts";

export type McpTool = Tool;

/** How a call ended, in the terms of a command. If the server gave no answer, what the call did is unknown. */
interface McpOutcome {
  ended: "exited" | "timeout" | "interrupted";
  exit: number | null;
  text: string;
}

interface Limits {
  timeout: number;
  signal: AbortSignal;
}

const MAX_MESSAGE_BYTES = 16 * 2 ** 20;
const FLOODED = "it sent a message of over 16 MiB";
const STDERR_CHARS = 2000;
const CLOSE_MS = 500;

export class Connection {
  tools: McpTool[] = [];
  isOpen = true;
  // The default validator compiles schemas to code, which the executable forbids.
  readonly #client = new Client({ name: "loa", version }, { jsonSchemaValidator: new CfWorkerJsonSchemaValidator() });
  readonly #flood = new AbortController();
  #knowsTools = false;
  #http?: StreamableHTTPClientTransport;
  /** The end of what the server wrote to stderr. */
  #stderr = "";
  /** Follows the server's processes, so that none outlives Loa. */
  readonly #processes = new ProcessTree();

  constructor(private readonly mask: (text: string) => string) {}

  /**
   * Starts or reaches the server, lists its tools, and returns the open connection. A `UserError` holds only the cause.
   * The older protocol's greeting comes first: negotiating starts a local server twice, and waits for one that ignores it.
   */
  async open(server: McpServer, root: string, limits: Limits, negotiates = false): Promise<Connection> {
    if (negotiates) this.#client.setVersionNegotiation({ mode: "auto" });
    this.#client.onclose = () => {
      this.isOpen = false;
    };
    this.#client.setNotificationHandler("notifications/tools/list_changed", () => {
      this.#knowsTools = false;
    });
    this.#client.onerror = ({ message }) => {
      if (message.includes("exceeded maximum size")) this.#flood.abort();
    };
    try {
      await this.#client.connect(
        "url" in server ? this.#reach(server) : this.#spawn(server, root),
        this.#within(limits),
      );
      await this.updateTools(limits);
      return this;
    } catch (error) {
      const cause = this.#explain(error, limits);
      const isRefusal = isAnswer(error) || (error instanceof SdkHttpError && error.status === 400);
      const mayNegotiate = !negotiates && isRefusal && !this.#client.getServerCapabilities();
      await this.close();
      if (!mayNegotiate || limits.signal.aborted) throw new UserError(cause);
      return new Connection(this.mask).open(server, root, limits, true);
    }
  }

  get instructions(): string | undefined {
    return this.#client.getInstructions();
  }

  /** Lists the tools, unless they are known and the server has not changed them since. */
  async updateTools(limits: Limits): Promise<void> {
    if (this.#knowsTools || !this.#client.getServerCapabilities()?.tools) return;
    this.#knowsTools = true;
    this.tools = (await this.#client.listTools(undefined, { ...this.#within(limits), cacheMode: "refresh" })).tools;
  }

  /** Sends the call once. A server that does not answer is ended, so that it cannot act later, unrecorded. */
  async call(tool: McpTool, input: Record<string, unknown>, limits: Limits): Promise<McpOutcome> {
    try {
      // Given the definition, the client never sends a call a second time.
      const options = { ...this.#within(limits), toolDefinition: tool };
      const result = await this.#client.callTool({ name: tool.name, arguments: input }, options);
      return { ended: "exited", exit: result.isError ? 1 : 0, text: textOf(result) };
    } catch (error) {
      if (isAnswer(error)) return { ended: "exited", exit: 1, text: messageOf(error) };
      const text = this.#explain(error, limits);
      await this.close();
      return { ended: isTimeout(error) && !this.#flood.signal.aborted ? "timeout" : "interrupted", exit: null, text };
    }
  }

  async close(): Promise<void> {
    this.isOpen = false;
    const briefly = (work?: Promise<unknown>) => Promise.race([work?.catch(() => {}), Bun.sleep(CLOSE_MS)]);
    await briefly(this.#http?.terminateSession());
    await briefly(this.#client.close());
    this.#processes.interrupt();
    await this.#processes.endsWithin(CLOSE_MS);
    this.#processes.end();
  }

  #within({ timeout, signal }: Limits): Limits {
    return { timeout, signal: AbortSignal.any([signal, this.#flood.signal]) };
  }

  #spawn(
    { command, args = [], env = {}, cwd = "." }: Extract<McpServer, { command: string }>,
    root: string,
  ): Transport {
    const transport = new StdioClientTransport({
      command: expandVariables(command),
      args: args.map(expandVariables),
      env: { ...childEnvironment(), ...expanded(env), ...this.#processes.environment },
      cwd: resolve(root, expandVariables(cwd)),
      stderr: "pipe",
      maxBufferSize: MAX_MESSAGE_BYTES,
    });
    transport.stderr?.on("data", (chunk) => {
      this.#stderr = (this.#stderr + chunk).slice(-STDERR_CHARS);
    });
    const start = transport.start.bind(transport);
    transport.start = async () => {
      await start();
      if (transport.pid) this.#processes.adopt(transport.pid);
    };
    return transport;
  }

  #reach({ url, headers = {}, type }: Extract<McpServer, { url: string }>): Transport {
    if (type === "sse")
      throw new UserError("Loa does not speak the older SSE transport. Use its streamable HTTP address");
    const address = URL.parse(expandVariables(url));
    if (!address || !/^https?:$/.test(address.protocol)) throw new UserError("its url is no http or https address");
    this.#http = new StreamableHTTPClientTransport(address, {
      requestInit: { headers: expanded(headers) },
      fetch: async (target, init) => capped(await fetch(target, { ...init, timeout: false }), this.#flood),
    });
    return this.#http;
  }

  #explain(error: unknown, { timeout }: Limits): string {
    if (this.#flood.signal.aborted) return FLOODED;
    const hasEnded = error instanceof SdkError && error.code === SdkErrorCode.ConnectionClosed;
    const cause = isTimeout(error) ? `no answer in ${timeout / 1000} s` : hasEnded ? "it ended" : messageOf(error);
    // Masked before it is cut, since half a secret would no longer match.
    const line = (text: string) => Bun.stripANSI(this.mask(text)).replace(/[\s\p{Cc}]+/gu, " ");
    const said = line(this.#stderr).trim().slice(-400);
    return `${line(cause).slice(0, 300)}${said && `; it last said: ${said}`}`.toWellFormed();
  }
}

/** Whether the server itself answered with this error. */
const isAnswer = (error: unknown) =>
  !(error instanceof SdkError) && typeof Object(error).code === "number" && Object(error).code < 0;

const isTimeout = (error: unknown) => error instanceof SdkError && error.code === SdkErrorCode.RequestTimeout;

const expanded = (texts: Record<string, string>) =>
  Object.fromEntries(Object.entries(texts).map(([name, text]) => [name, expandVariables(text)]));

/** The client would read a response of any length into memory. */
function capped(response: Response, flood: AbortController): Response {
  let bytes = 0;
  const counter = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, stream) {
      bytes += chunk.length;
      if (bytes <= MAX_MESSAGE_BYTES) return stream.enqueue(chunk);
      flood.abort();
      stream.error(new Error(FLOODED));
    },
  });
  return response.body ? new Response(response.body.pipeThrough(counter), response) : response;
}

function textOf({ content, structuredContent }: CallToolResult): string {
  const parts = content.map((part) => {
    if (part.type === "text") return part.text;
    if (part.type === "resource_link") return `${part.name}: ${part.uri}`;
    if (part.type !== "resource") return `[${part.mimeType}, not shown]`;
    return "text" in part.resource ? part.resource.text : `[${part.resource.uri}, not shown]`;
  });
  return parts.join("\n") || (JSON.stringify(structuredContent) ?? "");
}
