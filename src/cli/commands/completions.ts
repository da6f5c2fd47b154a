/** Completion scripts for shells, and their suggestions, which derive from what the commands declare. */

import { resolve } from "node:path";
import { UserError } from "../../base/user-error.ts";
import { KEY_NAMES, KEYS, keyNamed } from "../../config/settings.ts";
import { Project } from "../../engine/project.ts";
import { listTasks } from "../../engine/tasks.ts";
import { headline } from "../../task/describe.ts";
import { firstWord, PAGE_FLAGS, SHARED_FLAGS } from "../arguments.ts";
import { type CliFlag, type CommandTable, defineCommand, type Invocation } from "../command.ts";
import { print } from "../terminal/output.ts";

/** Each passes the line to `loa completions --suggest`, which answers with lines of a word, a tab and a description. */
const SCRIPTS: Record<string, string> = {
  bash: `_loa() {
  local word words=()
  # Bash parts --mode=fast at the equals sign.
  for word in "\${COMP_WORDS[@]:1:COMP_CWORD}"; do [[ $word == = ]] || words+=("$word"); done
  [[ \${COMP_WORDS[COMP_CWORD]} == = ]] && words+=("")
  mapfile -t COMPREPLY < <(loa completions --suggest -- "\${words[@]}" 2>/dev/null | cut -f 1)
}
complete -o default -F _loa loa`,
  zsh: `#compdef loa
_loa() {
  local -a found
  found=(\${(f)"$(loa completions --suggest -- "\${(@)words[2,CURRENT]}" 2>/dev/null)"})
  found=(\${found/$'\\t'/:})
  if (($#found)); then _describe loa found; else _files; fi
}
if [[ $funcstack[1] == _loa ]]; then _loa "$@"; else compdef _loa loa; fi`,
  fish: `function __loa_suggest
    set -l words (commandline -opc)
    set -l typed (commandline -ct)
    set -e words[1]
    set -l found (loa completions --suggest -- $words "$typed" 2>/dev/null)
    if set -q found[1]
        printf '%s\\n' $found
    else
        __fish_complete_path "$typed"
    end
end
complete -c loa -f -a '(__loa_suggest)'`,
};

export const completionsCommand = defineCommand({
  usage: "completions bash | zsh | fish",
  args: { most: Infinity, verbs: ["bash", "zsh", "fish"] },
  flags: { suggest: { description: "Print what may follow the words after --, as the scripts ask" } },
  ignoresSettings: true,
  help: `Make the folder first, if it does not exist.

Examples:
  loa completions bash > ~/.local/share/bash-completion/completions/loa
  loa completions zsh > ~/.zfunc/_loa           with ~/.zfunc in fpath
  loa completions fish > ~/.config/fish/completions/loa.fish`,
  async run(invocation) {
    if (invocation.flags.suggest) {
      for (const [word, about] of await suggest(invocation)) print(about ? `${word}\t${about}` : word);
      return;
    }
    const script = new Map(Object.entries(SCRIPTS)).get(invocation.args.join(" "));
    if (!script) throw new UserError("Name the shell: loa completions bash, zsh or fish.");
    return print(script);
  },
});

type Suggestion = [word: string, description?: string];

/** `args` are the words after `loa`, and the last is being typed. With no suggestion, the shell offers files. */
async function suggest({ args: words, root, settings, commands }: Omit<Invocation, "flags">): Promise<Suggestion[]> {
  const typed = words.at(-1) ?? "";
  const [, flag] = typed.match(/^(--[^=]+)=/) ?? [];
  const before = [...words.slice(0, -1), ...(flag ? [flag] : [])];
  const folder = before.findLast((_, index) => /^(-C|--directory)$/.test(before[index - 1] ?? ""));
  const tasks = (): Suggestion[] => {
    using project = Project.view(resolve(root, folder ?? "."), settings);
    return project ? listTasks(project).map(({ id, request }) => [id, headline(request, 60)]) : [];
  };
  return (await candidates(commands, before, !flag && typed.startsWith("-"), tasks))
    .map(([word, description]): Suggestion => [flag ? `${flag}=${word}` : word, description])
    .filter(([word]) => word.startsWith(typed));
}

async function candidates(
  commands: CommandTable,
  before: string[],
  wantsFlag: boolean,
  tasks: () => Suggestion[],
): Promise<Suggestion[]> {
  const at = firstWord(before, SHARED_FLAGS);
  const name = before[at ?? -1] ?? "help";
  const command = await commands.get(name)?.load();
  const flags: Record<string, CliFlag> = { ...(command ? command.flags : PAGE_FLAGS), ...SHARED_FLAGS };

  const last = before.at(-1);
  const [open, flag] =
    Object.entries(flags).find(([name, { short }]) => last === `--${name}` || last === `-${short}`) ?? [];
  if (flag?.value) return flag.value === "TASK" ? tasks() : (flag.choices?.map((word) => [word]) ?? valuesOf(open));
  if (wantsFlag) return Object.entries(flags).map(([name, { description }]) => [`--${name}`, description]);
  if (name === "help") return [...commands].map(([name, { summary }]) => [name, summary]);
  if (!command?.args) return [];

  const rest = before.slice((at ?? 0) + 1);
  const [verb, key] = rest.slice(firstWord(rest, flags) ?? rest.length);
  if (name === "config" && verb) return key ? valuesOf(key) : KEY_NAMES.map((key) => [key, KEYS[key].description]);
  if (verb) return [];
  const verbs = (command.args.verbs ?? []).map((word): Suggestion => [word]);
  return [...verbs, ...(command.args.isTask ? tasks() : [])];
}

function valuesOf(setting = ""): Suggestion[] {
  const key = keyNamed(setting);
  const schema = key && KEYS[key].kind.schema;
  const choices = schema?.type === "boolean" ? [true, false] : schema?.enum;
  return Array.isArray(choices) ? choices.map((choice) => [String(choice)]) : [];
}
