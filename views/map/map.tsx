/** The map on the memory screen. A folder opens to its modules and files, and a file to its frames and code. */
import type { Child } from "hono/jsx";
import { foldersAbove } from "../../src/files/paths.ts";
import type { CodeMap, Link } from "../../src/memory/map/modules.ts";
import { labelOf, type Note, notesOn, sizeOf } from "../../src/memory/map/text.ts";
import { count, someOf } from "../../src/task/describe.ts";
import { CitedCode } from "../code/cited.tsx";
import { link } from "../links.ts";
import { Empty, Heading, TextWithCode } from "../parts.tsx";
import { BOX, type MapLayout } from "./layout.ts";

export interface OpenFile {
  lines: string[];
  /** Its outermost definitions and their members. */
  definitions: { qualified: string; start: number }[];
}

export interface MapProps {
  map: CodeMap;
  layout?: MapLayout;
  notes: Note[];
  file?: OpenFile;
  /** The first line of the file to show. */
  from?: number;
}

const MOST = { links: 40, rows: 300, definitions: 200, circles: 5 };

/** "" is the overview, and "." the root opened like any folder. */
const mapLink = (path: string, from?: number): string => link("memory", { map: path, from });

export function MapView(props: MapProps) {
  const { map, layout, notes, file } = props;
  const total = (key: "files" | "lines") => map.modules.reduce((sum, module) => sum + module[key], 0);
  const size = sizeOf({ isFile: Boolean(file), files: total("files"), lines: file?.lines.length ?? total("lines") });
  return (
    <section id="map" class="stack tight" aria-label="Map of the code">
      <Heading title={<Trail path={map.path} />} note={size}>
        {map.isPartial && <small>Indexing has not reached all files yet</small>}
      </Heading>
      <Notes notes={notesOn(map.path, notes)} />
      {file ? (
        <FileView {...props} file={file} />
      ) : map.modules.length === 0 ? (
        !map.isPartial && <Empty>There is no code here. It may have been moved, or be ignored.</Empty>
      ) : (
        <div class={layout ? "map drawn" : "map"}>
          {layout && <Drawing map={map} layout={layout} />}
          <div>
            <Circles map={map} />
            <Modules {...props} />
          </div>
        </div>
      )}
    </section>
  );
}

/** Each folder on the way is a link back up. */
function Trail({ path }: { path: string }) {
  const parts = path === "." ? [] : path.split("/");
  const crumbs = ["Map", ...parts].map((name, depth) =>
    depth === parts.length ? name : <a href={mapLink(parts.slice(0, depth).join("/"))}>{name}</a>,
  );
  return <>{joined(crumbs, " / ")}</>;
}

const joined = (items: Child[], separator: string): Child[] =>
  items.flatMap((item, index) => (index > 0 ? [separator, item] : [item]));

const Notes = ({ notes }: { notes: Note[] }) => (
  <>
    {notes.map(({ text, stale }) => (
      <p>
        <TextWithCode text={text} /> {stale && <small>May be out of date</small>}
      </p>
    ))}
  </>
);

/** A path as it reads from the innermost folder that holds all the modules. They are in the order of their paths. */
function shortName(path: string, { modules }: CodeMap): string {
  const [first = "", last = ""] = [modules[0]?.path, modules.at(-1)?.path];
  const shared = foldersAbove(first).findLast((folder) => last.startsWith(`${folder}/`));
  return shared && path.startsWith(`${shared}/`) ? path.slice(shared.length + 1) : path;
}

function Paths({ paths, map }: { paths: string[]; map: CodeMap }) {
  const links = paths.slice(0, MOST.links).map((path) => <a href={mapLink(path)}>{shortName(path, map)}</a>);
  return (
    <>{joined([...links, ...(paths.length > links.length ? [`and ${paths.length - links.length} more`] : [])], ", ")}</>
  );
}

const pathsOf = (links: Link[]) => links.map(({ path }) => path);

function Drawing({ map, layout }: { map: CodeMap; layout: MapLayout }) {
  const { width, height, places, lines } = layout;
  const inCircle = new Set(map.circles.flat());
  return (
    <figure class="graph">
      {/* biome-ignore lint/a11y/noSvgWithoutTitle: its boxes are links, which speak for themselves */}
      <svg width={width} viewBox={`0 0 ${width} ${height}`}>
        {lines.map(({ path, arrows, closesCircle }) => (
          <g class={closesCircle ? "circular" : undefined}>
            <path class="edge" d={path} />
            <path class="arrow" d={arrows} />
          </g>
        ))}
        {map.modules.map((module, index) => (
          <foreignObject {...places[index]} {...BOX}>
            <a
              class={inCircle.has(module.path) ? "module circular" : "module"}
              href={mapLink(module.path)}
              title={labelOf(module)}
            >
              <span class="cut-off">{labelOf(module).match(/[^/]+\/?$/)?.[0]}</span>
              <small class="cut-off">{count(module.lines, "line")}</small>
            </a>
          </foreignObject>
        ))}
      </svg>
      <figcaption>
        <small>
          An arrow leads to what a module uses. Only the main ones are drawn.
          {inCircle.size > 0 && " Dashes mark a circle."}
        </small>
      </figcaption>
    </figure>
  );
}

const Circles = ({ map }: { map: CodeMap }) => (
  <>
    {map.circles.slice(0, MOST.circles).map((circle) => (
      <p class="circle">
        <strong>A circle:</strong> <Paths paths={circle} map={map} /> use one another.
      </p>
    ))}
  </>
);

function Modules({ map, notes }: MapProps) {
  const more = map.modules.length - MOST.rows;
  return (
    <div class="rows">
      {map.modules.slice(0, MOST.rows).map((module) => (
        <div>
          <div class="spread">
            <a class="strong" href={mapLink(module.path)} title={module.path}>
              {shortName(labelOf(module), map)}
            </a>
            <small class="lines">{sizeOf(module)}</small>
          </div>
          {module.path !== map.path && <Notes notes={notesOn(module.path, notes)} />}
          {module.uses.length > 0 && (
            <small>
              Uses{" "}
              {someOf(
                module.uses.map(({ path }) => shortName(path, map)),
                MOST.links,
              )}
            </small>
          )}
        </div>
      ))}
      {more > 0 && <Empty>{count(more, "more entry", "more entries")}. Search for one by its name.</Empty>}
    </div>
  );
}

function FileView({ map, file, from }: MapProps & { file: OpenFile }) {
  const { uses = [], usedBy = [] } = map.modules[0] ?? {};
  const defined = file.definitions
    .slice(0, MOST.definitions)
    .map(({ qualified, start }) => <a href={mapLink(map.path, start)}>{qualified}</a>);
  const facts: [string, unknown[], Child][] = [
    ["Uses", uses, <Paths paths={pathsOf(uses)} map={map} />],
    ["Used by", usedBy, <Paths paths={pathsOf(usedBy)} map={map} />],
    ["Defines", defined, joined(defined, ", ")],
  ];
  return (
    <>
      <dl>{facts.flatMap(([name, all, links]) => (all.length > 0 ? [<dt>{name}</dt>, <dd>{links}</dd>] : []))}</dl>
      <CitedCode
        path={map.path}
        lines={file.lines}
        note=""
        from={from}
        linkTo={(params) => link("memory", { map: map.path, ...params })}
      />
    </>
  );
}
