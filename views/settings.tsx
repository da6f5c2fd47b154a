/** Settings with their sources, standing approvals, and the card that asks for trust. */
import { link } from "./links.ts";
import { ActionButton, Empty, Heading, TextWithCode, visible } from "./parts.tsx";

export interface SettingRow {
  name: string;
  description: string;
  /** Empty for a secret, which is never sent back. */
  value: string;
  secret: boolean;
  /** `saved` in the user's file; `stronger` in a place that overrides that file. */
  kind: "unset" | "saved" | "stronger";
  origin?: string;
}

interface Props {
  rows: SettingRow[];
  file: string;
  rules: string[];
  warnings: string[];
  saved: boolean;
  /** Whether saving another server's address removed the old one's key or headers. */
  droppedKey: boolean;
}

export const SettingsList = ({ rows, file, rules, warnings, saved, droppedKey }: Props) => (
  <div id="settings" class="stack alone-step">
    {saved && (
      <p class="notice" role="status">
        Saved. A task that is running keeps the settings that it began with.
        {droppedKey && " The old server's key and headers were removed. Enter the new server's, if it needs any."}
      </p>
    )}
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
      <div class="buttons save">
        <button type="submit" class="primary">
          Save
        </button>
      </div>
    </form>
  </div>
);

function Setting({ name, description, value, secret, kind, origin }: SettingRow) {
  const id = `setting-${name.replace(".", "-")}`;
  return (
    <div class="setting">
      <label for={id}>
        <code>{name}</code>
        <small>
          <TextWithCode text={description} />
        </small>
      </label>
      <input
        id={id}
        name={name}
        class="mono"
        type={secret ? "password" : undefined}
        autocomplete={secret ? "new-password" : "off"}
        value={kind === "unset" ? undefined : value}
        placeholder={secret ? (kind === "unset" ? undefined : "set, and hidden") : value}
        disabled={kind === "stronger"}
      />
      {secret && kind === "saved" ? (
        <label class="choice quiet">
          <input type="checkbox" name="remove" value={name} />
          Remove
        </label>
      ) : (
        <small>{kind === "saved" ? "your settings" : origin}</small>
      )}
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
