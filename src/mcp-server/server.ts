/** Loa's search and project memory as MCP tools. None changes a file of the project or asks a model. */
import { McpServer } from "@modelcontextprotocol/server";
import * as z from "zod";
import { version } from "../../package.json";
import { messageOf } from "../base/user-error.ts";
import { pastLine } from "../context/notes.ts";
import { inPast } from "../engine/past.ts";
import type { Project } from "../engine/project.ts";
import { inProject } from "../memory/files.ts";
import { type Frame, unchecked } from "../memory/frames/frames.ts";
import { similarTo } from "../memory/frames/similar.ts";
import { found, saidAbout } from "../memory/past/recall.ts";
import { renderResult } from "../memory/search/results.ts";
import { redactor } from "../secrets/mask.ts";
import { remember, replaceable } from "../tools/remember.ts";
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
    answering(async (project, { query = "", paths = [] }) => {
      const { memory, root } = project;
      const files = paths.map((path) => inProject(root, path));
      if (!query && files.length === 0)
        return (await memory.frames.list(memory.frames.facts().slice(0, 50))).map(noteOf).join("\n") || "No notes.";
      const rules = memory.frames.facts().filter(({ source }) => source === "rule");
      const frames = await memory.framesFor({ query, paths: files, maxChars: MAX_CHARS });
      const past = inPast(project, (tables) => [
        ...saidAbout(tables, files, () => true),
        ...found(tables, query, root).slice(0, 10),
      ]);
      const lines = [...[...rules.map(unchecked), ...frames].map(noteOf), ...new Set(past.map(pastLine))];
      return lines.join("\n") || "No notes.";
    }),
  );

  server.registerTool(
    "remember",
    {
      description: remember.description,
      inputSchema: z.object({
        fact: z.string(),
        path: z.string().optional(),
        symbol: z.string().optional(),
        replaces: z.string().optional().describe("The id of the note whose place it takes"),
      }),
      annotations: { readOnlyHint: false, destructiveHint: false, openWorldHint: false },
    },
    answering(async ({ memory, root }, { fact, path, symbol, replaces }) => {
      const anchor = path && inProject(root, path);
      const { frames } = memory;
      const frame = { text: fact, path: anchor, symbol, replaces: replaceable(frames, replaces) };
      const id = await frames.add({ ...frame, source: "model" });
      const similar = similarTo(frames.get(id), frames.facts());
      return [`Remembered as ${id}.`, ...similar.map((other) => `It stands beside ${other.id}: ${other.text}`)].join(
        "\n",
      );
    }),
  );
  return server;
}

const noteOf = ({ text, path, symbol, stale }: Frame) =>
  `- ${path ? `${path}${symbol ? ` ${symbol}` : ""}: ` : ""}${text}${stale ? " (the code has changed since)" : ""}`;
