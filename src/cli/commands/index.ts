import type { Narration } from "../../engine/narrate.ts";
import { Project } from "../../engine/project.ts";
import type { Endpoint } from "../../model/endpoint.ts";
import { defineCommand, EXIT } from "../command.ts";
import { print, printJson, warn } from "../terminal/output.ts";
import { withBar, withIndexingBar } from "../terminal/progress-bar.ts";

export const command = defineCommand({
  usage: "index",
  maxArgs: 0,
  flags: {
    narrate: { description: "Also have the model describe each source file and folder" },
    json: { description: "Print the counts as JSON" },
  },
  help: `Tasks and searches keep the word index current by themselves. This also embeds the code, for search by meaning.
Stop it at any time: the next run goes on from there.

Examples:
  loa index
  loa index --narrate --model-crawling qwen3-4b`,
  async run({ root, settings, flags }) {
    const endpoint =
      flags.narrate && (await (await import("../connect.ts")).connect(settings, { mayAsk: !flags.json }));
    using project = Project.open(root, settings);
    const { files, definitions, vectors, faults, complete } = await withIndexingBar(
      project.memory,
      project.memory.index(),
    );
    faults.forEach(warn);
    if (!flags.json) print(`Indexed ${files} files, with ${definitions} definitions and ${vectors} vectors.`);

    const narration = endpoint ? await narrateWithBar(project, endpoint) : undefined;
    if (narration?.skipped.length)
      warn(`The model gave no usable note on: ${narration.skipped.join(", ")}. Run this again to retry.`);
    if (flags.json) printJson({ files, definitions, vectors, narrated: narration?.written, faults });
    else if (narration) print(`Wrote ${narration.written} frames. \`loa memory\` lists them.`);
    return complete && !narration?.skipped.length ? EXIT.done : EXIT.notDone;
  },
});

async function narrateWithBar(project: Project, endpoint: Endpoint): Promise<Narration> {
  const { narrate } = await import("../../engine/narrate.ts");
  let state: Narration | undefined;
  const narrating = narrate(project, endpoint, (now) => {
    state = now;
  });
  return withBar(
    narrating,
    () => state && { ...state, label: state.waitingFor ? `Waiting for ${state.waitingFor}` : "Narrating" },
  );
}
