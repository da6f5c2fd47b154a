import { describe, expect, test } from "bun:test";
import { serveScript } from "../support/model-server.ts";
import { LOA, makeProject } from "../support/project.ts";
import { lastOf, shell } from "../support/replies.ts";
import { COMMIT, exec, FILES, FIX, freePort, inCheckout, lacks, TASK, tool, urlPrinted } from "./tools.ts";

/** A project whose user has loa-sandbox installed, and a stand-in for Docker. */
function makeHost() {
  const host = makeProject({
    ...FILES,
    "../home/notes.txt": "private",
    "../home/bin/docker": `#!/bin/sh\nexec '${process.execPath}' '${import.meta.dir}/docker-stand-in.ts' "$@"`,
  });
  host.sh(`chmod +x ~/bin/docker; source '${inCheckout("scripts/toolchain.sh")}'; stage /bin/true ~/.loa
    ln -sf '${LOA}' ~/.loa/bin/loa; ln -s ~/.loa/bin/loa-sandbox ~/bin/`);
  const options = (env) => ({
    cwd: host.root,
    env: {
      HOME: host.home,
      PATH: `${host.home}/bin:${process.env.PATH}`,
      STAND_IN_COMPOSE: tool("docker-compose") ?? "",
      STAND_IN_RECORD: `${host.home}/asked.json`,
      ...env,
    },
  });
  const sandbox = (args, env) => exec(["loa-sandbox", ...args], options(env));
  return { ...host, options, sandbox, asked: () => JSON.parse(host.read("../home/asked.json")) };
}

test.each([
  [["run", "Fix it"], "go after --"],
  [["--image"], "needs a value"],
  [["--port", "80"], "1024"],
  [["--network", "none"], "host or bridge"],
  [["../home"], "your home folder"],
  [["/"], "your home folder"],
])("loa-sandbox %j is refused", async (args, message) => {
  using host = makeHost();
  expect(await host.sandbox(args)).toMatchObject({ exit: 2, stderr: expect.stringContaining(message) });
});

describe.skipIf(lacks("docker-compose", "bwrap"))("loa-sandbox", () => {
  test("runs a task as the caller, with no capability, against a model on the host's loopback", async () => {
    using host = makeHost();
    host.sh(COMMIT);
    host.write(".env", "COMPOSE_FILE=other.yaml\nSANDBOX_USER=0:0 oops\n");
    host.write("look.sh", `pwd; id -u; grep CapEff /proc/self/status; cat ${host.home}/notes.txt; touch .git/x`);
    using model = serveScript([shell("sh look.sh"), FIX], { apiKey: "k3y-0f-th3-s3rv3r" });
    host.write("../home/.config/loa/config.json", JSON.stringify({ base_url: model.url }));
    const args = ["--image", "python:3.12", "--", "run", "--yes", ...TASK];
    expect(await host.sandbox(args, { LOA_API_KEY: "k3y-0f-th3-s3rv3r" })).toMatchObject({ exit: 0 });
    expect(host.read("prices.py")).toContain("price + tax");
    expect(lastOf(model.requests[1])).toMatch(
      RegExp(`^/workspace\n${process.getuid()}\nCapEff:\\s0+\n.*No such.*\n.*Read-only`),
    );
    expect(host.asked().service).toMatchObject({ image: "python:3.12", network_mode: "host" });
    expect(JSON.stringify(host.asked())).not.toContain("k3y");
    expect((await host.sandbox(["--", "undo"])).exit).toBe(0);
    expect((await host.loa(["redo"])).stderr).toContain("loa trust");
  });

  test.each([
    ["localhost:11434", "host"],
    ["http://gpu.invalid:8000/v1", "bridge"],
  ])("with the model at %s, serves the page on the host's loopback by the %s network", async (LOA_BASE_URL, mode) => {
    using host = makeHost();
    await host.sandbox([], { LOA_BASE_URL, STAND_IN_DRY: "1" });
    const { service, flags, command } = host.asked();
    expect(service).toMatchObject({
      network_mode: mode,
      ports: [{ host_ip: "127.0.0.1", published: "8104", target: 8104 }],
    });
    expect([flags["service-ports"], command.at(-1)]).toEqual(
      mode === "host" ? [undefined, "127.0.0.1:8104"] : [true, "0.0.0.0:8104"],
    );
  });

  test("the page answers from inside, to its token alone", async () => {
    using host = makeHost();
    using model = serveScript([]);
    const port = String(freePort());
    await using page = Bun.spawn(["loa-sandbox", "--port", port, "."], host.options({ LOA_BASE_URL: model.url }));
    const url = await urlPrinted(page);
    const statusOf = async (address) => (await fetch(address, { redirect: "manual" })).status;
    expect([url.host, await statusOf(url.origin)]).toEqual([`127.0.0.1:${port}`, 401]);
    expect(await statusOf(url)).toBeLessThan(400);
  });
});
