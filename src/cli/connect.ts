/** Reaching the model server before a task begins. No code goes to a server that the user has not chosen. */

import { UserError } from "../base/user-error.ts";
import { type Settings, userSettingsPath } from "../config/settings.ts";
import { Endpoint } from "../model/endpoint.ts";
import type { Progress, RequestObserver } from "../model/types.ts";
import { describeRetry } from "../task/describe.ts";
import { harmless, isTerminal, warn } from "./terminal/output.ts";

export const warnOfRetry = (progress: Progress): void => {
  if (progress.kind === "retry") warn(describeRetry(progress));
};

export async function connect(settings: Settings, { mayAsk }: { mayAsk: boolean }): Promise<Endpoint> {
  await ensureServer(settings, mayAsk);
  return reach(settings, { onProgress: warnOfRetry });
}

/** Fails if the server is down, or lacks a model that the settings name. */
export async function reach(settings: Settings, observer: RequestObserver): Promise<Endpoint> {
  const endpoint = new Endpoint(settings);
  for (const role of ["executing", "planning", "evaluating"] as const) {
    await endpoint.describe(settings[`model_${role}`] ?? settings.model, observer);
  }
  return endpoint;
}

/** With no `base_url`, offers the local servers that answer, and fills in the one that the person picks. */
export async function ensureServer(settings: Settings, mayAsk: boolean): Promise<void> {
  if (settings.base_url) return;
  const { findLocalServers } = await import("../model/discover.ts");
  const offers = (await findLocalServers()).flatMap(({ url, server, models }) =>
    models.map((model) => ({ url, server, model })),
  );
  if (offers.length === 0) {
    throw new UserError(`No model server is set, and none answers on the usual local ports. Start one, such as
  llama-server -m MODEL.gguf -c 32768      or      OLLAMA_CONTEXT_LENGTH=32768 ollama serve
and run Loa again; or name one with LOA_BASE_URL=http://HOST:PORT/v1.`);
  }
  if (!mayAsk || !isTerminal(0) || !isTerminal(1)) {
    const lines = offers
      .slice(0, 10)
      .map(({ url, server, model }) => `  LOA_BASE_URL=${url} LOA_MODEL=${model}   (${server})`);
    throw new UserError(`No model server is set. These answer on this machine; choose one:\n${lines.join("\n")}`);
  }
  const lines = offers.map(({ url, server, model }, index) => `  ${index + 1}. ${model} on ${server}, ${url}`);
  const typed = prompt(
    harmless(
      `No model server is set. These answer on this machine:\n${lines.join("\n")}\nWhich may Loa send your code to? Number:`,
    ),
  );
  const chosen = offers[Number(typed) - 1];
  if (!chosen) throw new UserError("No server was chosen, and nothing was sent. Run Loa again, or set LOA_BASE_URL.");
  const values = { base_url: chosen.url, model: chosen.model };
  (await import("../config/save.ts")).saveUserSettings(values);
  Object.assign(settings, values);
  warn(`Saved in ${userSettingsPath()}.`);
}
