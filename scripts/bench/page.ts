/** Measures the page in headless Chromium, against the built executable: `bun scripts/bench/page.ts`. */
import { readdirSync, readFileSync } from "node:fs";
import { cpus, loadavg } from "node:os";
import type { Page } from "playwright-core";
import { LONG_TASK, longTask } from "../../test/page/long-task.ts";
import { tunnelTo } from "../../test/page/proxies.ts";
import { launch, newProfile, violations } from "../../test/support/browser.ts";
import { call, type Responder, type ScriptedReply, serveScript } from "../../test/support/model-server.ts";
import { servePage } from "../../test/support/page-server.ts";
import { makeProject } from "../../test/support/project.ts";
import { finish, patch, shell } from "../../test/support/replies.ts";

const THROTTLE = { offline: false, latency: 100, downloadThroughput: 625_000, uploadThroughput: 625_000 };
const FILES = Array.from({ length: 10 }, (_, index) => `src/module-${index}.ts`);
const CODE = Array.from({ length: 60 }, (_, line) => `export const value${line} = ${line};\n`).join("");
/** 16 turns: 9 reads, 4 edits, 2 commands to approve, and the end. */
const SHORT_TASK: ScriptedReply[] = [
  ...FILES.slice(1).map((path) => call("read_file", { path })),
  ...FILES.slice(1, 5).map((path) => patch(path, "value7 = 7;", "value7 = 70;")),
  shell("echo started > NOTES.txt"),
  shell("echo done > NOTES.txt"),
  finish("The values are raised."),
];

const report = (what: string, figure: string) => console.log(`${what.padEnd(58)}${figure}`);
const median = (all: number[]) => all.toSorted((a, b) => a - b)[all.length >> 1] ?? NaN;
const seconds = (ms: number) => `${(ms / 1000).toFixed(2)} s`;
const sees = (page: Page, text: string, timeout = 120_000) => page.getByText(text).first().waitFor({ timeout });

async function thrice<T>(measure: () => Promise<T>): Promise<T[]> {
  return [await measure(), await measure(), await measure()];
}

function family(pid: number): number[] {
  const children = readdirSync(`/proc/${pid}/task`).flatMap(
    (thread) => readFileSync(`/proc/${pid}/task/${thread}/children`, "utf8").match(/\d+/g) ?? [],
  );
  return [pid, ...children.map(Number).flatMap(family)];
}
const kibOf = (pid: number) => Number(readFileSync(`/proc/${pid}/status`, "utf8").match(/VmRSS:\s*(\d+)/)?.[1] ?? 0);
const mib = (pids: number[]) => `${Math.round(pids.reduce((sum, pid) => sum + kibOf(pid), 0) / 1024)} MiB`;
const memoryOf = (pid: number) => `${mib(family(pid))} (the server alone: ${mib([pid])})`;

function cpuMsOf(pid: number): number {
  const [user, system] = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1]?.split(" ").slice(11) ?? [];
  return (Number(user) + Number(system)) * 10;
}

/** A first and a second visit in a new profile, each until `text` is on the screen and the script has run. */
async function visits(url: string, text: string, throttled: boolean) {
  await using profile = await newProfile(browser);
  const page = await profile.open("about:blank");
  const devtools = await profile.context.newCDPSession(page);
  const traffic = { bytes: 0, requests: 0 };
  devtools.on(
    "Network.requestWillBeSent",
    ({ request }) => (traffic.requests += Number(request.url.startsWith("http"))),
  );
  devtools.on("Network.loadingFinished", ({ encodedDataLength }) => (traffic.bytes += encodedDataLength));
  await devtools.send("Network.enable");
  if (throttled) await devtools.send("Network.emulateNetworkConditions", THROTTLE);
  async function visit() {
    const began = performance.now();
    await page.goto(url, { waitUntil: "domcontentloaded" });
    await sees(page, text);
    return performance.now() - began;
  }
  const first = await visit();
  await Bun.sleep(300);
  const cold = { ...traffic };
  await page.goto("about:blank");
  return { ...cold, first, second: await visit() };
}

async function reportLoads(what: string, url: string, text: string): Promise<void> {
  const [direct, slow] = [await thrice(() => visits(url, text, false)), await thrice(() => visits(url, text, true))];
  const times = [direct.map(({ first }) => first), slow.map(({ first }) => first), slow.map(({ second }) => second)];
  report(`${what}: cold load`, `${((direct[0]?.bytes ?? 0) / 1000).toFixed(1)} KB, ${direct[0]?.requests} requests`);
  report("  usable: direct / throttled / throttled second visit", times.map(median).map(seconds).join(" / "));
}

let respond: Responder = (_, index) => SHORT_TASK[index] ?? finish();
const browser = await launch();
await using held = new AsyncDisposableStack();
held.defer(() => browser.close());
using shop = makeProject(Object.fromEntries(FILES.map((path) => [path, CODE])));
using model = serveScript((body, index) => respond(body, index), { keepRequests: false });
const options = { model, env: { ...LONG_TASK.env, LOA_EMBEDDING_MODEL: "builtin" } };
await using profile = await newProfile(browser);
const page = await profile.open("about:blank");

const launches = await thrice(async () => {
  const began = performance.now();
  await using server = await servePage(shop, options);
  await page.goto(server.url);
  await sees(page, "scripted, 32k");
  return performance.now() - began;
});
report("Launch to usable", seconds(median(launches)));

await using server = await servePage(shop, options);
await page.goto(server.url);
report("RSS, fresh", memoryOf(server.pid));
await Bun.sleep(4000);
report("RSS, 4 s later, indexed", memoryOf(server.pid));

await server.post("start", { text: "Raise the values", checks: "grep -q done NOTES.txt" });
await page.goto(server.url);
for (const command of ["echo started", "echo done"]) {
  await page.locator("#waits").getByText(command).waitFor();
  await page.reload();
  let presses = 0;
  while ((await page.evaluate("document.activeElement.textContent")) !== "Allow once") {
    await page.keyboard.press(presses++ === 1 ? "Enter" : "Tab");
  }
  const broken = await violations(page);
  if (command === "echo done")
    report("At an approval: key presses; axe-core rules broken", `${presses}; ${broken.length}`);
  await page.keyboard.press("Enter");
}
await sees(page, "record verified");
report("Finished: axe-core rules broken", String((await violations(page)).length));
await reportLoads("16 turns", server.url, "The values are raised.");

/** Runs a long task in the server. Its last 40 turns come slowly, and are timed from the model's reply to the screen. */
async function runLong(turns: number): Promise<void> {
  const [first, script] = [model.totals.calls, longTask(turns)];
  const repliedAt = new Map<number, number>();
  const watching = Promise.withResolvers<void>();
  respond = async (body, index) => {
    const turn = index - first;
    if (turn >= turns - 40) await watching.promise.then(() => Bun.sleep(200));
    repliedAt.set(turn, Date.now());
    return script(body, turn);
  };
  shop.sh("rm -f last.ts src/part-*");
  await server.post("start", { text: "Write every part", mode: "fast", checks: "test -f last.ts" });
  while (!repliedAt.has(turns - 41)) await Bun.sleep(100);
  await page.goto(server.url);
  const devtools = await profile.context.newCDPSession(page);
  const messages: string[] = [];
  devtools.on("Network.eventSourceMessageReceived", ({ data }) => messages.push(data));
  await devtools.send("Network.enable");
  await page.reload();
  await page.evaluate(`window.seenAt = {}; document.addEventListener("loa:changed", () => {
    const turn = document.getElementById("step")?.textContent.match(/.*Part (\\d+) is next/s)?.[1];
    if (turn) requestAnimationFrame(() => (seenAt[turn] ??= Date.now()));
  })`);
  watching.resolve();
  await sees(page, "Every part is written.");
  const end = messages.findIndex((data) => data.includes('id="criteria"'));
  const bytes = Buffer.byteLength(messages.slice(0, end).join(""));
  const delays = Object.entries(await page.evaluate<Record<string, number>>("seenAt"))
    .filter(([turn]) => Number(turn) >= turns - 40)
    .map(([turn, at]) => at - (repliedAt.get(Number(turn)) ?? NaN));
  const events = (await server.text("log")).match(/([\d,]+) events page/)?.[1];
  await reportLoads(`${turns} turns, ${events} events`, server.url, "Every part is written.");
  report("  reply to screen: median / worst", `${median(delays)} / ${Math.max(...delays)} ms`);
  report("  stream, for each turn of five events", `${(bytes / 40 / 1000).toFixed(1)} KB`);
  report("  RSS afterwards", memoryOf(server.pid));
}
await runLong(300);
await runLong(1000);

using tunnel = await tunnelTo(server.origin);
const far = await profile.open(`http://127.0.0.1:${tunnel.port}/?token=${server.token}`);
await Bun.sleep(2000);
tunnel.silence(true);
const [silentAt, cpuBefore] = [performance.now(), cpuMsOf(server.pid)];
await sees(far, "Disconnected since");
const silentMs = performance.now() - silentAt;
report("A silent tunnel is shown after", seconds(silentMs));
report("Idle, two tabs open: CPU", `${((100 * (cpuMsOf(server.pid) - cpuBefore)) / silentMs).toFixed(2)}% of a core`);
report("  RSS", memoryOf(server.pid));
report("Machine", `${cpus().length} × ${cpus()[0]?.model}, load ${loadavg()[0]?.toFixed(1)}`);
await server.stop();
