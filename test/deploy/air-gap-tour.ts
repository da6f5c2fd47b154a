/** Takes a new user through Loa under strace, and prints what happened as JSON. It is run where only loopback exists. */
import { call, serveScript } from "../support/model-server.ts";
import { LOA, makeProject } from "../support/project.ts";
import { FILES, FIX, TASK, urlPrinted } from "./tools.ts";

using shop = makeProject(FILES);
using model = serveScript([call("search", { query: "what is paid in the end" }), FIX]);
const exits = [];
const pages = [];

const traced = (log, env, ...args) =>
  Bun.spawn(
    [
      "strace",
      "-fqqA",
      "--seccomp-bpf",
      "-o",
      `${shop.home}/${log}`,
      "-e",
      "connect,sendto,sendmsg,sendmmsg",
      LOA,
      ...args,
    ],
    {
      cwd: shop.root,
      // Without SHELL, bash would ask the name service about its user.
      env: { PATH: process.env.PATH, HOME: shop.home, SHELL: "/bin/sh", ...env },
    },
  );

/** Opens every screen, script and stylesheet that the page links to. */
async function browse(log, env) {
  const strace = traced(log, env);
  const url = await urlPrinted(strace);
  const headers = { authorization: `Bearer ${url.searchParams.get("token")}` };
  const addresses = new Set([`${url.origin}/`]);
  for (const address of addresses) {
    const response = await fetch(address, { headers });
    const html = response.headers.get("content-type")?.includes("html") ? await response.text() : "";
    const links = Array.from(
      html.matchAll(/ (?:href|src|action)="([^"#]+)/g),
      ([, link]) => new URL(link.replaceAll("&amp;", "&"), address),
    );
    const foreign = links.filter(({ origin, protocol }) => origin !== url.origin && protocol !== "data:");
    for (const link of links) if (link.origin === url.origin && addresses.size < 60) addresses.add(link.href);
    pages.push({ address, foreign, policy: response.headers.get("content-security-policy") });
  }
  process.kill(Number(await Bun.file(`/proc/${strace.pid}/task/${strace.pid}/children`).text()));
  exits.push(await strace.exited);
}

await browse("unchosen", {});
const env = { LOA_BASE_URL: model.url };
for (const args of [
  ["--version"],
  ["index"],
  ["search", "pause after a failure"],
  ["run", "--yes", ...TASK],
  ["export"],
]) {
  const child = traced("chosen", env, ...args);
  await child.stdout.text();
  exits.push(await child.exited);
}
await browse("chosen", env);
await traced("named", { LOA_BASE_URL: "http://model.invalid" }, "run", ...TASK).exited;

const addressesIn = (log) => [...new Set(shop.read(`../home/${log}`).match(/\{sa_family=[^}]*/g))];
const traces = Object.fromEntries(["unchosen", "chosen", "named"].map((log) => [log, addressesIn(log)]));
console.log(JSON.stringify({ port: model.port, exits, pages, ...traces }));
