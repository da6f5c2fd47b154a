import { constants, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Blobs } from "../files/carry.ts";
import { isLinkMode } from "../files/file-state.ts";
import type { Change } from "../files/types.ts";
import { Git, gitWorkFolder, writeIndex } from "./git.ts";

/**
 * The changes as a patch. Git writes it, in an empty repository with no settings, so that no filter, prefix or
 * colour of the user's comes between the files' bytes and `git apply`.
 */
export function patchOf(root: string, blobs: Blobs, changes: Change[]): Buffer {
  const here = new Git(root);
  // Inside a repository, `git apply` reads paths from its top, and silently skips any that lie elsewhere.
  const prefix = here.revParse("--show-prefix") ?? "";
  using folder = gitWorkFolder();
  const git = new Git(folder.path, {
    GIT_DIR: join(folder.path, "git"),
    GIT_WORK_TREE: folder.path,
    GIT_CONFIG_GLOBAL: "/dev/null",
    GIT_CONFIG_NOSYSTEM: "1",
    XDG_CONFIG_HOME: folder.path,
    GIT_DEFAULT_HASH: here.revParse("--show-object-format") === "sha256" ? "sha256" : "sha1",
  });
  git.bytes(["init", "--template="]);

  const trees = (["before", "after"] as const).map((side) => {
    const files = changes.flatMap(({ path, [side]: state }) => (state ? [{ path, ...state }] : []));
    for (const [index, { hash }] of files.entries()) writeFileSync(join(folder.path, String(index)), blobs.get(hash));
    const names = files.map((_, index) => `${index}\n`).join("");
    const hashes = git.text(["hash-object", "-w", "--no-filters", "--stdin-paths"], names).split("\n");
    const entries = files.map(
      ({ path, mode }, index) =>
        [prefix + path, { hash: hashes[index] ?? "", mode: isLinkMode(mode) ? constants.S_IFLNK : mode }] as const,
    );
    const staging = git.with({ GIT_INDEX_FILE: join(folder.path, side) });
    writeIndex(staging, new Map(entries));
    return staging.text(["write-tree"]);
  });
  return git.bytes(["diff-tree", "--patch", "--binary", ...trees]);
}
