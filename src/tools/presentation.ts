/** How each tool's calls are shown to a person, on the page and in an editor. */

export interface ToolPresentation {
  /** The word that stands before a call on the page. */
  verb: string;
  /** An editor picks its icon by this, and lists no `message` as a call. The page merges reads and searches. */
  kind: "read" | "search" | "edit" | "execute" | "think" | "other" | "message";
}

const PRESENTATIONS = new Map<string, ToolPresentation>([
  ["read_file", { verb: "Read", kind: "read" }],
  ["read_output", { verb: "Read", kind: "read" }],
  ["search", { verb: "Search", kind: "search" }],
  ["patch_file", { verb: "Edit", kind: "edit" }],
  ["write_file", { verb: "Write", kind: "edit" }],
  ["rewrite_code", { verb: "Rewrite", kind: "edit" }],
  ["execute_shell", { verb: "Run", kind: "execute" }],
  ["remember", { verb: "Note", kind: "other" }],
  ["update_plan", { verb: "Plan", kind: "think" }],
  ["ask_user", { verb: "Ask", kind: "message" }],
  ["finish", { verb: "Finish", kind: "message" }],
]);

export const presentationOf = (tool: string): ToolPresentation =>
  PRESENTATIONS.get(tool) ?? { verb: "Call", kind: "other" };
