/** The first run: choosing a model server, and testing it. */
import type { Finding } from "../src/model/diagnose.ts";
import type { LocalServer } from "../src/model/discover.ts";
import { Icon } from "./icons.tsx";
import { link } from "./links.ts";
import { Empty, Field, TextWithCode } from "./parts.tsx";

export const Setup = ({ url, hasKey }: { url?: string; hasKey: boolean }) => (
  <form id="setup" class="stack narrow-column" method="post" action="test-endpoint" data-draft={`setup ${url}`}>
    <p class="quiet">
      Loa works with a model that you run: llama.cpp, Ollama, vLLM, LM Studio, or any server that speaks the OpenAI API.
      Your code goes to this address and nowhere else.
    </p>
    <Field label="Address" hint="As the machine that runs Loa reaches it.">
      <input name="base_url" class="mono" value={url} placeholder="http://127.0.0.1:8080/v1" required autofocus />
    </Field>
    <Field
      label="Key"
      hint={hasKey ? "Leave it empty to keep the key of this address." : "Only if the server asks for one."}
    >
      <input name="api_key" type="password" autocomplete="off" />
    </Field>
    <div class="buttons">
      <button type="submit" class="primary">
        Test
      </button>
      <button type="submit" formaction="find-servers" formnovalidate>
        Look on this machine
      </button>
      <span class="quiet while-busy">Asking. A model that must load first can take a minute.</span>
    </div>
    <div id="tested" role="status" />
  </form>
);

const CHECKS: Record<Finding["check"], string> = {
  url: "Address",
  certificate: "Certificate",
  key: "Key",
  model: "Model",
  window: "Window",
  tools: "Tools",
};

export function TestResults({ models, model, findings }: { models: string[]; model?: string; findings: Finding[] }) {
  const isUsable = findings.some(({ check }) => check === "tools");
  return (
    <div id="tested" class="stack" role="status" data-depends-on="base_url">
      {models.length > 1 ? (
        <Field label="Model" hint={!model && "This server has several. Choose one, and test again."}>
          <select name="model">
            {models.map((name) => (
              <option selected={name === model}>{name}</option>
            ))}
          </select>
        </Field>
      ) : (
        models.length === 0 &&
        findings.some(({ check, ok }) => !ok && (check === "model" || check === "url")) && (
          <Field label="Model" hint="Only for a gateway that lists no models.">
            <input name="model" class="mono" value={model} />
          </Field>
        )
      )}
      <div class="stack" data-depends-on="api_key model">
        <div class="rows">
          {findings.map(({ check, ok, detail }) => (
            <p class="finding">
              <Icon shape={ok ? "tick" : "cross"} label={ok ? "Fine" : "Failed"} />
              <span class="quiet">{CHECKS[check]}</span>
              <span class="text">
                <TextWithCode text={detail} />
              </span>
            </p>
          ))}
        </div>
        {isUsable && (
          <div class="buttons">
            <button
              type="submit"
              class="primary"
              formaction="setup"
              {...(models.length === 0 && { name: "model", value: model })}
            >
              {findings.every(({ ok }) => ok) ? "Use this model" : "Use it anyway"}
            </button>
          </div>
        )}
      </div>
    </div>
  );
}

export const FoundServers = ({ servers }: { servers: LocalServer[] }) => (
  <div id="tested" class="rows" role="status">
    {servers.length === 0 && (
      <Empty>
        Nothing answers on the usual ports. Start a server, such as <code>llama-server -m MODEL.gguf -c 32768</code>,
        and look again.
      </Empty>
    )}
    {servers.map(({ url, server, models }) => (
      <p class="spread">
        <a href={link("setup", { url })}>{url}</a>
        <span class="quiet cut-off">{[server, ...models].join(" · ")}</span>
      </p>
    ))}
  </div>
);
