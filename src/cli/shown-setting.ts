import { KEYS, type Key, type KeyName, type Settings } from "../config/keys.ts";

export const HIDDEN = "(hidden)";

/** A setting's value as a person may see it. */
export function shownValue(settings: Settings, name: KeyName): unknown {
  const value: unknown = name.split(".").reduce((at, key) => Object(at)[key], settings);
  const key: Key = KEYS[name];
  return key.secret && !Bun.deepEquals(value, key.default) ? HIDDEN : value;
}
