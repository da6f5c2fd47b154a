import { CitedCode } from "../../../views/code/cited.tsx";
import { linkIn } from "../../../views/task/shown.ts";
import { UserError } from "../../base/user-error.ts";
import { decode, isBinary, splitLines } from "../../files/text.ts";
import { readText } from "../../memory/files.ts";
import { numberIn } from "../query.ts";
import { inTab } from "./task.tsx";

/** Only a file that the task cites can be opened, in the version that was checked for as long as that is kept. */
export const citedScreen = inTab("report", ({ project }, shown, { key = "", end, from }) => {
  const citation = shown.task.citations.get(key);
  if (!citation) throw new UserError(`Task ${shown.task.id} has no such citation. Open one from its report.`);
  const { path, hash } = citation;
  const kept = project.checkpoints.has(hash) ? project.checkpoints.get(hash) : undefined;
  // A store that is not trusted could name any file.
  const now = project.readonly ? undefined : readText(project.root, path);
  const text = kept ? (isBinary(kept) ? undefined : decode(kept)) : now;
  const changed = project.readonly || text === now ? "" : "; it has changed since";
  const start = numberIn(/:(\d+)$/.exec(key)?.[1]);
  return (
    <CitedCode
      path={path}
      lines={text === undefined ? undefined : splitLines(text)}
      cited={start ? { start, end: numberIn(end) ?? start } : undefined}
      note={kept ? `as it was cited${changed}` : "as it is now; the version that was cited is no longer kept"}
      from={numberIn(from)}
      linkTo={(params) => linkIn(shown, "cited", { key, end, ...params })}
    />
  );
});
