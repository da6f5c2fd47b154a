import type { Screen } from "../../../views/frame.tsx";
import { SettingsList } from "../../../views/settings.tsx";
import { Setup } from "../../../views/setup.tsx";
import { userSettingsPath } from "../../config/settings.ts";
import { standingRules } from "../../config/trust.ts";
import { settingRows } from "../data/settings.ts";
import type { Desk } from "../desk.ts";
import type { Query } from "../query.ts";
import { plainScreen, trustCard } from "./plain.tsx";

export function settingsScreen(desk: Desk, query: Query): Screen {
  desk.reload();
  const card = trustCard(desk, { always: true });
  const list = (
    <SettingsList
      rows={settingRows(desk.loaded)}
      file={userSettingsPath()}
      rules={standingRules(desk.root)}
      warnings={desk.loaded.warnings.filter((text) => !text.includes("is not trusted"))}
      saved={query.saved !== undefined}
      droppedKey={query.saved === "moved"}
    />
  );
  return { ...plainScreen("Settings", list, card), place: "settings" };
}

export function setupScreen(desk: Desk, query: Query): Screen {
  const { base_url, api_key } = desk.loaded.settings;
  const card = trustCard(desk);
  const form = (
    <>
      {desk.model && "fault" in desk.model && <p class="fault narrow-column">{desk.model.fault}</p>}
      <Setup url={query.url ?? base_url} hasKey={Boolean(api_key)} />
    </>
  );
  return {
    ...plainScreen("Choose a model server", form, card),
    title: "Model server",
    address: query.url ? undefined : "setup",
  };
}
