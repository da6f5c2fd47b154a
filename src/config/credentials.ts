/** A key belongs to the server that is named beside it, and goes to no other. */
import { KEYS, type KeyName, keyNamed } from "./keys.ts";
import { type GivenSetting, isBlank } from "./sources.ts";

export const CREDENTIALS: KeyName[] = ["api_key", "headers"];

/** The scheme, host and port of an address as a person gave it. */
export const originOf = (address: unknown): string | undefined =>
  URL.parse(KEYS.base_url.kind.read(address) ?? "")?.origin;

const isGiven = ({ value, untrusted }: GivenSetting) => !untrusted && !isBlank(value) && !Bun.deepEquals({}, value);

/** What the strongest of `entries` gives for a key. */
export const valueIn = (entries: GivenSetting[], key: KeyName): unknown =>
  entries.findLast((entry) => isGiven(entry) && keyNamed(entry.name) === key)?.value;

export const serverIn = (entries: GivenSetting[]): string | undefined => originOf(valueIn(entries, "base_url"));

/** Leaves out the credentials of each layer whose `base_url` a stronger layer has replaced with another server. */
export function withoutStrayCredentials(layers: GivenSetting[][], warnings: string[]): GivenSetting[] {
  const all = layers.flat();
  const inUse = serverIn(all);
  const stray = new Map<GivenSetting, string>();
  for (const layer of layers) {
    const server = serverIn(layer);
    if (!server || server === inUse) continue;
    for (const entry of layer) {
      if (isGiven(entry) && CREDENTIALS.some((key) => keyNamed(entry.name) === key)) stray.set(entry, server);
    }
  }
  const kept = all.filter((entry) => !stray.has(entry));
  for (const [{ name, origin }, server] of stray) {
    const key = keyNamed(name);
    if (inUse && key && valueIn(kept, key) === undefined) {
      warnings.push(`${origin}: ${name} is for ${server}, so ${inUse} does not get it.`);
    }
  }
  return kept;
}
