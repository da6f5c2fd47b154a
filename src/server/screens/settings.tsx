/** The screens and actions for settings, for choosing a model server, and for trust. */
import type { Screen } from "../../../views/frame.tsx";
import { link } from "../../../views/links.ts";
import { Conflict, SettingsList } from "../../../views/settings.tsx";
import { FoundServers, Setup, TestResults } from "../../../views/setup.tsx";
import { orNothing, UserError } from "../../base/user-error.ts";
import { KEYS, type KeyName } from "../../config/keys.ts";
import { type Saved, saveUserSettings } from "../../config/save.ts";
import { inspectSettings, type Settings, userSettingsPath } from "../../config/settings.ts";
import { CREDENTIALS, originOf, serverIn, userFile } from "../../config/sources.ts";
import { removeStandingRule, standingRules, trustProject } from "../../config/trust.ts";
import { diagnose } from "../../model/diagnose.ts";
import { findLocalServers } from "../../model/discover.ts";
import { Endpoint } from "../../model/endpoint.ts";
import { chatModels } from "../../model/listing.ts";
import type { Connection } from "../connection.ts";
import type { Actions, Form } from "../form.ts";
import type { UrlQuery } from "../query.ts";
import type { ServerState } from "../server-state.ts";
import { editsIn, settingRows } from "../settings-form.ts";
import { plainScreen, trustCard, trustDigest } from "./plain.tsx";

export function settingsScreen(serverState: ServerState, query: UrlQuery): Screen {
  const { root, overrides } = serverState;
  const fault = tryReload(serverState);
  // Of a file that cannot even be parsed, the form shows what Loa last read.
  const found = orNothing(() => inspectSettings(root, overrides)) ?? { ...serverState.loaded, bad: new Map() };
  const card = !fault && trustCard(serverState, { always: true });
  const list = (
    <SettingsList
      rows={settingRows(found)}
      file={userSettingsPath()}
      rules={standingRules(root)}
      warnings={found.warnings.filter((text) => !found.trustWarnings.includes(text))}
      fault={fault ?? modelFault(serverState.model)}
      saved={query.saved}
    />
  );
  return { ...plainScreen("Settings", list, card), place: "settings" };
}

/** Reads the settings again. If they cannot be used, the old ones stay, and it returns why. */
function tryReload(serverState: ServerState): string | undefined {
  try {
    serverState.reload();
    return undefined;
  } catch (error) {
    if (error instanceof UserError) return error.message;
    throw error;
  }
}

function modelFault(model?: Connection): string | undefined {
  if (!model || "fault" in model) return model?.fault;
  return model.servedAs && `The server has no model "${model.name}". It answers with its only one, ${model.servedAs}.`;
}

export function setupScreen(serverState: ServerState, query: UrlQuery): Screen {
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

/** The models for single roles, which mean nothing to another server. */
const NO_ROLES = {
  model_planning: undefined,
  model_executing: undefined,
  model_evaluating: undefined,
  model_crawling: undefined,
  model_escalating: undefined,
};

/** The settings as the first-run form has them. What was saved for one address is never sent to another. */
function settingsToTry({ loaded: { settings } }: ServerState, form: Form): Settings {
  const base_url = KEYS.base_url.kind.read(form.text("base_url"));
  if (!base_url) throw new UserError(`The address must be ${KEYS.base_url.kind.expects}.`);
  const api_key = KEYS.api_key.kind.read(form.text("api_key"));
  if (form.text("api_key") && !api_key) throw new UserError(`The key must be ${KEYS.api_key.kind.expects}.`);
  const model = form.text("model") || undefined;
  if (base_url === settings.base_url) {
    return { ...settings, api_key: api_key ?? settings.api_key, model: model ?? settings.model };
  }
  return { ...settings, ...NO_ROLES, base_url, api_key, headers: {}, model };
}

/** Saves in the user's file, unless a key would then reach another server than it was given for. */
function save(serverState: ServerState, values: Record<string, string | undefined>): Saved {
  const { settings, origins } = inspectSettings(serverState.root, serverState.overrides);
  const inUse = originOf(settings.base_url);
  const isElsewhere = (key: KeyName) => ![undefined, "default", userSettingsPath()].includes(origins[key]);
  const fixed = CREDENTIALS.find(isElsewhere);
  const isMoving = inUse && "base_url" in values && originOf(values.base_url) !== inUse;
  if (fixed && isMoving) {
    throw new UserError(
      `Not saved: ${origins[fixed]} sets ${fixed} for ${inUse}, and the new server would get it. Remove it there first.`,
    );
  }
  const savedFor = serverIn(userFile());
  if (isElsewhere("base_url") && savedFor && savedFor !== inUse && CREDENTIALS.some((key) => values[key])) {
    throw new UserError(
      `Not saved: your settings are for ${savedFor}, and ${origins.base_url} sets another server. Give its key there, or in LOA_API_KEY.`,
    );
  }
  return saveUserSettings(values);
}

export const SETTINGS_ACTIONS: Actions = {
  async "test-endpoint"(serverState, _, form, signal) {
    const settings = settingsToTry(serverState, form);
    const models = await new Endpoint(settings).list({ signal }).then(chatModels, (): string[] => []);
    const model = models.length === 0 || models.includes(settings.model ?? "") ? settings.model : undefined;
    const mustChoose = models.length > 1 && !model;
    const findings = mustChoose ? [] : await Array.fromAsync(diagnose({ ...settings, model }, { signal }));
    return { id: "tested", part: <TestResults models={models} model={model} findings={findings} /> };
  },

  "find-servers": async () => ({ id: "tested", part: <FoundServers servers={await findLocalServers()} /> }),

  setup(serverState, _, form) {
    const { base_url } = settingsToTry(serverState, form);
    const [api_key, model] = [form.text("api_key"), form.text("model")];
    const isSame = base_url === serverState.loaded.settings.base_url;
    const overridden = settingRows(inspectSettings(serverState.root, serverState.overrides)).find(
      ({ name, kind }) => name === "base_url" && kind === "stronger",
    );
    if (overridden && !isSame) throw new UserError(`${overridden.origin} sets another address. Change it there.`);
    save(
      serverState,
      isSame ? { model, ...(api_key && { api_key }) } : { base_url, api_key, headers: "", model, ...NO_ROLES },
    );
    serverState.reload();
    serverState.connect();
    return "new";
  },

  settings(serverState, _, form) {
    const { values, conflicts, version } = editsIn(
      form,
      settingRows(inspectSettings(serverState.root, serverState.overrides)),
    );
    if (conflicts.length > 0 && form.text("replace") !== version) {
      return { id: "outcome", part: <Conflict rows={conflicts} version={version} /> };
    }
    const { isChanged, dropped } = save(serverState, values);
    tryReload(serverState);
    return link("settings", { saved: dropped.length > 0 ? "moved" : isChanged ? "yes" : "nothing" });
  },

  trust(serverState, { digest }) {
    if (digest !== trustDigest(serverState.root)) {
      throw new UserError("The project's settings have changed since they were shown. Read them again.");
    }
    trustProject(serverState.root);
    serverState.reload();
    return serverState.loaded.settings.base_url ? "./" : undefined;
  },

  "put-off-trust"(serverState, { digest }) {
    serverState.trustPutOff = digest;
  },

  revoke: (serverState, { rule = "" }) => removeStandingRule(serverState.root, rule),
};
