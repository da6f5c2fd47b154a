/** Choosing a model server, saving settings, and trust. */
import { link } from "../../../views/links.ts";
import { Found, Tested } from "../../../views/setup.tsx";
import { UserError } from "../../base/user-error.ts";
import { KEYS, type KeyName } from "../../config/keys.ts";
import { type Saved, saveUserSettings } from "../../config/save.ts";
import { loadSettings, type Settings, userSettingsPath } from "../../config/settings.ts";
import { CREDENTIALS, originOf, serverIn, userFile } from "../../config/sources.ts";
import { removeStandingRule, trustProject } from "../../config/trust.ts";
import { diagnose } from "../../model/diagnose.ts";
import { findLocalServers } from "../../model/discover.ts";
import { Endpoint } from "../../model/endpoint.ts";
import { chatModels } from "../../model/listing.ts";
import { trustDigest } from "../data/distrust.ts";
import { settingRows } from "../data/settings.ts";
import type { ServerState } from "../server-state.ts";
import type { Action, Form } from "./form.ts";

/** The models for single roles, which mean nothing to another server. */
const NO_ROLES = {
  model_planning: undefined,
  model_executing: undefined,
  model_evaluating: undefined,
  model_crawling: undefined,
};

/** The settings as the first-run form has them. What was saved for one address is never sent to another. */
function candidate({ loaded: { settings } }: ServerState, form: Form): Settings {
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

export const testEndpoint: Action = async (serverState, _, form, signal) => {
  const settings = candidate(serverState, form);
  const models = await new Endpoint(settings).list({ signal }).then(chatModels, (): string[] => []);
  const model = models.length === 0 || models.includes(settings.model ?? "") ? settings.model : undefined;
  const mustChoose = models.length > 1 && !model;
  const findings = mustChoose ? [] : await Array.fromAsync(diagnose({ ...settings, model }, { signal }));
  return { id: "tested", part: <Tested models={models} model={model} findings={findings} /> };
};

export const findServers: Action = async () => ({ id: "tested", part: <Found servers={await findLocalServers()} /> });

export const setUp: Action = (serverState, _, form) => {
  const { base_url } = candidate(serverState, form);
  const [api_key, model] = [form.text("api_key"), form.text("model")];
  const isSame = base_url === serverState.loaded.settings.base_url;
  const overridden = settingRows(serverState.loaded).find(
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
};

export const saveSettings: Action = (serverState, _, form) => {
  const values = settingRows(loadSettings(serverState.root, serverState.overrides))
    .filter(({ name, kind }) => kind !== "stronger" && form.has(name))
    .filter(({ name, secret }) => !secret || form.text(name) || form.all("remove").includes(name))
    .map(({ name }) => [name, form.text(name)]);
  const { dropped } = save(serverState, Object.fromEntries(values));
  serverState.reload();
  return link("settings", { saved: dropped.length > 0 ? "moved" : "yes" });
};

/** Saves in the user's file, unless a key would then reach another server than it was given for. */
function save(serverState: ServerState, values: Record<string, string | undefined>): Saved {
  const { settings, origins } = loadSettings(serverState.root, serverState.overrides);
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

export const trust: Action = (serverState, { digest }) => {
  if (digest !== trustDigest(serverState.root)) {
    throw new UserError("The project's settings have changed since they were shown. Read them again.");
  }
  trustProject(serverState.root);
  serverState.reload();
  return serverState.loaded.settings.base_url ? "./" : undefined;
};

export const putOffTrust: Action = (serverState, { digest }) => {
  serverState.trustPutOff = digest;
};

export const revoke: Action = (serverState, { rule = "" }) => removeStandingRule(serverState.root, rule);
