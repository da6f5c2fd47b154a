import { UserError } from "../../base/user-error.ts";
import { defineCommand } from "../command.ts";
import { suggest } from "../suggest.ts";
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

export const command = defineCommand({
  usage: "completions bash | zsh | fish",
  maxArgs: Infinity,
  flags: { suggest: { description: "Print what may follow the words after --, as the scripts ask" } },
  ignoresSettings: true,
  verbs: ["bash", "zsh", "fish"],
  help: `Make the folder first, if it does not exist.

Examples:
  loa completions bash > ~/.local/share/bash-completion/completions/loa
  loa completions zsh > ~/.zfunc/_loa           with ~/.zfunc in fpath
  loa completions fish > ~/.config/fish/completions/loa.fish`,
  async run({ root, settings, args, flags }) {
    if (flags.suggest) {
      for (const [word, about] of await suggest(args, root, settings)) print(about ? `${word}\t${about}` : word);
      return;
    }
    const script = new Map(Object.entries(SCRIPTS)).get(args.join(" "));
    if (!script) throw new UserError("Name the shell: loa completions bash, zsh or fish.");
    return print(script);
  },
});
