/** The form of settings: its rows as they are now, and what a person has changed in the one that they sent. */
import type { SettingRow } from "../../views/settings.tsx";
import { UserError } from "../base/user-error.ts";
import { type inspectSettings, KEY_NAMES, KEYS, type Key, userSettingsPath } from "../config/settings.ts";
import { CREDENTIALS, withoutPassword } from "../config/sources.ts";
import { sha256 } from "../journal/journal.ts";
import type { Form } from "./form.ts";

/** With this, the hash that stands for a secret on the page tells nothing about the secret. */
const SALT = crypto.randomUUID();

/** A value as a field holds it, and as a browser sends it back. */
const asText = (value: unknown = ""): string =>
  (typeof value === "object" ? JSON.stringify(value) : String(value)).replace(/\r\n?/g, "\n").trim();

export function settingRows({ settings, origins, bad }: ReturnType<typeof inspectSettings>): SettingRow[] {
  return KEY_NAMES.map((name) => {
    const { description, secret, multiline }: Key = KEYS[name];
    const unusable = bad.get(name);
    const origin = unusable?.origin ?? origins[name];
    const text = asText(unusable?.value ?? name.split(".").reduce<unknown>((at, key) => Object(at)[key], settings));
    const kind = !origin || origin === "default" ? "unset" : origin === userSettingsPath() ? "saved" : "stronger";
    // An address is refused for a password in it, which must not be shown.
    const value = secret ? "" : unusable ? withoutPassword(text) : text;
    return {
      name,
      description,
      secret: Boolean(secret),
      multiline: multiline ?? value.includes("\n"),
      origin,
      kind,
      value,
      was: kind === "unset" ? "" : secret ? sha256(SALT + text) : value,
      fault: unusable?.fault,
    };
  });
}

/**
 * The values that the person changed, and the rows among them that were changed elsewhere meanwhile.
 * A form that does not say what it was shown is taken to have been shown the present values.
 */
export function editsIn(form: Form, rows: SettingRow[]) {
  const shownAs = ({ name, was }: SettingRow) => (form.has(`was:${name}`) ? form.text(`was:${name}`) : was);
  const edited = rows.filter((row) => {
    const typed = form.text(row.name);
    if (row.secret) return typed !== "" || form.all("remove").includes(row.name);
    return form.has(row.name) && typed !== shownAs(row) && typed !== row.was;
  });
  const overridden = edited.find(({ kind }) => kind === "stronger");
  if (overridden) throw new UserError(`Not saved: ${overridden.origin} sets ${overridden.name}. Change it there.`);
  // A key is meant for the server that the person saw.
  const hasKey = CREDENTIALS.some((name) => form.text(name));
  const conflicts = rows.filter(
    (row) => (edited.includes(row) || (hasKey && row.name === "base_url")) && shownAs(row) !== row.was,
  );
  return {
    values: Object.fromEntries(edited.map(({ name }) => [name, form.text(name)])),
    conflicts,
    version: sha256(JSON.stringify(conflicts.map(({ name, was }) => [name, was]))),
  };
}
