import { expect, test } from "bun:test";
import { statSync } from "node:fs";
import { servePage } from "../support/page-server.ts";
import { makeProject, until } from "../support/project.ts";

const GETS = ["", "new", "plan?task=1", "settings", "live", "paths", "export", "output", "artifact", "request", "x/y"];
const POSTS = ["start", "answer", "halt", "undo", "trust", "settings", "test-endpoint", "remember"];
const ROUTES = [...GETS.map((path) => ["GET", path]), ...POSTS.map((path) => ["POST", path])];

test("every route refuses a request with no token, a wrong one, or another origin", async () => {
  using shop = makeProject();
  await using page = await servePage(shop);
  const cookie = (await fetch(page.url)).headers.get("set-cookie")?.split(";")[0];
  const refusals = [
    [401, {}],
    [401, { authorization: "Bearer wrong", cookie: `${cookie}x` }],
    [403, { cookie, origin: "http://elsewhere.invalid" }],
    [403, { cookie, origin: "null" }],
    [403, { cookie, origin: "http://127.0.0.1:1" }],
    [403, { cookie, "sec-fetch-site": "same-site", "sec-fetch-dest": "iframe" }],
  ];
  for (const [method, path] of ROUTES) {
    for (const [status, headers] of refusals) {
      const response = await fetch(`${page.origin}/${path}`, { method, headers });
      expect([method, path, response.status]).toEqual([method, path, status]);
    }
  }
  const named = await fetch(`${page.origin}/put-off-trust`, {
    method: "POST",
    redirect: "manual",
    headers: { cookie, host: "devbox:9000", origin: "http://devbox:9000" },
  });
  expect(named.status).toBe(303);
  expect(named.headers.get("content-security-policy")).toContain("default-src 'none'");
});

test("a login outlasts a restart, and the token is private and outside the project", async () => {
  using shop = makeProject();
  await using first = await servePage(shop);
  const cookie = (await fetch(first.url)).headers.get("set-cookie");
  expect(cookie).toMatch(/HttpOnly; SameSite=Lax/);
  expect(await first.stop()).toBe(0);
  await using second = await servePage(shop, { args: [".", "-addr", ":0"] });
  expect(second.origin).toStartWith("http://127.0.0.1:");
  expect((await fetch(second.origin, { headers: { cookie: cookie.split(";")[0] } })).status).toBe(200);
  const file = shop.sh(`grep -rl ${first.token} . ~`).trim();
  expect(file).toStartWith(shop.home);
  expect(statSync(file).mode & 0o777).toBe(0o600);
});

test("over SSH the tunnel command is printed", async () => {
  using shop = makeProject();
  await using page = await servePage(shop, { env: { SSH_CONNECTION: "192.0.2.1 50000 192.0.2.7 2222" } });
  await until(() => page.printed().includes("ssh"));
  const { port } = new URL(page.origin);
  expect(page.printed()).toMatch(new RegExp(`ssh -N -L ${port}:127.0.0.1:${port} -p 2222 \\S+@192.0.2.7`));
});

test("a taken port, a bad address, a missing folder and a mistyped command each say what to do", async () => {
  using shop = makeProject();
  using taken = Bun.serve({ hostname: "127.0.0.1", port: 0, fetch: () => new Response() });
  const cases = [
    [["--addr", `127.0.0.1:${taken.port}`], /is taken.*loa --addr/],
    [["--addr", "nonsense"], /HOST:PORT/],
    [["./nowhere"], /is not a folder/],
    [["tsks"], /Did you mean "tasks"/],
  ];
  for (const [args, message] of cases) {
    const { exit, stderr } = await shop.loa(args);
    expect([exit, stderr]).toEqual([2, expect.stringMatching(message)]);
  }
  expect(shop.has(".loa")).toBe(false);
});
