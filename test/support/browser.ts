/** A real browser, for the page's tests and its benchmark: Chromium, or Firefox with LOA_BROWSER=firefox. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { AxeResults } from "axe-core";
import { type Browser, type BrowserContextOptions, chromium, firefox, type Page } from "playwright-core";

export const IS_FIREFOX = process.env.LOA_BROWSER === "firefox";
/** The first is the name of Debian's package. */
const PROGRAMS = IS_FIREFOX ? ["firefox-esr", "firefox"] : ["chromium", "chromium-browser", "google-chrome"];

export const BROWSER = PROGRAMS.map((name) => Bun.which(name)).find(Boolean) ?? undefined;
export const NO_BROWSER = `skipped: no ${PROGRAMS[0]} is on PATH (on Debian: apt install ${PROGRAMS[0]})`;
export const WIDE = { width: 1440, height: 860 };
export const NARROW = { width: 390, height: 860 };

/** A name by which the browser reaches this machine, and which it does not trust as it does localhost. */
export const PLAIN_HOST = "devbox";

/** Firefox is the system's own, which is driven over WebDriver BiDi. It refuses a command that Playwright sends from 1.65 on. */
export const launch = (): Promise<Browser> =>
  IS_FIREFOX
    ? firefox.launch({
        channel: "moz-firefox",
        executablePath: BROWSER,
        firefoxUserPrefs: { "network.proxy.type": 0, "network.dns.localDomains": PLAIN_HOST },
      })
    : chromium.launch({
        executablePath: BROWSER,
        args: ["--no-proxy-server", `--host-resolver-rules=MAP ${PLAIN_HOST} 127.0.0.1`],
      });

/** A browser profile of its own. `faults` gathers script errors and whatever the content policy refused. */
export async function newProfile(browser: Browser, options: BrowserContextOptions = {}) {
  const context = await browser.newContext({ viewport: WIDE, ...options });
  context.setDefaultTimeout(20_000);
  const faults: string[] = [];
  context.on("weberror", (error) => faults.push(String(error.error())));
  context.on("console", (message) => /Content Security|htmx/.test(message.text()) && faults.push(message.text()));
  async function open(url: string): Promise<Page> {
    const page = await context.newPage();
    await page.goto(url);
    return page;
  }
  return { context, faults, open, [Symbol.asyncDispose]: () => context.close() };
}

/** The accessibility rules that the screen breaks as it is now, and sideways scrolling. */
export async function violations(page: Page): Promise<string[]> {
  if (!(await page.evaluate("'axe' in window"))) {
    await page.evaluate(`${readFileSync(Bun.resolveSync("axe-core/axe.min.js", import.meta.dir), "utf8")};0`);
  }
  const found = await page.evaluate<AxeResults>("axe.run({ resultTypes: ['violations'], preload: false })");
  const overflows = await page.evaluate("document.documentElement.scrollWidth > innerWidth");
  return [
    ...found.violations.map(({ id, nodes }) => `${id}: ${nodes.map(({ html }) => html.slice(0, 120)).join(" ")}`),
    ...(overflows ? ["the page scrolls sideways"] : []),
  ];
}

const LOOKS = [
  ["light", WIDE],
  ["dark", NARROW],
  ["dark", WIDE],
  ["light", NARROW],
] as const;
let turn = 0;

/**
 * The violations of a screen, in the next of the four looks. With LOA_SHOTS set to a folder, it is checked in all
 * four, and a picture of each is saved there.
 */
export async function inspect(page: Page, name: string): Promise<string[]> {
  const folder = process.env.LOA_SHOTS;
  const found: string[] = [];
  const next = turn++ % LOOKS.length;
  for (const [colorScheme, viewport] of folder ? LOOKS : LOOKS.slice(next, next + 1)) {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize(viewport);
    const look = `${name}-${colorScheme}-${viewport.width}`;
    if (folder) await page.screenshot({ path: join(folder, `${look}.png`), caret: "initial" });
    found.push(...(await violations(page)).map((violation) => `${look}: ${violation}`));
  }
  await page.emulateMedia({ colorScheme: "light" });
  await page.setViewportSize(WIDE);
  return found;
}
