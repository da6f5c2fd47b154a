/** Pages, as the server answers them. */
import { type PageServer, servePage } from "../../../test/support/page-server.ts";
import type { Bench } from "./bench.ts";

const SCREENS = ["", "new", "tasks", "plan", "report", "undo", "context", "memory", "log", "settings", "setup"];
const DOWNLOADS = ["export?", "output?number=1&", "paths?like=probe&"];

async function timeRequest(bench: Bench, name: string, request: () => Promise<Response>): Promise<void> {
  await bench.time(name, async () => {
    const response = await request();
    if (response.status >= 400) throw new Error(`${name} answered ${response.status}`);
    await response.text();
  });
}

async function timeEach(bench: Bench, server: PageServer, task: string, addresses: string[]): Promise<void> {
  for (const address of addresses)
    await timeRequest(bench, `page /${address.slice(0, -1)}`, () => server.request(`${address}task=${task}`));
}

/** Each address ends in "?" or "&". */
export async function timeScreens(bench: Bench, task: string, addresses: string[]): Promise<void> {
  await using server = await servePage(bench.shop, { model: bench.model });
  await timeEach(bench, server, task, addresses);
}

/** The first visits to a server that has just started, for a task that is done. */
export async function timePages(bench: Bench, task: string): Promise<void> {
  await using server = await bench.time("loa serve, to its address", () =>
    servePage(bench.shop, { model: bench.model }),
  );
  await timeEach(bench, server, task, [...SCREENS.map((name) => `${name}?`), ...DOWNLOADS]);
  await timeRequest(bench, "page action undo", () => server.post(`undo?task=${task}`));
  await timeEach(bench, server, task, ["redo?"]);
  await timeRequest(bench, "page action redo", () => server.post(`redo?task=${task}`));
}
