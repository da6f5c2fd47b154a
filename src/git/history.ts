/** What a repository could bring back by itself. */
import { Git } from "./git.ts";

/** For each content, whether the project's git repository stores it. They are read one at a time. */
export function isInHistory(root: string, contents: (() => Uint8Array)[]): boolean[] {
  const git = contents.length > 0 && Bun.which("git") ? new Git(root, { GIT_ALLOW_PROTOCOL: "none" }) : undefined;
  const format = git?.revParse("--show-object-format");
  if (!git || (format !== "sha1" && format !== "sha256")) return contents.map(() => false);
  const ids = contents.map((read) => {
    const content = read();
    return new Bun.CryptoHasher(format).update(`blob ${content.length}\0`).update(content).digest("hex");
  });
  const answers = String(git.attempt(["cat-file", "--batch-check"], `${ids.join("\n")}\n`).stdout).split("\n");
  return ids.map((id, index) => answers[index]?.startsWith(`${id} blob`) ?? false);
}
