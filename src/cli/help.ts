import { COMMON_FLAGS, SETTING_FLAGS } from "./arguments.ts";
import type { CliCommand } from "./command.ts";
import { COMMANDS } from "./commands.ts";
import { flagTable, table } from "./help-tables.ts";

export const generalHelp = (): string => `Loa is a coding agent for your own model.

  loa [DIR] [--addr HOST:PORT]      the page, on 127.0.0.1:7171
  loa chat                          a conversation in the terminal
  loa run "Fix the rounding in cart.py" --check "pytest -q"

Commands (\`loa COMMAND --help\` says more):
${table([...COMMANDS].map(([name, { summary }]) => [name, summary]))}

Flags:
${flagTable(COMMON_FLAGS)}

Settings, each also a LOA_* variable and a key in ~/.config/loa/config.json or .loa.json:
${flagTable(SETTING_FLAGS)}

Exit status: 0 done, 1 not done, 2 usage, settings or endpoint, 3 waiting for a person.`;

export const commandHelp = (summary: string, { usage, flags, help }: CliCommand): string =>
  [`${summary}.`, `  loa ${usage}`, flagTable({ ...flags, ...COMMON_FLAGS }), help].filter(Boolean).join("\n\n");
