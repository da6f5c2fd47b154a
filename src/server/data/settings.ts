import type { SettingRow } from "../../../views/settings.tsx";
import { shownValue } from "../../../views/words/settings.ts";
import { KEY_NAMES, KEYS, type Key, type LoadedSettings, userSettingsPath } from "../../config/settings.ts";

export function settingRows({ settings, origins }: LoadedSettings): SettingRow[] {
  return KEY_NAMES.map((name) => {
    const { description, secret }: Key = KEYS[name];
    const value = shownValue(settings, name);
    const origin = origins[name];
    return {
      name,
      description,
      secret: Boolean(secret),
      origin,
      value: secret || value === undefined ? "" : typeof value === "object" ? JSON.stringify(value) : String(value),
      kind: !origin || origin === "default" ? "unset" : origin === userSettingsPath() ? "saved" : "stronger",
    };
  });
}
