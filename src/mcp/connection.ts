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

export type McpTool = Tool;

export interface McpOutcome {
  /** `broken`: the server gave no answer, so what the call did is unknown. */
  ended: "answered" | "refused" | "timeout" | "broken";
  text: string;
}

/** Follows a server's processes, so that none outlives Loa. */
export interface Supervisor {
  environment: Record<string, string>;
  adopt(pid: number): void;
  interrupt(): void;
  endsWithin(ms: number): Promise<boolean>;
  end(): void;
}

interface Limits {
  timeout: number;
  signal: AbortSignal;
}

const MAX_MESSAGE_BYTES = 16 * 2 ** 20;
const FLOODED = "it sent a message of over 16 MiB";
const COMPLAINT_CHARS = 2000;
const TIDY_MS = 500;

/** The server answered the older protocol's greeting with an error, so it may speak only the newer one. */
export class GreetingRefused extends UserError {}

export class Connection {
  tools: McpTool[] = [];
  isOpen = true;
  // The default validator compiles schemas to code, which the executable forbids.
  readonly #client = new Client({ name: "loa", version }, { jsonSchemaValidator: new CfWorkerJsonSchemaValidator() });
  readonly #flood = new AbortController();
  #knowsTools = false;
  #http?: StreamableHTTPClientTransport;
  /** The end of what the server wrote to stderr. */
  #complaint = "";

  constructor(
    private readonly supervisor: Supervisor,
    private readonly mask: (text: string) => string,
  ) {}

  /**
   * Starts or reaches the server, and lists its tools. Throws a `UserError` that holds only the cause.
   * With `negotiates`, the server is first asked which protocols it speaks.
   */
  async open(server: McpServer, root: string, limits: Limits, negotiates: boolean): Promise<void> {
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
    } catch (error) {
      const cause = this.#explain(error, limits);
      const isRefusal = isAnswer(error) || (error instanceof SdkHttpError && error.status === 400);
      const mayNegotiate = !negotiates && isRefusal && !this.#client.getServerCapabilities();
      await this.close();
      throw mayNegotiate ? new GreetingRefused(cause) : new UserError(cause);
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
      return { ended: result.isError ? "refused" : "answered", text: textOf(result) };
    } catch (error) {
      if (isAnswer(error)) return { ended: "refused", text: messageOf(error) };
      const text = this.#explain(error, limits);
      await this.close();
      return { ended: isTimeout(error) && !this.#flood.signal.aborted ? "timeout" : "broken", text };
    }
  }

  async close(): Promise<void> {
    this.isOpen = false;
    const briefly = (work?: Promise<unknown>) => Promise.race([work?.catch(() => {}), Bun.sleep(TIDY_MS)]);
    await briefly(this.#http?.terminateSession());
    await briefly(this.#client.close());
    this.supervisor.interrupt();
    await this.supervisor.endsWithin(TIDY_MS);
    this.supervisor.end();
  }

  #within({ timeout, signal }: Limits): Limits {
    return { timeout, signal: AbortSignal.any([signal, this.#flood.signal]) };
  }

  #spawn(
    { command, args = [], env = {}, cwd = "." }: Extract<McpServer, { command: string }>,
    root: string,
  ): Transport {
    const { supervisor } = this;
    const transport = new StdioClientTransport({
      command: expandVariables(command),
      args: args.map(expandVariables),
      env: { ...childEnvironment(), ...expanded(env), ...supervisor.environment },
      cwd: resolve(root, expandVariables(cwd)),
      stderr: "pipe",
      maxBufferSize: MAX_MESSAGE_BYTES,
    });
    transport.stderr?.on("data", (chunk) => {
      this.#complaint = (this.#complaint + chunk).slice(-COMPLAINT_CHARS);
    });
    const start = transport.start.bind(transport);
    transport.start = async () => {
      await start();
      if (transport.pid) supervisor.adopt(transport.pid);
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
    const said = line(this.#complaint).trim().slice(-400);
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
