/** Settings with their sources, standing approvals, and the card that asks for trust. */
import type { Child } from "hono/jsx";
import { headline } from "../src/task/describe.ts";
import { link } from "./links.ts";
import { ActionButton, Empty, Heading, TextWithCode, visible } from "./parts.tsx";

export interface SettingRow {
  name: string;
  description: string;
  /** Empty for a secret, which is never sent back. */
  value: string;
  /** Stands for the present value, so that a save can tell what has changed since the form was shown. */
  was: string;
  secret: boolean;
  multiline: boolean;
  /** Why Loa cannot use the value. */
  fault?: string;
  /** `saved` in the user's file; `stronger` in a place that overrides that file. */
  kind: "unset" | "saved" | "stronger";
  origin?: string;
}

interface Props {
  rows: SettingRow[];
  file: string;
  rules: string[];
  warnings: string[];
  /** What is wrong with the settings, or with the model that they name. */
  fault?: string;
  /** What the last save did: a key of `SAVED`. */
  saved?: string;
}

const SAVED = new Map([
  ["yes", "Saved. A task that is running keeps the settings that it began with."],
  ["moved", "Saved. The old server's key and headers were removed. Enter the new server's, if it needs any."],
  ["nothing", "Nothing was changed, so there was nothing to save."],
]);

export const SettingsList = ({ rows, file, rules, warnings, fault, saved = "" }: Props) => (
  <div id="settings" class="stack alone-step">
    {warnings.map((text) => (
      <p class="notice">
        <span>
          <TextWithCode text={text} />
        </span>
      </p>
    ))}
    <section id="rules">
      <Heading title="Standing approvals" note="commands that run here without asking" />
      <div class="rows">
        {rules.length === 0 && <Empty>None. “Always in this project” on a command adds one.</Empty>}
        {rules.map((rule) => (
          <div class="spread">
            <code>{visible(rule)}</code>
            <ActionButton to={link("revoke", { rule })} kind="plain" label={`Revoke ${rule}`}>
              Revoke
            </ActionButton>
          </div>
        ))}
      </div>
    </section>
    <form id="values" method="post" action="settings">
      <Heading title="Settings" note={`saved in ${file}`}>
        <a href="setup">Test the model server</a>
      </Heading>
      <div class="rows">
        {rows.map((row) => (
          <Setting {...row} />
        ))}
      </div>
      <div id="save-bar" class="buttons save">
        {fault && (
          <p id="settings-fault" class="fault" role="alert">
            <TextWithCode text={fault} />
          </p>
        )}
        <button id="save" type="submit" class="primary">
          Save
        </button>
        <Outcome>{SAVED.get(saved)}</Outcome>
      </div>
    </form>
  </div>
);

/** What came of pressing Save, beside that button. */
const Outcome = ({ children }: { children: Child }) => (
  <div id="outcome" class="outcome buttons" role="status" data-depends-on="*">
    {children}
  </div>
);

/** `version` stands for the values that are named here, so that no later ones are replaced unseen. */
export const Conflict = ({ rows, version }: { rows: SettingRow[]; version: string }) => (
  <Outcome>
    <p class="fault">
      Not saved.
      {rows.map(({ name, secret, kind, value }) => (
        <>
          {" "}
          <code>{name}</code> was {kind === "unset" ? "removed" : "changed"} elsewhere
          {!secret && kind !== "unset" && ` to “${headline(value)}”`} while you were editing.
        </>
      ))}
    </p>
    <button type="submit" name="replace" value={version}>
      Save mine anyway
    </button>
    <button type="reset">Discard my changes</button>
  </Outcome>
);

function Setting({ name, description, value, was, secret, multiline, fault, kind, origin }: SettingRow) {
  const id = `setting-${name.replace(".", "-")}`;
  const given = kind === "unset" ? undefined : value;
  const field = { id, name, class: "mono", disabled: kind === "stronger", "aria-invalid": fault ? true : undefined };
  return (
    <div id={`${id}-row`} class="setting">
      <label for={id}>
        <code>{name}</code>
        <small>
          <TextWithCode text={description} />
        </small>
      </label>
      <input type="hidden" name={`was:${name}`} value={was} />
      {multiline ? (
        <textarea {...field} rows={3}>
          {given}
        </textarea>
      ) : (
        <input
          {...field}
          type={secret ? "password" : undefined}
          autocomplete={secret ? "new-password" : "off"}
          value={given}
          placeholder={
            secret ? (kind === "unset" ? undefined : "set, and hidden") : kind === "unset" ? value : undefined
          }
        />
      )}
      {secret && kind === "saved" ? (
        <label class="choice quiet">
          <input type="checkbox" name="remove" value={name} />
          Remove
        </label>
      ) : (
        <small>{kind === "saved" ? "your settings" : origin}</small>
      )}
      {fault && <p class="fault">{fault}</p>}
    </div>
  );
}

export interface Distrust {
  /** Whether `.loa/` came from elsewhere. */
  store: boolean;
  /** A line for each setting and each MCP server that is ignored. */
  ignored: string[];
  /** A hash of the content that is shown, so that no other content can be trusted in its place. */
  digest: string;
}

export const TrustCard = ({ store, ignored, digest }: Distrust) => (
  <section id="waits" class="card" aria-label="What waits for you">
    <Heading title="This project asks for your trust" />
    {store && (
      <p>Its .loa/ was not made by your Loa, so its tasks and checkpoints could be anyone's. They are only shown.</p>
    )}
    {ignored.length > 0 && (
      <>
        <p>Loa ignores these until you trust the exact content of its .loa.json and .mcp.json:</p>
        <div class="pre">{visible(ignored.join("\n"))}</div>
      </>
    )}
    <div class="buttons">
      <ActionButton to={link("trust", { digest })} kind="primary">
        Trust
      </ActionButton>
      {!store && <ActionButton to={link("put-off-trust", { digest })}>Not now</ActionButton>}
    </div>
  </section>
);
