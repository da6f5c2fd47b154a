import { Plain, type Screen } from "../../../views/frame.tsx";
import { type SettingRow, SettingsList } from "../../../views/settings.tsx";
import { Setup } from "../../../views/setup.tsx";
import { shownValue } from "../../../views/words/settings.ts";
import { KEY_NAMES, KEYS, type Key, type LoadedSettings, userSettingsPath } from "../../config/settings.ts";
import { standingRules } from "../../config/trust.ts";
import type { Desk } from "../desk.ts";
import type { Query } from "../query.ts";
import { trustCard } from "./task.tsx";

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

export function settingsScreen(desk: Desk, query: Query): Screen {
  desk.reload();
  const card = trustCard(desk, { always: true });
  const main = (
    <Plain title="Settings" card={card}>
      <SettingsList
        rows={settingRows(desk.loaded)}
        file={userSettingsPath()}
        rules={standingRules(desk.root)}
        warnings={desk.loaded.warnings.filter((text) => !text.includes("is not trusted"))}
        saved={query.saved !== undefined}
      />
    </Plain>
  );
  return { title: "Settings", place: "settings", waits: Boolean(card), main };
}

export function setupScreen(desk: Desk, query: Query): Screen {
  const { base_url, api_key } = desk.loaded.settings;
  const card = trustCard(desk);
  const main = (
    <Plain title="Choose a model server" card={card}>
      {desk.model && "fault" in desk.model && <p class="fault narrow-column">{desk.model.fault}</p>}
      <Setup url={query.url ?? base_url} hasKey={Boolean(api_key)} />
    </Plain>
  );
  return { title: "Model server", address: query.url ? undefined : "setup", waits: Boolean(card), main };
}
