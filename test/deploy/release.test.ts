/** Tests of a built release, which LOA_RELEASE names. scripts/test-release.sh builds one and runs them. */
import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import fs from "node:fs";
import { version } from "../../package.json";
import { call, calls, serveScript } from "../support/model-server.ts";
import { makeProject } from "../support/project.ts";
import { finish, lastOf, shell } from "../support/replies.ts";
import { exec, FILES, inCheckout, lacks, skipped, TASK, tool } from "./tools.ts";

const RELEASE = process.env.LOA_RELEASE;
const OLD_GLIBC = inCheckout(".tools/deploy/x86_64-conda-linux-gnu/sysroot");
const isAmd64 = process.arch === "x64";

/** Loa starts itself again to embed, so `qemu` is made the interpreter of arm64 files, in a namespace of the test's own. */
const interpretedBy = (qemu) => [
  ...["unshare", "--map-root-user", "--mount", "sh", "-c"],
  String.raw`mount -t binfmt_misc none /proc/sys/fs/binfmt_misc &&
    printf %s ':arm64:M:18:\xb7::${qemu}:' > /proc/sys/fs/binfmt_misc/register && exec "$@"`,
  "sh",
];

test.skipIf(lacks("actionlint"))("actionlint finds nothing in the workflow", async () => {
  const { exit, stdout } = await exec([tool("actionlint"), inCheckout(".github/workflows/release.yml")]);
  expect([stdout, exit]).toEqual(["", 0]);
});

/** Takes a project through the index, a search, and a task that parses, rewrites and runs a command. */
async function expectToWork(launcher, { embeds = true, query = "pause longer after each failure" } = {}) {
  using shop = makeProject(FILES);
  const rewrite = call("rewrite_code", { pattern: "$A - $B", replacement: "$A + $B" });
  using model = serveScript([shell("git status"), calls(rewrite, finish())]);
  async function loa(...args) {
    const env = { ...shop.environment({ model }), LOA_EMBEDDING_MODEL: embeds ? "builtin" : "none" };
    const { exit, stdout, stderr } = await exec([...launcher(shop), ...args], { cwd: shop.root, env });
    expect(exit, stdout + stderr).toBe(0);
    return stdout;
  }
  expect(await loa("index")).toMatch(embeds ? /[1-9] vectors/ : /2 files/);
  const { results } = JSON.parse(await loa("search", query, "--json"));
  expect(results[0]).toMatchObject({ path: "retry.py", symbol: "backoff" });
  await loa("run", "--yes", ...TASK);
  expect(shop.read("prices.py")).toContain("price + tax");
  return lastOf(model.requests[1]);
}

describe.skipIf(skipped(!RELEASE && "no release; scripts/test-release.sh builds one."))("a release", () => {
  let unpacked;
  const executable = (arch) => `${unpacked.root}/${arch}/bin/loa`;
  beforeAll(() => {
    unpacked = makeProject();
    unpacked.sh(`for a in amd64 arm64; do mkdir $a && tar -xzf '${RELEASE}'/loa-linux-$a.tar.gz -C $a & done; wait`);
  }, 60_000);
  afterAll(() => unpacked[Symbol.dispose]());

  test("has a checksum for each file, and is within its sizes", async () => {
    const { exit, stdout } = await exec(["sha256sum", "--check", "SHA256SUMS"], { cwd: RELEASE });
    expect([exit, stdout.match(/OK/g).length]).toEqual([0, fs.readdirSync(RELEASE).length - 1]);
    for (const arch of ["amd64", "arm64"]) {
      expect(fs.statSync(`${RELEASE}/loa-linux-${arch}.tar.gz`).size).toBeLessThan(90e6);
      expect(fs.statSync(executable(arch)).size).toBeLessThan(160e6);
    }
  });

  test("names the runtime, the model, and the packages bundled directly or not, in its SBOM and its notices", async () => {
    const { components } = await Bun.file(`${RELEASE}/loa.cdx.json`).json();
    const notices = unpacked.read("amd64/THIRD-PARTY-NOTICES.txt");
    for (const name of [
      "bun",
      "Xenova/all-MiniLM-L6-v2",
      "onnxruntime-node",
      "htmx.org",
      "tree-sitter-go",
      "quadprog",
    ]) {
      const component = components.find((other) => other.name.startsWith(name));
      expect(component, name).toBeDefined();
      expect(notices).toContain(`${component.name} ${component.version} (${component.licenses[0].expression})`);
    }
  });

  test("installs from its folder, and the installed Loa works", async () => {
    using user = makeProject();
    const { stdout } = await exec(["bash", `${RELEASE}/setup.sh`], { env: user.environment() });
    expect(stdout).toContain(`Installed loa ${version}`);
    await expectToWork(() => [`${user.home}/.loa/bin/loa`]);
  });

  test.skipIf(!isAmd64 || lacks("qemu-aarch64"))(
    "works on arm64",
    async () => {
      const qemu = `${unpacked.root}/qemu`;
      fs.writeFileSync(qemu, `#!/bin/sh\nexec ${tool("qemu-aarch64")} -L /usr/aarch64-linux-gnu "$@"`, { mode: 0o755 });
      const { exit } = await exec([...interpretedBy(qemu), "true"]);
      const embeds = !skipped(exit !== 0 && "embedding under qemu needs Linux 6.7 and user namespaces.");
      // By name, since a search waits less long for the embedding model than it can take to load under emulation.
      await expectToWork(() => [...(embeds ? interpretedBy(qemu) : [qemu]), executable("arm64")], {
        embeds,
        query: "backoff",
      });
    },
    120_000,
  );

  test.skipIf(!isAmd64 || lacks("qemu-x86_64"))(
    "works on a CPU without AVX",
    () => expectToWork(() => ["qemu-x86_64", "-cpu", "Nehalem", executable("amd64")], { query: "backoff" }),
    120_000,
  );

  test.skipIf(!isAmd64 || lacks("bwrap", "busybox") || skipped(!fs.existsSync(OLD_GLIBC) && "no old glibc."))(
    "works without root on glibc 2.17, with only a shell beside it, and names a program that is missing",
    async () => {
      const system = [
        ...["--unshare-user", "--uid", "1000", "--dev", "/dev", "--proc", "/proc", "--tmpfs", "/tmp"],
        ...["--ro-bind", `${OLD_GLIBC}/lib64`, "/lib64", "--ro-bind", executable("amd64"), "/bin/loa"],
        ...["sh", "grep"].flatMap((name) => ["--ro-bind", tool("busybox"), `/bin/${name}`]),
        ...["libstdc++.so.6", "libgcc_s.so.1"].flatMap((name) => [
          "--ro-bind",
          inCheckout(`.tools/deploy/lib/${name}`),
          `/usr/lib64/${name}`,
        ]),
      ];
      const inSystem = ({ root, home }) => ["bwrap", ...system, "--bind", root, root, "--bind", home, home, "/bin/loa"];
      expect(await expectToWork(inSystem)).toContain("git: not found");
    },
  );
});
