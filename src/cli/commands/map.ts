import { UserError } from "../../base/user-error.ts";
import { Project } from "../../engine/project.ts";
import { inProject } from "../../memory/files.ts";
import { mapAsMermaid, mapAsText, notesOn } from "../../memory/map/text.ts";
import { defineCommand } from "../command.ts";
import { print, printJson } from "../terminal/output.ts";
import { withIndexingBar } from "./search.ts";

export const mapCommand = defineCommand({
  usage: "map [PATH]",
  args: { most: 1 },
  flags: {
    format: {
      value: "FORMAT",
      choices: ["text", "mermaid", "json"],
      description: "Print text, a Mermaid diagram, or JSON",
    },
    json: { description: "Print the modules, the circles and every import as JSON" },
  },
  help: `Examples:
  loa map                       the project's modules, and what each uses
  loa map src/shop              the same for one folder
  loa map src/shop/cart.py      what one file imports, and what imports it
  loa map --format mermaid > map.mmd`,
  async run({ root, settings, args: [given], flags }) {
    if (flags.json && flags.format)
      throw new UserError("--json and --format each choose the output. Give one of them.");
    using project = Project.open(root, settings);
    const { memory } = project;
    const map = await withIndexingBar(memory, memory.codeMap(given && (inProject(root, given) || ".")));
    const isEmpty = map.modules.length === 0;
    if (isEmpty && map.path !== ".") {
      throw new UserError(
        `There is no code to map at ${given}. Give a path from the project's root. Ignored and generated files are left out.`,
      );
    }
    if (flags.format === "mermaid") return print(mapAsMermaid(map));
    const frames = (await memory.frames.list()).filter(({ path, source }) => path || source === "narration");
    if (!flags.json && flags.format !== "json")
      return print(isEmpty ? "This project has no code in a language that Loa parses." : mapAsText(map, frames));
    const framesOn = (path: string) => notesOn(path, frames).map(({ id, text, stale }) => ({ id, text, stale }));
    printJson({ ...map, modules: map.modules.map((module) => ({ ...module, frames: framesOn(module.path) })) });
  },
});
