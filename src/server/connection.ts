/** What the page says of the model server, from questions that cost no model call. */
import { messageOf } from "../base/user-error.ts";
import type { Settings } from "../config/settings.ts";
import type { Endpoint } from "../model/endpoint.ts";
import { findListed, missingModel } from "../model/listing.ts";
import type { ModelInfo } from "../model/types.ts";

/** `servedAs` is the model that answers, on a server that has only one and takes any name for it. */
export type Connection = (ModelInfo & { servedAs?: string }) | { fault: string };

export async function connectionTo(endpoint: Endpoint, settings: Settings): Promise<Connection> {
  try {
    const info = await endpoint.describe(settings.model_executing ?? settings.model);
    // Some gateways list nothing and still chat.
    const listing = await endpoint.list().catch(() => undefined);
    if (!listing) return info;
    const missing = missingModel(listing, info.server, settings);
    if (missing) return { fault: missing.message };
    return { ...info, servedAs: findListed(listing, info.name) ? undefined : listing.models[0]?.name };
  } catch (error) {
    return { fault: messageOf(error) };
  }
}
