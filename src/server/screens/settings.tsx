import type { Screen } from "../../../views/frame.tsx";
import { SettingsList } from "../../../views/settings.tsx";
import { Setup } from "../../../views/setup.tsx";
import { userSettingsPath } from "../../config/settings.ts";
import { standingRules } from "../../config/trust.ts";
import { settingRows } from "../data/settings.ts";
import type { Query } from "../query.ts";
import type { ServerState } from "../server-state.ts";
import { plainScreen, trustCard } from "./plain.tsx";

export function settingsScreen(serverState: ServerState, query: Query): Screen {
  serverState.reload();
  const card = trustCard(serverState, { always: true });
  const list = (
    <SettingsList
      rows={settingRows(serverState.loaded)}
      file={userSettingsPath()}
      rules={standingRules(serverState.root)}
      warnings={serverState.loaded.warnings.filter((text) => !text.includes("is not trusted"))}
      saved={query.saved !== undefined}
      droppedKey={query.saved === "moved"}
    />
  );
  return { ...plainScreen("Settings", list, card), place: "settings" };
}

export function setupScreen(serverState: ServerState, query: Query): Screen {
  const { base_url, api_key } = serverState.loaded.settings;
  const card = trustCard(serverState);
  const form = (
    <>
      {serverState.model && "fault" in serverState.model && (
        <p class="fault narrow-column">{serverState.model.fault}</p>
      )}
      <Setup url={query.url ?? base_url} hasKey={Boolean(api_key)} />
    </>
  );
  return {
    ...plainScreen("Choose a model server", form, card),
    title: "Model server",
    address: query.url ? undefined : "setup",
  };
}
