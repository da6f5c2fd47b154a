/** What a person does on the page, in few words. */
import type { Locator, Page } from "playwright-core";

export const sees = (page: Page, text: string | RegExp, within = "main") =>
  page.locator(within).getByText(text).filter({ visible: true }).first().waitFor();

/** A form takes nothing more while it is being sent. */
export const settled = (page: Page) => page.locator("form[aria-busy]").waitFor({ state: "detached" });

export async function press(page: Page, name: string | RegExp): Promise<void> {
  await settled(page);
  await page.getByRole("button", { name, exact: true }).first().click();
}

/** Returns once the page is at the link's address. */
export async function follow(page: Page, name: string | RegExp): Promise<void> {
  const before = page.url();
  await page.locator("main").getByRole("link", { name }).first().click();
  await page.waitForFunction((url) => location.href !== url, before);
}

export async function send(page: Page, text: string): Promise<void> {
  await settled(page);
  await page.locator("#message").fill(text);
  await page.keyboard.press("Enter");
}

/** The second half of a double click, on the control that the first half has brought there. */
export const secondClick = (control: Locator) => control.dispatchEvent("click", { detail: 2 });
