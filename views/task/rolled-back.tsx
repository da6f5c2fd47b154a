/** The changes of an attempt that was rolled back. */
import { count } from "../../src/task/describe.ts";
import { Diff, type DiffProps } from "../code/diff.tsx";
import type { LinkParams } from "../links.ts";
import { ChangedLines, Empty, FileLink, type LineCount, Pane } from "../parts.tsx";

export interface RolledBack {
  /** The first of its `count` files, and the diff of the chosen one. */
  files: { path: string; lines?: LineCount }[];
  count: number;
  diff: DiffProps;
}

export function RolledBackChanges(props: RolledBack & { to(params: LinkParams): string }) {
  const { files, diff, to } = props;
  const chosen = diff.diff.path;
  const unlisted = props.count - files.length;
  return (
    <>
      {files.length > 1 &&
        files.map(({ path, lines }) => (
          <FileLink path={path} href={to({ tried: path })} isChosen={path === chosen}>
            <ChangedLines lines={lines} />
          </FileLink>
        ))}
      {unlisted > 0 && <Empty>And {count(unlisted, "more file")}.</Empty>}
      <Pane id="rolled-back" title={<code>{chosen}</code>} aside="what this attempt changed before its rollback">
        <Diff {...diff} linkTo={(params) => to({ tried: chosen, ...params })} />
      </Pane>
    </>
  );
}
