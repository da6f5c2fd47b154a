/**
 * What a person does on the page, in few words. Each step begins once the page has taken in the one before, and an
 * action returns only when its own answer is shown. What a task does afterwards comes later: wait for it with `sees`.
 */
import type { Locator, Page } from "playwright-core";
import { until } from "../support/project.ts";

type Words = string | RegExp;

/** Waits until the page's script runs, and no link or form is still being followed. */
export const settled = (page: Page) => page.locator('html[data-pending="0"] #app').waitFor({ state: "attached" });

export async function sees(page: Page, text: Words, within = "main"): Promise<void> {
  await settled(page);
  await page.locator(within).getByText(text).filter({ visible: true }).first().waitFor();
}

export async function click(control: Locator): Promise<void> {
  await settled(control.page());
  await control.click();
  await settled(control.page());
}

export const press = (page: Page, name: Words) => click(page.getByRole("button", { name, exact: true }).first());

export const follow = (page: Page, name: Words, within = "main") =>
  click(page.locator(within).getByRole("link", { name }).first());

export async function enter(page: Page): Promise<void> {
  await page.keyboard.press("Enter");
  await settled(page);
}

export async function send(page: Page, text: string): Promise<void> {
  await settled(page);
  await page.locator("#message").fill(text);
  await enter(page);
}

/** The same steps for one page, which may be opened later. */
export const stepsOn = (pageOf: () => Page) => ({
  sees: (text: Words, within?: string) => sees(pageOf(), text, within),
  press: (name: Words) => press(pageOf(), name),
  follow: (name: Words, within?: string) => follow(pageOf(), name, within),
});

export const hasTitle = (page: Page, start: string) =>
  until(async () => (await page.title()).startsWith(start), `the title ${start}`);

/** Waits until a part of the page reads as it does in a fresh tab. Both may still be moving, as a clock does. */
export async function equalsFreshLoad(page: Page, part: string): Promise<void> {
  await using fresh = await page.context().newPage();
  await until(async () => {
    await fresh.goto(page.url());
    return (await fresh.locator(part).innerText()) === (await page.locator(part).innerText());
  }, `${part} to equal a fresh load`);
}

/** The second half of a double click, on the control that the first half has brought there. */
export const secondClick = (control: Locator) => control.dispatchEvent("click", { detail: 2 });

/** Waits until the middle of something can be seen: it is neither scrolled away nor covered. */
export const comesInSight = (part: Locator) =>
  until(
    () =>
      part.evaluate((element) => {
        const { x, y, width, height } = element.getBoundingClientRect();
        return element.contains(document.elementFromPoint(x + width / 2, y + height / 2));
      }),
    `${part} to be in sight`,
  );
