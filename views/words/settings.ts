/** Settings as a person may see them. A secret's value is never shown. */
import { KEYS, type Key, type KeyName, keyNamed, type Settings } from "../../src/config/settings.ts";

const HIDDEN = "(hidden)";

export function isSecretSetting(name: string): boolean {
  const known = keyNamed(name);
  const key: Key | undefined = known && KEYS[known];
  return Boolean(key?.secret);
}

export function shownValue(settings: Settings, name: KeyName): unknown {
  const value: unknown = name.split(".").reduce((at, key) => Object(at)[key], settings);
  const key: Key = KEYS[name];
  return key.secret && !Bun.deepEquals(value, key.default) ? HIDDEN : value;
}

/** A line for each of the `untrusted`, with the value that the text of `.loa.json` gives it. */
export function untrustedLines(untrusted: string[], projectFile = ""): string[] {
  const given = Object(Bun.JSONC.parse(projectFile.trim() || "{}"));
  return untrusted.map((name) => {
    const nested = Object(given.permissions)[name.replace("permissions.", "")];
    const values = [given[name], nested].filter((value) => value !== undefined);
    // An entry that is not a key of the file describes an MCP server, and holds no credentials.
    if (values.length === 0) return name;
    return `${name}: ${isSecretSetting(name) ? HIDDEN : values.map((value) => JSON.stringify(value)).join(", ")}`;
  });
}
