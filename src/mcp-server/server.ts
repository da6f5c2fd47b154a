/** Loa's search and project memory as MCP tools. None changes a file of the project or asks a model. */
import { McpServer } from "@modelcontextprotocol/server";
import * as z from "zod";
import { version } from "../../package.json";
import { messageOf } from "../base/user-error.ts";
import type { Project } from "../engine/project.ts";
import { inProject } from "../memory/files.ts";
import type { Frame } from "../memory/frames/frames.ts";
import { renderResult } from "../memory/search/results.ts";
import { redactor } from "../secrets/mask.ts";
import { remember } from "../tools/remember.ts";
import { search } from "../tools/search.ts";

const MAX_CHARS = 16_000;
const READS = { readOnlyHint: true, openWorldHint: false };

/** `open` is called for each use of a tool, so a client that only lists them leaves nothing in the folder. */
export function mcpServer(open: () => Project): McpServer {
  const server = new McpServer({ name: "loa", version });
  const answering =
    <Input>(work: (project: Project, input: Input) => Promise<string>) =>
    async (input: Input) => {
      const project = open();
      const said = (text: string) => [{ type: "text" as const, text: redactor(project.root, project.settings)(text) }];
      return work(project, input).then(
        (text) => ({ content: said(text) }),
        (error) => ({ content: said(messageOf(error)), isError: true }),
      );
    };

  server.registerTool(
    "search",
    {
      description: search.description,
      inputSchema: z.object({
        query: z.string(),
        path: z.string().optional(),
        regex: z.boolean().optional(),
        limit: z.int().min(1).optional().describe("The most files"),
      }),
      annotations: READS,
    },
    answering(async ({ memory }, { query, ...options }) => {
      const result = await memory.search(query, { ...options, patienceMs: 20_000 });
      return renderResult(result, MAX_CHARS).text;
    }),
  );

  server.registerTool(
    "recall",
    {
      description: "Read the notes kept on this project: those that bear on a query or on some files, or the newest.",
      inputSchema: z.object({ query: z.string().optional(), paths: z.array(z.string()).optional() }),
      annotations: READS,
    },
    answering(async ({ memory, root }, { query = "", paths = [] }) => {
      const frames =
        query || paths.length > 0
          ? await memory.framesFor({ query, paths: paths.map((path) => inProject(root, path)), maxChars: MAX_CHARS })
          : await memory.frames.list(memory.frames.facts().slice(0, 50));
      return frames.map(noteOf).join("\n") || "No notes.";
    }),
  );

  server.registerTool(
    "remember",
    {
      description: remember.description,
      inputSchema: z.object({ fact: z.string(), path: z.string().optional() }),
      annotations: { readOnlyHint: false, destructiveHint: false, openWorldHint: false },
    },
    answering(async ({ memory, root }, { fact, path }) => {
      const anchor = path && inProject(root, path);
      const { id, replaced } = await memory.frames.add({ text: fact, path: anchor, source: "model" });
      return [`Remembered as ${id}.`, ...replaced.map((text) => `It replaces: ${text}`)].join("\n");
    }),
  );
  return server;
}

const noteOf = ({ text, path, symbol, stale }: Frame) =>
  `- ${path ? `${path}${symbol ? ` ${symbol}` : ""}: ` : ""}${text}${stale ? " (the code has changed since)" : ""}`;
