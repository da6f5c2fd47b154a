/** Commands and variables may name the user's checkout. These make a copy or a worktree run its own code instead. */
import { existsSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { closestWith, isInside } from "../files/paths.ts";
import { textOrEmpty } from "./project-files.ts";

/** A text in which each path into one folder leads into another. */
export const repointed = (text: string, from: string, to: string): string =>
  text.replace(new RegExp(`(?<![\\w./-])${RegExp.escape(from)}(?![\\w.-])`, "g"), () => to);

/** The variables that a copy needs changed. */
export function variablesOfCopy(env: Record<string, string>, root: string, copy: string) {
  const changed = Object.entries(env).flatMap(([name, value]) => {
    // A copy lacks large ignored folders, and what lies in those is still found in the project.
    const entries = value.split(":").map((entry) => {
      const moved = repointed(entry, root, copy);
      return existsSync(entry) && !existsSync(moved) ? entry : moved;
    });
    return entries.join(":") === value ? [] : [[name, entries.join(":")] as const];
  });
  return {
    ...Object.fromEntries(changed),
    // In a shared build folder, cargo would take the old code's build for the project's own.
    ...(env.CARGO_TARGET_DIR && { CARGO_TARGET_DIR: join(copy, "target") }),
    // The dependencies are links to the project's, which these tools would otherwise install anew for the copy.
    UV_NO_SYNC: "1",
    pnpm_config_verify_deps_before_run: "false",
  };
}

/** If a project is in a linked git worktree, its folder in the repository's main checkout. */
export function mainCheckoutOf(root: string): string | undefined {
  const top = closestWith(root, ".git") ?? "/";
  const common = /^gitdir: (.*)\/\.git\/worktrees\/[^/]+$/m.exec(textOrEmpty(join(top, ".git")))?.[1];
  const checkout = common && join(resolve(top, common), relative(top, root));
  return checkout && !isInside(root, checkout) ? checkout : undefined;
}
