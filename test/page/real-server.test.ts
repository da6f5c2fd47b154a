/** The page against a real server. The model may be too small to solve anything. */
import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { BROWSER, inspect, launch, NO_BROWSER, newProfile } from "../support/browser.ts";
import { servePage } from "../support/page-server.ts";
import { makeProject } from "../support/project.ts";
import { relayTo } from "./proxies.ts";
import { follow, press, sees, send } from "./steps.ts";

const { LOA_BASE_URL: url = "", LOA_API_KEY: key = "", LOA_MODEL = "" } = process.env;
const skipped = !BROWSER ? NO_BROWSER : !url && "skipped: set LOA_BASE_URL, or run under scripts/real-server.sh";
const PATIENCE_MS = 240_000;
const env = { LOA_MODEL, LOA_TEMPERATURE: "0" };
const WORDS = "One two three four five six.";
const TOKENS_WATCHED = 3;

describe.skipIf(Boolean(skipped))(skipped || "the page with a real server", () => {
  const held = new AsyncDisposableStack();
  let shop, server, page, props;

  beforeAll(async () => {
    shop = held.use(makeProject());
    server = held.use(await servePage(shop, { env }));
    const profile = await newProfile(held.adopt(await launch(), (browser) => browser.close()));
    profile.context.setDefaultTimeout(PATIENCE_MS);
    page = await profile.open(server.url);
    // Only llama-server has this.
    const response = await fetch(new URL("/props", url));
    props = response.ok ? await response.json() : undefined;
  });
  afterAll(() => held.disposeAsync());

  test(
    "Setup finds the server's model and window, and saves its address",
    async () => {
      await page.getByLabel("Address").fill(url);
      await page.getByLabel(/^Key/).fill(key);
      await press(page, "Test");
      await sees(page, `${url} answers`);
      if (props) {
        await sees(page, `${props.model_alias}, on llama.cpp`);
        await sees(page, `${props.default_generation_settings.n_ctx.toLocaleString("en")} tokens`);
      }
      expect(await inspect(page, "real-setup")).toEqual([]);
      await press(page, /^Use /);
      await sees(page, `Connected · ${props?.model_alias ?? ""}`, "nav");
      expect(JSON.parse(shop.sh("cat ~/.config/loa/config.json")).base_url).toBe(url);
    },
    PATIENCE_MS,
  );

  test(
    "a reply shows token by token, and the figures are those that the server sent",
    async () => {
      const shown = [];
      const usages = [];
      let written = "";
      // Each of the first tokens must be on the page before the next one is let through.
      using relay = relayTo(url, async ({ choices, usage }) => {
        if (usage) usages.push(usage);
        const token = choices?.[0]?.delta?.content;
        if (!token || shown.length === TOKENS_WATCHED) return;
        if (written.trim() && token.trim()) {
          await page.locator("#writing").getByText(written.trim(), { exact: true }).waitFor();
          shown.push(written.trim());
        }
        written += token;
      });
      // A tiny model needs a grammar to answer in words.
      const extra_body = props ? JSON.stringify({ tool_choice: "none", grammar: `root ::= "${WORDS}"` }) : "";
      await server.post("settings", { base_url: relay.url, api_key: key, extra_body });
      await send(page, "Count to six.");
      await follow(page, "Conversation");
      await sees(page, "Answered", "#state");
      expect(new Set(shown).size).toBe(TOKENS_WATCHED);
      if (props) await sees(page, WORDS, "#conversation");

      await send(page, "Again.");
      await sees(page, "Answered", "#top:has-text('Again.')");
      await follow(page, "Context");
      const { prompt_tokens: prompt, prompt_tokens_details: details } = usages.at(-1);
      const figure = (number) => number.toLocaleString("en");
      await sees(page, `${figure(prompt)} of`, "#request-head");
      if (!props) return;
      const cached = details.cached_tokens;
      expect(cached).toBeGreaterThan(0.8 * usages[0].prompt_tokens);
      expect(await page.locator("#request-head").innerText()).toContain(
        `${figure(prompt)} of ${figure(props.default_generation_settings.n_ctx)} tokens · ${figure(cached)} cached · ${figure(prompt - cached)} read anew`,
      );
      await sees(page, `${Math.round((100 * cached) / prompt)}% from the cache`);
    },
    PATIENCE_MS,
  );
});
