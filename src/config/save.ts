/** Changing the user's settings file in place, so that its comments and its order stay. */
import { existsSync, realpathSync } from "node:fs";
import * as jsonc from "jsonc-parser";
import { UserError } from "../base/user-error.ts";
import { readSettingsFile, userSettingsPath, writePrivateFile } from "./files.ts";
import { type KeyName, keyNamed } from "./keys.ts";
import { checkedValues } from "./settings.ts";
import { CREDENTIALS, originOf, serverIn, settingsIn, valueIn } from "./sources.ts";

const LAYOUT: jsonc.ModificationOptions = {
  formattingOptions: { insertSpaces: true, tabSize: 2 },
  // At the end, a new key would come between the last one and its comment.
  getInsertionIndex: () => 0,
};

export interface Saved {
  isChanged: boolean;
  /** The credentials that were removed, since `base_url` now names another server than they were saved for. */
  dropped: KeyName[];
}

/** Merges `values` into the user's file. An empty value removes its key. */
export function saveUserSettings(values: Record<string, unknown>): Saved {
  const path = userSettingsPath();
  const given = readSettingsFile(path);
  const old = given?.trim() ? given : "{}\n";
  const changes = new Map(checkedValues(values));
  const dropped = changes.has("base_url") ? leftBehind(old, changes) : [];
  for (const key of dropped) changes.set(key, undefined);
  const text = changes.entries().reduce((text, [key, value]) => withSetting(text, key, value), old);
  // The file may be a link into a repository of dotfiles, which must stay a link.
  if (text !== old) writePrivateFile(existsSync(path) ? realpathSync(path) : path, text);
  return { isChanged: text !== old, dropped };
}

/** The file's credentials that a new address must not inherit. */
function leftBehind(text: string, changes: Map<KeyName, unknown>): KeyName[] {
  const saved = settingsIn(jsonc.getNodeValue(treeOf(text)), userSettingsPath(), ".");
  const server = serverIn(saved);
  if (!server || server === originOf(changes.get("base_url"))) return [];
  return CREDENTIALS.filter((key) => !changes.has(key) && valueIn(saved, key) !== undefined);
}

function withSetting(text: string, key: KeyName, value: unknown): string {
  const top = treeOf(text);
  const permissions = jsonc.findNodeAtLocation(top, ["permissions"]);
  // A key has several spellings, and one that was left behind could win over the new value.
  const [found, another] = [top, permissions]
    .flatMap((object) => object?.children?.flatMap(({ children }) => children?.[1] ?? []) ?? [])
    .filter((node) => keyNamed(jsonc.getNodePath(node).join(".")) === key);
  if (found?.parent && (another || value === undefined)) return withSetting(without(text, found.parent), key, value);
  if (Bun.deepEquals(value, found && jsonc.getNodeValue(found))) return text;
  const place = found ? jsonc.getNodePath(found) : permissions?.type === "null" ? [key] : key.split(".");
  return jsonc.applyEdits(text, jsonc.modify(text, place, value, LAYOUT));
}

function treeOf(text: string): jsonc.Node {
  const errors: jsonc.ParseError[] = [];
  const top = jsonc.parseTree(text, errors, { allowTrailingComma: true });
  if (top?.type === "object" && errors.length === 0) return top;
  const line = text.slice(0, errors[0]?.offset ?? 0).split("\n").length;
  throw new UserError(`Not saved: ${userSettingsPath()} is not one JSON object. Mend it at line ${line}.`);
}

/** Takes out a property and one comma. `modify` would take the comments around it too. */
function without(text: string, property: jsonc.Node): string {
  const commaAfter = ({ offset, length }: jsonc.Node) => {
    const scanner = jsonc.createScanner(text, true);
    scanner.setPosition(offset + length);
    scanner.scan();
    return text[scanner.getTokenOffset()] === "," ? scanner.getTokenOffset() : undefined;
  };
  const previous = property.parent?.children?.findLast(({ offset }) => offset < property.offset);
  const comma = commaAfter(property) ?? (previous && commaAfter(previous));
  const indent = text.slice(0, property.offset).match(/\r?\n[ \t]*$/)?.[0].length ?? 0;
  const end = property.offset + property.length;
  const fillsLine = /^,?[ \t]*\r?\n/.test(text.slice(end));
  const start = property.offset - (fillsLine ? indent : 0);
  const cuts = [{ offset: start, length: end - start }, ...(comma === undefined ? [] : [{ offset: comma, length: 1 }])];
  return jsonc.applyEdits(
    text,
    cuts.map((cut) => ({ ...cut, content: "" })),
  );
}
