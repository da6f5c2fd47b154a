/** The code that a search found. */
import { capLine } from "../src/files/text.ts";
import type { SearchResult } from "../src/memory/search/results.ts";
import { count } from "../src/task/describe.ts";
import { link } from "./links.ts";
import { Heading, Pane } from "./parts.tsx";

const LINES_A_FILE = 25;
const LINE_CHARS = 200;

const MapLink = ({ path }: { path: string }) => (
  <a href={link("memory", { map: path })}>
    <code>{path}</code>
  </a>
);

export function FoundCode({ result: { files, total, notes, map } }: { result: SearchResult }) {
  if (files.length === 0 && !map) return null;
  const isCut = total && total.files > files.length;
  const amount = `${isCut ? `The best ${files.length} of ` : ""}${count(total?.files ?? files.length, "file")}`;
  return (
    <div id="found-code" class="stack tight">
      <Heading title="Code" note={files.length > 0 ? amount : undefined} />
      {map && (
        <p>
          Open <MapLink path={map.path} /> on the map.
        </p>
      )}
      {notes.map((note) => (
        <p class="quiet">{note}</p>
      ))}
      {files.map(({ path, hits }) => {
        const lines = hits.flatMap((hit) => hit.body ?? hit.lines);
        const more = lines.length - LINES_A_FILE;
        return (
          <Pane title={<MapLink path={path} />} aside={hits[0]?.symbol}>
            <div class="diff">
              {lines.slice(0, LINES_A_FILE).map(({ number, text }) => (
                <div class="row">
                  <span />
                  <span>{number}</span>
                  <span />
                  <code>{capLine(text, LINE_CHARS)}</code>
                </div>
              ))}
              {more > 0 && <div class="gap">{count(more, "more line")}</div>}
            </div>
          </Pane>
        );
      })}
    </div>
  );
}
