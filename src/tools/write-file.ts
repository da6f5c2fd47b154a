import * as z from "zod/mini";
import { replaceWhole } from "../edit/patch.ts";
import { decode } from "../files/text.ts";
import { editOf, reportEdits, unchanged, unwrappedAt } from "./files/edited.ts";
import { artifactName, projectPath, readProjectText, refuseOddPath } from "./files/open.ts";
import { briefly, defineTool } from "./tool.ts";

export const writeFile = defineTool({
  name: "write_file",
  description:
    'Create a file, or replace one that you have read. Path "artifact:NAME" saves a report outside the project.',
  input: z.object({ path: z.string(), content: z.string() }),
  effect: "edit",
  async run({ path: named, content }, { root, seen, checkpoints, saveArtifact }) {
    const artifact = artifactName(named);
    if (artifact !== undefined) {
      saveArtifact(artifact, content);
      return { ok: true, text: `saved ${named}`, ...briefly("saved", named) };
    }
    const path = projectPath(root, named, "write");
    const before = readProjectText(root, path);
    if (!before) refuseOddPath(root, path, named);
    if (before?.length && !seen(path).isWhole(checkpoints.put(before)))
      throw unchanged(path, "it holds text that you have not seen. Use patch_file, or first read what is missing.");
    const text = await unwrappedAt({ path, above: "", replaced: before ? decode(before) : "", below: "" }, content);
    return reportEdits([await editOf(path, before, replaceWhole(before, text))]);
  },
});
