/** Paths that miss: the file that the model probably meant, and names that no new file should get. */
import { existsSync, readdirSync, statSync } from "node:fs";
import { basename, dirname, join, parse } from "node:path";
import { didYouMean } from "../../base/nearest.ts";
import { UserError } from "../../base/user-error.ts";
import { straightQuotes } from "../../edit/match.ts";
import { pathIn } from "../../files/paths.ts";
import { scanFiles } from "../../files/scan.ts";

/** Any short name is a letter or two away from many others. */
const LEAST_TYPO_CHARS = 6;

const SLIPS: [RegExp, string][] = [
  [/[\p{Cc}\p{Zl}\p{Zp}\u200B\u202A-\u202E\uFEFF\uFFFD]/u, "holds a line break or an unseen character"],
  [/(^|\/)\s|\s(\/|$)/, "has a space at the edge of a name"],
  [/["`]|^'.*'$/, "holds quotation marks"],
  [/\\/, "holds a backslash, and folders are parted by /"],
  [/[*<>|]/, "holds a wildcard or a placeholder"],
  [/\.\w+(:\d+([-:]\d+)?|#L\d+(-L?\d+)?)$/, "ends in line numbers"],
  [/^(~|\$HOME|\$PWD|file:|https?:|[A-Za-z]:)\//, "does not start from the project's root"],
];

/** A name without what is easily lost when it is retyped: case, spaces, and the way its characters are composed. */
const keyOf = (name: string) => straightQuotes(name.normalize("NFKC").toLowerCase()).replace(/[\s\p{Cf}"'`]/gu, "");

/** The path, with each name that does not exist spelt as its look-alike in that folder is. */
function respelt(root: string, path: string): string {
  return path.split(/[/\\]/).reduce((folder, name) => {
    const isThere = existsSync(join(root, folder, name));
    const isFolder = !isThere && existsSync(join(root, folder)) && statSync(join(root, folder)).isDirectory();
    const siblings = isFolder ? readdirSync(join(root, folder)) : [];
    return pathIn(folder, siblings.find((sibling) => keyOf(sibling) === keyOf(name)) ?? name);
  }, "");
}

/** Says that a file does not exist, and names those that the path may stand for, or else the `next` move. */
export function missing(root: string, path: string, next: string): UserError {
  const saying = (advice: string) => new UserError(`${path} does not exist. ${advice}`);
  const twin = respelt(root, path);
  if (twin && existsSync(join(root, twin))) return saying(`Did you mean ${twin}?`);
  const files = Array.from(scanFiles(root), (file) => file.path);
  const looseName = (one: string) => keyOf(basename(one)).replace(/[_-]/g, "");
  const [name, stem] = [looseName(twin), parse(twin).name];
  const siblings = files.filter((one) => dirname(one) === dirname(twin));
  const found = new Set([
    ...siblings.filter((one) => parse(one).name === stem),
    ...files.filter((one) => looseName(one) === name),
  ]);
  if (found.size > 0) return saying(`Did you mean ${[...found].slice(0, 5).join(" or ")}?`);
  return saying(
    next +
      (stem.length < LEAST_TYPO_CHARS
        ? ""
        : didYouMean(
            basename(twin),
            siblings.map((one) => basename(one)),
          )),
  );
}

/** Refuses to create a file whose path looks like a slip. `named` is the path as the model gave it. */
export function refuseOddPath(root: string, path: string, named: string): void {
  const refusal = (why: string) => new UserError(`Nothing was created: the path ${JSON.stringify(path)} ${why}`);
  if (named.trim().endsWith("/")) throw refusal("was given as a folder. Name a file in it.");
  const twin = respelt(root, path);
  if (twin !== path) throw refusal(`is nearly the name of something that exists. Did you mean ${twin}?`);
  if (root.lastIndexOf("/") > 0 && `/${path}`.startsWith(`${root}/`))
    throw refusal(`repeats the project's own. Did you mean ${path.slice(root.length)}?`);
  // A folder that exists may have any name.
  const names = path.split("/");
  const firstNew = names.findIndex((_, index) => !existsSync(join(root, ...names.slice(0, index + 1))));
  const slip = SLIPS.find(([shape]) => shape.test(names.slice(firstNew).join("/")));
  if (slip) throw refusal(`${slip[1]}. Give a plain path, such as src/a.py.`);
}
