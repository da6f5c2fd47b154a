/** Models are trained on other agents' tools. This turns their names and arguments into Loa's. */
import { isRecord } from "../config/kinds.ts";

export interface PlainCall {
  name: string;
  input: Record<string, unknown>;
}

const PATH = "file_path file_name filename file target_file absolute_path directory dir_path";

/** For each tool, its other names, and those of its arguments. Case and underscores are overlooked. */
const ALIASES: Record<string, { names: string; arguments: Record<string, string> }> = {
  read_file: {
    names: "read view view_file open_file cat ls list_files list_dir list_directory",
    arguments: { path: PATH, offset: "start_line" },
  },
  search: {
    names: "grep grep_search search_files search_code codebase_search search_file_content",
    arguments: { query: "pattern", path: `${PATH} include glob` },
  },
  patch_file: {
    names: "edit edit_file multi_edit replace str_replace search_replace replace_in_file apply_diff apply_patch patch",
    arguments: {
      path: PATH,
      old: "old_string old_text old_str old_code old_content search find",
      new: "new_string new_text new_str new_code new_content replace replacement",
      all: "replace_all",
      edits: "diff patch patch_text input changes",
    },
  },
  write_file: {
    names: "write create create_file write_to_file save_file",
    arguments: { path: PATH, content: "file_text contents text code" },
  },
  execute_shell: {
    names: "bash shell exec run_command execute_command execute_bash run_shell_command run_terminal_cmd",
    arguments: { command: "cmd" },
  },
  ask_user: { names: "ask_followup_question ask_question", arguments: {} },
  finish: {
    names: "done submit attempt_completion task_complete final_answer",
    arguments: { summary: "result answer message" },
  },
};

/** Arguments in which a model explains its call to a person. */
const REMARKS = "description explanation instruction instructions reason requires_approval";

const plain = (name: string) => name.replaceAll("_", "").toLowerCase();
const isAmong = (name: string, names: string) => names.split(" ").some((known) => plain(known) === plain(name));

/** The calls of Loa's tools that a call stands for. One that is already Loa's, or nobody's, comes back as it is. */
export function inLoasTerms(call: PlainCall): PlainCall[] {
  // One tool of other agents does several things, which its `command` chooses.
  const { command, ...rest } = call.input;
  if (call.name.startsWith("str_replace_") && typeof command === "string")
    return inLoasTerms({ name: command, input: rest });

  const [name, aliases] =
    Object.entries(ALIASES).find(([own, { names }]) => isAmong(call.name, `${own} ${names}`)) ?? [];
  if (!name || !aliases) return [call];
  const input = renamed(call.input, aliases.arguments);
  if (name === "read_file") return [{ name, input: withLimit(input) }];
  if (name === "search" && typeof input.regex === "string")
    return [{ name, input: { ...input, query: input.regex, regex: true } }];
  if (name === "search" && "pattern" in call.input) return [{ name, input: { regex: true, ...input } }];
  if (name === "patch_file" && Array.isArray(input.edits) && input.edits.length > 0 && input.edits.every(isRecord))
    return input.edits.map((edit) => ({ name, input: { path: input.path, ...renamed(edit, aliases.arguments) } }));
  // Other agents count a timeout in milliseconds or in seconds, so theirs is left out.
  if (name === "execute_shell" && name !== call.name) delete input.timeout;
  return [{ name, input }];
}

function renamed(input: Record<string, unknown>, aliases: Record<string, string>): Record<string, unknown> {
  const entries = Object.entries(input).filter(([name]) => !isAmong(name, REMARKS));
  return Object.fromEntries(
    entries.map(([name, value]) => {
      const own = Object.keys(aliases).find((own) => !(own in input) && isAmong(name, aliases[own] ?? ""));
      return [own ?? name, value];
    }),
  );
}

function withLimit({ end_line, view_range, ...input }: Record<string, unknown>): Record<string, unknown> {
  const [start = 1, end] = Array.isArray(view_range) ? view_range : [input.offset, end_line];
  return end === undefined ? input : { ...input, offset: start, limit: Number(end) - Number(start) + 1 };
}
